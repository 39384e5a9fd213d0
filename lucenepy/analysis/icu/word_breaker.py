"""Word segmentation by ICU's rule tables, applied to each run of one script as Lucene's ICUTokenizer does."""

import functools
from typing import NamedTuple

import numpy as np

from lucenepy.analysis.icu.code_point_tables import decode_runs
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.unicode.tables import load_table
from lucenepy.util.arrays import Int32Array, Int64Array, UInt8Array, UInt32Array
from lucenepy.util.jit import kernel, leaf

# A token's kind is its index here. Those from 1 to 4 are ICU's rule statuses divided by 100.
TOKEN_TYPES = (
    "word",
    "<NUM>",
    "<ALPHANUM>",
    "<KATAKANA>",
    "<IDEOGRAPHIC>",
    "<HANGUL>",
    "<HIRAGANA>",
    "<EMOJI>",
)
_LETTER_KIND, _KANA_KIND, _HANGUL_KIND, _HIRAGANA_KIND, _EMOJI_KIND = 2, 3, 5, 6, 7
NEEDS_DICTIONARY = 8  # a flag that is added to a kind

# ICU's script codes. Common and Inherited, which are 0 and 1, continue any run.
_INHERITED, _HAN, _HANGUL, _HIRAGANA, _KATAKANA, _LATIN, _MYANMAR, _JAPANESE = 1, 17, 18, 20, 22, 25, 28, 105

_RULE_SETS = ("default", "japanese", "myanmar")
_DEFAULT_RULES, _JAPANESE_RULES, _MYANMAR_RULES = range(3)

# Character flags.
_MARK, _WHITESPACE, _EMOJI, _TEXT_EMOJI, _HAS_DICTIONARY = 1, 2, 4, 8, 16

_BUFFER_SIZE = 4096  # in UTF-16 code units
_STATUS_COLUMN = 63  # of a state: 0 if it does not accept, and otherwise its kind plus 1


class BreakTables(NamedTuple):
    """The arguments of the kernel. `categories` and `transitions` have an entry for each of _RULE_SETS."""

    scripts: UInt8Array
    flags: UInt8Array
    script_extensions: UInt32Array  # sorted values of `code point << 8 | script`, and a sentinel
    categories: UInt8Array
    transitions: UInt8Array  # by rule set, state and category. State 0 is dead, and state 1 is initial.
    myanmar_rules: int


@functools.cache
def load_break_tables(combines_cj: bool, has_myanmar_syllables: bool) -> BreakTables:
    table = load_table("icu_segmentation")
    scripts = decode_runs(table["scripts"])
    if combines_cj:
        scripts[(scripts == _HAN) | (scripts == _HIRAGANA) | (scripts == _KATAKANA)] = _JAPANESE
        scripts[ord("０") : ord("９") + 1] = _LATIN
    flags = (decode_runs(table["dictionaries"]) > 0) * np.uint8(_HAS_DICTIONARY)
    for name, flag in ("is_mark", _MARK), ("is_whitespace", _WHITESPACE), ("is_emoji", _EMOJI):
        flags |= decode_runs(table[name]) * np.uint8(flag)
    flags[list(map(ord, "*#0123456789©®™〰〽"))] ^= _EMOJI | _TEXT_EMOJI
    transitions = np.zeros((len(_RULE_SETS), 256, _STATUS_COLUMN + 1), np.uint8)
    for states, name in zip(transitions, _RULE_SETS, strict=True):
        rows = np.array(table[name]["transitions"])
        states[: rows.shape[0], : rows.shape[1]] = rows
        states[: len(rows), _STATUS_COLUMN] = np.array(table[name]["statuses"]) // 100 + 1
    return BreakTables(
        scripts,
        flags,
        np.array([*table["script_extensions"], 2**32 - 1], np.uint32),
        np.stack([decode_runs(table[name]["categories"]) for name in _RULE_SETS]),
        transitions,
        _MYANMAR_RULES if has_myanmar_syllables else _DEFAULT_RULES,
    )


def find_words(text: TextBatch, tables: BreakTables) -> tuple[Int32Array, Int32Array, UInt8Array, Int64Array]:
    """Return the start, end and kind of each token, and the first row of each text."""
    starts, ends = np.empty((2, len(text.code_points)), np.int32)
    kinds, doc_starts = np.empty(len(text.code_points), np.uint8), np.zeros(len(text) + 1, np.int64)
    count = _find_words(*tables, text.code_points, text.starts, starts, ends, kinds, doc_starts)
    return starts[:count], ends[:count], kinds[:count], doc_starts


@kernel
def _find_words(
    scripts: UInt8Array,
    flags: UInt8Array,
    script_extensions: UInt32Array,
    categories: UInt8Array,
    transitions: UInt8Array,
    myanmar_rules: int,
    characters: CodePoints,
    text_starts: Int64Array,
    starts: Int32Array,
    ends: Int32Array,
    kinds: UInt8Array,
    doc_starts: Int64Array,
) -> int:
    """Write the tokens to `starts`, `ends`, `kinds` and `doc_starts`, and return their number."""
    count = 0
    for doc in range(len(text_starts) - 1):
        base = start = buffer_end = text_starts[doc]
        text_end = text_starts[doc + 1] - 1
        while start < text_end:
            if start == buffer_end:
                buffer_end = _find_buffer_end(flags, characters, start, text_end)
            run_end, script = _find_script_run(
                scripts, flags, script_extensions, characters, start, buffer_end
            )
            rules = _JAPANESE_RULES if script == _JAPANESE else myanmar_rules * (script == _MYANMAR)
            while start < run_end:
                state, end, kind = np.uint8(1), start + 1, 0
                for index in range(start, run_end):
                    state = transitions[rules, state, categories[rules, characters[np.uint64(index)]]]
                    if state == 0:
                        break
                    if transitions[rules, state, _STATUS_COLUMN]:
                        end, kind = index + 1, transitions[rules, state, _STATUS_COLUMN] - 1
                kind = _refine_kind(flags, characters, start, end, kind, script, rules)
                starts[count], ends[count], kinds[count] = start - base, end - base, kind
                count += kind > 0
                start = end
        doc_starts[doc + 1] = count
    return count


@leaf
def _find_buffer_end(flags: UInt8Array, characters: CodePoints, start: int, text_end: int) -> int:
    """Return the end of the text that Lucene reads at once: after the last whitespace in a full buffer."""
    end, unit_count = start, 0
    while end < text_end and unit_count < _BUFFER_SIZE:
        unit_count += 1 + (characters[np.uint64(end)] > 0xFFFF)
        end += 1
    if unit_count >= _BUFFER_SIZE:
        for index in range(end, start, -1):
            if flags[characters[index - 1]] & _WHITESPACE:
                return index
    return end


@leaf
def _find_script_run(
    scripts: UInt8Array,
    flags: UInt8Array,
    script_extensions: UInt32Array,
    characters: CodePoints,
    start: int,
    limit: int,
) -> tuple[int, int]:
    """Return the end and the script of the run that begins at `start`."""
    run_script = 0
    for index in range(start, limit):
        character = characters[np.uint64(index)]
        script = np.int64(scripts[character])
        if (script != run_script) & (script > _INHERITED):
            if run_script == 0:
                run_script = int(script)
            elif not flags[character] & _MARK:
                key, row = character << 8 | run_script, 0
                while script_extensions[row] < key:  # there are under 200
                    row += 1
                if script_extensions[row] != key:
                    return index, run_script
    return limit, run_script


@leaf
def _refine_kind(
    flags: UInt8Array, characters: CodePoints, start: int, end: int, kind: int, script: int, rules: int
) -> int:
    """Return the kind of the segment `start:end`, whose rule gave `kind`, or 0 if it is not a token."""
    first_flags = flags[characters[np.uint64(start)]]
    if first_flags & _EMOJI:
        return _EMOJI_KIND
    if first_flags & _TEXT_EMOJI and end - start > 1:
        trailer = characters[start + 1]
        if trailer == 0xFE0F or trailer == 0x20E3:  # the emoji presentation selector, and the keycap
            return _EMOJI_KIND
    if kind == 0 or (script == _LATIN and kind != _KANA_KIND) or rules == _MYANMAR_RULES:
        return kind
    if kind == _LETTER_KIND and script == _HANGUL:
        return _HANGUL_KIND
    if kind == _KANA_KIND and script == _HIRAGANA:
        kind = _HIRAGANA_KIND
    for index in range(start + 1, end):
        if flags[characters[index - 1]] & flags[characters[index]] & _HAS_DICTIONARY:
            return kind | NEEDS_DICTIONARY
    return kind
