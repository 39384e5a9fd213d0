"""The intersection of a few postings lists, by document and by distance between positions."""

import numpy as np

from lucenepy.storage.codec.intrinsics import to_int64, to_uint64
from lucenepy.storage.codec.posting_blocks import find_targets, read_all_postings, read_positions
from lucenepy.util.arrays import BoolArray, DocIds, Int32Array, Int64Array
from lucenepy.util.jit import kernel


@kernel
def intersect_postings(
    table_addresses: Int64Array, first_cost: int, live_docs: BoolArray
) -> tuple[Int32Array, int]:
    """Intersect block tables in the given order. `first_cost` is the first one's document count.

    Returns a matrix whose row 0 has the doc ids and whose row `1 + i` has the frequencies in table `i`, and
    the sum of those frequencies.
    """
    doc_ids, freqs = read_all_postings(table_addresses[0], first_cost, live_docs)
    rows = np.empty((2, len(doc_ids)), np.int32)
    for column in range(len(doc_ids)):
        rows[0, column], rows[1, column] = doc_ids[column], freqs[column]
    for table in range(1, len(table_addresses)):
        columns, freqs = find_targets(table_addresses[table], rows[0])
        previous_rows, rows = rows, np.empty((table + 2, len(columns)), np.int32)
        for row in range(table + 1):
            for column in range(len(columns)):
                rows[row, column] = previous_rows[row, to_uint64(columns[column])]
        for column in range(len(columns)):
            rows[table + 1, column] = freqs[column]
    total_freq = to_int64(0)
    for row in range(1, len(rows)):
        for column in range(rows.shape[1]):
            total_freq += rows[row, column]
    return rows, total_freq


@kernel
def retain_near_docs(first_table: int, second_table: int, max_distance: int, doc_ids: DocIds) -> DocIds:
    """Return the `doc_ids` in which two terms have positions that are at most `max_distance` apart."""
    first_offsets, first_positions = read_positions(first_table, doc_ids)
    second_offsets, second_positions = read_positions(second_table, doc_ids)
    near_doc_ids, near_count = np.empty(len(doc_ids), np.int32), to_uint64(0)
    for row in range(len(doc_ids)):
        first, second, is_near = first_offsets[row], second_offsets[row], False
        while first < first_offsets[row + 1] and second < second_offsets[row + 1]:
            distance = to_int64(first_positions[to_uint64(first)]) - second_positions[to_uint64(second)]
            is_near |= abs(distance) <= max_distance
            first += distance < 0
            second += distance >= 0
        near_doc_ids[near_count] = doc_ids[row]
        near_count += to_uint64(is_near)
    return near_doc_ids[:near_count]
