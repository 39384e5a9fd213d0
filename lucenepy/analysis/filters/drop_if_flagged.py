"""Lucene's DropIfFlaggedFilter."""

from lucenepy.analysis.filter_support.java_values import JavaInt
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("dropIfFlagged", per_token=True)
def drop_if_flagged(batch: TokenBatch, *, drop_flags: JavaInt = 2) -> TokenBatch:
    """Remove the tokens whose flags, which `patternTyping` sets, have every bit of `dropFlags`."""
    return batch.select(batch.flags & drop_flags != drop_flags)
