"""Lucene's LimitTokenPositionFilter."""

from typing import Annotated

from lucenepy.analysis.pipeline.column_operations import truncate_at_first
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Range, column_filter


@column_filter("limitTokenPosition")
def limit_token_position(
    batch: TokenBatch,
    *,
    max_token_position: Annotated[int, Range(1, 2**31 - 1)],
    consume_all_tokens: bool = False,
) -> TokenBatch:
    """Keep the tokens at the first `maxTokenPosition` positions of each text."""
    return truncate_at_first(batch, batch.positions >= max_token_position, consume_all_tokens)
