"""What the encoders share: Java's view of a word, and tables of context-sensitive rules."""

import re
from collections.abc import Mapping, Sequence

from lucenepy.analysis.unicode.utf16 import SUPPLEMENTARY_CHARACTER

# A pattern that matches the letters that the rule consumes, and the code of each output.
type Rule = tuple[str, str, *tuple[str, ...]]


def mask_supplementary_characters(word: str) -> str:
    """Replace each supplementary character by two non-letters, which is how Java's encoders see it."""
    return word if word.isascii() else SUPPLEMENTARY_CHARACTER.sub("\ufffd\ufffd", word)


def extract_upper_case_letters(word: str) -> str:
    word = mask_supplementary_characters(word)
    return (word if word.isalpha() else "".join(filter(str.isalpha, word))).upper()


class RuleTable:
    """Applies, from left to right, the first rule that matches among those for the next letter.

    A key of `rules` lists the letters that share its rules. A letter that no rule matches has no code.
    Patterns must have no capturing groups.
    """

    def __init__(self, rules: Mapping[str, Sequence[Rule]]) -> None:
        # Each pattern's group identifies its rule. `re` skips a branch fastest if it starts with
        # a character class, so the first letter is consumed, and the patterns are in a lookbehind.
        branches = (
            f"[{letters}](?<=(?=(?:{'|'.join(f'({rule[0]})' for rule in letter_rules)})).)"
            for letters, letter_rules in rules.items()
        )
        self._pattern = re.compile("|".join(branches), re.DOTALL)
        self._rules: dict[int, Rule] = dict(
            enumerate((rule for letter_rules in rules.values() for rule in letter_rules), 1)
        )

    def encode_word(self, word: str, max_length: int) -> tuple[str, str]:
        """Concatenate the first and the last codes of the rules that apply, up to `max_length` each."""
        primary = alternate = ""
        offset = 0
        while match := self._pattern.search(word, offset):
            group = match.lastindex or 0
            rule, offset = self._rules[group], match.end(group)
            primary += rule[1]
            alternate += rule[-1]
            if len(primary) >= max_length <= len(alternate):
                break
        return primary[:max_length], alternate[:max_length]
