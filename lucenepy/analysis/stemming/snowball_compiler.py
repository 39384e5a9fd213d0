"""Compiles a stemmer of the snowballstemmer package to a program for the Snowball virtual machine.

Snowball generates those stemmers in a small subset of Python: integer assignments, comparisons, calls of its
string operations and of other methods, `while True`, and exceptions as forward jumps. Methods are inlined,
unless they call themselves.
"""

import ast
import functools
import importlib
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lucenepy.analysis.stemming import snowball_vm as vm
from lucenepy.analysis.stemming.snowball_assembler import Address, Assembler, Register

_BUILT_IN_REGISTERS = {
    "cursor": vm.CURSOR,
    "limit": vm.LIMIT,
    "limit_backward": vm.LIMIT_BACKWARD,
    "bra": vm.SLICE_START,
    "ket": vm.SLICE_END,
}
_ARITHMETIC_OPCODES: dict[type, int] = {ast.Add: vm.ADD, ast.Sub: vm.SUBTRACT}
_COMPARISON_MASKS: dict[type, int] = {
    ast.Lt: vm.LESS,
    ast.LtE: vm.LESS | vm.EQUAL,
    ast.Eq: vm.EQUAL,
    ast.NotEq: vm.LESS | vm.GREATER,
    ast.GtE: vm.GREATER | vm.EQUAL,
    ast.Gt: vm.GREATER,
}


def compile_stemmer(name: str) -> vm.Program:
    """Compile the algorithm `name`, such as "english", from the source of the installed package."""
    module = importlib.import_module(f"snowballstemmer.{name}_stemmer")
    class_name = f"{name.title()}Stemmer"
    [class_node] = [
        node
        for node in ast.parse(inspect.getsource(module)).body
        if isinstance(node, ast.ClassDef) and node.name == class_name
    ]
    compiler = _Compiler(getattr(module, class_name), class_node)
    return compiler.assembler.build_program(compiler.compile_method("_stem", vm.HALT, vm.HALT))


class _Scope(NamedTuple):
    """The enclosing method, and the target of each jump: True and False for returns, keywords and labels."""

    method_name: str
    targets: Mapping[object, Address]

    def add_targets(self, targets: Mapping[object, Address]) -> _Scope:
        return _Scope(self.method_name, {**self.targets, **targets})


class _Compiler:
    """Each `compile` method takes the addresses at which execution continues, and returns its first one."""

    def __init__(self, stemmer_class: type, class_node: ast.ClassDef) -> None:
        self.assembler = Assembler()
        self._stemmer_class = stemmer_class
        self._methods = {node.name: node for node in class_node.body if isinstance(node, ast.FunctionDef)}
        self._recursive_method_names = {
            name.removeprefix(f"_{class_node.name}")
            for name, method in vars(stemmer_class).items()
            if inspect.isfunction(method) and name in method.__code__.co_names
        }
        self._call_operands: dict[str, tuple[Address, Register, Register]] = {}

    def compile_method(self, name: str, on_true: Address, on_false: Address) -> Address:
        assembler, method = self.assembler, self._methods[name]
        if name not in self._recursive_method_names:
            return self._compile_block(method.body, _Scope(name, {True: on_true, False: on_false}), on_false)
        if name not in self._call_operands:
            returns: dict[object, Address] = {
                result: assembler.emit(vm.RETURN, result, 0, 0, vm.HALT) for result in (True, False)
            }
            scope = _Scope(name, returns)
            # No other register is allocated in between, so the local variables form a range.
            registers = [
                self._get_register(node, scope) for node in ast.walk(method) if isinstance(node, ast.Name)
            ]

            def compile_body(start: Address) -> Address:
                self._call_operands[name] = start, min(registers), max(registers) + 1
                return self._compile_block(method.body, scope, returns[False])

            assembler.emit_loop(compile_body)
        return assembler.emit(vm.CALL, *self._call_operands[name], on_true, on_false)

    def _compile_block(self, statements: list[ast.stmt], scope: _Scope, next_address: Address) -> Address:
        for statement in reversed(statements):
            next_address = self._compile_statement(statement, scope, next_address)
        return next_address

    def _compile_statement(self, statement: ast.stmt, scope: _Scope, next_address: Address) -> Address:
        match statement:
            case ast.Assign([target], value):
                return self._compile_assignment(target, value, scope, next_address)
            case ast.AugAssign(target, operator, value):
                return self._compile_assignment(
                    target, ast.BinOp(target, operator, value), scope, next_address
                )
            case ast.If(test, body, else_body):
                on_true = self._compile_block(body, scope, next_address)
                on_false = self._compile_block(else_body, scope, next_address)
                return self._compile_test(test, scope, on_true, on_false)
            case ast.Return(ast.Constant(label)) | ast.Raise(ast.Call(ast.Name(label))):
                return scope.targets[label]
            case ast.Break() | ast.Continue():
                return scope.targets[type(statement)]
            case ast.Try(body, [ast.ExceptHandler(ast.Name(label), None, [ast.Pass()])]):
                return self._compile_block(body, scope.add_targets({label: next_address}), next_address)
            case ast.While(ast.Constant(True), body):
                return self.assembler.emit_loop(
                    lambda start: self._compile_block(
                        body, scope.add_targets({ast.Break: next_address, ast.Continue: start}), start
                    )
                )
            case ast.Expr(call):
                return self._compile_test(call, scope, next_address, next_address)
        raise _make_syntax_error(statement)

    def _compile_assignment(
        self, target: ast.expr, value: ast.expr, scope: _Scope, next_address: Address
    ) -> Address:
        assembler = self.assembler
        match value:
            case ast.Call(ast.Attribute(attr="slice_to")):
                # The variable is a view of the word: no stemmer edits the word before it reads the variable.
                start, length = self._get_string(target)
                next_address = assembler.emit(vm.ADD, start, vm.WORD_START, vm.SLICE_START, next_address)
                return assembler.emit(vm.SUBTRACT, length, vm.SLICE_END, vm.SLICE_START, next_address)
            case ast.Call(ast.Attribute(attr="find_among" | "find_among_b" as name), [table]):
                register = self._get_register(target, scope)
                return self._compile_among(
                    name, table, lambda result: assembler.emit_constant(register, result, next_address)
                )
            case ast.BinOp(left, operator, right):
                a, b, c = (self._get_register(operand, scope) for operand in (target, left, right))
                return assembler.emit(_ARITHMETIC_OPCODES[type(operator)], a, b, c, next_address)
        source = self._get_register(value, scope)
        return assembler.emit_move(self._get_register(target, scope), source, next_address)

    def _compile_test(self, test: ast.expr, scope: _Scope, on_true: Address, on_false: Address) -> Address:
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self._compile_test(operand, scope, on_false, on_true)
            case ast.Call(ast.Attribute(attr=name), arguments):
                return self._compile_call(name, arguments, on_true, on_false)
            case ast.Compare(ast.Call(ast.Attribute(attr=name), [table]), [ast.Eq()], [ast.Constant(0)]):
                return self._compile_among(name, table, lambda result: on_false if result else on_true)
            case ast.Compare(left, [ast.Eq()], [ast.Constant("")]):
                length, zero = self._get_string(left)[1], self.assembler.get_register(0)
                return self.assembler.emit(vm.COMPARE, vm.EQUAL, length, zero, on_true, on_false)
            case ast.Compare(left, [operator], [right]):
                operands = [
                    ast.Name(f"operand {index}") if isinstance(operand, ast.BinOp) else operand
                    for index, operand in enumerate((left, right))
                ]
                b, c = (self._get_register(operand, scope) for operand in operands)
                address = self.assembler.emit(
                    vm.COMPARE, _COMPARISON_MASKS[type(operator)], b, c, on_true, on_false
                )
                for operand, value in zip(operands, (left, right), strict=True):
                    if operand is not value:
                        address = self._compile_assignment(operand, value, scope, address)
                return address
        is_true = ast.Compare(test, [ast.NotEq()], [ast.Constant(0)])
        return self._compile_test(is_true, scope, on_true, on_false)

    def _compile_call(
        self, name: str, arguments: list[ast.expr], on_true: Address, on_false: Address
    ) -> Address:
        direction = _get_direction(name)
        match name.removesuffix("_b"), arguments:
            case "slice_del", []:
                instruction = vm.REPLACE, 0, *self.assembler.get_literal("")
            case "slice_from", [string]:
                instruction = vm.REPLACE, 0, *self._get_string(string)
            case "insert", [ast.Attribute(attr="cursor"), ast.Attribute(attr="cursor"), string]:
                instruction = vm.INSERT, 0, *self._get_string(string)
            case "eq_s", [string]:
                instruction = vm.MATCH_STRING, direction, *self._get_string(string)
            case _, [bitmap, ast.Constant(int(min_code_point)), _] if "_grouping" in name:
                bits = int.from_bytes(self._get_table(bitmap), "little")
                characters = [
                    chr(min_code_point + bit) for bit in range(bits.bit_length()) if bits >> bit & 1
                ]
                character_set = self.assembler.get_character_set("".join(characters), "out_" in name)
                opcode = vm.SKIP_CHARACTERS if name.startswith("go_") else vm.MATCH_CHARACTER
                instruction = opcode, direction, character_set, 0
            case _:
                return self.compile_method(name, on_true, on_false)
        return self.assembler.emit(*instruction, on_true, on_false)

    def _compile_among(self, name: str, table: ast.expr, emit_result: Callable[[int], Address]) -> Address:
        """Compile a search for the longest entry of `table` whose method, if it has one, returns true.

        `emit_result` gets the entry's result, or 0 if there is none, and returns the address that handles it.
        """
        assembler, direction, entries = self.assembler, _get_direction(name), self._get_table(table)
        emit_result = functools.cache(emit_result)
        saved_cursor = assembler.get_register(f"cursor in {ast.unparse(table)}")

        def compile_entry(entry: Any) -> Address:
            if entry.method is None:
                return emit_result(entry.result)
            on_false, excess_length = emit_result(0), 0
            if entry.substring_i >= 0:
                shorter_entry = entries[entry.substring_i]
                on_false, excess_length = compile_entry(shorter_entry), len(entry.s) - len(shorter_entry.s)
            offset = assembler.get_register(direction * excess_length)
            address = self.compile_method(
                entry.method.removeprefix(f"_{self._stemmer_class.__name__}"),
                assembler.emit_move(vm.CURSOR, saved_cursor, emit_result(entry.result)),
                assembler.emit(vm.SUBTRACT, vm.CURSOR, saved_cursor, offset, on_false),
            )
            return assembler.emit_move(saved_cursor, vm.CURSOR, address)

        addresses = {entry.s: compile_entry(entry) for entry in entries}
        return assembler.emit_longest_match(direction, addresses, emit_result(0))

    def _get_register(self, operand: ast.expr, scope: _Scope) -> Register:
        match operand:
            case ast.Attribute(ast.Name("self"), name):
                return _BUILT_IN_REGISTERS.get(name, self.assembler.get_register(name))
            case ast.Name(name):
                return self.assembler.get_register(f"{scope.method_name}.{name}")
            case ast.Constant(int(value)):
                return self.assembler.get_register(value)
            case ast.Call(ast.Name("len"), [ast.Attribute(attr="current")]):
                return vm.WORD_LENGTH
        raise _make_syntax_error(operand)

    def _get_string(self, operand: ast.expr) -> tuple[Register, Register]:
        match operand:
            case ast.Constant(str(value)):
                return self.assembler.get_literal(value)
            case ast.Attribute(ast.Name("self"), name):
                return self.assembler.get_register(f"{name}.start"), self.assembler.get_register(name)
        raise _make_syntax_error(operand)

    def _get_table(self, operand: ast.expr) -> Any:
        if isinstance(operand, ast.Attribute):
            return getattr(self._stemmer_class, operand.attr)
        raise _make_syntax_error(operand)


def _get_direction(operation_name: str) -> int:
    return vm.BACKWARD if operation_name.endswith("_b") else vm.FORWARD


def _make_syntax_error(node: ast.AST) -> SyntaxError:
    return SyntaxError(f"cannot compile {ast.unparse(node)!r:.80}: snowballstemmer must be release 2.2.0")
