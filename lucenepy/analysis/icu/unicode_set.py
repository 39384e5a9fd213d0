"""ICU's UnicodeSet syntax (UTS #35), such as `[^åäö]` or `[[:Letter:]-[:Greek:]]`."""

import functools
import re

import numpy as np
lazy import regex

from lucenepy.analysis.icu.code_point_tables import CODE_POINT_COUNT
from lucenepy.analysis.terms.packed_terms import decode_code_points
from lucenepy.util.arrays import BoolArray

MAX_PATTERN_LENGTH = 2000
MAX_NESTING_DEPTH = 20

_TOKEN = re.compile(
    r"""[\t-\r \x85\u200e\u200f\u2028\u2029]*(?:
        (?P<property>\[:[^\]]*:\]|\\[pP]\{[^}]*\})
      | \\(?P<hex>u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x\{[0-9a-fA-F]+\}|x[0-9a-fA-F]{1,2})
      | \\(?P<escaped>[^uUxNpP])
      | (?P<operator>\[\^?|[\]&\-{}\\]|\Z)
      | (?P<literal>.))""",
    re.VERBOSE | re.DOTALL,
)
_CONTROLS = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))


def parse_unicode_set(pattern: str) -> BoolArray:
    """Return whether each code point is in the set `pattern`, or raise ValueError."""
    if len(pattern) > MAX_PATTERN_LENGTH:
        raise ValueError(f"filter has {len(pattern):,} characters; the limit is {MAX_PATTERN_LENGTH:,}")
    parser = _Parser(pattern)
    members = parser.parse_set(0)
    if parser.token["operator"] != "":
        raise parser.make_error("the end of the set")
    return members


class _Parser:
    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        self._tokens = _TOKEN.finditer(pattern)
        self.token = next(self._tokens)

    def make_error(self, expected: str) -> ValueError:
        return ValueError(
            f"filter {self._pattern!r:.80} is not a valid UnicodeSet: "
            f"expected {expected} at offset {self.token.start()}"
        )

    def parse_set(self, depth: int) -> BoolArray:
        if not self._is_at_set() or depth > MAX_NESTING_DEPTH:
            raise self.make_error(f"'[' or a property, nested at most {MAX_NESTING_DEPTH} deep,")
        opening = self._advance()
        if opening["property"]:
            return _read_property(opening["property"])
        members = np.zeros(CODE_POINT_COUNT, np.bool_)
        while (operator := self.token["operator"]) != "]":
            if self._is_at_set():
                members |= self.parse_set(depth + 1)
            elif operator in ("&", "-"):
                self._advance()
                if operator == "-" and not self._is_at_set():  # a leading or trailing hyphen is literal
                    members[ord("-")] = True
                else:
                    members &= self.parse_set(depth + 1) ^ (operator == "-")
            else:
                self._parse_range(members)
        self._advance()
        return ~members if opening["operator"] == "[^" else members

    def _parse_range(self, members: BoolArray) -> None:
        first = last = self._parse_character()
        if self.token["operator"] == "-" and not self._pattern.startswith(("[", "]"), self.token.end()):
            self._advance()
            if (last := self._parse_character()) < first:
                raise self.make_error("a range in ascending order")
        members[first : last + 1] = True

    def _parse_character(self) -> int:
        token = self.token
        character = token["literal"] or _CONTROLS.get(token["escaped"], token["escaped"])
        if character:
            code_point = ord(character)
        elif not token["hex"] or (code_point := int(token["hex"].strip("uUx{}"), 16)) >= CODE_POINT_COUNT:
            raise self.make_error("a character or ']'")
        self._advance()
        return code_point

    def _is_at_set(self) -> bool:
        return bool(self.token["property"]) or self.token["operator"] in ("[", "[^")

    def _advance(self) -> re.Match[str]:
        previous, self.token = self.token, next(self._tokens)
        return previous


@functools.lru_cache(maxsize=8)
def _read_property(text: str) -> BoolArray:
    r"""Return the members of `[:name:]`, `[:^name:]`, `\p{name}` or `\P{name}`."""
    name = text.removeprefix("\\p").removeprefix("\\P").strip("[]{}:^")
    try:
        pattern = regex.compile(f"\\p{{{name}}}+") if re.fullmatch(r"[\w =.-]+", name) else None
    except regex.error:
        pattern = None
    if pattern is None:
        raise ValueError(f"filter has the unknown Unicode property {name!r:.80}")
    members = np.zeros(CODE_POINT_COUNT, np.bool_)
    for run in pattern.finditer(decode_code_points(np.arange(CODE_POINT_COUNT, dtype=np.uint32))):
        members[run.start() : run.end()] = True
    return members ^ text.startswith(("[:^", "\\P"))
