"""Lucene's FixBrokenOffsetsFilter."""

import numpy as np

from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("fixBrokenOffsets")
def fix_broken_offsets(batch: TokenBatch) -> TokenBatch:
    """Raise each start offset to that of the previous token, and each end offset to its start offset."""
    keys = batch.doc_ids().astype(np.int64) << 32 | batch.starts
    starts = np.maximum.accumulate(keys).astype(np.int32)
    return batch.replace(starts=starts, ends=np.maximum(batch.ends, starts))
