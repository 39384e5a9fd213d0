"""The results of a search."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, overload

from lucenepy.display import frames
from lucenepy.display.frames import Columns
from lucenepy.document.stored_document import StoredDocument
from lucenepy.errors import ArgumentError, ClosedError
from lucenepy.search.context import SearchContext
from lucenepy.search.execution import count_matches
from lucenepy.search.highlight.highlighter import FieldText, Highlighter, find_query_occurrences
from lucenepy.search.highlight.snippet import Snippet
from lucenepy.search.search_state import SearchState, enforce_timeout
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.search.weight import Occurrences
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.arrays import DocIds, Scores
lazy from lucenepy.search.cursor import Cursor, create_cursor
lazy from lucenepy.search.views.columns import build_hit_columns
lazy from lucenepy.search.views.dispersion import plot_dispersion
lazy from lucenepy.search.views.tables import render_hit, render_hits


def read_document_id(context: SearchContext, doc_id: int) -> Any:
    """Return the value of the id field, or the document number if the schema has no `id_field`."""
    id_field = context.schema.id_field
    return (
        context.get_doc_number(doc_id)
        if id_field is None
        else read_stored_document(context, doc_id)[id_field]
    )


class Hit(Mapping[str, Any]):
    """A matching document: a read-only mapping of its stored fields, with a score.

    Fields are read on first access, so the index must still be open, or `ClosedError` is raised. A missing
    field raises `NotFoundError`, a `KeyError`. Hits are equal if their scores and ids are equal. They
    cannot be pickled; `dict(hit)` is an independent copy of the fields.

    Attributes:
        score: The score of the document.
    """

    __slots__ = ("_fields", "doc_id", "score", "search")

    def __init__(self, search: SearchState, doc_id: int, score: float) -> None:
        self.search = search
        self.doc_id = doc_id  # valid only in the snapshot of `search`
        self.score = score
        self._fields: StoredDocument | None = None

    @property
    def fields(self) -> StoredDocument:
        """The stored fields, as a read-only mapping."""
        if self._fields is None:
            self._fields = read_stored_document(self.search.context, self.doc_id)
        return self._fields

    @property
    def doc_number(self) -> int:
        """The document number: the number of live documents that were added before this one."""
        return self.search.context.get_doc_number(self.doc_id)

    @property
    def id(self) -> Any:
        """The value of the id field, or the document number if the index has no `id_field`."""
        return read_document_id(self.search.context, self.doc_id)

    def explain(self) -> Explanation:
        """Explain the score.

        Returns:
            An explanation tree whose root value equals `score`.
        """
        with enforce_timeout(self.search.timeout):
            explanation = self.explain_query()
        if self.search.is_rescored:
            return Explanation(self.score, "rescored by a function, replacing:", [explanation])
        return explanation

    def explain_query(self) -> Explanation:
        """Return the internal explanation of the query's own score, which `rerank` may have replaced."""
        return self.search.context.create_weight(self.search.query).explain(self.doc_id)

    def highlights(
        self, field: str, text: FieldText | None = None, *, value: int | None = None
    ) -> list[tuple[int, int]]:
        """Find the character offsets of the tokens that made the document match.

        Args:
            field: The name of a text or keyword field, or of a subfield such as `body.dialogue`.
            text: The indexed value or values of the field. Required if the field is not stored.
            value: The index of one value of a multi-valued field, to which the result is restricted.

        Returns:
            Sorted, disjoint `(start, end)` offsets into the field's values joined by newlines, or into the
            single value that `value` selects.

        Raises:
            QueryError: If `field` does not exist.
            NotFoundError: If the field is not stored and `text` is None.
            ArgumentError: If the field has another type, `text` is not the indexed text, or `value` is out
                of range.
        """
        with enforce_timeout(self.search.timeout):
            return self.create_highlighter().find_highlights(field, text, value)

    def annotations(self, field: str, text: FieldText | None = None) -> dict[str, list[tuple[int, int, str]]]:
        """Return the indexed spans of each annotation, as `(start, end, label)` from first to last token.

        The arguments, the offsets and the errors are as for `highlights`.
        """
        with enforce_timeout(self.search.timeout):
            return self.create_highlighter().find_annotations(field, text)

    def snippets(
        self, field: str, text: FieldText | None = None, *, limit: int = 3, length: int = 160
    ) -> list[Snippet]:
        """Select the passages of a field that contain the most distinct matched terms.

        Args:
            field: The name of a text or keyword field, or of a subfield such as `body.dialogue`.
            text: The indexed value or values of the field. Required if the field is not stored.
            limit: The maximum number of passages.
            length: The approximate length of each passage, in characters.

        Returns:
            Disjoint passages, best first. The list is empty if the field has no match.

        Raises:
            QueryError: If `field` does not exist.
            NotFoundError: If the field is not stored and `text` is None.
            ArgumentError: If the field has another type, `text` is not the indexed text, `limit` is
                negative, or `length` is not positive.
        """
        with enforce_timeout(self.search.timeout):
            return self.create_highlighter().create_snippets(field, text, limit, length)

    def find_occurrences(self) -> list[Occurrences]:
        """Find the token positions that made the document match, excluding those of the search's `filter`.

        Returns:
            The field, term and positions of each term that contributed to the match.
        """
        with enforce_timeout(self.search.timeout):
            return find_query_occurrences(self.search.context, self.search.query, self.doc_id)

    def create_highlighter(self) -> Highlighter:
        """Return the internal object that implements `highlights` and `snippets` for this document."""
        return Highlighter(self.search.context, self.doc_id, self.find_occurrences(), self.get_flat_fields)

    def get_flat_fields(self) -> Mapping[str, Any]:
        """Return the stored fields with dotted names, such as `seller.name`, instead of nested objects."""
        return self.fields.get_flat_fields()

    def create_cursor(self) -> Cursor:
        """Return the internal object from which a search with `after=` resumes."""
        search = self.search
        if search.is_rescored:
            raise ArgumentError(
                "hits from rerank have no cursor and cannot be passed as after; increase limit"
            )
        with enforce_timeout(self.search.timeout):
            return create_cursor(search.context, search.query, search.sort_fields, self.doc_id, self.score)

    def __getitem__(self, name: str) -> Any:
        return self.fields[name]

    def __contains__(self, name: object) -> bool:
        return name in self.fields

    def __iter__(self) -> Iterator[str]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and (self.score, self.id) == (other.score, other.id)

    def __hash__(self) -> int:
        return hash((self.score, self.id))

    def __repr__(self) -> str:
        try:
            return f"Hit(score={self.score:.7g}, fields={self.fields!r})"
        except ClosedError:
            return f"<Hit with a score of {self.score:.7g}, from a closed index>"

    def _repr_html_(self) -> str:
        return render_hit(self.search.context.schema, self)


class Hits(Sequence[Hit]):
    """One page of search results: a sequence of `Hit` in rank order. A slice is also a `Hits`.

    Attributes:
        scores: The scores of the hits, as a float32 array.
    """

    __slots__ = ("_doc_ids", "_hits", "_total", "scores", "search")

    def __init__(
        self, search: SearchState, doc_ids: DocIds, scores: Scores, total: int | None = None
    ) -> None:
        self.search, self._doc_ids, self.scores, self._total = search, doc_ids, scores, total
        self._hits: list[Hit] | None = None

    @property
    def total(self) -> int:
        """The number of matching documents, including those on other pages.

        Unless the search has already counted them, they are counted on first access, within its `timeout`.
        """
        if self._total is None:
            with enforce_timeout(self.search.timeout):
                total = count_matches(self.search)
            self._total = total  # only after the timeout's final check
        return self._total

    @property
    def cursor(self) -> str | None:
        """A URL-safe string to pass as `after` for the next page, or None if this page is empty.

        It stays valid in other processes and later commits, for the same index, query, options and sort.
        """
        return self[-1].create_cursor().encode() if len(self) else None

    def to_pandas(self, fields: Iterable[str] | None = None, *, snippet: str | None = None) -> Any:
        """Convert the hits to a pandas data frame.

        Args:
            fields: The stored fields to include. Defaults to all of them.
            snippet: A field whose best passage is added as the column `snippet`.

        Returns:
            A `pandas.DataFrame` with a row per hit, and columns for the score, the id and `fields`.

        Raises:
            ArgumentError: If one of `fields` does not exist or is not stored.
            QueryError: If the `snippet` field does not exist.
            MissingExtraError: If the `pandas` extra is not installed.
        """
        return frames.to_pandas(self._build_hit_columns(fields, snippet))

    def to_polars(self, fields: Iterable[str] | None = None, *, snippet: str | None = None) -> Any:
        """Like `to_pandas`, but return a `polars.DataFrame`. Requires the `polars` extra."""
        return frames.to_polars(self._build_hit_columns(fields, snippet))

    def to_arrow(self, fields: Iterable[str] | None = None, *, snippet: str | None = None) -> Any:
        """Like `to_pandas`, but return a `pyarrow.Table`. Requires the `arrow` extra."""
        return frames.to_arrow(self._build_hit_columns(fields, snippet))

    def plot(self, field: str | None = None, *, text: Callable[[Hit], FieldText] | None = None) -> Any:
        """Plot the offsets of the spoken and the narrated matches in each hit.

        Args:
            field: The field to plot. Defaults to the matched text field with the most tokens.
            text: A function that returns the indexed text of a hit. Required if the field is not stored.

        Returns:
            A Matplotlib `Figure` with a row per hit, or per book if the hits are paragraphs.

        Raises:
            ArgumentError: If there are no hits, or `field` is None and no text field matched.
            NotFoundError: If the field is not stored and `text` is None.
            LimitError: If there are more than 200 rows.
            MissingExtraError: If the `plot` extra is not installed.
        """
        return plot_dispersion(self.search.context.schema, self.search.query, self, field, text)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Hits: ...
    def __getitem__(self, index: int | slice) -> Hit | Hits:
        if isinstance(index, slice):
            return Hits(self.search, self._doc_ids[index], self.scores[index], self._total)
        return self._get_hits()[index]

    def __iter__(self) -> Iterator[Hit]:
        return iter(self._get_hits())

    def __len__(self) -> int:
        return len(self._doc_ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hits | list) and self._get_hits() == list(other)

    def __repr__(self) -> str:
        return f"Hits({self._get_hits()!r})"

    def _repr_html_(self) -> str:
        return render_hits(self.search.context.schema, self, self.total)

    def _build_hit_columns(self, fields: Iterable[str] | None, snippet_field: str | None) -> Columns:
        return build_hit_columns(self.search.context.schema, self, fields, snippet_field)

    def _get_hits(self) -> list[Hit]:
        if self._hits is None:
            self._hits = list(
                map(partial(Hit, self.search), self._doc_ids.tolist(), self.scores.tolist(), strict=False)
            )
        return self._hits
