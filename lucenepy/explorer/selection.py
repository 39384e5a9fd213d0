"""Selection: a request's Scope as arguments of the library."""

from lucenepy.analysis.annotated_text import CHAPTER_ANNOTATION, SPEAKER_ANNOTATION
from lucenepy.corpus.corpus import Corpus
from lucenepy.errors import ArgumentError
from lucenepy.explorer.commit import CommitContext
from lucenepy.explorer.errors import NotApplicableError, locate_syntax_errors
from lucenepy.explorer.parameters import Scope
from lucenepy.search.facets.drill_sideways import build_facet_filters
from lucenepy.search.query import Query


class Selection:
    """The validated query, filters and restrictions of a request.

    Attributes:
        query: The query string, or None if it is blank.
        parsed_query: `query` as a search parses it, or None.
        default_fields: The boost of each field that its unqualified words search.
        within: The labels by annotation, or None.
        selected: The selected values by field.
        query_filters: The parsed parameter `filter`.
        filters: `query_filters`, and the filters of `selected`.
    """

    def __init__(self, commit: CommitContext, scope: Scope) -> None:
        self._commit, self._scope = commit, scope
        self.default_fields = self._resolve_default_fields()
        self.query = scope.q if scope.q.strip() else None
        labels = {SPEAKER_ANNOTATION: scope.speaker.strip(), CHAPTER_ANNOTATION: scope.chapter.strip()}
        self.within = {name: label for name, label in labels.items() if label} or None
        with locate_syntax_errors("q"):
            self.parsed_query = (
                None
                if self.query is None
                else commit.searcher.parse(self.query, default_fields=self.default_fields or None)
            )
        with locate_syntax_errors("filter"):
            self.query_filters = [commit.searcher.parse(scope.filter)] if scope.filter.strip() else []
        self.selected: dict[str, list[str]] = {}
        for facet in scope.facet:
            name, value = split_facet(commit, facet)
            self.selected.setdefault(name, []).append(value)
        self.filters: list[Query] = [*self.query_filters, *build_facet_filters([], self.selected)]

    @property
    def text_field(self) -> str:
        return self._commit.resolve_text_field(self._scope.field)

    def create_corpus(self, *, ignore_subfield: bool = False) -> Corpus:
        name = self.get_subfield_name(None if ignore_subfield else self._scope.subfield)
        return Corpus(self._commit.searcher, name, filter=self.filters, within=self.within)

    def get_subfield_name(self, subfield: str | None) -> str:
        """Return the full name of `subfield` in the selected text field."""
        return f"{self.text_field}.{subfield}" if subfield else self.text_field

    def require_query(self, purpose: str) -> str:
        """Return the query string. If it is blank, raise a NotApplicableError that states `purpose`."""
        if self.query is None:
            raise NotApplicableError(f"Enter a word or a phrase in quotation marks (q) to {purpose}.")
        return self.query

    def _resolve_default_fields(self) -> dict[str, float]:
        schema, subfield = self._commit.schema, self._scope.subfield
        boosts = {self.text_field: 1.0} if self._scope.field else dict(schema.default_fields)
        if subfield is None:
            return boosts
        fields = [(schema.resolve(name)[0], boost) for name, boost in boosts.items()]
        if not any(field.subfields for field, _ in fields):
            names = " or ".join(repr(field.name) for field, _ in fields) or "the default fields"
            raise NotApplicableError(f"The analyzer of {names} does not separate dialogue from narration.")
        return {f"{field.name}.{subfield}": boost for field, boost in fields if field.subfields}


def split_facet(commit: CommitContext, facet: str) -> tuple[str, str]:
    """Split `field:value`. Both parts may contain colons."""
    names = [name for name in commit.schema.fields if facet.startswith(f"{name}:")]
    if not names:
        raise ArgumentError(f"facet must be a field's name, a colon and a value, got {facet!r:.80}")
    name = max(names, key=len)
    return name, facet[len(name) + 1 :]
