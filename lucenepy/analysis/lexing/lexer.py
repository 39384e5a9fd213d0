"""A DFA lexer that finds the longest matches of several rules in linear time."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.terms.packed_terms import CodePoints, to_code_points
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.unicode.tables import build_class_table
from lucenepy.automata.automaton import DEAD, MAX_CODE_POINT, Automaton
from lucenepy.automata.regexp import compile_regexp
from lucenepy.util.arrays import Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel

type Symbols = NDArray[np.uint16]

ASCII = "".join(map(chr, range(128)))
OTHER = "\x80"  # in a rule, matches any character that has no dedicated symbol
END = "\xff"  # in a rule, matches the end of the text
NO_RULE = -1
_FIRST_TAG = 256  # the symbol `_FIRST_TAG + i` is appended to rule `i`, to identify it in the merged DFA
_REACHED_DEAD_STATE, _REACHED_END = 1, 2  # the causes of a failed match attempt


class Matches(NamedTuple):
    """Spans of text in ascending order, and the index of the rule that matched each."""

    starts: Int32Array
    ends: Int32Array
    rules: Int32Array

    @classmethod
    def from_rows(cls, rows: Int32Array, count: int) -> Self:
        """Wrap the first `count` columns of `rows`, which has one row for each field."""
        return cls(rows[0, :count], rows[1, :count], rows[2, :count])


@dataclass(frozen=True)
class Lexer:
    """A DFA over symbols, which stand for classes of code points.

    Attributes:
        symbols: The symbol of each code point.
        table: The next state for each state and symbol. The last column is for the end of the text.
        rules: The rule that each state accepts, or NO_RULE.
        pausing_rule_count: A match of a rule with a lower index pauses the scan.
        stops_at_partial_match: Whether to skip the rest of a text that ends inside a partial match.
    """

    symbols: Symbols
    table: Int32Array
    rules: Int32Array
    pausing_rule_count: int = 0
    stops_at_partial_match: bool = False

    @classmethod
    def from_rules(cls, rules: Sequence[str], symbols: Symbols, pausing_rule_count: int = 0) -> Self:
        """Compile `rules`, in Lucene's RegExp syntax over symbols up to END. The first rule wins ties."""
        tagged = "|".join(f"({rule}){chr(_FIRST_TAG + index)}" for index, rule in enumerate(rules))
        automaton = compile_regexp(tagged)
        classes = automaton.boundaries.searchsorted(np.arange(_FIRST_TAG + len(rules)), "right") - 1
        states_after_tags = automaton.table[:, classes[_FIRST_TAG:]]
        is_accepted = (states_after_tags != DEAD) & automaton.accept[states_after_tags]
        accepted_rules = np.where(is_accepted.any(axis=1), is_accepted.argmax(axis=1), NO_RULE).astype(
            np.int32
        )
        table = np.ascontiguousarray(automaton.table[:, classes[:_FIRST_TAG]])
        return cls(symbols, table, accepted_rules, pausing_rule_count)

    @classmethod
    def from_automaton(cls, automaton: Automaton, stops_at_partial_match: bool = False) -> Self:
        widths = np.diff(automaton.boundaries, append=MAX_CODE_POINT + 1)
        return cls(
            symbols=np.arange(len(widths), dtype=np.uint16).repeat(widths),
            table=np.pad(automaton.table, [(0, 0), (0, 1)], constant_values=DEAD),
            rules=np.where(automaton.accept, 0, NO_RULE).astype(np.int32),
            stops_at_partial_match=stops_at_partial_match,
        )

    def find(self, text: TextBatch) -> Matches:
        """Return the matches, as spans of `text.code_points`."""
        scan = LexerScan(self, text)
        scan.resume(0)
        return scan.get_matches()


class LexerScan:
    """One pass of a lexer over a batch of texts, which can pause and resume at a later offset."""

    def __init__(self, lexer: Lexer, text: TextBatch) -> None:
        self._lexer = lexer
        self._text = text
        # The failure memo has a row every `1 << _memo_shift` characters: at most 4 bytes per character.
        self._memo_shift = max(len(lexer.table).bit_length() - 2, 4)
        self._failure_memo = np.zeros(
            ((len(text.code_points) >> self._memo_shift) + 1, len(lexer.table)), np.uint8
        )
        self._match_rows = np.empty((3, len(text.code_points)), np.int32)
        self._match_count = 0

    def resume(self, offset: int) -> tuple[int, int, int] | None:
        """Scan from `offset`. Return the unrecorded (start, end, rule) of a pausing match, or None."""
        lexer, previous_count = self._lexer, self._match_count
        text_starts = self._text.starts[self._text.starts.searchsorted(offset, "right") - 1 :]
        self._match_count = _scan_matches(
            self._text.code_points, text_starts, offset, lexer.symbols, lexer.table, lexer.rules,
            lexer.pausing_rule_count, lexer.stops_at_partial_match, self._failure_memo, self._memo_shift,
            self._match_rows, previous_count,
        )  # fmt: skip
        if (
            self._match_count == previous_count
            or self._match_rows[2, self._match_count - 1] >= lexer.pausing_rule_count
        ):
            return None
        self._match_count -= 1
        start, end, rule = self._match_rows[:, self._match_count].tolist()
        return start, end, rule

    def add(self, start: int, end: int, rule: int) -> None:
        """Record a match that the caller found during a pause."""
        if start < end:
            self._match_rows[:, self._match_count] = start, end, rule
            self._match_count += 1

    def get_matches(self) -> Matches:
        return Matches.from_rows(self._match_rows, self._match_count)


@functools.cache
def compile_constant_lexer(regexp: str) -> Lexer:
    """Compile a built-in pattern in Lucene's RegExp syntax. It scans several times as fast as `re` does."""
    return Lexer.from_automaton(compile_regexp(regexp))


def build_symbol_table(
    symbol_ranges: Mapping[str, Sequence[Sequence[int]]], literals: str = ASCII
) -> Symbols:
    """Return the symbol of each code point.

    A character in `literals` is its own symbol. Any other maps to the last key of `symbol_ranges` whose
    ranges contain it, or to OTHER.
    """
    symbols = np.array([ord(OTHER), *map(ord, symbol_ranges)], np.uint16).take(
        build_class_table(symbol_ranges.values())
    )
    symbols[to_code_points(literals)] = to_code_points(literals)
    return symbols


def make_case_insensitive(word: str) -> str:
    """Return a pattern that matches the ASCII string `word` case-insensitively."""
    return "".join(f"[{letter}{letter.upper()}]" if letter.isalpha() else letter for letter in word)


def create_tokens_at(text: TextBatch, starts: Int32Array, ends: Int32Array, **columns: object) -> TokenBatch:
    """Create a token for each span of `text.code_points`. The spans must be in ascending order."""
    doc_starts = starts.searchsorted(text.starts.astype(np.int32))
    if len(text) > 1:
        bases = text.starts[:-1].astype(np.int32).repeat(np.diff(doc_starts))
        starts, ends = starts - bases, ends - bases
    return TokenBatch.from_spans(text, starts, ends, doc_starts, **columns)


def create_tokens_between(text: TextBatch, starts: Int32Array, ends: Int32Array) -> TokenBatch:
    """Create a token for each non-empty gap between the ascending spans of `text.code_points`."""
    bounds = text.starts.astype(np.int32)
    first_rows = starts.searchsorted(bounds)
    starts, ends = (
        np.insert(ends, first_rows[:-1], bounds[:-1]),
        np.insert(starts, first_rows[1:], bounds[1:] - 1),
    )
    nonempty_rows = np.flatnonzero(starts < ends)
    return create_tokens_at(text, starts.take(nonempty_rows), ends.take(nonempty_rows))


@kernel
def _scan_matches(
    characters: CodePoints,
    text_starts: Int64Array,
    offset: int,
    symbols: Symbols,
    table: Int32Array,
    rules: Int32Array,
    pausing_rule_count: int,
    stops_at_partial_match: bool,
    failure_memo: UInt8Array,
    memo_shift: int,
    match_rows: Int32Array,
    match_count: int,
) -> int:
    """Append matches to `match_rows`, and return the new `match_count`.

    An attempt that reads far past its last accepting state records its failure in `failure_memo` at regular
    offsets. A later attempt that reaches such an offset in the same state stops there (Reps, "Maximal-munch"
    tokenization in linear time, 1998). Indices are unsigned so that Numba omits its negative-index check.
    """
    memo_mask = (1 << memo_shift) - 1
    for doc in range(len(text_starts) - 1):
        limit = text_starts[doc + 1] - 1
        while offset < limit:
            state, rule, failure = 0, NO_RULE, _REACHED_END
            end = cursor = offset
            while cursor < limit:
                state = table[np.uint32(state), symbols[characters[np.uint64(cursor)]]]
                if state == DEAD:
                    failure = _REACHED_DEAD_STATE
                    break
                cursor += 1
                if rules[np.uint32(state)] != NO_RULE:
                    end, rule = cursor, rules[np.uint32(state)]
                elif cursor & memo_mask == 0 and failure_memo[cursor >> memo_shift, state]:
                    failure = failure_memo[cursor >> memo_shift, state]
                    break
            if cursor == limit and table[state, -1] != DEAD and rules[table[state, -1]] != NO_RULE:
                end, rule = limit, rules[table[state, -1]]
            if cursor - end > memo_mask:
                state = 0
                for memo_offset in range(offset + 1, cursor + 1):
                    state = table[state, symbols[characters[memo_offset - 1]]]
                    if memo_offset > end and memo_offset & memo_mask == 0:
                        failure_memo[memo_offset >> memo_shift, state] = failure
            if rule != NO_RULE:
                match_rows[0, match_count], match_rows[1, match_count], match_rows[2, match_count] = (
                    offset,
                    end,
                    rule,
                )
                match_count += 1
                if rule < pausing_rule_count:
                    return match_count
                offset = end
            else:
                offset = limit if stops_at_partial_match and failure == _REACHED_END else offset + 1
        offset = limit + 1
    return match_count
