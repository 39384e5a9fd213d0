"""A virtual machine for Snowball's string operations, so that one kernel runs every Snowball stemmer."""

from typing import NamedTuple

import numpy as np

from lucenepy.analysis.terms.packed_terms import SEPARATOR, CodePoints, PackedTerms
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array, UInt32Array
from lucenepy.util.jit import kernel, leaf

# The registers that instructions use implicitly. Snowball calls the start and end of the slice bra and ket.
# WORD_START indexes the buffer; the other offsets are relative to it.
BUILT_IN_REGISTERS = range(7)
CURSOR, LIMIT, LIMIT_BACKWARD, SLICE_START, SLICE_END, WORD_LENGTH, WORD_START = BUILT_IN_REGISTERS

# The fields of an instruction. The last two are instruction addresses.
INSTRUCTION_SIZE = 6
_OPCODE, _A, _B, _C, _ON_SUCCESS, _ON_FAILURE = range(INSTRUCTION_SIZE)
# A string operand is the registers b and c: its offset in the buffer, and its length.
(
    ADD,  # register a = register b + register c
    SUBTRACT,  # register a = register b - register c
    COMPARE,  # succeed if the mask a has the bit for the order of registers b and c
    MATCH_CHARACTER,  # in direction a, move over one character of set b
    SKIP_CHARACTERS,  # in direction a, move over all characters of set b; fail if that reaches the limit
    MATCH_STRING,  # in direction a, move over the string
    MATCH_LONGEST,  # in direction a, move over the longest key of the trie at node b; use jump table c
    MATCH_ANY_STRING,  # as MATCH_LONGEST, but like MATCH_STRING it fails if the cursor is past the limit
    CALL,  # push this address and the registers from b up to c, and continue at address a
    RETURN,  # pop them, and let the call succeed if a is 1
    REPLACE,  # replace the slice with the string
    INSERT,  # insert the string at the cursor
) = range(12)
LESS, EQUAL, GREATER = 1, 2, 4
FORWARD, BACKWARD = 1, -1
HALT = 0  # the address that ends a program

_SEPARATOR_CODE = ord(SEPARATOR)
# Snowball's rules at most double a word's length, by replacements such as ß to ss, and add a short suffix.
_MAX_GROWTH_FACTOR, _MAX_SUFFIX_LENGTH = 2, 16


class Program(NamedTuple):
    """A compiled stemmer. It is immutable, so threads can share it."""

    entry_address: int
    max_frame_size: int
    instructions: UInt32Array
    initial_registers: Int64Array
    literals: CodePoints
    character_classes: UInt32Array  # by code point; the last entry applies to all higher code points
    character_sets: BoolArray  # by set and character class
    trie_transitions: UInt32Array  # by node and character class; 0 if there is no child
    trie_key_indices: Int32Array  # by node; -1 if no key ends there
    jump_tables: UInt32Array

    def stem_words(self, words: PackedTerms) -> PackedTerms:
        characters, starts, ends = words.characters, words.starts.copy(), words.ends.copy()
        capacity = len(self.literals) + _MAX_GROWTH_FACTOR * len(characters) + _MAX_SUFFIX_LENGTH * len(ends)
        buffer = np.empty(capacity, np.uint32)
        length = _stem_words(characters, starts, ends, buffer, *self)
        if length < 0:
            raise OverflowError(f"the stems of {len(ends)} words exceed the buffer of {capacity} characters")
        return PackedTerms(buffer[len(self.literals) : length], starts, ends)


@kernel
def _stem_words(
    words: CodePoints,
    starts: Int64Array,
    ends: Int64Array,
    buffer: CodePoints,
    entry_address: int,
    max_frame_size: int,
    instructions: UInt32Array,
    initial_registers: Int64Array,
    literals: CodePoints,
    character_classes: UInt32Array,
    character_sets: BoolArray,
    trie_transitions: UInt32Array,
    trie_key_indices: Int32Array,
    jump_tables: UInt32Array,
) -> int:
    """Write `literals` and then the stems to `buffer`. Return the length used, or -1 if it is too small.

    `starts` and `ends` receive the offsets of the stems, relative to the end of the literals.
    """
    registers = initial_registers.copy()
    stack = np.empty(max_frame_size * len(words), np.int32)  # a recursive call consumes a character or more
    for index in range(len(literals)):
        buffer[index] = literals[index]
    word_start = len(literals)
    for word in range(len(starts)):
        length = ends[word] - starts[word]
        if word_start + length >= len(buffer):
            return -1
        for index in range(length):
            buffer[np.uint64(word_start + index)] = words[np.uint64(starts[word] + index)]
        registers[CURSOR] = registers[LIMIT_BACKWARD] = registers[SLICE_START] = 0
        registers[LIMIT] = registers[SLICE_END] = registers[WORD_LENGTH] = length
        registers[WORD_START] = word_start
        if not _run_program(
            buffer, registers, stack, entry_address, max_frame_size, instructions,
            character_classes, character_sets, trie_transitions, trie_key_indices, jump_tables,
        ):  # fmt: skip
            return -1
        starts[word] = word_start - len(literals)
        ends[word] = starts[word] + registers[WORD_LENGTH]
        word_start += registers[WORD_LENGTH] + 1
        buffer[word_start - 1] = _SEPARATOR_CODE
    return word_start


@leaf
def _run_program(
    buffer: CodePoints,
    registers: Int64Array,
    stack: Int32Array,
    entry_address: int,
    max_frame_size: int,
    instructions: UInt32Array,
    character_classes: UInt32Array,
    character_sets: BoolArray,
    trie_transitions: UInt32Array,
    trie_key_indices: Int32Array,
    jump_tables: UInt32Array,
) -> bool:
    """Stem the last word of `buffer` in place. Return False if `buffer` or `stack` is too small."""
    address, stack_size = np.uint32(entry_address), 0
    while address != HALT:
        opcode, a = _read_field(instructions, address, _OPCODE), _read_field(instructions, address, _A)
        b, c = _read_field(instructions, address, _B), _read_field(instructions, address, _C)
        direction, has_succeeded = int(np.int64(np.int32(a))), True
        if opcode <= SUBTRACT:
            registers[a] = registers[b] + (registers[c] if opcode == ADD else -registers[c])
            address = _read_field(instructions, address, _ON_SUCCESS)
            continue
        if opcode == COMPARE:
            order = 1 + (registers[b] > registers[c]) - (registers[b] < registers[c])
            has_succeeded = a >> order & 1 != 0
        elif opcode == MATCH_CHARACTER:
            max_count = min(_count_remaining(registers, direction), 1)
            count = _skip_characters(
                buffer, registers, direction, max_count, character_classes, character_sets[b]
            )
            has_succeeded = count > 0
        elif opcode == SKIP_CHARACTERS:
            max_count = _count_remaining(registers, direction)
            count = _skip_characters(
                buffer, registers, direction, max_count, character_classes, character_sets[b]
            )
            has_succeeded = count < max_count
        elif opcode == MATCH_STRING:
            has_succeeded = _match_string(buffer, registers, direction, registers[b], registers[c])
        elif opcode == MATCH_ANY_STRING and _count_remaining(registers, direction) < 0:
            has_succeeded = False
        elif opcode <= MATCH_ANY_STRING:
            key_index = _match_longest(
                buffer, registers, direction, b, character_classes, trie_transitions, trie_key_indices
            )
            if key_index >= 0:
                address = jump_tables[np.uint64(c + key_index)]
                continue
            has_succeeded = False
        elif opcode == CALL:
            if stack_size + max_frame_size > len(stack):
                return False
            for register in range(np.int64(b), np.int64(c)):
                stack[stack_size] = registers[register]
                stack_size += 1
            stack[stack_size], address = address, a
            stack_size += 1
            continue
        elif opcode == RETURN:
            stack_size -= 1
            address, has_succeeded = np.uint32(stack[stack_size]), a == 1
            b, c = _read_field(instructions, address, _B), _read_field(instructions, address, _C)
            for register in range(np.int64(c) - 1, np.int64(b) - 1, -1):
                stack_size -= 1
                registers[register] = stack[stack_size]
        elif registers[WORD_START] + registers[WORD_LENGTH] + registers[c] >= len(buffer):
            return False
        else:
            has_succeeded = _replace(buffer, registers, opcode == INSERT, registers[b], registers[c])
        if has_succeeded:
            address = _read_field(instructions, address, _ON_SUCCESS)
        else:
            address = _read_field(instructions, address, _ON_FAILURE)
    return True


@leaf
def _read_field(instructions: UInt32Array, address: np.uint32, field: int) -> np.uint32:
    """A constant stride is faster than a two-dimensional array's."""
    return np.uint32(instructions[np.uint64(address * INSTRUCTION_SIZE + field)])


@leaf
def _count_remaining(registers: Int64Array, direction: int) -> int:
    """Return the number of characters from the cursor to the limit in `direction`, within the word."""
    cursor, length = registers[CURSOR], registers[WORD_LENGTH]
    if cursor < 0 or cursor > length:
        return 0
    if direction == FORWARD:
        return int(min(registers[LIMIT], length) - cursor)
    return int(cursor - max(registers[LIMIT_BACKWARD], 0))


@leaf
def _read_character(buffer: CodePoints, registers: Int64Array, direction: int, distance: int) -> int:
    """Return the character that the cursor would pass next, after `distance` moves in `direction`."""
    index = registers[WORD_START] + registers[CURSOR] + direction * distance - (direction == BACKWARD)
    return int(np.int64(buffer[np.uint64(index)]))


@leaf
def _classify(character_classes: UInt32Array, character: int) -> np.uint32:
    return np.uint32(character_classes[np.uint64(min(character, len(character_classes) - 1))])


@leaf
def _skip_characters(
    buffer: CodePoints,
    registers: Int64Array,
    direction: int,
    max_count: int,
    character_classes: UInt32Array,
    character_set: BoolArray,
) -> int:
    """Move the cursor over at most `max_count` characters of `character_set`, and return their number."""
    count = 0
    while count < max_count:
        if not character_set[
            _classify(character_classes, _read_character(buffer, registers, direction, count))
        ]:
            break
        count += 1
    registers[CURSOR] += direction * count
    return count


@leaf
def _match_string(buffer: CodePoints, registers: Int64Array, direction: int, start: int, length: int) -> bool:
    if length > _count_remaining(registers, direction):
        return False
    match_start = registers[WORD_START] + registers[CURSOR] - length * (direction == BACKWARD)
    for index in range(length):
        if buffer[np.uint64(match_start + index)] != buffer[np.uint64(start + index)]:
            return False
    registers[CURSOR] += direction * length
    return True


@leaf
def _match_longest(
    buffer: CodePoints,
    registers: Int64Array,
    direction: int,
    node: np.uint32,
    character_classes: UInt32Array,
    trie_transitions: UInt32Array,
    trie_key_indices: Int32Array,
) -> int:
    """Move the cursor over the longest key of the trie at `node`. Return the key's index, or -1."""
    remaining_count = _count_remaining(registers, direction)
    if remaining_count < 0:  # Snowball's search tests its limit for equality, so it ignores a passed limit
        remaining_count = registers[WORD_LENGTH] * (direction == FORWARD) - direction * registers[CURSOR]
    key_index, key_length = trie_key_indices[node], 0
    for distance in range(remaining_count):
        character = _read_character(buffer, registers, direction, distance)
        node = trie_transitions[node, _classify(character_classes, character)]
        if node == 0:
            break
        if trie_key_indices[node] >= 0:
            key_index, key_length = trie_key_indices[node], distance + 1
    registers[CURSOR] += direction * key_length
    return int(key_index)


@leaf
def _replace(buffer: CodePoints, registers: Int64Array, is_insertion: bool, source: int, length: int) -> bool:
    """Write `buffer[source : source + length]` over the slice, or at the cursor. Fail if that is invalid."""
    cursor, word_start, word_length = registers[CURSOR], registers[WORD_START], registers[WORD_LENGTH]
    start = cursor if is_insertion else registers[SLICE_START]
    end = cursor if is_insertion else registers[SLICE_END]
    if not 0 <= start <= end <= registers[LIMIT] <= word_length:
        return False
    shift = length - (end - start)
    for count in range(word_length - end if shift else 0):
        index = word_start + (end + count if shift < 0 else word_length - 1 - count)
        buffer[np.uint64(index + shift)] = buffer[np.uint64(index)]
    for index in range(length):
        buffer[np.uint64(word_start + start + index)] = buffer[np.uint64(source + index)]
    registers[WORD_LENGTH] += shift
    registers[LIMIT] += shift
    registers[CURSOR] = cursor + shift if cursor >= end else min(cursor, start)
    if is_insertion:
        registers[SLICE_START] += shift * (start <= registers[SLICE_START])
        registers[SLICE_END] += shift * (start <= registers[SLICE_END])
    return True
