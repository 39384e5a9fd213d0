"""Martin Porter's 1980 stemmer, with his later rules for -bli and -logi, in Lucene's variant."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.pipeline.packed_filters import create_batch_filter
from lucenepy.analysis.terms.packed_terms import SEPARATOR, CodePoints, PackedTerms
from lucenepy.registry import term_filter
from lucenepy.util.arrays import Int64Array
from lucenepy.util.jit import kernel, leaf

# Bit flags of the conditions on a stem. Porter's measure is its number of vowel-consonant sequences.
_ANY = 0
_HAS_VOWEL = 1
_MEASURE_ABOVE_0 = 2
_MEASURE_ABOVE_1 = 4
_LONG = 8  # the measure is above 0, and the stem is not short
_SHORT = 16  # the measure is 1, and the stem ends in consonant, vowel, consonant, as hop does
_ENDS_IN_S_OR_T = 32
_ENDS_IN_DOUBLE_CONSONANT = 64

# Each step maps conditions to "suffix>replacement" rules. Only the longest matching suffix is tried.
_STEPS = [
    {_ANY: "sses>ss ies>i ss>ss s>"},
    {_MEASURE_ABOVE_0: "eed>ee", _HAS_VOWEL: "ed> ing>"},
    # Runs only after -ed or -ing was removed: hopp becomes hop, and hop becomes hope.
    {_ANY: "at>ate bl>ble iz>ize ll>ll ss>ss zz>zz", _SHORT: ">e"},
    {_HAS_VOWEL: "y>i"},
    {
        _MEASURE_ABOVE_0: """ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent
        eli>e ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous aliti>al
        iviti>ive biliti>ble logi>log"""
    },
    {_MEASURE_ABOVE_0: "icate>ic ative> alize>al iciti>ic ical>ic ful> ness>"},
    {
        _MEASURE_ABOVE_1: """al> ance> ence> er> ic> able> ible> ant> ement> ment> ent> ou> ism> ate> iti>
        ous> ive> ize>""",
        _MEASURE_ABOVE_1 | _ENDS_IN_S_OR_T: "ion>",
    },
    {_LONG: "e>"},
]
_STEM_REPAIR_STEP = 2
_A, _E, _I, _O, _U, _L, _S, _T, _W, _Y = map(ord, "aeioulstwy")
_SEPARATOR_CODE = ord(SEPARATOR)


def _encode_rules(step: dict[int, str]) -> list[tuple[int, int, int, int]]:
    """Return (suffix, suffix length, conditions, replacement) rows, with strings packed into integers."""
    rules = []
    for conditions, rule_text in step.items():
        for suffix, replacement in (rule.split(b">") for rule in rule_text.encode().split()):
            rules.append(
                (int.from_bytes(suffix), len(suffix), conditions, int.from_bytes(replacement, "little"))
            )
    return sorted(rules, reverse=True)


_RULES = np.array([rule for step in _STEPS for rule in _encode_rules(step)], np.int64)
_STEP_STARTS = np.cumsum([0, *(len(_encode_rules(step)) for step in _STEPS)])


@term_filter("porterStem", skip_keywords=True, batch=True)
def porter_stem() -> Callable[[list[str]], list[str]]:
    """Stem lower-case English words with Porter's algorithm."""
    return create_batch_filter(_stem_packed_terms)


def _stem_packed_terms(words: PackedTerms) -> PackedTerms:
    characters, starts, ends = words
    stems = np.empty(len(characters), np.uint32)
    length = _stem_words(characters, starts, ends, _RULES, _STEP_STARTS, stems)
    return PackedTerms(stems[:length], starts, ends)


@kernel
def _stem_words(
    words: CodePoints,
    starts: Int64Array,
    ends: Int64Array,
    rules: Int64Array,
    step_starts: Int64Array,
    stems: CodePoints,
) -> int:
    """Write the stems to `stems`, point `starts` and `ends` at them, and return the length used.

    No stem is longer than its word, so `stems` needs only the size of `words`.
    """
    start = 0
    for word in range(len(starts)):
        end, code_unit_count = start, 0
        for index in range(starts[word], ends[word]):
            stems[end] = words[index]
            end += 1
            code_unit_count += 1 + (words[index] > 0xFFFF)  # Java reads a surrogate pair as two consonants
        if code_unit_count > 2:
            end = _stem_word(stems, start, end, rules, step_starts)
        starts[word], ends[word], stems[end] = start, end, _SEPARATOR_CODE
        start = end + 1
    return start


@leaf
def _stem_word(word: CodePoints, start: int, end: int, rules: Int64Array, step_starts: Int64Array) -> int:
    """Stem `word[start:end]` in place, and return its new end."""
    was_removed = False
    packed_suffix = _pack_suffix(word, start, end)
    for step in range(len(step_starts) - 1):
        if step == _STEM_REPAIR_STEP and not was_removed:
            continue
        was_removed = False
        for rule in range(step_starts[step], step_starts[step + 1]):
            length, conditions, replacement = rules[rule, 1], rules[rule, 2], rules[rule, 3]
            if packed_suffix & ((1 << 8 * length) - 1) == rules[rule, 0]:
                stem_flags = _compute_conditions(word, start, end - length)
                if length == 0 and stem_flags & _ENDS_IN_DOUBLE_CONSONANT:
                    end -= 1
                elif stem_flags & conditions == conditions:
                    end, was_removed = end - length, replacement == 0
                    while replacement:
                        word[end] = replacement & 0xFF
                        end, replacement = end + 1, replacement >> 8
                packed_suffix = _pack_suffix(word, start, end)
                break
    if packed_suffix & 0xFFFF == _L << 8 | _L and _compute_conditions(word, start, end) & _MEASURE_ABOVE_1:
        return end - 1
    return end


@leaf
def _pack_suffix(word: CodePoints, start: int, end: int) -> int:
    """Pack the last 7 characters of `word[start:end]` into an integer, one per byte."""
    packed_suffix = 0
    for index in range(start if start > end - 7 else end - 7, end):
        packed_suffix = packed_suffix << 8 | (word[index] if word[index] < 0xFF else 0xFF)
    return packed_suffix


@leaf
def _compute_conditions(word: CodePoints, start: int, end: int) -> int:
    """Return the condition flags of `word[start:end]`. A y is a vowel only after a consonant."""
    measure = last = before_last = consonant_bits = 0
    is_vowel = has_vowel = False
    for index in range(start, end):
        before_last, last, follows_vowel = last, int(np.int64(word[index])), is_vowel
        is_vowel = (last == _A) | (last == _E) | (last == _I) | (last == _O) | (last == _U)
        is_vowel |= (last == _Y) & (index > start) & (not follows_vowel)
        has_vowel |= is_vowel
        measure += follows_vowel & (not is_vowel)
        consonant_bits = (consonant_bits << 1 | (not is_vowel)) & 0b111  # of the last three letters
    is_short = (measure == 1) & (consonant_bits == 0b101) & (last <= 0xFFFF) & ((last < _W) | (last > _Y))
    return (
        _HAS_VOWEL * has_vowel
        | _MEASURE_ABOVE_0 * (measure > 0)
        | _MEASURE_ABOVE_1 * (measure > 1)
        | (_SHORT if is_short else _LONG * (measure > 0))
        | _ENDS_IN_S_OR_T * ((last == _S) | (last == _T))
        | _ENDS_IN_DOUBLE_CONSONANT * ((last == before_last) & (last <= 0xFFFF) & (not is_vowel))
    )
