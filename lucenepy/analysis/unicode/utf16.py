"""String lengths in UTF-16 code units, as in Java: a code point above U+FFFF counts as two."""

import re

SUPPLEMENTARY_CHARACTER = re.compile("[\U00010000-\U0010ffff]")


def has_supplementary_character(term: str) -> bool:
    return not term.isascii() and SUPPLEMENTARY_CHARACTER.search(term) is not None


def count_code_units(term: str) -> int:
    return len(term) if term.isascii() else len(term.encode("utf-16-le", "surrogatepass")) // 2


def truncate_code_units(term: str, length: int) -> str:
    """Return the first `length` code units. A split surrogate pair becomes U+FFFD, as in Lucene's index."""
    return term.encode("utf-16-le", "surrogatepass")[: 2 * length].decode("utf-16-le", "replace")


def split_surrogate_pairs(text: str) -> str:
    """Return `text` with one character for each code unit, so that indices and lengths are Java's."""
    if not has_supplementary_character(text):
        return text
    return SUPPLEMENTARY_CHARACTER.sub(
        lambda match: chr(0xD7C0 + (ord(match[0]) >> 10)) + chr(0xDC00 + (ord(match[0]) & 0x3FF)), text
    )


def join_surrogate_pairs(text: str) -> str:
    """Invert `split_surrogate_pairs`. A lone surrogate becomes U+FFFD, as in Lucene's index."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
