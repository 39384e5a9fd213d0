"""Lucene's TokenOffsetPayloadTokenFilter."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from lucenepy.analysis.token import Payload
from lucenepy.analysis.token_batch import DEFAULT_PAYLOADS, TokenBatch
from lucenepy.registry import column_filter


@column_filter("tokenOffsetPayload", changes_terms=False, per_token=True)
def token_offset_payload(batch: TokenBatch) -> TokenBatch:
    """Set each token's payload to its start and end offsets in code points, as big-endian 32-bit integers."""
    payloads = _OffsetPayloads(batch)
    payload_ids = np.arange(len(DEFAULT_PAYLOADS), len(payloads), dtype=np.int32)
    return batch.replace(payload_ids=payload_ids, payloads=payloads)


class _OffsetPayloads(Sequence[Payload]):
    """The default payloads, and then one for each token of a batch, which is encoded on access."""

    def __init__(self, batch: TokenBatch) -> None:
        self._starts, self._ends = batch.starts, batch.ends

    def __len__(self) -> int:
        return len(DEFAULT_PAYLOADS) + len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        selected = range(len(self))[index]
        if isinstance(selected, range):
            return list(map(self.__getitem__, selected))
        row = selected - len(DEFAULT_PAYLOADS)
        return DEFAULT_PAYLOADS[row] if row < 0 else struct.pack(">ii", self._starts[row], self._ends[row])
