"""Backslash escapes in query strings."""

import re

from lucenepy.analysis.unicode.utf16 import join_surrogate_pairs
from lucenepy.search.parser.syntax import ParseError
from lucenepy.util.validation import validate_string

_OPERATOR = re.compile(r'[\\+\-!():^\[\]"{}~*?|&/“‟„”«»‹›‘‚「『〝＂]|(?<!\S)(?=(?:AND|OR|NOT)(?!\S))')
_ESCAPE_SEQUENCE = re.compile(r"\\(u[0-9a-fA-F]{4}|.|\Z)", re.DOTALL)


def escape(text: str) -> str:
    """Escape the query syntax in a string, so that the parser reads it as literal words.

    Args:
        text: Any string, such as user input.

    Returns:
        `text` with a backslash before each special character and before the words AND, OR and NOT.
        Whitespace is not escaped.

    Raises:
        ArgumentError: If `text` is not a string.
    """
    return _OPERATOR.sub(r"\\\g<0>", validate_string("text", text))


def unescape(escaped_text: str, position: int) -> str:
    """Decode the escape sequences in `escaped_text`, which starts at `position` of the query string."""
    if "\\" not in escaped_text:
        return escaped_text

    def decode_sequence(match: re.Match[str]) -> str:
        if match[1] == "u":
            raise ParseError("\\u must be followed by four hexadecimal digits", position + match.start())
        if not match[1]:
            raise ParseError("this backslash escapes nothing", position + match.start())
        return match[1] if len(match[1]) == 1 else chr(int(match[1][1:], 16))

    # `\u` escapes are UTF-16 code units.
    return join_surrogate_pairs(_ESCAPE_SEQUENCE.sub(decode_sequence, escaped_text))
