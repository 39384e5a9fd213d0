"""An optimized Snowball program gives the stems of the unoptimized one."""

import random

import pytest

from lucenepy.analysis.stemming.snowball_assembler import Assembler
from lucenepy.analysis.stemming.snowball_compiler import compile_stemmer
from lucenepy.analysis.stemming.snowball_optimizer import FlowGraph
from lucenepy.analysis.terms.packed_terms import PackedTerms, decode_code_points


@pytest.mark.parametrize("language", ["arabic", "finnish", "french", "greek", "tamil", "turkish"])
def test_optimization_preserves_stems(monkeypatch, language):
    optimized = compile_stemmer(language)
    monkeypatch.setattr(FlowGraph, "skip_redundant_assignments", lambda *_: None)
    monkeypatch.setattr(FlowGraph, "skip_dead_assignments", lambda *_: None)
    monkeypatch.setattr(Assembler, "_merge_string_tests", lambda *_: None)
    unoptimized = compile_stemmer(language)
    assert optimized.instructions.tolist() != unoptimized.instructions.tolist()

    rng, literals = random.Random(language), decode_code_points(unoptimized.literals)
    fragments = [literals[start : start + length] for start in range(len(literals)) for length in range(1, 6)]
    fragments += map(chr, unoptimized.character_classes.nonzero()[0])
    words = PackedTerms.from_strings(
        ["".join(rng.choices(fragments, k=rng.randint(0, 5))) for _ in range(5000)]
    )
    assert optimized.stem_words(words).to_strings() == unoptimized.stem_words(words).to_strings()
