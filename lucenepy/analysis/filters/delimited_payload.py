"""Lucene's DelimitedPayloadTokenFilter."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from lucenepy.analysis.filter_support.delimited_values import DelimitedValues
from lucenepy.analysis.filter_support.java_values import parse_float, parse_integer
from lucenepy.analysis.pipeline.column_operations import get_default_payload_ids
from lucenepy.analysis.token import Payload
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("delimitedPayload", per_token=True)
def delimited_payload(
    *, encoder: Literal["float", "integer", "identity"], delimiter: str = "|"
) -> Callable[[TokenBatch], TokenBatch]:
    """Parse the text after `delimiter` as the token's payload: `tea|2.5` becomes tea with payload 2.5."""
    values = DelimitedValues("delimitedPayload", delimiter, _PAYLOAD_PARSERS[encoder], encoder)

    def split_payloads(batch: TokenBatch) -> TokenBatch:
        output, rows, value_indices, payloads = values.split_terms(batch)
        output = output.replace(payload_ids=get_default_payload_ids(batch))
        if not payloads:
            return output
        choices = np.full(len(batch), -1)
        choices[rows] = value_indices
        return output.with_payloads(choices, payloads)

    return split_payloads


_PAYLOAD_PARSERS: dict[str, Callable[[str], Payload]] = {
    "float": parse_float,
    "integer": parse_integer,
    "identity": str.encode,
}
