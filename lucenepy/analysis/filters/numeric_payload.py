"""Lucene's NumericPayloadTokenFilter."""

import ctypes
from collections.abc import Callable

import numpy as np

from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("numericPayload", changes_terms=False, per_token=True)
def numeric_payload(*, payload: float, type_match: str) -> Callable[[TokenBatch], TokenBatch]:
    """Give the tokens of the type `typeMatch` the float `payload`."""
    matched_type, payloads = type_id(type_match), [ctypes.c_float(payload).value]
    return lambda batch: batch.with_payloads((batch.types == matched_type).view(np.int8) - 1, payloads)
