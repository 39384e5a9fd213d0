"""Finding the dictionary words from which a word is derived.

A word may have one prefix and two suffixes or, with COMPLEXPREFIXES, several prefixes and one suffix.
"""

import functools
from collections.abc import Callable

from lucenepy.analysis.hunspell.affix_file import AffixFile, AffixRule
from lucenepy.analysis.hunspell.affix_table import AffixTable
from lucenepy.analysis.hunspell.word_table import WordTable
from lucenepy.analysis.unicode.case import to_lower_case
from lucenepy.analysis.unicode.utf16 import join_surrogate_pairs, split_surrogate_pairs
from lucenepy.config.parameters import ResourceFile

# Complex prefixes that do not shorten a word can be removed without end; Lucene overflows its stack on them.
_MAX_PREFIX_STATES = 200

# The text, and its offset in the term if it was obtained only by cutting affixes off.
type _Stem = tuple[str, int | None]


class HunspellStemmer:
    """An affix file and its dictionaries. Threads may share it."""

    def __init__(self, affix_file: AffixFile, word_table: WordTable) -> None:
        self._spelling, self._output_conversion = affix_file.spelling, affix_file.output_conversion
        self._word_table = word_table
        self._words, self._parse_entries = word_table.annotations, word_table.parse_entries
        self._circumfix_flag = affix_file.special_flags.get("CIRCUMFIX")
        self._need_affix_flag = affix_file.special_flags.get("NEEDAFFIX")
        self._allows_full_strip = "FULLSTRIP" in affix_file.options
        has_complex_prefixes = "COMPLEXPREFIXES" in affix_file.options
        compound_flag = affix_file.special_flags.get("ONLYINCOMPOUND")
        prefixes, suffixes = (
            [rule for rule in rules if compound_flag not in rule.continuation_flags]
            for rules in (affix_file.prefixes, affix_file.suffixes)
        )
        # The flags of the outer affixes that can be followed by an inner one of the same kind.
        self._outer_prefix_flags: set[str] = set()
        self._outer_suffix_flags: set[str] = set()
        if has_complex_prefixes:
            self._outer_prefix_flags = affix_file.prefix_continuation_flags
        else:
            self._outer_suffix_flags.update(*{rule.continuation_flags for rule in suffixes})
        self._cross_suffix_rules = [rule for rule in suffixes if rule.is_cross_product]
        self._has_prefixes = bool(prefixes)
        self._prefixes = self._create_table(
            prefixes, True, lambda rule: rule.is_cross_product or rule.flag in rule.continuation_flags
        )
        self._inner_prefixes = self._create_table(
            [rule for rule in prefixes if rule.is_cross_product and has_complex_prefixes], True, bool
        )
        self._suffixes = self._create_table(suffixes, False, self._is_outer_suffix)
        self._get_inner_suffixes = functools.cache(self._create_inner_suffixes)

    def find_stems(self, term: str) -> str | list[str]:
        """Return the stems of `term`, or a string if there is one. An unknown term is its own stem."""
        word = term if term.isascii() else split_surrogate_pairs(term)
        stems = self._collect_stems(word)
        if len(stems) < 2:
            return _to_term(stems[0][0]) if stems else term
        distinct_stems: dict[str, _Stem] = {}
        for stem in stems:
            distinct_stems.setdefault(to_lower_case(stem[0]) if self._spelling.ignore_case else stem[0], stem)
        if len(distinct_stems) == 1:
            return _to_term(stems[0][0])
        if self._spelling.may_change(word):
            return [_to_term(text) for text, _ in distinct_stems.values()]
        return list(map(_to_term, _overwrite_term_buffer(word, list(distinct_stems.values()))))

    def find_longest_stem(self, term: str) -> str:
        """Return the longest stem of `term`; among equally long ones, the last in UTF-16 order."""
        stems = self._collect_stems(split_surrogate_pairs(term))
        return _to_term(max([(len(text), text) for text, _ in stems])[1]) if stems else term

    def _collect_stems(self, word: str) -> list[_Stem]:
        stems: list[_Stem] = []
        if word := self._spelling.normalize_text(word):
            self._add_stems(stems, word, 0)
            if not word[0].islower():
                for variant in self._spelling.iterate_case_variants(word):
                    self._add_stems(stems, variant, None)
        if stems and self._output_conversion:
            return [(self._output_conversion.convert_text(text), None) for text, _ in stems]
        return stems

    def _add_stems(self, stems: list[_Stem], word: str, offset: int | None) -> None:
        if word in self._words:
            for flags, listed_stem in self._parse_entries(self._words[word]):
                if self._need_affix_flag not in flags:
                    stems.append((listed_stem, None) if listed_stem else (word, offset))
        for _, _, prefix, stem in self._prefixes.remove_affixes(word) if self._has_prefixes else ():
            stem_offset = None if offset is None or prefix.strip else len(prefix.affix)
            self._add_prefixed_root(stems, stem, stem_offset, prefix)
            if prefix.is_cross_product and stem:
                if prefix.flag in self._outer_prefix_flags:
                    self._remove_inner_prefixes(stems, stem, stem_offset, prefix, set())
                self._remove_suffixes(stems, stem, stem_offset, prefix, prefix.flag)
        self._remove_suffixes(stems, word, offset, None, None)

    def _remove_inner_prefixes(
        self, stems: list[_Stem], word: str, offset: int | None, outer: AffixRule, visited_words: set[str]
    ) -> None:
        if word and word not in visited_words and len(visited_words) < _MAX_PREFIX_STATES:
            visited_words.add(word)
            for _, _, prefix, stem in self._inner_prefixes.remove_affixes(word):
                if prefix is not outer:
                    stem_offset = None if offset is None or prefix.strip else offset + len(prefix.affix)
                    self._add_prefixed_root(stems, stem, stem_offset, prefix)
                    self._remove_inner_prefixes(stems, stem, stem_offset, outer, visited_words)
                    if stem:
                        self._remove_suffixes(stems, stem, stem_offset, prefix, None)

    def _remove_suffixes(
        self,
        stems: list[_Stem],
        word: str,
        offset: int | None,
        prefix: AffixRule | None,
        required_flag: str | None,
    ) -> None:
        """Remove the suffixes that combine with `prefix`. The root or suffix must have `required_flag`."""
        words, granted_flags = self._words, prefix.continuation_flags if prefix else ()
        for _, _, suffix, stem in self._suffixes.remove_affixes(word, granted_flags):
            if prefix and not suffix.is_cross_product:
                continue
            stem_offset = None if suffix.strip else offset
            if stem in words:
                self._add_suffixed_root(stems, stem, stem_offset, suffix, prefix, prefix, required_flag)
            if suffix.flag in self._outer_suffix_flags and suffix.is_cross_product and stem:
                inner_suffixes = self._get_inner_suffixes(suffix.flag)
                for _, _, inner, root in inner_suffixes.remove_affixes(stem, granted_flags):
                    if inner is not suffix:
                        root_offset = None if inner.strip else stem_offset
                        self._add_suffixed_root(
                            stems, root, root_offset, inner, prefix, suffix, required_flag
                        )

    def _add_prefixed_root(
        self, stems: list[_Stem], root: str, offset: int | None, prefix: AffixRule
    ) -> None:
        if root in self._words and self._need_affix_flag not in prefix.continuation_flags:
            for flags, listed_stem in self._parse_entries(self._words[root]):
                if prefix.flag in flags or prefix.flag in prefix.continuation_flags:
                    stems.append((listed_stem, None) if listed_stem else (root, offset))

    def _add_suffixed_root(
        self,
        stems: list[_Stem],
        root: str,
        offset: int | None,
        suffix: AffixRule,
        prefix: AffixRule | None,
        outer: AffixRule | None,
        required_flag: str | None,
    ) -> None:
        """Add the entries of `root` that take `suffix` and `prefix`. `outer` was removed before `suffix`."""
        suffix_flags = suffix.continuation_flags
        prefix_flags = prefix.continuation_flags if prefix else ()
        if (self._circumfix_flag in prefix_flags) != (self._circumfix_flag in suffix_flags):
            return
        if self._need_affix_flag in suffix_flags and (
            outer is None or self._need_affix_flag in outer.continuation_flags
        ):
            return
        for flags, listed_stem in self._parse_entries(self._words[root]):
            if (suffix.flag in flags or suffix.flag in prefix_flags) and (
                required_flag is None or required_flag in flags or required_flag in suffix_flags
            ):
                stems.append((listed_stem, None) if listed_stem else (root, offset))

    def _is_outer_suffix(self, rule: AffixRule) -> bool:
        return rule.is_cross_product and rule.flag in self._outer_suffix_flags

    def _create_inner_suffixes(self, outer_flag: str) -> AffixTable:
        rules = [rule for rule in self._cross_suffix_rules if outer_flag in rule.continuation_flags]
        return self._create_table(rules, False, lambda _: False)

    def _create_table(
        self, rules: list[AffixRule], is_prefix: bool, can_continue: Callable[[AffixRule], bool]
    ) -> AffixTable:
        return AffixTable(self._word_table, rules, is_prefix, self._allows_full_strip, can_continue)


def _to_term(stem: str) -> str:
    return stem if stem.isprintable() else join_surrogate_pairs(stem)


def _overwrite_term_buffer(buffer: str, stems: list[_Stem]) -> list[str]:
    """Return `stems` as Lucene emits them for the term `buffer`.

    Lucene reads a stem that has an offset from the term's buffer, after earlier stems were written there.
    """
    texts = [stems[0][0]]
    for text, offset in stems[1:]:
        buffer = texts[0] + buffer[len(texts[0]) :]
        texts.append(text if offset is None else buffer[offset : offset + len(text)])
        buffer = texts[-1] + buffer[len(text) :]
    return texts


@functools.lru_cache(maxsize=8)
def load_stemmer(
    affix: ResourceFile, dictionaries: tuple[ResourceFile, ...], ignore_case: bool
) -> HunspellStemmer:
    """Return the stemmer of these files, cached by their content."""
    affix_file = AffixFile(affix, ignore_case)
    return HunspellStemmer(affix_file, WordTable(affix_file, dictionaries))
