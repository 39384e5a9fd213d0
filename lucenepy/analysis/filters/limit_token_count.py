"""Lucene's LimitTokenCountFilter."""

from typing import Annotated

import numpy as np

from lucenepy.analysis.pipeline.column_operations import count_trailing_holes, truncate_texts
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Range, column_filter


@column_filter("limitTokenCount")
def limit_token_count(
    batch: TokenBatch,
    *,
    max_token_count: Annotated[int, Range(1, 2**31 - 1)],
    consume_all_tokens: bool = False,
) -> TokenBatch:
    """Keep the first `maxTokenCount` tokens of each text. `consumeAllTokens` keeps trailing gaps too."""
    token_counts = np.diff(batch.doc_starts)
    if token_counts.max(initial=0) < max_token_count:
        return batch
    is_consumed = consume_all_tokens | (token_counts < max_token_count)
    return truncate_texts(
        batch, token_counts.clip(max=max_token_count), count_trailing_holes(batch) * is_consumed
    )
