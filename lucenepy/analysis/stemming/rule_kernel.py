"""The kernel that applies compiled rules to words. As in Java, it works on UTF-16 code units.

`code` is one array of records and lists, which refer to each other by index. A list starts with its length.
A pattern is a list of (offset from the cursor, test) pairs, ordered outward from the cursor. A word in the
buffer has BOUNDARY on both sides, so a pattern fails before it reads out of bounds.

The anchor is the code unit at the cursor, and its neighbor is the next one, or for a suffix the previous one.
Each rule and each bucket of rules has a mask of the possible neighbors, which rejects most of them at once.
"""

import numpy as np

from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.terms.vectors import LANES, copy_span
from lucenepy.util.arrays import Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel, leaf

BOUNDARY = 0x10000
BUCKET_COUNT = 256  # a step lists its rules by the low byte of the code unit at the cursor
NEIGHBOR_BITS = 32  # a neighbor mask is indexed by the code unit modulo this
STOP_FLAG = 1
MAX_REGIONS = 4

# A test is a code unit, SAME_AS_PREVIOUS, or FIRST_CLASS minus the number of a bit in `classes`.
SAME_AS_PREVIOUS, FIRST_CLASS = -1, -2
# An item of a replacement is a code unit, or COPY plus an offset from the cursor.
COPY = -0x10000

STEP_KINDS = ("suffix", "prefix", "rewrite", "require")
_SUFFIX, _PREFIX, _REWRITE, _REQUIRE = range(4)
# The fields that steps and rules share, then the other fields of a step, and those of a rule.
_MIN_LENGTH, _MIN_WEIGHT, _REQUIRED_FLAGS, _FORBIDDEN_FLAGS, _SET_FLAGS = range(5)
_KIND, _REPEATS, _ANCHORS = range(5, 8)  # _ANCHORS: the class of the code units that have rules
_ANCHORS_ON_DOUBLES, _BUCKETS, _NEIGHBOR_MASKS = 8, 9, 9 + BUCKET_COUNT
_PATTERN, _LEFT_LENGTH, _CONTEXTS, _EXCEPTIONS, _REGION, _MARKED_REGION = range(5, 11)
_REPLACEMENT, _REMOVED_BEFORE, _REMOVED_AFTER, _NEIGHBOR_MASK = range(11, 15)
# The buffer holds the start of each region, and two halves for the word.
_FIRST_HALF = MAX_REGIONS + 1
_UNMARKED = 2**31 - 1


@kernel
def apply_rules(
    code: Int32Array,
    step_list: int,
    classes: Int64Array,
    weights: UInt8Array,
    initial_flags: int,
    growth_factor: int,
    characters: CodePoints,
    starts: Int64Array,
    ends: Int64Array,
    output: CodePoints,
    output_ends: Int64Array,
) -> None:
    """Write each rewritten word and a zero to `output`, which needs `LANES` spare entries.

    No word grows more than `growth_factor` times.
    """
    max_length = 0
    for word in range(len(starts)):
        max_length = max(max_length, ends[word] - starts[word])
    half_size = 2 * max_length * growth_factor + 2
    buffer = np.empty(_FIRST_HALF + 2 * half_size + LANES, np.int32)
    unsigned_buffer = buffer.view(np.uint32)
    second_half = _FIRST_HALF + half_size
    buffer[_FIRST_HALF - 1] = buffer[second_half - 1] = BOUNDARY
    output_end = 0
    for word in range(len(starts)):
        end, word_classes, max_unit = _FIRST_HALF, 0, 0
        for index in range(starts[word], ends[word]):
            unit = int(np.int64(characters[np.uint64(index)]))
            max_unit = max(max_unit, unit)
            if unit > 0xFFFF:
                buffer[end] = 0xD7C0 + (unit >> 10)
                word_classes |= classes[buffer[end]]
                end += 1
                unit = 0xDC00 | unit & 0x3FF
            buffer[np.uint64(end)] = unit
            word_classes |= _get(classes, unit)
            end += 1
        buffer[end] = BOUNDARY
        start, end = _run_steps(
            code, step_list, classes, weights, initial_flags, buffer, end, second_half, word_classes
        )
        if max_unit < 0xD800:
            copy_span(unsigned_buffer, start, end - start, output, output_end)
            start, output_end = end, output_end + end - start
        while start < end:
            unit = _get(buffer, start)
            start += 1
            if unit >> 10 == 0xD800 >> 10 and buffer[start] >> 10 == 0xDC00 >> 10:
                unit = (unit - 0xD7C0) << 10 | buffer[start] & 0x3FF
                start += 1
            output[np.uint64(output_end)] = unit
            output_end += 1
        output_ends[word] = output_end
        output[output_end] = 0
        output_end += 1


@leaf
def _run_steps(
    code: Int32Array,
    step_list: int,
    classes: Int64Array,
    weights: UInt8Array,
    flags: int,
    buffer: Int32Array,
    end: int,
    second_half: int,
    word_classes: int,
) -> tuple[int, int]:
    """Rewrite the word in the first half of `buffer`, and return the bounds of the result.

    `word_classes` is the union of its class bits, and keeps those of deleted characters.
    """
    start = _FIRST_HALF
    for region in range(MAX_REGIONS):
        buffer[region] = _UNMARKED
    step_index = step_list
    last_step_index = step_list + code[step_list]
    while step_index < last_step_index and not flags & STOP_FLAG:
        step_index += 1
        step = _get(code, step_index)
        kind, anchor_mask, length = _get(code, step + _KIND), 1 << _get(code, step + _ANCHORS), end - start
        if kind == _REQUIRE:
            flags |= (
                0 if _meets_conditions(code, step, weights, flags, buffer, start, end, length) else STOP_FLAG
            )
            continue
        # The text before the cursor is buffer[output_start:output_end], and the rest is buffer[position:end].
        if kind == _SUFFIX:
            output_start, output_end, position = start, end, end
            unit, neighbor = _get(buffer, end - 1), _get(buffer, end - 2)
        else:
            output_start = output_end = _FIRST_HALF + second_half - start
            position = start
            unit, neighbor = _get(buffer, start), _get(buffer, start + 1)
        has_anchor = (
            word_classes & anchor_mask if kind == _REWRITE else _may_match(code, step, unit, neighbor)
        )
        if not has_anchor or not _meets_conditions(code, step, weights, flags, buffer, start, end, length):
            continue
        while True:
            if kind == _REWRITE:
                previous, anchors_on_doubles = (
                    _get(buffer, output_end - 1),
                    _get(code, step + _ANCHORS_ON_DOUBLES),
                )
                unit, neighbor = _get(buffer, position), _get(buffer, position + 1)
                while position < end and not (
                    _may_match(code, step, unit, neighbor) | anchors_on_doubles & (unit == previous)
                ):
                    buffer[np.uint64(output_end)] = unit
                    output_end += 1
                    position += 1
                    previous, unit, neighbor = unit, neighbor, _get(buffer, position + 1)
                if position == end:
                    break
            rule_list = _get(code, step + _BUCKETS + (unit & BUCKET_COUNT - 1))
            for index in range(rule_list + 1, rule_list + 1 + _get(code, rule_list)):
                rule = _get(code, index)
                current_length = output_end - output_start + end - position
                if (
                    _get(code, rule + _NEIGHBOR_MASK) >> (neighbor & NEIGHBOR_BITS - 1) & 1
                    and _matches(code, _get(code, rule + _PATTERN), classes, buffer, output_end, position)
                    and _meets_conditions(code, rule, weights, flags, buffer, start, end, current_length)
                    and _is_in_context(code, rule, classes, buffer, output_start, output_end, position)
                ):
                    target_start = output_end - _get(code, rule + _REMOVED_BEFORE)
                    output_end = _write_replacement(code, rule, buffer, output_end, position, target_start)
                    word_classes |= _collect_classes(classes, buffer, target_start, output_end)
                    position += _get(code, rule + _REMOVED_AFTER)
                    flags |= _get(code, rule + _SET_FLAGS)
                    region = _get(code, rule + _MARKED_REGION)
                    if region:
                        buffer[region] = min(buffer[region], output_end - output_start)
                    break
            else:
                if kind == _REWRITE:
                    buffer[np.uint64(output_end)] = unit
                    output_end += 1
                    position += 1
            if kind != _REWRITE:
                break
        if kind == _PREFIX and position == start and output_end == output_start:
            continue
        while position < end:
            buffer[np.uint64(output_end)] = _get(buffer, position)
            output_end += 1
            position += 1
        start, end = output_start, output_end
        buffer[np.uint64(end)] = BOUNDARY
        if end - start != length:
            flags |= _get(code, step + _SET_FLAGS)
            step_index -= _get(code, step + _REPEATS)
    return start, end


@leaf
def _get(array: Int32Array | Int64Array | UInt8Array, index: int) -> int:
    """Return `array[index]` without Numba's test for a negative index."""
    return int(np.int64(array[np.uint64(index)]))


@leaf
def _may_match(code: Int32Array, step: int, unit: int, neighbor: int) -> int:
    """Return 0 if no rule of `step` matches the anchor `unit` with `neighbor`, or else 1."""
    return (
        _get(code, step + _NEIGHBOR_MASKS + (unit & BUCKET_COUNT - 1)) >> (neighbor & NEIGHBOR_BITS - 1) & 1
    )


@leaf
def _collect_classes(classes: Int64Array, buffer: Int32Array, start: int, end: int) -> int:
    """Return the union of the class bits of `buffer[start:end]`."""
    class_bits = 0
    while start < end:
        class_bits |= _get(classes, _get(buffer, start))
        start += 1
    return class_bits


@leaf
def _meets_conditions(
    code: Int32Array,
    record: int,
    weights: UInt8Array,
    flags: int,
    buffer: Int32Array,
    start: int,
    end: int,
    length: int,
) -> bool:
    if (
        length < _get(code, record + _MIN_LENGTH)
        or _get(code, record + _REQUIRED_FLAGS) & ~flags
        or _get(code, record + _FORBIDDEN_FLAGS) & flags
    ):
        return False
    missing_weight = _get(code, record + _MIN_WEIGHT)
    while missing_weight > 0 and start < end:
        missing_weight -= _get(weights, _get(buffer, start))
        start += 1
    return missing_weight <= 0


@leaf
def _is_in_context(
    code: Int32Array,
    rule: int,
    classes: Int64Array,
    buffer: Int32Array,
    output_start: int,
    output_end: int,
    position: int,
) -> bool:
    """Return whether the match of `rule` is in its region, follows a context, and is no exception."""
    match_start = output_end - _get(code, rule + _LEFT_LENGTH)
    if _get(code, rule + _REGION) and match_start - output_start < _get(buffer, _get(code, rule + _REGION)):
        return False
    exceptions, contexts = _get(code, rule + _EXCEPTIONS), _get(code, rule + _CONTEXTS)
    for index in range(exceptions + 1, exceptions + 1 + _get(code, exceptions)):
        if _matches(code, _get(code, index), classes, buffer, output_end, position):
            return False
    for index in range(contexts + 1, contexts + 1 + _get(code, contexts)):
        if _matches(code, _get(code, index), classes, buffer, match_start, position):
            return True
    return _get(code, contexts) == 0


@leaf
def _matches(
    code: Int32Array, pattern: int, classes: Int64Array, buffer: Int32Array, output_end: int, position: int
) -> bool:
    index = pattern + 1
    pattern_end = index + _get(code, pattern)
    while index < pattern_end:
        offset, test = _get(code, index), _get(code, index + 1)
        unit = _get(buffer, offset + (output_end if offset < 0 else position))
        if test >= 0:
            if unit != test:
                return False
        elif test == SAME_AS_PREVIOUS:
            if unit == BOUNDARY or unit != _get(
                buffer, offset - 1 + (output_end if offset <= 0 else position)
            ):
                return False
        elif not _get(classes, unit) >> (FIRST_CLASS - test) & 1:
            return False
        index += 2
    return True


@leaf
def _write_replacement(
    code: Int32Array, rule: int, buffer: Int32Array, output_end: int, position: int, target_start: int
) -> int:
    """Write the replacement of `rule` at `target_start`, and return its end."""
    replacement = _get(code, rule + _REPLACEMENT)
    length = _get(code, replacement)
    for index in range(length):
        item = _get(code, replacement + 1 + index)
        if item < 0:
            item = _get(buffer, item - COPY + (output_end if item < COPY else position))
        buffer[np.uint64(target_start + index)] = item
    return target_start + length
