"""Patterns and replacement strings with the semantics of java.util.regex."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import regex

from lucenepy.analysis.java_regex.compiler import Program, compile_program
from lucenepy.analysis.java_regex.matcher import find_matches
from lucenepy.analysis.java_regex.parser import ParsedPattern, select_group_digits
from lucenepy.analysis.terms.packed_terms import SEPARATOR, PackedTerms
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.errors import ConfigError, LimitError
from lucenepy.util.arrays import Int32Array

type Match = re.Match[str]  # the matches of the `regex` library have the same methods

_REPLACEMENT_PART = re.compile(r"\$([0-9]+)|\$\{(\w+)\}|\\(.)|([^$\\]+)|.", re.DOTALL)
# Up to this many characters, matching with the `regex` library is faster than compiling a program.
KERNEL_THRESHOLD_CHARACTERS = 20_000
# The library can backtrack exponentially, so each text has a timeout in CPU time.
BASE_TIMEOUT_SECONDS = 5.0
TIMEOUT_SECONDS_PER_CHARACTER = 20e-6


class JoinedTerms:
    """Terms in the layout of a `TextBatch`, so that one kernel call matches all of them."""

    def __init__(self, terms: list[str]) -> None:
        self.strings = terms
        self.code_points, _, ends = PackedTerms.from_strings(terms)
        self.starts = np.append(0, ends + 1)
        self._text = SEPARATOR.join(terms)

    def find_term_indices(self, offsets: Int32Array) -> NDArray[np.intp]:
        return self.starts.searchsorted(offsets, "right") - 1

    def slice_text(self, starts: NDArray[np.integer], ends: NDArray[np.integer]) -> list[str]:
        text = self._text
        return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


class JavaPattern:
    """A compiled java.util.regex pattern.

    An invalid `pattern` raises ConfigError, and a match that times out raises LimitError.
    """

    def __init__(self, pattern: str) -> None:
        self._parsed = ParsedPattern(pattern)
        try:
            self._regex: Any = regex.compile(self._parsed.source, regex.V1)
        except regex.error as error:
            raise ConfigError(f"the pattern '{pattern}' is not valid: {error.msg}") from None
        self._pattern = pattern
        self.group_count = self._regex.groups
        self._character_count = 0

    @cached_property
    def _program(self) -> Program | None:
        return compile_program(self._parsed.branches, self.group_count)

    def find_spans(self, text: TextBatch | JoinedTerms, groups: Sequence[int]) -> Int32Array:
        """Return the matches in `text.code_points`, one per column.

        Each of `groups` has a row of starts and a row of ends, which are -1 where the group did not
        participate.
        """
        self._character_count += len(text.code_points)
        if self._character_count <= KERNEL_THRESHOLD_CHARACTERS or not self._program:
            try:
                return self._find_spans_with_library(text, groups)
            except LimitError:
                if not self._program:
                    raise
                self._character_count += KERNEL_THRESHOLD_CHARACTERS
        registers = np.array([2 * group + bound for group in groups for bound in (0, 1)])
        return find_matches(self._program, text.code_points, text.starts, registers)

    def _find_spans_with_library(self, text: TextBatch | JoinedTerms, groups: Sequence[int]) -> Int32Array:
        offsets = [
            text_start + offset if offset >= 0 else -1
            for text_start, string in zip(text.starts.tolist(), text.strings, strict=False)
            for match in self.iterate_matches(string)
            for group in groups
            for offset in match.span(group)
        ]
        return np.array(offsets, np.int32).reshape(-1, 2 * len(groups)).T.copy()

    def replace_in_terms(
        self, terms: list[str], parts: Sequence[str | int], first_only: bool
    ) -> dict[int, str]:
        """Replace the matches in `terms` by the parsed replacement `parts`.

        Return the result of each term that has a match, by its index.
        """
        joined = JoinedTerms(terms)
        groups = sorted({0, *(part for part in parts if isinstance(part, int))})
        spans = self.find_spans(joined, groups)
        term_indices = joined.find_term_indices(spans[0])
        is_first = np.diff(term_indices, prepend=-1) > 0
        if first_only:
            spans, term_indices, is_first = spans[:, is_first], term_indices[is_first], is_first[is_first]
        is_last = np.roll(is_first, -1)
        # A match contributes the text before it and its replacement. The last also has the rest of the term.
        previous_ends = np.where(is_first, joined.starts[term_indices], np.roll(spans[1], 1))
        rest_ends = np.where(is_last, joined.starts[term_indices + 1] - 1, spans[1])
        columns: list[Iterable[str]] = [joined.slice_text(previous_ends, spans[0])]
        for part in parts:
            row = 0 if isinstance(part, str) else 2 * groups.index(part)
            columns.append(
                itertools.repeat(part) if isinstance(part, str) else joined.slice_text(*spans[row : row + 2])
            )
        fragments = list(map("".join, zip(*columns, joined.slice_text(spans[1], rest_ends), strict=False)))
        bounds = itertools.pairwise(np.flatnonzero(np.append(is_first, True)).tolist())
        results = fragments if is_first.all() else ["".join(fragments[start:end]) for start, end in bounds]
        return dict(zip(term_indices[is_first].tolist(), results, strict=True))

    def is_full_match(self, text: str) -> bool:
        try:
            return self._regex.fullmatch(text, timeout=_compute_timeout(text)) is not None
        except TimeoutError:
            raise self._make_timeout_error(text) from None

    def iterate_matches(self, text: str) -> Iterator[Match]:
        """Yield the matches in `text` that repeated calls of Java's Matcher.find return."""
        search_start = 0
        try:
            while search_start <= len(text):
                empty_match_offset = -1
                for match in self._regex.finditer(text, search_start, timeout=_compute_timeout(text)):
                    start, end = match.span()
                    if (
                        start == empty_match_offset
                    ):  # after an empty match Java advances, whereas Python retries
                        break
                    if start == end:
                        empty_match_offset = end
                    yield match
                else:
                    return
                search_start = empty_match_offset + 1
        except TimeoutError:
            raise self._make_timeout_error(text) from None

    def _make_timeout_error(self, text: str) -> LimitError:
        return LimitError(
            f"the pattern '{self._pattern}' backtracked for over {_compute_timeout(text):.0f} s "
            f"on {text!r:.80}; make its nested repetitions possessive, as in (a++)+, "
            "or its alternatives mutually exclusive"
        )

    def parse_replacement(self, replacement: str) -> Iterator[str | int]:
        """Yield the literal strings of `replacement`, and the group number of each $1 and ${name}."""
        for part in _REPLACEMENT_PART.finditer(replacement):
            digits, name, escaped, literal = part.groups()
            if escaped or literal:
                yield escaped or literal
            elif name in self._parsed.group_numbers:
                yield self._parsed.group_numbers[name]
            elif digits and int(digits[0]) <= self.group_count:
                number = select_group_digits(digits, self.group_count)
                yield int(number)
                yield digits[len(number) :]
            elif digits or name:
                raise ConfigError(f"the replacement '{replacement}' references {part[0]}, an undefined group")
            else:
                raise ConfigError(
                    f"the replacement '{replacement}' has an unescaped {part[0]}; "
                    f"write \\{part[0]} for the literal"
                )


def _compute_timeout(text: str) -> float:
    return BASE_TIMEOUT_SECONDS + TIMEOUT_SECONDS_PER_CHARACTER * len(text)
