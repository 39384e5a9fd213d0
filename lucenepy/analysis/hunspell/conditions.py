"""The conditions of affix rules, such as `[^aeiou]y`."""

import functools
import re

# For each character: the listed characters, and whether they are the ones that it must not be.
type Condition = tuple[tuple[str, bool], ...]

_ELEMENT = re.compile(r"\[(\^?)([^]]*)]?|(.)", re.DOTALL)
_RANGE_OR_CHARACTER = re.compile("(.)(?:-(.))?", re.DOTALL)


@functools.lru_cache(maxsize=4096)
def compile_condition(pattern: str, strip: str, is_prefix: bool) -> Condition | None:
    """Return what `pattern` requires of a stem apart from `strip`, or None if no stem can satisfy it.

    The result starts at the end of the stem that has the affix, so it is reversed for a suffix.
    """
    is_literal = not any(character in pattern for character in "[.-")
    if pattern == "." or (strip.startswith(pattern) if is_prefix else is_literal and strip.endswith(pattern)):
        return ()
    elements = [
        ("", True) if character == "." else (character or members, bool(caret))
        for caret, members, character in _ELEMENT.findall(pattern)
    ]
    if not is_prefix:
        elements, strip = elements[::-1], strip[::-1]
    if len(elements) <= len(strip) and not is_literal:
        strip = strip[-len(elements) :]  # Lucene aligns such a pattern with the inner end of `strip`
    for character, (members, is_negated) in zip(strip, elements, strict=False):
        # Lucene reads a hyphen in brackets as a range here, and as itself in the rest of the stem.
        ranges = _RANGE_OR_CHARACTER.findall(members)
        if any(last and last < first for first, last in ranges):
            return None
        if any(first <= character <= (last or first) for first, last in ranges) == is_negated:
            return None
    return tuple(elements[len(strip) :])


def satisfies_condition(characters: str, condition: Condition) -> bool:
    """Return whether `characters`, which are reversed for a suffix, start as `condition` requires."""
    if len(characters) < len(condition):
        return False
    for index, (members, is_negated) in enumerate(condition):
        if (characters[index] in members) == is_negated:
            return False
    return True
