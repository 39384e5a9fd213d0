"""Lucene's LimitTokenOffsetFilter."""

from typing import Annotated

from lucenepy.analysis.pipeline.column_operations import truncate_at_first
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Range, column_filter


@column_filter("limitTokenOffset")
def limit_token_offset(
    batch: TokenBatch,
    *,
    max_start_offset: Annotated[int, Range(0, 2**31 - 1)],
    consume_all_tokens: bool = False,
) -> TokenBatch:
    """End each text at the first token that starts after `maxStartOffset`, in code points."""
    return truncate_at_first(batch, batch.starts > max_start_offset, consume_all_tokens)
