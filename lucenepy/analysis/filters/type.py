"""Lucene's TypeTokenFilter."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.token import MAX_TYPES, type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Words, column_filter


@column_filter("type", per_token=True)
def type_filter(*, types: Words, use_whitelist: bool = False) -> Callable[[TokenBatch], TokenBatch]:
    """Remove the tokens of `types`, such as `<NUM>`, or with `useWhitelist` those of all other types."""
    is_accepted_type = np.full(MAX_TYPES + 1, not use_whitelist)
    is_accepted_type[[type_id(name) for name in types]] = use_whitelist
    return lambda batch: batch.select(is_accepted_type.take(batch.types, mode="clip"))
