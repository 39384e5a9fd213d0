"""Lucene's TypeAsPayloadTokenFilter."""

import numpy as np

from lucenepy.analysis.pipeline.column_operations import index_distinct
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("typeAsPayload", changes_terms=False, per_token=True)
def type_as_payload(batch: TokenBatch) -> TokenBatch:
    """Set each token's payload to its type in UTF-8, unless the type is empty."""
    type_ids, choices = index_distinct(batch.types)
    payloads = [
        name.encode(errors="replace") for name in map(batch.vocabulary.get_type_name, type_ids.tolist())
    ]
    if b"" in payloads:
        choices = np.where(choices == payloads.index(b""), -1, choices)
    return batch.with_payloads(choices, payloads)
