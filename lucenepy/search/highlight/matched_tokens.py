"""The character offsets of the tokens that made a document match.

The index stores positions but no offsets, so the text is analyzed again to map positions to offsets.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucenepy.document.schema import Field
from lucenepy.document.subfields import DIALOGUE
from lucenepy.errors import ArgumentError
from lucenepy.search.context import SearchContext
from lucenepy.search.highlight.reanalysis import analyze_positions, compute_value_offsets
from lucenepy.search.positional.spans import expand_ranges
from lucenepy.search.weight import Occurrences
from lucenepy.util.arrays import BoolArray, Int64Array


class MatchedTokens(NamedTuple):
    """Parallel arrays, sorted by `starts`. Offsets refer to the field's values joined by one character."""

    starts: Int64Array
    ends: Int64Array
    term_ids: Int64Array  # equal for tokens of the same term
    match_starts: Int64Array  # offsets of the phrase or span that contains the token
    match_ends: Int64Array
    spoken: BoolArray
    positions: NDArray[np.integer]

    def take(self, rows: NDArray[np.intp]) -> MatchedTokens:
        return MatchedTokens._make(column[rows] for column in self)


def merge_ranges(starts: Int64Array, ends: Int64Array) -> list[tuple[int, int]]:
    """Merge overlapping ranges and drop empty ones. `starts` must be sorted."""
    starts, ends = starts[ends > starts], np.maximum.accumulate(ends[ends > starts])
    if not len(starts):
        return []
    is_boundary = starts[1:] >= ends[:-1]
    starts, ends = starts[np.append(True, is_boundary)], ends[np.append(is_boundary, True)]
    return list(zip(starts.tolist(), ends.tolist(), strict=True))


def select_field_occurrences(
    context: SearchContext, field: Field, occurrences: Iterable[Occurrences]
) -> list[Occurrences]:
    """Return the `occurrences` in `field` and in its subfields."""
    return [entry for entry in occurrences if context.get_field_reader(entry.field).field is field]


def assign_term_ids(occurrences: Sequence[Occurrences]) -> tuple[dict[str, int], Int64Array]:
    """Return an id for each term in order of appearance, and the term id of each position."""
    ids_by_term: dict[str, int] = {}
    entry_ids = [ids_by_term.setdefault(entry.term, len(ids_by_term)) for entry in occurrences]
    return ids_by_term, np.repeat(entry_ids, [len(entry.positions) for entry in occurrences])


def find_matched_tokens(
    context: SearchContext,
    doc_id: int,
    field_name: str,
    values: Sequence[str],
    occurrences: Iterable[Occurrences],
) -> MatchedTokens:
    """Locate in `values` the `occurrences` of a field and of its subfields.

    If `field_name` names a subfield, return only the tokens in that subfield.
    """
    field, subfield = context.schema.resolve(field_name)
    field_occurrences = select_field_occurrences(context, field, occurrences)
    if not field.type.is_tokenized:
        return _locate_keywords(values, {entry.term for entry in field_occurrences})
    if not any(len(entry.positions) for entry in field_occurrences):
        return _locate_keywords(values, set())
    tokens = _locate_tokens(context, doc_id, field, values, field_occurrences)
    rows = tokens.starts.argsort(kind="stable")
    return tokens.take(rows[tokens.spoken[rows] == (subfield == DIALOGUE)] if subfield else rows)


def _locate_keywords(values: Sequence[str], terms: set[str]) -> MatchedTokens:
    indices = np.array([index for index, value in enumerate(values) if value in terms], np.int64)
    value_offsets = np.array(compute_value_offsets(values))
    starts, ends = value_offsets[indices], value_offsets[indices + 1] - 1
    return MatchedTokens(starts, ends, indices, starts, ends, np.zeros(len(indices), np.bool_), indices)


def _locate_tokens(
    context: SearchContext, doc_id: int, field: Field, values: Sequence[str], occurrences: list[Occurrences]
) -> MatchedTokens:
    ids_by_term, term_ids = assign_term_ids(occurrences)
    positions = np.concatenate([entry.positions for entry in occurrences])
    tokens = analyze_positions(field, values, positions)
    batch, token_positions = tokens.batch, tokens.positions

    # Pair each occurrence with the tokens at its position, and keep the pairs whose terms are equal.
    first_tokens = token_positions.searchsorted(positions)
    token_counts = token_positions.searchsorted(positions, side="right") - first_tokens
    occurrence_rows = np.arange(len(positions)).repeat(token_counts)
    _, token_rows = expand_ranges(first_tokens, token_counts)
    vocabulary_ids, inverse = np.unique(batch.term_ids[token_rows], return_inverse=True)
    token_terms = batch.vocabulary.list_indexed_terms(vocabulary_ids)
    token_term_ids = np.array([ids_by_term.get(term, -1) for term in token_terms], np.int64)[inverse]
    is_same_term = token_term_ids == term_ids[occurrence_rows]
    occurrence_rows, token_rows = occurrence_rows[is_same_term], token_rows[is_same_term]
    if not np.bincount(occurrence_rows, minlength=len(positions)).all():
        raise ArgumentError(
            f"text differs from the text that was indexed in field {field.name!r}, "
            "or the field's analyzer has changed"
        )

    starts, ends = tokens.get_offsets(token_rows)
    match_keys = np.concatenate(list(map(_compute_match_keys, occurrences)))[occurrence_rows]
    _, match_ids = np.unique(match_keys, return_inverse=True)
    match_starts, match_ends = np.full(len(token_rows), ends.max()), np.zeros(len(token_rows), np.int64)
    np.minimum.at(match_starts, match_ids, starts)
    np.maximum.at(match_ends, match_ids, ends)
    spoken = _read_spoken_flags(context, doc_id, field, ids_by_term, term_ids << 32 | positions)
    return MatchedTokens(
        starts=starts,
        ends=ends,
        term_ids=term_ids[occurrence_rows],
        match_starts=match_starts[match_ids],
        match_ends=match_ends[match_ids],
        spoken=spoken[occurrence_rows],
        positions=positions[occurrence_rows],
    )


def _compute_match_keys(occurrences: Occurrences) -> Int64Array:
    """Return a key for each position. Positions in the same phrase or span match have the same key."""
    first_positions, last_positions = occurrences.match_starts, occurrences.match_ends
    if first_positions is None or last_positions is None:
        first_positions = last_positions = occurrences.positions
    return first_positions.astype(np.int64) << 32 | last_positions


def _read_spoken_flags(
    context: SearchContext, doc_id: int, field: Field, ids_by_term: dict[str, int], keys: Int64Array
) -> BoolArray:
    """Return whether the dialogue subfield has each of `keys`, which are `term_id << 32 | position`."""
    if (subfield_name := f"{field.name}.{DIALOGUE.name}") not in field.subfields:
        return np.zeros(len(keys), np.bool_)
    term_field = context.get_field_reader(subfield_name).term_field
    terms, freqs, positions = term_field.read_doc_terms(doc_id, term_field.find_terms(list(ids_by_term)))
    spoken_keys = np.array([ids_by_term[term] for term in terms], np.int64).repeat(freqs) << 32 | positions
    return np.isin(keys, spoken_keys)
