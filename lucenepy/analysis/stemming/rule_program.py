"""Compilation of stemming and normalization rules to the arrays that `rule_kernel` runs."""

import functools
import re
from collections.abc import Callable, Iterable

import numpy as np

from lucenepy.analysis.pipeline.packed_filters import create_batch_filter
from lucenepy.analysis.stemming import rule_kernel
from lucenepy.analysis.stemming.rule_kernel import BOUNDARY, BUCKET_COUNT, NEIGHBOR_BITS
from lucenepy.analysis.stemming.rule_parser import Conditions, Elements, Rule, RuleSet, Step, read_rules
from lucenepy.analysis.terms.packed_terms import PackedTerms
from lucenepy.analysis.terms.vectors import LANES
from lucenepy.analysis.unicode.case import list_case_variants
from lucenepy.util.arrays import BoolArray

type BatchFilter = Callable[[list[str]], list[str]]

_MAX_FLAGS, _MAX_CLASSES = 31, 63


def load_rules(name: str, *flags: str) -> BatchFilter:
    """Return a batch term filter that applies `rules/<name>.rules` with `flags` initially set."""
    return _compile_file(name).create_filter(*flags)


@functools.cache
def _compile_file(name: str) -> RuleProgram:
    return RuleProgram(read_rules(name))


class RuleProgram:
    """A compiled rule set."""

    def __init__(self, rule_set: RuleSet) -> None:
        self._items = [0]  # index 0 is the empty list
        self._list_indices: dict[tuple[int, ...], int] = {(): 0}
        self._flag_numbers = {"stop": 0}
        self._region_numbers = {"": 0}
        self._class_numbers: dict[str, int] = {}
        self._class_buckets: dict[int, list[int]] = {}
        self._classes = np.zeros(BOUNDARY + 1, np.int64)
        self._weights = np.zeros(BOUNDARY + 1, np.uint8)
        for element, weight in rule_set.weights.items():
            self._weights[_build_class_mask(element)] = weight
        self._step_list = self._add_list(map(self._add_step, rule_set.steps))
        self._growth_factor = _compute_growth_factor(rule_set.steps)
        self._code = np.array(self._items, np.int64).astype(np.int32)  # a mask may set the sign bit

    def create_filter(self, *flags: str) -> BatchFilter:
        return create_batch_filter(functools.partial(self._rewrite_terms, self._encode_flags(flags)))

    def _rewrite_terms(self, flags: int, packed: PackedTerms) -> PackedTerms:
        output = np.empty(2 * self._growth_factor * len(packed.characters) + LANES, np.uint32)
        ends = np.empty(len(packed.ends), np.int64)
        program = self._code, self._step_list, self._classes, self._weights, flags, self._growth_factor
        rule_kernel.apply_rules(*program, *packed, output, ends)
        packed.starts[1:] = ends[:-1] + 1
        return PackedTerms(output[: ends[-1] + 1], packed.starts, ends)

    def _add_record(self, fields: Iterable[int]) -> int:
        items = list(fields)
        self._items += items
        return len(self._items) - len(items)

    def _add_list(self, items: Iterable[int]) -> int:
        key = tuple(items)
        if key not in self._list_indices:
            self._list_indices[key] = self._add_record([len(key), *key])
        return self._list_indices[key]

    def _add_step(self, step: Step) -> int:
        buckets: list[list[int]] = [[] for _ in range(BUCKET_COUNT)]
        neighbor_masks, anchor_tests = [0] * BUCKET_COUNT, set()
        for rule in step.rules:
            anchor, *others = rule.elements[::-1] if step.kind == "suffix" else rule.elements[rule.cursor :]
            neighbor_mask = self._compute_neighbor_mask(others[0] if others else "=", rule.ignore_case)
            rule_index = self._add_rule(rule, neighbor_mask)
            anchor_tests.add(test := self._encode_test(anchor, rule.ignore_case))
            for bucket in self._list_buckets(test):
                buckets[bucket].append(rule_index)
                if anchor != "=" or step.kind != "rewrite":  # the kernel finds doubles by comparison
                    neighbor_masks[bucket] |= neighbor_mask
        anchor_class = self._add_union_class(anchor_tests) if step.kind == "rewrite" else 0
        fields = rule_kernel.STEP_KINDS.index(step.kind), "repeat" in step.modes, anchor_class
        return self._add_record(
            [
                *self._encode_conditions(step.conditions),
                *fields,
                rule_kernel.SAME_AS_PREVIOUS in anchor_tests,
                *map(self._add_list, buckets),
                *neighbor_masks,
            ]
        )

    def _compute_neighbor_mask(self, element: str, ignore_case: bool) -> int:
        """Return the bits of the code units that `element` may match, which are all bits for `=`."""
        buckets = self._list_buckets(self._encode_test(element, ignore_case))
        return sum({1 << bucket % NEIGHBOR_BITS for bucket in buckets})

    def _add_rule(self, rule: Rule, neighbor_mask: int) -> int:
        for index, item in enumerate(rule.replacement, rule.target_start):
            if isinstance(item, int) and rule.target_start <= item < min(index, rule.cursor):
                raise ValueError(f"the replacement {rule.replacement} copies a character that it overwrites")
        pattern_lists = [
            self._add_list(self._add_pattern(pattern, len(pattern), rule.ignore_case) for pattern in patterns)
            for patterns in (rule.contexts, rule.exceptions)
        ]
        regions = [
            _assign_number(self._region_numbers, region, rule_kernel.MAX_REGIONS)
            for region in (rule.region, rule.marked_region)
        ]
        replacement = self._add_list(
            ord(item) if isinstance(item, str) else rule_kernel.COPY + item - rule.cursor
            for item in rule.replacement
        )
        return self._add_record(
            [
                *self._encode_conditions(rule.conditions),
                self._add_pattern(rule.elements, rule.cursor, rule.ignore_case),
                rule.cursor,
                *pattern_lists,
                *regions,
                replacement,
                rule.cursor - rule.target_start,
                rule.target_end - rule.cursor,
                neighbor_mask,
            ]
        )

    def _add_pattern(self, elements: Elements, cursor: int, ignore_case: bool) -> int:
        items: list[int] = []
        for index in (*range(cursor, len(elements)), *reversed(range(cursor))):
            items += index - cursor, self._encode_test(elements[index], ignore_case)
        return self._add_list(items)

    def _encode_test(self, element: str, ignore_case: bool) -> int:
        if element in ("^", "$"):
            return BOUNDARY
        if element == "=":
            return rule_kernel.SAME_AS_PREVIOUS
        if len(element) == 1 and element != ".":
            if not ignore_case:
                return ord(element)
            element = f"[{list_case_variants(element)}]"
        number = _assign_number(self._class_numbers, element, _MAX_CLASSES)
        test = rule_kernel.FIRST_CLASS - number
        if test not in self._class_buckets:
            mask = _build_class_mask(element)
            self._classes[mask] |= 1 << number
            self._class_buckets[test] = np.flatnonzero(mask[:-1].reshape(-1, BUCKET_COUNT).any(0)).tolist()
        return test

    def _add_union_class(self, tests: set[int]) -> int:
        """Add the class of the code units that may pass one of `tests`, and return its number."""
        number = _assign_number(self._class_numbers, f"union of {sorted(tests)}", _MAX_CLASSES)
        for test in tests:
            if test >= 0:
                self._classes[test] |= 1 << number
            elif test == rule_kernel.SAME_AS_PREVIOUS:
                self._classes |= 1 << number
            else:
                self._classes |= (self._classes >> rule_kernel.FIRST_CLASS - test & 1) << number
        return number

    def _list_buckets(self, test: int) -> Iterable[int]:
        return [test % BUCKET_COUNT] if test >= 0 else self._class_buckets.get(test, range(BUCKET_COUNT))

    def _encode_conditions(self, conditions: Conditions) -> list[int]:
        flag_sets = conditions.required_flags, conditions.forbidden_flags, conditions.set_flags
        return [conditions.min_length, conditions.min_weight, *map(self._encode_flags, flag_sets)]

    def _encode_flags(self, flags: Iterable[str]) -> int:
        return sum(1 << _assign_number(self._flag_numbers, flag, _MAX_FLAGS) for flag in set(flags))


def _assign_number(numbers: dict[str, int], name: str, max_count: int) -> int:
    if name not in numbers and len(numbers) == max_count:
        raise ValueError(f"{name!r} exceeds the limit of {max_count} flags, regions or classes in a rule set")
    return numbers.setdefault(name, len(numbers))


def _build_class_mask(element: str) -> BoolArray:
    """Return a mask of the code units that `element` matches: a character, `.` or a class in brackets."""
    is_negated = element == "." or element.startswith("[^")
    members = element if len(element) == 1 and element != "." else element[1 + is_negated : -1]
    mask = np.full(BOUNDARY + 1, is_negated)
    for first, last in re.findall("(.)(?:-(.))?", members):
        mask[ord(first) : ord(last or first) + 1] = not is_negated
    mask[BOUNDARY] = False
    return mask


def _compute_growth_factor(steps: list[Step]) -> int:
    """Return an upper bound on the ratio of a word's length after any step to its original length."""
    factor = 1
    for step in steps:
        growth = max(
            (len(rule.replacement) - (rule.target_end - rule.target_start) for rule in step.rules), default=0
        )
        if growth > 0:
            if "repeat" in step.modes:
                raise ValueError("no rule of a repeated step may lengthen a word")
            factor = factor * (growth + 1) if step.kind == "rewrite" else factor + growth
    return factor
