"""Parameters and numbers with the types and the syntax that they have in Java."""

import ctypes
import re
from typing import Annotated

from lucenepy.registry import Range

type JavaInt = Annotated[int, Range(-(2**31), 2**31 - 1)]

_JAVA_FLOAT = re.compile(
    r"[\0- ]*(?:([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?|([+-]?(?:NaN|Infinity)))[\0- ]*",
    re.ASCII,
)
_JAVA_INTEGER = re.compile(r"(-?)0*(\d{1,10})")


def parse_float(text: str) -> float | None:
    match = _JAVA_FLOAT.fullmatch(text)
    return ctypes.c_float(float(match[1] or match[2])).value if match else None


def parse_integer(text: str) -> int | None:
    match = _JAVA_INTEGER.fullmatch(text)
    return value if match and -(2**31) <= (value := int(match[1] + match[2])) < 2**31 else None


def validate_character(name: str, value: str) -> None:
    """Raise ValueError unless `value`, the argument of the parameter `name`, is one character."""
    if len(value) != 1:
        raise ValueError(f"{name} must be one character, not {value!r:.80}")
