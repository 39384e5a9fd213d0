"""Reading the postings or positions of many terms in one kernel call. The results are concatenated."""

import numpy as np

from lucenepy.storage.codec.intrinsics import to_int64
from lucenepy.storage.codec.posting_blocks import read_all_postings, read_positions, read_postings_within
from lucenepy.util.arrays import BoolArray, DocIds, Int32Array, Int64Array
from lucenepy.util.jit import kernel, leaf


@leaf
def _copy_values(values: Int32Array, output: Int32Array, offset: int) -> int:
    for index in range(len(values)):
        output[offset + index] = values[index]
    return offset + len(values)


@kernel
def read_batch_postings(
    table_addresses: Int64Array, max_counts: Int64Array, targets: DocIds, live_docs: BoolArray
) -> tuple[Int64Array, Int32Array, Int32Array]:
    """Return each table's number of documents, and all their doc ids and frequencies.

    The documents are those of `targets`, or all live ones if it is empty. `max_counts` bound their numbers.
    """
    capacity = to_int64(0)
    for max_count in max_counts:
        capacity += max_count
    counts, offset = np.empty(len(table_addresses), np.int64), to_int64(0)
    all_doc_ids, all_freqs = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
    for table, address in enumerate(table_addresses):
        if len(targets):
            doc_ids, freqs = read_postings_within(address, targets)
        else:
            doc_ids, freqs = read_all_postings(address, max_counts[table], live_docs)
        counts[table] = len(doc_ids)
        _copy_values(doc_ids, all_doc_ids, offset)
        offset = _copy_values(freqs, all_freqs, offset)
    return counts, all_doc_ids[:offset], all_freqs[:offset]


@kernel
def read_batch_positions(
    table_addresses: Int64Array, counts: Int64Array, doc_ids: Int32Array, total_freq: int
) -> Int32Array:
    """Return the positions for a result of `read_batch_postings`, whose frequencies sum to `total_freq`."""
    positions = np.empty(total_freq, np.int32)
    start = offset = to_int64(0)
    for table, count in enumerate(counts):
        if count:
            table_positions = read_positions(table_addresses[table], doc_ids[start : start + count])[1]
            start, offset = start + count, _copy_values(table_positions, positions, offset)
    return positions
