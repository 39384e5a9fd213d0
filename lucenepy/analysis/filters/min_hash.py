"""Lucene's MinHashFilter."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lucenepy.analysis.filter_support.murmur_hash import hash_strings
from lucenepy.analysis.pipeline.column_operations import (
    RowIndices,
    count_trailing_holes,
    create_whole_text_tokens,
    get_last_rows,
    index_distinct,
    repeat_row_indices,
)
from lucenepy.analysis.terms.packed_terms import decode_code_points, to_code_points
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.text_batch import replace_lone_surrogates
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Range, column_filter
from lucenepy.util.arrays import Int32Array, Int64Array, UInt64Array
from lucenepy.util.jit import kernel

MAX_TOKENS_PER_TEXT = 2**20
_TERM_UNITS = 8


@column_filter("minHash")
@dataclass(kw_only=True)
class MinHash:
    """Replace the tokens of each text by their smallest hashes, of which similar texts share many.

    The range of each of `hashCount` hash functions has `bucketCount` buckets, and each bucket keeps
    `hashSetSize` hashes. If that is 1, `withRotation` fills an empty bucket from the next; by default it is
    on if there are several buckets.
    """

    hash_count: Annotated[int, Range(1, 10_000)] = 1
    bucket_count: Annotated[int, Range(1)] = 512
    hash_set_size: Annotated[int, Range(1, 10_000)] = 1
    with_rotation: bool | None = None

    def __post_init__(self) -> None:
        if self.hash_count * self.bucket_count * self.hash_set_size > MAX_TOKENS_PER_TEXT:
            raise ValueError(
                f"the product of hashCount ({self.hash_count}), bucketCount ({self.bucket_count}) and "
                f"hashSetSize ({self.hash_set_size}) must be at most {MAX_TOKENS_PER_TEXT:,}"
            )
        self._rotates = self.with_rotation is not False and self.hash_set_size == 1
        indices = np.arange(self.hash_count, dtype=">u4").view("<u2")
        self._addends = hash_strings(indices, np.arange(0, len(indices) + 1, 2, dtype=np.int64))

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        term_ids, term_indices = index_distinct(batch.term_ids)
        scaled_hashes = _hash_terms(batch.vocabulary, term_ids) * np.uint64(37)
        docs_by_function, term_ids_by_function = [], []
        for function in range(self.hash_count):
            hashes = scaled_hashes + self._addends[:, function, None]
            docs, selected_terms = self._select_terms(batch.doc_starts, term_indices, hashes)
            distinct_terms, indices = index_distinct(selected_terms)
            hash_term_ids = self._intern_hashes(batch.vocabulary, function, hashes[:, distinct_terms])
            docs_by_function.append(docs)
            term_ids_by_function.append(hash_term_ids.take(indices))
        docs = np.concatenate(docs_by_function)
        order = docs.argsort(kind="stable")
        end_offsets = np.zeros(len(batch.text), np.int32)
        end_offsets[np.diff(batch.doc_starts) > 0] = batch.ends[get_last_rows(batch)]
        output = create_whole_text_tokens(
            batch, docs[order], np.concatenate(term_ids_by_function)[order], end_offsets, "MIN_HASH"
        )
        return output.replace(position_counts=output.position_counts + count_trailing_holes(batch))

    def _select_terms(
        self, doc_starts: Int64Array, term_indices: Int32Array, hashes: UInt64Array
    ) -> tuple[RowIndices, RowIndices]:
        """Return the text and the term index of each output token."""
        order = hashes[1].argsort()
        if not np.diff(hashes[1, order]).all():  # the low half decides only after a 64-bit collision
            order = np.lexsort(hashes)
        ranks = np.empty(len(order), np.int32)
        ranks[order] = np.arange(len(order))
        bucket_size = -(-(2**32) // self.bucket_count)
        buckets = (hashes[1, order] >> 32).astype(np.int64) // bucket_size
        sets = np.empty((self.bucket_count, self.hash_set_size), np.int32)
        capacity = (
            np.count_nonzero(np.diff(doc_starts)) * self.bucket_count if self._rotates else len(term_indices)
        )
        output, counts = np.empty(capacity, np.int32), np.zeros(len(doc_starts) - 1, np.int64)
        _select_smallest(doc_starts, ranks.take(term_indices), buckets, self._rotates, sets, output, counts)
        return repeat_row_indices(counts), order.take(output[: counts.sum()])

    def _intern_hashes(self, vocabulary: Vocabulary, function: int, hashes: UInt64Array) -> Int32Array:
        """Return the ids of the terms of `hashes`. They are arbitrary UTF-16, with lone surrogates."""
        units = np.zeros((hashes.shape[1], _TERM_UNITS + 1), ">u2")  # the last unit separates surrogates
        hash_units = np.ascontiguousarray(hashes[::-1].T, ">u8").view(">u2")
        if self.hash_count == 1:
            units[:, :_TERM_UNITS] = hash_units
        else:
            units[:, 1], units[:, 2:_TERM_UNITS] = function, hash_units[:, : _TERM_UNITS - 2]
        pair_counts = ((units[:, :-1] >> 10 == 0x36) & (units[:, 1:] >> 10 == 0x37)).sum(axis=1)
        lengths = _TERM_UNITS - pair_counts
        ends = (lengths + 1).cumsum() - 1
        characters = to_code_points(units.tobytes().decode("utf-16-be", "surrogatepass"))
        return vocabulary.intern_spans(characters, ends - lengths, ends)


def _hash_terms(vocabulary: Vocabulary, term_ids: RowIndices) -> UInt64Array:
    characters, _, ends = vocabulary.pack_terms(term_ids, "")
    code_units = np.frombuffer(
        replace_lone_surrogates(decode_code_points(characters)).encode("utf-16-le"), "<u2"
    )
    supplementary_counts = np.flatnonzero(characters > 0xFFFF).searchsorted(ends)
    return hash_strings(code_units, np.append(0, ends + supplementary_counts))


@kernel
def _select_smallest(
    doc_starts: Int64Array,
    ranks: Int32Array,
    buckets: Int64Array,
    rotates: bool,
    sets: Int32Array,
    output: Int32Array,
    output_counts: Int64Array,
) -> None:
    """Append the smallest `ranks` of each text and bucket to `output`. `buckets` is indexed by rank.

    As in Lucene, a full set evicts its largest rank even for a smaller one that it already contains.
    """
    bucket_count, set_size = sets.shape
    sizes = np.empty(bucket_count, np.int64)
    count = 0
    for doc in range(len(output_counts)):
        if doc_starts[doc] == doc_starts[doc + 1]:
            continue
        sizes[:] = 0
        for row in range(doc_starts[doc], doc_starts[doc + 1]):
            rank = ranks[row]
            bucket = buckets[rank]
            if sizes[bucket] == set_size:
                if rank >= sets[bucket, set_size - 1]:
                    continue
                sizes[bucket] -= 1
            index = sizes[bucket]
            while index and sets[bucket, index - 1] > rank:
                index -= 1
            if not index or sets[bucket, index - 1] < rank:
                for moved_index in range(sizes[bucket], index, -1):
                    sets[bucket, moved_index] = sets[bucket, moved_index - 1]
                sets[bucket, index] = rank
                sizes[bucket] += 1
        first_count = count
        for bucket in range(bucket_count):
            for index in range(sizes[bucket]):
                for _ in range(first_count + bucket + 1 - count if rotates else 1):
                    output[count] = sets[bucket, index]
                    count += 1
        while rotates and count < first_count + bucket_count:
            output[count] = output[first_count]
            count += 1
        output_counts[doc] = count - first_count
