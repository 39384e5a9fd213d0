"""A window: the doc ids of one segment that share their bounds and caps, and a clause's blocks in it."""

import numpy as np

from lucenepy.storage.codec.intrinsics import to_int64, to_uint64
from lucenepy.storage.codec.posting_blocks import BLOCK_RECORD_BYTES, find_doc_index, get_block, load_docs
from lucenepy.util.arrays import Record
from lucenepy.util.jit import leaf

MAX_WINDOW_BITS = 14  # a window contains no multiple of `1 << MAX_WINDOW_BITS`, except as its first doc id
SLOT_MASK = (1 << MAX_WINDOW_BITS) - 1

WINDOW = np.dtype(
    [
        ("first_doc", np.int64),
        ("last_doc", np.int64),
        ("range_index", np.int64),  # of the bounds that apply
        ("bits", np.int64, (SLOT_MASK + 1) // 64),  # the candidates; a doc id's index is `doc_id & SLOT_MASK`
        ("rows", np.uint16, SLOT_MASK + 1),  # each candidate's row in `state.docs`
        # The remaining fields are the same for all windows.
        ("max_doc", np.int64),
        ("root", np.int64),  # the address of the first NODE_STATE
        ("node_count", np.int64),
        ("accumulators", np.int64),  # the address of an ACCUMULATOR for each depth
    ]
)


@leaf
def seek_window(window: Record, node: Record) -> int:
    """Return the address of the first block of the clause `node` that does not end before `window`."""
    address = node.block
    while get_block(address).last_doc < window.first_doc:
        address += BLOCK_RECORD_BYTES
    node.block = address
    return to_int64(address)


@leaf
def find_window_indices(window: Record, cursor: Record) -> tuple[int, int]:
    """Decode the block of `cursor`, and return the start and end of its indices that are in `window`."""
    block = get_block(cursor.block)
    load_docs(cursor)
    start = find_doc_index(cursor, window.first_doc) if block.base_doc < window.first_doc else 0
    end = find_doc_index(cursor, window.last_doc + 1) if block.last_doc > window.last_doc else block.count
    return to_uint64(start), to_uint64(end)
