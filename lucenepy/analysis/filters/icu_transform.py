"""Lucene's ICUTransformFilter."""

import ctypes
import threading
from collections.abc import Callable
from typing import Literal

from lucenepy.registry import term_filter
from lucenepy.util.icu_library import UTF_16, call_icu, encode_utf16, open_icu_handle

MAX_ID_LENGTH = 1000


@term_filter("icuTransform", normalizes=True)
def icu_transform(*, id: str, direction: Literal["forward", "reverse"] = "forward") -> Callable[[str], str]:
    """Transliterate each term with the ICU transform `id`, such as `Any-Latin` or `Traditional-Simplified`.

    It requires the `icu` extra.
    """
    if len(id) > MAX_ID_LENGTH:
        raise ValueError(f"id has {len(id):,} characters; the limit is {MAX_ID_LENGTH:,}")
    try:
        handle = open_icu_handle(
            "utrans_openU", *encode_utf16(id), int(direction == "reverse"), None, 0, None
        )
    except ValueError as error:
        raise ValueError(
            f"id {id!r:.80} is not an ICU transform in the {direction} direction ({error})"
        ) from None
    lock = threading.Lock()  # a transliterator is not thread-safe

    def transform_term(term: str) -> str:
        data, unit_count = encode_utf16(term)
        capacity = 4 * unit_count + 16
        while True:
            buffer = ctypes.create_string_buffer(data, 2 * capacity)
            length, limit = ctypes.c_int32(unit_count), ctypes.c_int32(unit_count)
            try:
                with lock:
                    call_icu(
                        "utrans_transUChars",
                        handle,
                        buffer,
                        ctypes.byref(length),
                        capacity,
                        0,
                        ctypes.byref(limit),
                    )
            except ValueError:
                if length.value <= capacity:
                    raise
                capacity = length.value + 1  # the buffer was too small
            else:
                return buffer.raw[: 2 * length.value].decode(UTF_16, "replace")

    return transform_term
