"""Dataflow passes that make a Snowball program skip its redundant and dead assignments.

Snowball saves and restores the cursor around every alternative, which is most of what a stemmer executes.
The passes only redirect the successors of instructions, so all addresses stay valid.
"""

from lucenepy.analysis.stemming import snowball_vm as vm

type Instruction = tuple[int, ...]
type _Equation = tuple[int, ...]  # the opcode and operands of an assignment that would change nothing

_ASSIGNMENTS = vm.ADD, vm.SUBTRACT
_ALL_REGISTERS = -1  # as a bit set
_MATCH_INPUTS = vm.CURSOR, vm.LIMIT, vm.LIMIT_BACKWARD, vm.WORD_LENGTH, vm.WORD_START


class FlowGraph:
    """Edits `instructions` and `jump_tables` in place. `table_sizes` maps a table's start to its size."""

    def __init__(
        self, instructions: list[Instruction], jump_tables: list[int], table_sizes: dict[int, int]
    ) -> None:
        self._instructions = instructions
        self._jump_tables = jump_tables
        self._table_sizes = table_sizes

    def skip_redundant_assignments(self, entry_address: int, zero: int) -> None:
        """Skip each assignment whose target already has the value. Register `zero` is the constant 0."""
        instructions = self._instructions
        equations: dict[int, frozenset[_Equation]] = {entry_address: frozenset()}
        pending = {entry_address}
        while pending:
            pending.remove(address := max(pending))  # a program is emitted from its end to its start
            instruction = instructions[address]
            after_success, after_failure = _infer_equations(instruction, equations[address], zero)
            edges = [(successor, after_success) for successor in self._list_success_addresses(instruction)]
            for successor, known in (*edges, (instruction[5], after_failure)):
                merged = equations.get(successor, known) & known
                if successor != vm.HALT and merged != equations.get(successor):
                    equations[successor] = merged
                    pending.add(successor)
        original_instructions = instructions.copy()
        for address, known in equations.items():
            successors = list(instructions[address][4:])
            for index, outcome in enumerate(_infer_equations(instructions[address], known, zero)):
                while (
                    successors[index] != vm.HALT and original_instructions[successors[index]][:4] in outcome
                ):
                    successors[index] = original_instructions[successors[index]][4]
            instructions[address] = *instructions[address][:4], *successors

    def skip_dead_assignments(self, entry_address: int) -> None:
        """Skip each assignment whose value is never read."""
        instructions = self._instructions
        live_registers = [0] * len(instructions)  # before each instruction, as bit sets

        def skip_dead(address: int) -> int:
            opcode, target, _, _, successor, _ = instructions[address]
            is_dead = opcode in _ASSIGNMENTS and not live_registers[successor] >> target & 1
            return skip_dead(successor) if is_dead and address != vm.HALT else address

        previous_registers = None
        while live_registers != previous_registers:
            previous_registers = live_registers.copy()
            # Variables keep their values from one word to the next.
            variables = live_registers[entry_address] & -1 << len(vm.BUILT_IN_REGISTERS)
            live_registers[vm.HALT] = variables | 1 << vm.WORD_LENGTH
            for address, instruction in enumerate(instructions[1:], 1):
                opcode, a, b, c, on_success, on_failure = instruction
                live = live_registers[on_success]
                if opcode not in _ASSIGNMENTS:
                    live = live_registers[on_failure] | _get_inputs(opcode, b, c)
                    for successor in self._list_success_addresses(instruction):
                        live |= live_registers[successor]
                elif live >> a & 1:
                    live = live & ~(1 << a) | 1 << b | 1 << c
                live_registers[address] = live
        self._jump_tables[:] = map(skip_dead, self._jump_tables)
        instructions[:] = [
            (*instruction[:4], *map(skip_dead, instruction[4:])) for instruction in instructions
        ]

    def _list_success_addresses(self, instruction: Instruction) -> list[int]:
        opcode, a, _, c, on_success, _ = instruction
        if opcode == vm.MATCH_LONGEST:
            return self._jump_tables[c : c + self._table_sizes[c]]
        return [a, on_success] if opcode == vm.CALL else [on_success]


def _infer_equations(
    instruction: Instruction, known: frozenset[_Equation], zero: int
) -> tuple[frozenset[_Equation], frozenset[_Equation]]:
    """Return the equations that hold after `instruction` succeeds, and after it fails."""
    opcode, a, b, c = instruction[:4]
    if opcode == vm.COMPARE or instruction[:4] in known:
        return known, known
    if opcode in (vm.CALL, vm.RETURN, vm.REPLACE, vm.INSERT):
        return frozenset(), frozenset()
    target = a if opcode in _ASSIGNMENTS else vm.CURSOR
    remaining = frozenset(equation for equation in known if target not in equation[1:])
    if opcode not in _ASSIGNMENTS:
        return remaining, remaining if opcode == vm.SKIP_CHARACTERS else known
    if a not in (b, c):
        remaining |= {(opcode, a, b, c)}
        if opcode == vm.SUBTRACT:
            remaining |= {(opcode, c, b, a)}
        elif c == zero:
            remaining |= {(opcode, b, a, c)}
    return remaining, remaining


def _get_inputs(opcode: int, b: int, c: int) -> int:
    """Return the bit set of the registers that an instruction other than an assignment may read."""
    if opcode in (vm.CALL, vm.RETURN):
        return _ALL_REGISTERS
    if opcode == vm.COMPARE:
        return 1 << b | 1 << c
    if opcode in (vm.REPLACE, vm.INSERT):
        return (1 << len(vm.BUILT_IN_REGISTERS)) - 1 | 1 << b | 1 << c
    implicit_inputs = sum(1 << register for register in _MATCH_INPUTS)
    return implicit_inputs | 1 << b | 1 << c if opcode == vm.MATCH_STRING else implicit_inputs
