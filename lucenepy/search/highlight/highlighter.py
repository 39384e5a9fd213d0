"""The highlights, snippets and match offsets of one document."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from lucenepy.analysis.annotated_text import Span
from lucenepy.document.schema import Field
from lucenepy.document.subfields import DIALOGUE
from lucenepy.errors import ArgumentError, NotFoundError
from lucenepy.search.context import SearchContext
from lucenepy.search.highlight.annotation_offsets import locate_annotations
from lucenepy.search.highlight.dense_regions import find_dense_regions
from lucenepy.search.highlight.matched_tokens import (
    MatchedTokens,
    find_matched_tokens,
    merge_ranges,
    select_field_occurrences,
)
from lucenepy.search.highlight.passages import select_passages
from lucenepy.search.highlight.reanalysis import compute_value_offsets
from lucenepy.search.highlight.snippet import Snippet
from lucenepy.search.query import Query
from lucenepy.search.weight import Occurrences, Weight
from lucenepy.util.validation import make_argument_error, validate_integer

type FieldText = str | Sequence[str]  # the value of a field, or its values


class MatchOffsets(NamedTuple):
    """The character offsets of one matched term, phrase or span."""

    start: int
    end: int
    spoken: bool | None  # whether all of its tokens are dialogue; None if the field has no dialogue subfield
    position: int  # of its first token


def create_highlight_weight(context: SearchContext, query: Query) -> Weight:
    """Return the weight whose occurrences are highlighted. It omits the `filter=` of the search."""
    return context.create_weight(query.without_search_filter())


def find_query_occurrences(context: SearchContext, query: Query, doc_id: int) -> list[Occurrences]:
    return list(create_highlight_weight(context, query).find_occurrences(doc_id))


class Highlighter:
    """Highlights the `occurrences` of a query in one document.

    The caller supplies `occurrences`, so that a concordance can use one weight for all documents, and
    `read_stored_fields`, so that a large field is decompressed only once.
    """

    def __init__(
        self,
        context: SearchContext,
        doc_id: int,
        occurrences: Sequence[Occurrences],
        read_stored_fields: Callable[[], Mapping[str, Any]],
    ) -> None:
        self.context = context
        self._doc_id = doc_id
        self._occurrences = occurrences
        self._read_stored_fields = read_stored_fields

    def get_matched_fields(self) -> list[Field]:
        """Return the fields in which terms contributed to the match, in the order of the query."""
        schema = self.context.schema
        names = (schema.resolve(entry.field)[0].name for entry in self._occurrences if len(entry.positions))
        return [schema.fields[name] for name in dict.fromkeys(names)]

    def get_token_count(self, field_name: str) -> int:
        token_counts = self.context.get_field_reader(field_name).token_count_column
        return int(token_counts.take(np.array([self._doc_id], np.int32))[0])

    def get_values(self, field_name: str, text: FieldText | None) -> Sequence[str]:
        """Return the values of a field: those in `text`, or the stored ones if `text` is None."""
        field, _ = self.context.schema.resolve(field_name)
        if not field.type.has_string_terms:
            raise ArgumentError(f"field {field_name!r} is of type {field.type}, so it cannot be highlighted")
        if text is None:
            text = self.context.schema.list_indexed_texts(field, self._read_stored_fields())
            if text is None:
                raise NotFoundError(f"field {field.name!r} is not stored, so pass its text with text=...")
        values = [text] if isinstance(text, str) else text
        if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
            raise make_argument_error("text", "a string or a list of strings", text)
        return values

    def find_highlights(
        self, field_name: str, text: FieldText | None, value_index: int | None
    ) -> list[tuple[int, int]]:
        """Return the offsets of the matched tokens in all values, or relative to value `value_index`."""
        values = self.get_values(field_name, text)
        tokens = self._find_tokens(field_name, values)
        if value_index is None:
            return merge_ranges(tokens.starts, tokens.ends)
        value_index = validate_integer("value", value_index, high=len(values) - 1)
        value_start, next_start = compute_value_offsets(values)[value_index : value_index + 2]
        in_value = (tokens.starts >= value_start) & (tokens.starts < next_start)
        return merge_ranges(tokens.starts[in_value] - value_start, tokens.ends[in_value] - value_start)

    def create_snippets(
        self, field_name: str, text: FieldText | None, limit: int, length: int
    ) -> list[Snippet]:
        limit, length = validate_integer("limit", limit), validate_integer("length", length, low=1)
        values = self.get_values(field_name, text)
        field, subfield = self.context.schema.resolve(field_name)
        occurrences = select_field_occurrences(self.context, field, self._occurrences)
        if subfield or (regions := find_dense_regions(occurrences, limit, length)) is None:
            return select_passages(values, self._find_tokens(field_name, values), limit, length)
        tokens = find_matched_tokens(self.context, self._doc_id, field_name, values, regions.occurrences)
        return select_passages(
            values, tokens, limit, length, regions.term_weights, regions.contains(tokens.positions)
        )

    def find_annotations(self, field_name: str, text: FieldText | None) -> dict[str, list[Span]]:
        return locate_annotations(self.context, self._doc_id, field_name, self.get_values(field_name, text))

    def find_matches(self, field_name: str, values: Sequence[str]) -> list[MatchOffsets]:
        """Return the matches in `values` in ascending order, except those contained in another match."""
        has_dialogue = DIALOGUE in self.context.schema.resolve(field_name)[0].indexed_subfields
        tokens = self._find_tokens(field_name, values)
        # Sort by start and then by descending end, so that a match follows those that contain it.
        sort_keys = np.column_stack([tokens.match_starts, -tokens.match_ends])
        sort_keys, first_rows, match_indices = np.unique(sort_keys, True, True, axis=0)
        narrated_counts = np.bincount(match_indices.ravel()[~tokens.spoken], minlength=len(sort_keys))
        matches, max_end = [], -1
        columns = sort_keys.tolist(), narrated_counts.tolist(), tokens.positions[first_rows].tolist()
        for (start, negated_end), count, position in zip(*columns, strict=True):
            if -negated_end > max_end:
                max_end = -negated_end
                matches.append(MatchOffsets(start, max_end, count == 0 if has_dialogue else None, position))
        return matches

    def _find_tokens(self, field_name: str, values: Sequence[str]) -> MatchedTokens:
        return find_matched_tokens(self.context, self._doc_id, field_name, values, self._occurrences)
