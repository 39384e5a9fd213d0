"""The block table, which lists a term's postings blocks in all segments, and a cursor over it.

A block is either 128 bit-packed documents, or the shorter tail of variable-length integers that ends a
postings list in a segment. Doc ids are global, so the kernels above this module do not handle segments.
"""

import numpy as np
from numpy.typing import NDArray

from lucenepy.storage.codec.intrinsics import (
    count_less_than,
    get_buffer_address,
    keep_alive,
    make_record_reader,
    read_f32,
    read_packed_value,
    read_u8,
    read_u32,
    read_vint,
    to_int64,
    to_uint64,
    unpack_block,
    unpack_prefix_sums,
)
from lucenepy.storage.codec.term_dictionary import TermEntries, read_term_info
from lucenepy.util.arrays import BoolArray, DocIds, Int32Array, Int64Array, Record
from lucenepy.util.jit import kernel, leaf, subroutine

DOCS_PER_BLOCK = 128
UNPACKED_BIT_WIDTH = 32  # a block of this width, which Tantivy never writes, is an int32 array
_MAX_RANDOM_READS = 6  # up to this many values are read individually, instead of unpacking their block
_SPARSE_BLOCK_RATIO = 8  # the cost of finding a document among the targets, relative to the reverse
NO_MORE_DOCS = np.iinfo(np.int32).max

BLOCK = np.dtype(
    [
        ("last_doc", np.int32),  # upper bound on the doc ids; NO_MORE_DOCS in the sentinel that ends a table
        ("base_doc", np.int32),  # the doc id that the first delta is added to
        ("max_impact", np.float32),  # upper bound on freq / length factor; see search/plan/impacts.py
        ("segment", np.int32),
        ("data_address", np.int64),
        ("positions_address", np.int64),  # of the term's positions stream in this segment, or 0
        ("position_offset", np.int64),  # the number of positions in the stream that belong to earlier blocks
        ("positions_size", np.uint32),  # of the stream, in bytes
        ("count", np.uint8),
        ("doc_bits", np.uint8),
        ("freq_bits", np.uint8),
    ],
    align=True,
)
BLOCK_RECORD_BYTES = BLOCK.itemsize
get_block = make_record_reader(BLOCK)

type BlockTable = NDArray[np.void]  # BLOCK records, the last of which is a sentinel

CURSOR = np.dtype(
    [
        ("docs", np.int32, DOCS_PER_BLOCK),  # a tail block is padded with NO_MORE_DOCS
        ("freqs", np.int32, DOCS_PER_BLOCK),
        ("freq_sums", np.int32, DOCS_PER_BLOCK),  # prefix sums of `freqs`
        ("delta_sums", np.int32, DOCS_PER_BLOCK),  # prefix sums of a block of position deltas
        ("block", np.int64),  # the address of the current BLOCK record
        # The addresses of the BLOCK records that `docs`, `freqs` and `freq_sums` were decoded from.
        ("docs_block", np.int64),
        ("freqs_block", np.int64),
        ("freq_sums_block", np.int64),
        # The current positions stream, and the current block of deltas in it.
        ("positions_address", np.int64),
        ("deltas_index", np.int64),
        ("deltas_address", np.int64),
        ("deltas_bit_width", np.int64),
        ("delta_sums_index", np.int64),  # the `deltas_index` that `delta_sums` was decoded from
    ]
)
CURSOR_BYTES = CURSOR.itemsize
get_cursor = make_record_reader(CURSOR)


@leaf
def write_sentinel(block: Record) -> None:
    block.last_doc = block.base_doc = NO_MORE_DOCS
    block.count = block.max_impact = block.segment = block.positions_address = 0


@leaf
def write_blocks(
    segment: Record, segment_index: int, ordinal: int, correction: np.float32, address: int
) -> int:
    """Write the BLOCK records of one term in one segment at `address`, and return the address after them.

    Each `max_impact` is multiplied by `correction`.
    """
    doc_freq, skip_address, positions_address, positions_size = read_term_info(segment, ordinal)
    first_doc, length_factors = segment.first_doc, segment.length_factors_address
    has_positions = segment.positions_address != 0
    positions_address *= has_positions
    data_address, base_doc, position_offset = skip_address, first_doc, 0
    if doc_freq >= DOCS_PER_BLOCK:
        skip_size, skip_address = read_vint(skip_address)
        data_address = skip_address + skip_size
        base_doc -= 1
    for remaining_docs in range(doc_freq, 0, -DOCS_PER_BLOCK):
        block = get_block(address)
        block.segment, block.base_doc, block.data_address = segment_index, base_doc, data_address
        block.positions_address, block.position_offset = positions_address, position_offset
        block.positions_size = positions_size
        doc_bits = freq_bits = 0
        max_impact = np.float32(np.inf)
        if remaining_docs >= DOCS_PER_BLOCK:
            base_doc, doc_bits = first_doc + read_u32(skip_address), read_u8(skip_address + 4) & 31
            if has_positions:
                freq_bits = read_u8(skip_address + 5)
                position_offset += read_u32(skip_address + 6)
                impact_norm, impact_freq = read_u8(skip_address + 10), read_u8(skip_address + 11)
                if impact_freq < 255:  # the stored frequency saturates at 255
                    max_impact = (
                        np.float32(impact_freq) / read_f32(length_factors + 4 * impact_norm) * correction
                    )
            data_address += 16 * (doc_bits + freq_bits)
            skip_address += 12 if has_positions else 5
        else:
            base_doc = segment.last_doc
        block.last_doc, block.max_impact, block.count = (
            base_doc,
            max_impact,
            min(remaining_docs, DOCS_PER_BLOCK),
        )
        block.doc_bits, block.freq_bits = doc_bits, freq_bits
        address += BLOCK_RECORD_BYTES
    return address


@kernel
def build_block_table(segment_terms: NDArray[np.void], entries: TermEntries) -> tuple[BlockTable, int, int]:
    """Return the block table of `entries`, its address, and its document count, including deletions."""
    block_count = doc_count = 0
    for entry_index in range(len(entries)):
        doc_freq = read_term_info(segment_terms[entries[entry_index, 0]], entries[entry_index, 1])[0]
        block_count += (doc_freq + DOCS_PER_BLOCK - 1) // DOCS_PER_BLOCK
        doc_count += doc_freq
    block_table = np.empty(block_count + 1, BLOCK)
    address = get_buffer_address(block_table)
    for entry_index in range(len(entries)):
        segment_index, ordinal = entries[entry_index, 0], entries[entry_index, 1]
        address = write_blocks(segment_terms[segment_index], segment_index, ordinal, np.float32(1), address)
    write_sentinel(get_block(address))
    return block_table, get_buffer_address(block_table), doc_count


@leaf
def reset_cursor(cursor: Record, table_address: int) -> None:
    """Position `cursor` on the first block of a table."""
    cursor.block = table_address
    cursor.docs_block = cursor.freqs_block = cursor.freq_sums_block = cursor.positions_address = 0


@leaf
def advance_shallow(cursor: Record, target: int) -> Record:
    """Move to the first block that may contain a doc id >= `target`, and return it without decoding it."""
    block_address = cursor.block
    while get_block(block_address).last_doc < target:
        block_address += BLOCK_RECORD_BYTES
    cursor.block = block_address
    return get_block(block_address)


@leaf
def load_docs(cursor: Record) -> None:
    """Decode the doc ids of the current block into `cursor.docs`."""
    if cursor.docs_block == cursor.block:
        return
    cursor.docs_block = cursor.block
    block = get_block(cursor.block)
    if block.count == DOCS_PER_BLOCK or block.doc_bits == UNPACKED_BIT_WIDTH:
        unpack_prefix_sums(
            block.data_address, to_int64(block.doc_bits), to_int64(1), to_int64(block.base_doc), cursor.docs
        )
        return
    cursor.freqs_block = cursor.block
    doc_id, address = block.base_doc, block.data_address
    for index in range(block.count):
        delta, address = read_vint(address)
        doc_id += delta
        cursor.docs[index] = doc_id
    for index in range(block.count, DOCS_PER_BLOCK):
        cursor.docs[index] = NO_MORE_DOCS
    for index in range(block.count):
        cursor.freqs[index], address = read_vint(address) if block.positions_address else (1, address)


@leaf
def load_freqs(cursor: Record) -> None:
    """Decode the frequencies of the current block into `cursor.freqs`. Requires `load_docs`."""
    if cursor.freqs_block != cursor.block:
        cursor.freqs_block = cursor.block
        block = get_block(cursor.block)
        freqs_address = block.data_address + 16 * to_int64(block.doc_bits)
        unpack_block(freqs_address, to_int64(block.freq_bits), to_int64(1), cursor.freqs)


@leaf
def find_doc_index(cursor: Record, target: int) -> int:
    """Return the index of the first doc id >= `target` in the loaded block, by a branchless search."""
    doc_ids = cursor.docs
    index = 64 * (doc_ids[63] < target)
    index += 32 * (doc_ids[to_uint64(index + 31)] < target)
    index += 16 * (doc_ids[to_uint64(index + 15)] < target)
    return index + count_less_than(doc_ids, index, target)  # type: ignore[no-any-return]


@leaf
def advance_exact(cursor: Record, target: int) -> int:
    """Advance to the document `target`. Return its index in the block, or -1 if it lacks the term."""
    if advance_shallow(cursor, target).base_doc > target:
        return -1
    load_docs(cursor)
    index = find_doc_index(cursor, target)
    return index if cursor.docs[to_uint64(index)] == target else -1


@leaf
def read_freq(cursor: Record, index: int) -> int:
    """Return the frequency at `index` of the loaded block, without unpacking the other frequencies."""
    if cursor.freqs_block == cursor.block:
        return to_int64(cursor.freqs[to_uint64(index)])
    block = get_block(cursor.block)
    return 1 + read_packed_value(
        block.data_address + 16 * to_int64(block.doc_bits), to_int64(block.freq_bits), index
    )


@leaf
def _seek_deltas(cursor: Record, positions_address: int, target_index: int) -> int:
    """Move to block `target_index` of a positions stream. Return its bit width, or -1 for the tail.

    A stream consists of the number of full blocks, their bit widths, and the blocks of position deltas.
    """
    if cursor.positions_address == positions_address and cursor.deltas_index == target_index:
        return to_int64(cursor.deltas_bit_width)
    full_block_count, widths_address = read_vint(positions_address)
    if cursor.positions_address != positions_address:
        cursor.positions_address, cursor.deltas_address = positions_address, widths_address + full_block_count
        cursor.deltas_index, cursor.delta_sums_index = 0, -1
    skipped_width = 0
    for index in range(cursor.deltas_index, target_index):
        skipped_width += read_u8(widths_address + index)
    cursor.deltas_index = target_index
    cursor.deltas_address += 16 * skipped_width
    cursor.deltas_bit_width = (
        read_u8(widths_address + target_index) if target_index < full_block_count else -1
    )
    return to_int64(cursor.deltas_bit_width)


@leaf
def _load_delta_sums(cursor: Record, bit_width: int) -> None:
    """Decode the current block of position deltas into `cursor.delta_sums`."""
    if cursor.delta_sums_index == cursor.deltas_index:
        return
    cursor.delta_sums_index = cursor.deltas_index
    if bit_width >= 0:
        unpack_prefix_sums(cursor.deltas_address, bit_width, to_int64(0), to_int64(0), cursor.delta_sums)
        return
    address = cursor.deltas_address
    end_address = cursor.positions_address + get_block(cursor.block).positions_size
    index = total = 0
    while address < end_address:
        delta, address = read_vint(address)
        total += delta
        cursor.delta_sums[index] = total
        index += 1


@leaf
def copy_positions(cursor: Record, index: int, output: Int32Array, offset: int) -> int:
    """Copy the positions of document `index` of the loaded block to `output[offset:]`.

    Returns the offset after them. Successive calls must visit documents in ascending order.
    """
    if cursor.freq_sums_block != cursor.block:
        cursor.freq_sums_block = cursor.block
        load_freqs(cursor)
        freqs_address = get_buffer_address(cursor.freqs)
        unpack_prefix_sums(
            freqs_address, to_int64(UNPACKED_BIT_WIDTH), to_int64(0), to_int64(0), cursor.freq_sums
        )
    block, freq = get_block(cursor.block), to_int64(cursor.freqs[to_uint64(index)])
    stream_index = block.position_offset + to_int64(cursor.freq_sums[to_uint64(index)]) - freq
    end_offset = offset + freq
    position = 0
    while offset < end_offset:
        bit_width = _seek_deltas(cursor, block.positions_address, stream_index >> 7)
        start_index = stream_index & 127
        count = min(DOCS_PER_BLOCK - start_index, end_offset - offset)
        if count <= _MAX_RANDOM_READS and bit_width >= 0:
            for step in range(count):
                position += read_packed_value(cursor.deltas_address, bit_width, start_index + step)
                output[to_uint64(offset + step)] = position
        else:
            _load_delta_sums(cursor, bit_width)
            sums = cursor.delta_sums
            # The sums may overflow int32, which cancels out in this difference.
            base_position = np.int32(position - (sums[start_index - 1] if start_index else 0))
            for step in range(count):
                output[to_uint64(offset + step)] = base_position + sums[to_uint64(start_index + step)]
            position = to_int64(output[to_uint64(offset + count - 1)])
        offset += count
        stream_index += count
    return offset


@kernel
def read_all_postings(table_address: int, max_count: int, live_docs: BoolArray) -> tuple[DocIds, Int32Array]:
    """Return a table's live doc ids and their frequencies. An empty `live_docs` means no deletions."""
    doc_ids, freqs = np.empty(max_count, np.int32), np.empty(max_count, np.int32)
    cursors = np.empty(1, CURSOR)
    cursor = cursors[0]
    reset_cursor(cursor, table_address)
    output_count = to_uint64(0)
    while get_block(cursor.block).count:
        count = get_block(cursor.block).count
        load_docs(cursor)
        load_freqs(cursor)
        if len(live_docs):
            for index in range(count):
                doc_ids[output_count], freqs[output_count] = cursor.docs[index], cursor.freqs[index]
                output_count += to_uint64(live_docs[to_uint64(cursor.docs[index])])
        else:
            for index in range(count):
                doc_ids[output_count + to_uint64(index)] = cursor.docs[index]
                freqs[output_count + to_uint64(index)] = cursor.freqs[index]
            output_count += to_uint64(count)
        cursor.block += BLOCK_RECORD_BYTES
    keep_alive(cursors)
    return doc_ids[:output_count], freqs[:output_count]


@kernel
def count_live_docs(table_address: int, live_docs: BoolArray) -> int:
    cursors = np.empty(1, CURSOR)
    cursor = cursors[0]
    reset_cursor(cursor, table_address)
    live_count = 0
    while get_block(cursor.block).count:
        load_docs(cursor)
        for index in range(get_block(cursor.block).count):
            live_count += live_docs[to_uint64(cursor.docs[index])]
        cursor.block += BLOCK_RECORD_BYTES
    keep_alive(cursors)
    return live_count


@leaf
def _find_target_index(targets: DocIds, low: int, doc_id: int) -> int:
    """Return the first index from `low` on whose target is >= `doc_id`, by a galloping search."""
    step = 1
    while low + step <= len(targets) and targets[to_uint64(low + step - 1)] < doc_id:
        low += step
        step *= 2
    while step > 1:
        step >>= 1
        low += step * (low + step <= len(targets) and targets[to_uint64(low + step - 1)] < doc_id)
    return low


@subroutine
def find_targets(table_address: int, targets: DocIds) -> tuple[Int32Array, Int32Array]:
    """Return the indices of the `targets` that are in the table of one term, and their frequencies."""
    rows, freqs = np.empty(len(targets), np.int32), np.empty(len(targets), np.int32)
    cursors = np.empty(1, CURSOR)
    cursor = cursors[0]
    reset_cursor(cursor, table_address)
    target_index = match_count = to_uint64(0)
    while target_index < len(targets):
        block, first_match = advance_shallow(cursor, to_int64(targets[target_index])), match_count
        if not block.count:
            break
        load_docs(cursor)
        far_index = target_index + to_uint64(_SPARSE_BLOCK_RATIO * to_int64(block.count))
        if far_index < len(targets) and targets[far_index] <= block.last_doc:
            # The block has far fewer documents than its range has targets, so the documents lead.
            low = to_int64(target_index)
            for index in range(block.count):
                low = _find_target_index(targets, low, to_int64(cursor.docs[index]))
                if low < len(targets) and targets[to_uint64(low)] == cursor.docs[index]:
                    rows[match_count], freqs[match_count] = low, index
                    match_count += to_uint64(1)
            target_index = to_uint64(_find_target_index(targets, low, to_int64(block.last_doc) + 1))
        # Branchless: every target is written, and a miss is overwritten. `freqs` first receives the indices.
        while target_index < len(targets) and targets[target_index] <= block.last_doc:
            target, index = targets[target_index], find_doc_index(cursor, to_int64(targets[target_index]))
            rows[match_count], freqs[match_count] = target_index, index
            match_count += to_uint64(cursor.docs[to_uint64(index)] == target)
            target_index += to_uint64(1)
        if match_count - first_match > _MAX_RANDOM_READS:
            load_freqs(cursor)
        for match_index in range(first_match, match_count):
            freqs[match_index] = read_freq(cursor, to_int64(freqs[match_index]))
    keep_alive(cursors)
    return rows[:match_count], freqs[:match_count]


@kernel
def read_postings_within(table_address: int, targets: DocIds) -> tuple[DocIds, Int32Array]:
    """Return the doc ids of `targets` that are in the table of one term, and their frequencies."""
    doc_ids, freqs = find_targets(table_address, targets)
    for index in range(len(doc_ids)):
        doc_ids[index] = targets[to_uint64(doc_ids[index])]
    return doc_ids, freqs


@leaf
def _fill_positions(
    cursor: Record, doc_ids: DocIds, first_row: int, offsets: Int64Array, positions: Int32Array
) -> tuple[int, int]:
    """Read documents while they fit in `positions`. Return the next row, and the capacity that it needs."""
    offset = offsets[first_row]
    for row in range(first_row, len(doc_ids)):
        index = advance_exact(cursor, to_int64(doc_ids[to_uint64(row)]))
        if index >= 0:
            capacity = offset + read_freq(cursor, index)
            if capacity > len(positions):
                return row, capacity
            offset = copy_positions(cursor, index, positions, offset)
        offsets[to_uint64(row + 1)] = offset
    return len(doc_ids), offset


@kernel
def read_positions(table_address: int, doc_ids: DocIds) -> tuple[Int64Array, Int32Array]:
    """Return `(offsets, positions)`, where `doc_ids[i]` has `positions[offsets[i] : offsets[i + 1]]`."""
    offsets = np.empty(len(doc_ids) + 1, np.int64)
    cursors = np.empty(1, CURSOR)
    cursor = cursors[0]
    reset_cursor(cursor, table_address)
    positions = np.empty(2 * len(doc_ids) + DOCS_PER_BLOCK, np.int32)
    offsets[0] = end_row = to_int64(0)
    while True:
        end_row, capacity = _fill_positions(cursor, doc_ids, end_row, offsets, positions)
        if end_row == len(doc_ids):
            keep_alive(cursors)
            return offsets, positions[: offsets[end_row]]
        previous_positions, positions = positions, np.empty(2 * capacity, np.int32)
        for index in range(offsets[end_row]):
            positions[index] = previous_positions[index]


@kernel
def read_doc_positions(table_address: int, block_count: int, doc_id: int) -> tuple[Int64Array, Int32Array]:
    """Return the frequency of `doc_id` in each block of a table of any terms, and all those positions."""
    freqs, positions = np.empty(block_count, np.int64), np.empty(0, np.int32)
    cursors = np.empty(1, CURSOR)
    for is_copying in (False, True):
        position_count = to_int64(0)
        for block_index in range(block_count):
            block_address, index = table_address + block_index * BLOCK_RECORD_BYTES, to_int64(-1)
            if get_block(block_address).last_doc >= doc_id and (not is_copying or freqs[block_index]):
                reset_cursor(cursors[0], block_address)
                index = advance_exact(cursors[0], doc_id)
            freqs[block_index] = read_freq(cursors[0], index) if index >= 0 else 0
            if index >= 0 and get_block(block_address).positions_address:
                if is_copying:
                    copy_positions(cursors[0], index, positions, position_count)
                position_count += freqs[block_index]
        if not is_copying:
            positions = np.empty(position_count, np.int32)
    keep_alive(cursors)
    return freqs, positions
