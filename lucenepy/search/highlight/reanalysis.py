"""Analyzes a field's text again, to map token positions to character offsets.

If the analyzer treats each word separately, a long text is split at spaces into blocks. The first position
of each block is cached, so that later calls analyze only the blocks that contain the requested positions.
"""

import sys
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.document.schema import Field
from lucenepy.search.positional.spans import compute_group_offsets
from lucenepy.util.arrays import Int64Array
from lucenepy.util.cache import BoundedCache

BLOCK_LENGTH = 2048
BLOCKS_PER_BATCH = 64  # a batch's arrays then fit in the CPU cache
MIN_SPLIT_LENGTH = 16 * BLOCK_LENGTH
_MIN_CHARACTERS_PER_MATCH = 200
_MAX_CACHED_BLOCKS = 1 << 20  # for each analyzer, at 16 bytes each


class FieldTokens(NamedTuple):
    """The tokens of some parts of a field's text, which are the texts of `batch`."""

    batch: TokenBatch
    positions: NDArray[np.integer]  # the indexed position of each token
    text_offsets: Int64Array  # the start of each part, in the field's values joined by one character

    def get_offsets(self, rows: NDArray[np.integer]) -> tuple[Int64Array, Int64Array]:
        """Return the start and end offsets of the tokens `rows` in the field's text."""
        bases = self.text_offsets[self.batch.doc_starts.searchsorted(rows, "right") - 1]
        return bases + self.batch.starts[rows], bases + self.batch.ends[rows]


class _BlockTable(NamedTuple):
    """The bounds of the first blocks of a text. Each array has one more entry than there are blocks."""

    offsets: Int64Array
    positions: Int64Array


# The key is the length and hash of the text, so entries outlive commits and need no invalidation.
_tables_by_analyzer = WeakKeyDictionary[Analyzer, BoundedCache[tuple[int, int], _BlockTable]]()


def compute_value_offsets(values: Sequence[str]) -> list[int]:
    """Return the start offset of each of `values`, followed by the offset at which another would start."""
    return list(accumulate((len(value) + 1 for value in values), initial=0))


def analyze_values(field: Field, values: Sequence[str], *, annotate: bool = False) -> FieldTokens:
    """Return all tokens of `values`. They have dialogue flags if `annotate` is true."""
    analyzer = field.analyzer
    assert analyzer is not None
    batch = analyzer.analyze_batch(values, annotate=annotate or analyzer.terms_may_depend_on_annotations)
    positions: NDArray[np.integer] = batch.positions
    if len(values) != 1:
        position_counts = batch.position_counts.astype(np.int64) + field.position_increment_gap
        positions = positions + compute_group_offsets(position_counts)[:-1].repeat(np.diff(batch.doc_starts))
    return FieldTokens(batch, positions, np.array(compute_value_offsets(values)))


def analyze_positions(field: Field, values: Sequence[str], positions: NDArray[np.integer]) -> FieldTokens:
    """Return tokens of `values` that include all those at `positions`, which is not empty."""
    analyzer = field.analyzer
    assert analyzer is not None
    # With about as many matches as sentences, nearly every block has one.
    if not _can_split(analyzer, values) or len(positions) > len(values[0]) // _MIN_CHARACTERS_PER_MATCH:
        return analyze_values(field, values)
    text = values[0]
    table = _get_block_table(analyzer, text, int(positions.max()))
    blocks = np.unique(table.positions[:-1].searchsorted(positions, "right") - 1)
    starts, ends = table.offsets[blocks], table.offsets[blocks + 1]
    texts = [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    batch = analyzer.analyze_batch(texts, annotate=False)
    return FieldTokens(
        batch, batch.positions + table.positions[blocks].repeat(np.diff(batch.doc_starts)), starts
    )


def cache_blocks(field: Field, values: Sequence[str]) -> None:
    """Do in advance the analysis that the first call of `analyze_positions` for `values` would do."""
    if field.analyzer is not None and _can_split(field.analyzer, values):
        _get_block_table(field.analyzer, values[0], sys.maxsize)


def _can_split(analyzer: Analyzer, values: Sequence[str]) -> bool:
    return (
        len(values) == 1
        and len(values[0]) >= MIN_SPLIT_LENGTH
        and analyzer.query_analyzer.is_word_by_word
        and not analyzer.terms_may_depend_on_annotations
    )


def _get_block_table(analyzer: Analyzer, text: str, max_position: int) -> _BlockTable:
    """Return a table that extends past `max_position`, or else to the end of `text`."""
    cache = _tables_by_analyzer.setdefault(analyzer, BoundedCache(_MAX_CACHED_BLOCKS))
    key = len(text), hash(text)
    table = cache.get(key) or _BlockTable(np.zeros(1, np.int64), np.zeros(1, np.int64))
    if table.positions[-1] > max_position or table.offsets[-1] == len(text):
        return table
    offsets, positions = table.offsets.tolist(), table.positions.tolist()
    while positions[-1] <= max_position and offsets[-1] < len(text):
        bounds = offsets[-1:]
        while len(bounds) <= BLOCKS_PER_BATCH and bounds[-1] < len(text):
            bounds.append(text.find(" ", bounds[-1] + BLOCK_LENGTH) + 1 or len(text))
        batch = analyzer.analyze_batch([text[start:end] for start, end in pairwise(bounds)], annotate=False)
        offsets += bounds[1:]
        positions += (positions[-1] + batch.position_counts.cumsum(dtype=np.int64)).tolist()
    return cache.store(key, _BlockTable(np.array(offsets), np.array(positions)), len(offsets))
