"""ICU4C's stable C API, from the libraries in icu4py's wheel.

icu4py wraps neither collation nor transliteration, and PyICU, which does, has no wheels.
"""

import ctypes
import functools
import importlib.metadata
import re
import sys
from collections.abc import Callable
from typing import Any

from lucenepy.errors import MissingExtraError
from lucenepy.util.extras import import_optional

UTF_16 = f"utf-16-{sys.byteorder[0]}e"  # the encoding of UChar strings

_LIBRARY_NAME = re.compile(r"(lib)?icu(uc|i18n|in)[-.\d]")


@functools.cache
def get_icu_function(name: str, result_type: Any = ctypes.c_int32) -> Callable[..., Any]:
    """Return the C function `name`. Pass pointers as `c_void_p`, and strings from `encode_utf16`."""
    # The extension module loads the libraries' dependencies.
    import_optional("icu4py.messageformat", "icu")
    symbol = f"{name}_{import_optional('icu4py', 'icu').icu_version_info[0]}"
    for library in _load_libraries():
        if function := getattr(library, symbol, None):
            function.restype = result_type
            return function  # type: ignore[no-any-return]
    raise MissingExtraError(f"icu4py has no ICU library with {symbol}; install it from a wheel")


@functools.cache
def _load_libraries() -> list[ctypes.CDLL]:
    files = importlib.metadata.files("icu4py") or []
    return [ctypes.CDLL(str(file.locate())) for file in files if _LIBRARY_NAME.match(file.name)]


def call_icu(name: str, *arguments: object, result_type: Any = ctypes.c_int32) -> Any:
    """Call a function whose last parameter is a UErrorCode, and raise ValueError with that code's name."""
    status = ctypes.c_int()
    result = get_icu_function(name, result_type)(*arguments, ctypes.byref(status))
    if status.value > 0:
        raise ValueError(get_icu_function("u_errorName", ctypes.c_char_p)(status).decode())
    return result


def encode_utf16(text: str) -> tuple[bytes, int]:
    """Return `text` as UChars, and their number."""
    data = text.encode(UTF_16, "surrogatepass")
    return data, len(data) // 2


class IcuHandle(ctypes.c_void_p):
    """A pointer to an ICU object. Being a subclass, it is not converted to an int when it is returned."""

    close: Callable[[IcuHandle], object] | None = None

    def __del__(self) -> None:
        if self.close:
            self.close(self)


def open_icu_handle(name: str, *arguments: object) -> IcuHandle:
    """Call a constructor such as `ucol_open`. The object is closed when the result is garbage collected."""
    handle: IcuHandle = call_icu(name, *arguments, result_type=IcuHandle)
    handle.close = get_icu_function(f"{name.partition('_')[0]}_close", None)
    return handle
