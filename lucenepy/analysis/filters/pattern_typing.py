"""Lucene's PatternTypingFilter."""

from typing import NamedTuple

import numpy as np

from lucenepy.analysis.filter_support.java_values import parse_integer
from lucenepy.analysis.java_regex.pattern import JavaPattern
from lucenepy.analysis.pipeline.column_operations import ExpansionCache
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.errors import ConfigError
from lucenepy.registry import RuleError, Words, column_filter
from lucenepy.util.arrays import Int32Array, Int64Array


class _Rule(NamedTuple):
    flags: int
    pattern: JavaPattern
    replacement: list[str | int]


@column_filter("patternTyping", per_token=True)
class PatternTyping:
    r"""Set the flags and the type of each token by the first rule whose Java pattern its term contains.

    A rule in `patternFile` is `flags pattern ::: replacement`, such as `2 (\d+)-(\d+) ::: range_$1_$2`. The
    type is the term with its first match replaced.
    """

    def __init__(self, *, pattern_file: Words) -> None:
        self._rules = list(map(_parse_rule, pattern_file))
        self._attributes = ExpansionCache(2, self._apply_rules)

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        counts, (new_types, new_flags) = self._attributes(batch.vocabulary, batch.term_ids)
        rows = np.flatnonzero(counts)
        if not len(rows):
            return batch
        types, flags = batch.types.astype(np.uint32), batch.flags.copy()
        types[rows], flags[rows] = new_types, new_flags
        return batch.replace(types=types, flags=flags)

    def _apply_rules(self, vocabulary: Vocabulary, term_ids: Int32Array) -> tuple[Int32Array, Int64Array]:
        """Return 1 for each of `term_ids` that matches a rule, and the type and flags of those terms."""
        is_matched = np.zeros(len(term_ids), np.bool_)
        attributes = np.zeros((len(term_ids), 2), np.int64)
        for flags, pattern, replacement in self._rules:
            rows = np.flatnonzero(~is_matched)
            names = pattern.replace_in_terms(vocabulary.strings(term_ids[rows]), replacement, first_only=True)
            rows = rows[list(names)]
            is_matched[rows] = True
            attributes[rows, 0], attributes[rows, 1] = (
                list(map(vocabulary.intern_type, names.values())),
                flags,
            )
        return is_matched.astype(np.int32), attributes[is_matched]


def _parse_rule(rule: str) -> _Rule:
    flags_text, _, rest = rule.partition(" ")
    flags, fields = parse_integer(flags_text.removeprefix("+")), rest.split(" ::: ")
    if flags is None or len(fields) != 2:
        raise RuleError(rule, "must be integer flags, a space, a pattern, ' ::: ' and a replacement")
    try:
        pattern = JavaPattern(fields[0])
        return _Rule(flags, pattern, list(pattern.parse_replacement(fields[1])))
    except ConfigError as error:
        raise RuleError(rule, f"is invalid: {error}") from None
