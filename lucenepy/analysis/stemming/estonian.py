"""Snowball's Estonian algorithm, which Lucene includes and snowballstemmer 2.2.0 does not."""

import functools
from typing import NamedTuple

from lucenepy.analysis.stemming import snowball_vm as vm
from lucenepy.analysis.stemming.snowball_assembler import Address, Assembler
from lucenepy.analysis.unicode.tables import load_table

_VOWELS = "aeiouäõöü"
_PLAIN_VOWELS = "a e i o u"
_LONG_VOWELS = " ".join(2 * vowel for vowel in _VOWELS)
_PLAIN_OR_LONG_VOWELS = f"{_PLAIN_VOWELS} {_LONG_VOWELS}"


class _Rule(NamedTuple):
    """Replaces any of `suffixes`. The other fields are conditions on the stem; lists are space-separated."""

    suffixes: str
    replacement: str = ""
    after: str = ""
    not_after: str = ""
    min_stem_length: int = 0


# A step takes its longest suffix in the region, and applies the first rule whose conditions hold.
_EMPHASIS_STEP = [
    _Rule("gi", after=" ".join("aceijlmnoqruvwxäõöü"), not_after=_LONG_VOWELS, min_stem_length=4),
    _Rule("ki", after=" ".join("bdfghkpstzšž"), min_stem_length=4),
]
_VERB_STEP = [
    _Rule("mata ksid nuksid sime ksime nuksime dakse takse site ksite nuksite sin ksin nuksin daks taks"),
    _Rule("akse", "a"),
    _Rule("da b me n", after=" ".join(_VOWELS)),
]
_NOUN_STEPS = [
    [
        _Rule("lane lasse lasi last", "lase"),
        _Rule("line lisse lisi list", "lise"),
        _Rule("mine misse misi mist", "mise"),
    ],
    [_Rule("ga ta le sse l s ks lt st", after=_PLAIN_OR_LONG_VOWELS), _Rule("t", min_stem_length=4)],
    [
        _Rule("ikkude ike ikke", "iku"),
        _Rule("sid", not_after=_LONG_VOWELS),
        _Rule("te", "e", after="las lis mis", min_stem_length=4),
        _Rule("te", "te", after="t", min_stem_length=4),
        _Rule("te", min_stem_length=4),
        _Rule("te", "t"),
        _Rule("d de", after=_PLAIN_OR_LONG_VOWELS),
    ],
    [_Rule("mai m", after=_PLAIN_VOWELS), _Rule("ma")],
    [_Rule("i", after=_PLAIN_VOWELS)],
    [_Rule("va du nu tu")],
]
_UNDOUBLING_STEP = [_Rule(2 * plosive + vowel, plosive + vowel) for plosive in "kpt" for vowel in _VOWELS]


def compile_estonian() -> vm.Program:
    """Compile the rules for regular words. The steps are emitted in reverse order of execution."""
    assembler = Assembler()
    region_start = assembler.get_register("region_start")
    one, two = assembler.get_register(1), assembler.get_register(2)
    address = _emit_step(assembler, _UNDOUBLING_STEP, vm.HALT, vm.HALT)
    # Undoubling requires only the final vowel to be in the region.
    undoubling_address = address = assembler.emit(vm.SUBTRACT, region_start, region_start, two, address)
    for step in reversed(_NOUN_STEPS):
        address = _emit_step(assembler, step, address, address)
    address = _emit_step(assembler, _VERB_STEP, undoubling_address, address)
    address = _emit_step(assembler, _EMPHASIS_STEP, address, address)
    # The region starts after the first consonant that follows a vowel.
    address = assembler.emit(vm.ADD, region_start, vm.CURSOR, one, address)
    for is_negated in (False, True):
        character_set = assembler.get_character_set(_VOWELS, is_negated)
        address = assembler.emit(vm.SKIP_CHARACTERS, vm.FORWARD, character_set, 0, address)
    return assembler.build_program(address)


def _emit_step(assembler: Assembler, rules: list[_Rule], on_success: Address, on_failure: Address) -> Address:
    addresses: dict[str, Address] = {}
    for rule in reversed(rules):
        for suffix in rule.suffixes.split():
            addresses[suffix] = _emit_rule(assembler, rule, on_success, addresses.get(suffix, on_failure))
    for suffix, address in addresses.items():
        # Conditions also read the characters before the region.
        address = assembler.emit_move(vm.LIMIT_BACKWARD, assembler.get_register(0), address)
        addresses[suffix] = assembler.emit_move(vm.SLICE_START, vm.CURSOR, address)
    region_start = assembler.get_register("region_start")
    address = assembler.emit_longest_match(vm.BACKWARD, addresses, on_failure)
    address = assembler.emit_move(vm.LIMIT_BACKWARD, region_start, address)
    address = assembler.emit_move(vm.SLICE_END, vm.LIMIT, address)
    return assembler.emit_move(vm.CURSOR, vm.LIMIT, address)


def _emit_rule(assembler: Assembler, rule: _Rule, on_success: Address, on_failure: Address) -> Address:
    def emit_lookbehind(endings: str, on_match: Address, on_mismatch: Address) -> Address:
        addresses = dict.fromkeys(endings.split(), on_match)
        address = assembler.emit_longest_match(vm.BACKWARD, addresses, on_mismatch)
        return assembler.emit_move(vm.CURSOR, vm.SLICE_START, address)

    address = assembler.emit(vm.REPLACE, 0, *assembler.get_literal(rule.replacement), on_success)
    if rule.after:
        address = emit_lookbehind(rule.after, address, on_failure)
    if rule.not_after:
        address = emit_lookbehind(rule.not_after, on_failure, address)
    min_length = assembler.get_register(rule.min_stem_length)
    return assembler.emit(vm.COMPARE, vm.LESS, vm.SLICE_START, min_length, on_failure, address)


@functools.cache
def load_irregular_verbs() -> dict[str, str]:
    """Return the stem of each irregular verb form."""
    return {
        form: stem for stem, forms in load_table("estonian_verbs")["forms"].items() for form in forms.split()
    }
