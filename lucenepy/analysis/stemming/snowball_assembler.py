"""Builds programs for the Snowball virtual machine."""

from collections.abc import Callable, Hashable, Mapping

import numpy as np

from lucenepy.analysis.stemming import snowball_vm as vm
from lucenepy.analysis.stemming.snowball_optimizer import FlowGraph
from lucenepy.analysis.terms.packed_terms import to_code_points

type Address = int
type Register = int

_TRACED_CURSOR = 1 << 32  # differs from every constant


class Assembler:
    """Collects instructions, from the end of a program to its start.

    Each `emit` method takes the addresses at which execution continues, and returns the address of the new
    instruction. So a program needs no jump instructions.
    """

    def __init__(self) -> None:
        self._instructions: list[tuple[int, ...]] = [
            (0,) * vm.INSTRUCTION_SIZE
        ]  # the address HALT is never executed
        self._registers: dict[Hashable, Register] = {(index,): index for index in vm.BUILT_IN_REGISTERS}
        self._constants: dict[Register, int] = {}
        self._literals = ""
        self._character_sets: dict[tuple[str, bool], int] = {}
        self._trie_roots: dict[tuple[tuple[str, ...], int], int] = {}
        self._trie_transitions: dict[tuple[int, str], int] = {}
        self._trie_key_indices = [-1]  # node 0 stands for a missing child
        self._jump_tables: list[Address] = []
        self._table_sizes: dict[int, int] = {}  # by the start of each jump table

    def get_register(self, key: str | int) -> Register:
        """Return the register of the variable named `key`, initially 0, or of the constant `key`."""
        register = self._registers.setdefault(key, len(self._registers))
        if isinstance(key, int):
            self._constants[register] = key
        return register

    def get_literal(self, string: str) -> tuple[Register, Register]:
        """Return the operand for `string`: the registers of its offset and its length."""
        if string not in self._literals:
            self._literals += string
        return self.get_register(self._literals.index(string)), self.get_register(len(string))

    def get_character_set(self, characters: str, is_negated: bool = False) -> int:
        return self._character_sets.setdefault((characters, is_negated), len(self._character_sets))

    def emit(
        self, opcode: int, a: int, b: int, c: int, on_success: Address, on_failure: Address = vm.HALT
    ) -> Address:
        self._instructions.append((opcode, a, b, c, on_success, on_failure))
        return len(self._instructions) - 1

    def emit_move(self, target: Register, source: Register, next_address: Address) -> Address:
        return self.emit(vm.ADD, target, source, self.get_register(0), next_address)

    def emit_constant(self, target: Register, value: int, next_address: Address) -> Address:
        """Emit `target = value`, and skip the following comparisons of `target` with constants."""
        next_address = self._skip_comparisons(next_address, target, value)
        return self.emit_move(target, self.get_register(value), next_address)

    def _skip_comparisons(self, address: Address, register: Register, value: int) -> Address:
        while True:
            opcode, a, b, c, on_success, on_failure = self._instructions[address]
            if opcode == vm.ADD and a in (vm.SLICE_START, vm.SLICE_END):
                return self.emit(opcode, a, b, c, self._skip_comparisons(on_success, register, value))
            if opcode != vm.COMPARE or b != register or c not in self._constants:
                return address
            order = 1 + (value > self._constants[c]) - (value < self._constants[c])
            address = on_success if a >> order & 1 else on_failure

    def emit_loop(self, emit_body: Callable[[Address], Address]) -> Address:
        """Emit code that refers to its own start. `emit_body` gets that address, and returns the body's."""
        loop_address = self.emit_move(vm.CURSOR, vm.CURSOR, vm.HALT)
        address = emit_body(loop_address)
        if stop_characters := self._find_stop_characters(address, loop_address):
            character_set = self.get_character_set(stop_characters, is_negated=True)
            address = self.emit(vm.SKIP_CHARACTERS, vm.FORWARD, character_set, 0, address, address)
        self._instructions[loop_address] = self._instructions[address]
        return loop_address

    def _find_stop_characters(self, address: Address, loop_address: Address) -> str:
        """If a loop scans forward for certain characters, return them; otherwise return an empty string.

        This traces one iteration on a character that no instruction matches. The loop is a scan if that
        iteration only copies offsets and advances the cursor by 1.
        """
        stop_characters, values = "", {**self._constants, vm.CURSOR: _TRACED_CURSOR}
        while address != loop_address:
            opcode, a, b, c, on_success, address = self._instructions[address]
            is_forward_match = a == vm.FORWARD and values[vm.CURSOR] == _TRACED_CURSOR
            if opcode == vm.ADD and on_success != vm.HALT and b in values and c in self._constants:
                values[a], address = values[b] + values[c], on_success
            elif opcode == vm.COMPARE and (values.get(b), c) == (_TRACED_CURSOR, vm.LIMIT):
                address = on_success if a & vm.LESS else address
            elif opcode == vm.MATCH_STRING and is_forward_match and b in self._constants:
                stop_characters += self._literals[values[b]]
            elif opcode == vm.MATCH_CHARACTER and is_forward_match and not [*self._character_sets][b][1]:
                stop_characters += [*self._character_sets][b][0]
            elif opcode == vm.MATCH_LONGEST and is_forward_match:
                stop_characters += "".join(label for node, label in self._trie_transitions if node == b)
                if (empty_key_index := self._trie_key_indices[b]) >= 0:
                    address = self._jump_tables[c + empty_key_index]
            else:
                return ""
        return stop_characters if values[vm.CURSOR] == _TRACED_CURSOR + 1 else ""

    def emit_longest_match(
        self, direction: int, addresses: Mapping[str, Address], on_failure: Address
    ) -> Address:
        """Move the cursor over the longest matching key of `addresses`, and continue at its value."""
        trie_key = tuple(addresses), direction
        if trie_key not in self._trie_roots:
            self._trie_roots[trie_key] = self._add_trie([key[::direction] for key in addresses])
        table_start = len(self._jump_tables)
        self._jump_tables += addresses.values()
        self._table_sizes[table_start] = len(addresses)
        root = self._trie_roots[trie_key]
        return self.emit(vm.MATCH_LONGEST, direction, root, table_start, vm.HALT, on_failure)

    def _add_trie(self, keys: list[str]) -> int:
        key_indices = self._trie_key_indices
        root = len(key_indices)
        key_indices.append(-1)
        for key_index, key in enumerate(keys):
            node = root
            for character in key:
                node = self._trie_transitions.setdefault((node, character), len(key_indices))
                if node == len(key_indices):
                    key_indices.append(-1)
            key_indices[node] = key_index
        return root

    def _merge_string_tests(self) -> None:
        """Replace each chain of tests for constant strings, linked by failure, with one trie search."""
        instructions = self._instructions
        merged_addresses = set()
        for first_address in reversed(range(len(instructions))):
            address, direction = first_address, instructions[first_address][1]
            successors: dict[str, Address] = {}
            while first_address not in merged_addresses:
                opcode, a, b, c, on_success, on_failure = instructions[address]
                if (opcode, a) != (vm.MATCH_STRING, direction) or not self._constants.get(c):
                    break
                string = self._literals[self._constants[b] :][: self._constants[c]]
                # A string that extends an earlier one never matches, so the longest match is the first.
                if not (string.startswith if direction == vm.FORWARD else string.endswith)(tuple(successors)):
                    successors[string] = on_success
                merged_addresses.add(address := on_failure)
            merged_addresses.discard(address)
            if len(successors) > 1:
                search = instructions[self.emit_longest_match(direction, successors, address)]
                instructions[first_address] = vm.MATCH_ANY_STRING, *search[1:]

    def build_program(self, entry_address: Address) -> vm.Program:
        graph = FlowGraph(self._instructions, self._jump_tables, self._table_sizes)
        graph.skip_redundant_assignments(entry_address, self.get_register(0))
        graph.skip_dead_assignments(entry_address)
        self._merge_string_tests()
        alphabet = {character for _, character in self._trie_transitions}
        alphabet.update(*(characters for characters, _ in self._character_sets))
        classes = {character: index for index, character in enumerate(sorted(alphabet), 1)}  # 0: all others
        character_classes = np.zeros(max(map(ord, classes), default=0) + 2, np.uint32)
        character_classes[list(map(ord, classes))] = list(classes.values())
        character_sets = np.zeros((len(self._character_sets), len(classes) + 1), np.bool_)
        for row, (characters, is_negated) in zip(character_sets, self._character_sets, strict=True):
            row[[classes[character] for character in characters]] = True
            row ^= is_negated
        transitions = np.zeros((len(self._trie_key_indices), len(classes) + 1), np.uint32)
        for (node, character), child in self._trie_transitions.items():
            transitions[node, classes[character]] = child
        return vm.Program(
            entry_address,
            max((c - b + 1 for opcode, _, b, c, *_ in self._instructions if opcode == vm.CALL), default=0),
            np.array(self._instructions).astype(np.uint32).ravel(),
            np.array([self._constants.get(register, 0) for register in self._registers.values()], np.int64),
            to_code_points(self._literals),
            character_classes,
            character_sets,
            transitions,
            np.array(self._trie_key_indices, np.int32),
            np.array(self._jump_tables, np.uint32),
        )
