"""Elasticsearch's `unique` filter."""

import numpy as np

from lucenepy.analysis.pipeline.column_operations import apply_increments
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("unique")
def unique(batch: TokenBatch) -> TokenBatch:
    """Remove each token whose term has already occurred in its text. It leaves no position hole."""
    keys = batch.doc_ids().astype(np.int64) << 32 | batch.term_ids
    rows = np.sort(np.unique(keys, return_index=True)[1])
    output = batch.take(rows)
    # A token that shared its position with a removed one still follows the preceding token.
    increments = np.maximum(batch.increments().take(rows), output.increments() > 0)
    return apply_increments(batch, output, increments)
