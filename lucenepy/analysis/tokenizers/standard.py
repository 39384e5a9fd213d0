"""Lucene's StandardTokenizer."""

import functools

from lucenepy.analysis.lexing.scanner import Scanner, TokenLength
from lucenepy.analysis.unicode.tables import build_class_table, load_table
from lucenepy.registry import tokenizer
from lucenepy.util.arrays import UInt8Array


@tokenizer("standard", batch=True, splits_at_spaces=True)
def standard(*, max_token_length: TokenLength = 255) -> Scanner:
    """Split at Unicode word boundaries, and emit words, numbers and emoji.

    A token longer than `maxTokenLength` is split.
    """
    return build_word_scanner(max_token_length)


@functools.lru_cache(maxsize=8)
def build_word_scanner(max_token_length: int) -> Scanner:
    automaton = load_table("word_automaton")
    return Scanner(load_word_classes(), automaton["transitions"], automaton["types"], max_token_length)


@functools.cache
def load_word_classes() -> UInt8Array:
    return build_class_table(load_table("word_classes")["ranges"].values())
