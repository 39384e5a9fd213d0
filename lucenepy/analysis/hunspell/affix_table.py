"""An index of affix rules, for removing one affix from a word."""

from collections.abc import Callable, Container, Iterable
from typing import Any

from lucenepy.analysis.hunspell.affix_file import AffixRule
from lucenepy.analysis.hunspell.conditions import satisfies_condition
from lucenepy.analysis.hunspell.word_table import WordTable

# A strip, its rules, and those of them after which another affix may be removed.
type _StripGroup = tuple[str, set[AffixRule], set[AffixRule]]

_END_OF_WORD = "\n"  # no affix contains it
_MAX_CACHED_CONTEXTS = 2048


class _AffixRules(dict[str, list[_StripGroup]]):
    """The rules of one affix. Indexed by the two characters beside it, it gives those that may apply."""

    def __init__(
        self, can_continue: Callable[[AffixRule], bool], is_plausible: Callable[[str, str], bool]
    ) -> None:
        self.rules_by_strip: dict[str, list[AffixRule]] = {}
        self._can_continue = can_continue
        self._is_plausible = is_plausible
        self._groups_by_rules: dict[tuple[AffixRule, ...], _StripGroup] = {}  # shared by contexts

    def __missing__(self, context: str) -> list[_StripGroup]:
        groups = []
        for strip, all_rules in self.rules_by_strip.items():
            rules = tuple(
                rule
                for rule in (
                    all_rules if self._is_plausible(context, strip) else filter(self._can_continue, all_rules)
                )
                if not rule.condition or satisfies_condition(context, rule.condition[:2])
            )
            if rules:
                if rules not in self._groups_by_rules:
                    self._groups_by_rules[rules] = strip, set(rules), set(filter(self._can_continue, rules))
                groups.append(self._groups_by_rules[rules])
        if len(self) < _MAX_CACHED_CONTEXTS:
            self[context] = groups
        return groups


class AffixTable:
    """A trie of affixes. Rules with the same affix and strip give one stem, which is looked up once.

    Args:
        word_table: The dictionary words.
        rules: The prefix rules or the suffix rules.
        is_prefix: Which of the two they are.
        allows_full_strip: Whether an affix may be the whole word.
        can_continue: Whether another affix may be removed after a rule's.
    """

    def __init__(
        self,
        word_table: WordTable,
        rules: Iterable[AffixRule],
        is_prefix: bool,
        allows_full_strip: bool,
        can_continue: Callable[[AffixRule], bool],
    ) -> None:
        self._annotations, self._collect_flags = word_table.annotations, word_table.collect_flags
        self._is_prefix = is_prefix
        self._terminator = _END_OF_WORD if allows_full_strip else ""

        def is_plausible(context: str, strip: str) -> bool:
            return is_prefix or not strip or word_table.may_have_ending(context[::-1] + strip)

        # A node maps characters to nodes, and "" to the rules of the affix that ends there.
        self._root: dict[str, Any] = {}
        for rule in rules:
            node = self._root
            for character in rule.affix if is_prefix else reversed(rule.affix):
                node = node.setdefault(character, {})
            if "" not in node:
                node[""] = _AffixRules(can_continue, is_plausible)
            node[""].rules_by_strip.setdefault(rule.strip, []).append(rule)

    def remove_affixes(
        self, word: str, granted_flags: Container[str] = ()
    ) -> list[tuple[int, int, AffixRule, str]]:
        """Return (affix length, line number, rule, stem) for the rules that produce `word`, in that order.

        A rule that cannot continue is omitted unless its stem is a dictionary word, and its flag is one of
        that word's or of `granted_flags`.
        """
        results = []
        is_prefix, annotations = self._is_prefix, self._annotations
        node: Any = self._root
        characters = word if is_prefix else word[::-1]
        for length, character in enumerate(characters + self._terminator):
            if "" in node and (groups := node[""][characters[length : length + 2]]):
                base = word[length:] if is_prefix else word[: len(word) - length]
                for strip, rules, continuing_rules in groups:
                    stem = strip + base if is_prefix else base + strip
                    if stem in annotations:
                        flags: Container[str] = self._collect_flags(annotations[stem])
                    elif continuing_rules:
                        flags, rules = (), continuing_rules
                    else:
                        continue
                    for rule in rules:
                        if (
                            rule.flag in flags or rule in continuing_rules or rule.flag in granted_flags
                        ) and (
                            len(rule.condition) <= 2
                            or satisfies_condition(characters[length:], rule.condition)
                        ):
                            results.append((length, rule.line_number, rule, stem))
            if (node := node.get(character)) is None:
                break
        results.sort()
        return results
