"""Frank Liang's hyphenation algorithm (Stanford, 1983)."""

import functools
import itertools
import re
from typing import NamedTuple

import numpy as np

from lucenepy.analysis.compounds.pattern_file import PatternFile
from lucenepy.analysis.compounds.trie import NO_NODE, ROOT, Edges, build_trie, find_child
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.config.parameters import ResourceFile
from lucenepy.util.arrays import Int64Array
from lucenepy.util.jit import leaf

_DIGIT = re.compile(r"\d")
_LEVEL_OR_LETTER = re.compile(r"(\d).?|.")
_WORD_EDGE = ord(".")
_EXCEPTION_MARK = 1  # starts the keys of exceptions; XML cannot contain it


class Hyphenator(NamedTuple):
    """A trie whose values are the levels of patterns and the hyphen offsets of exceptions."""

    letters: Int64Array  # the first letter of each code unit's class, or 0
    edges: Edges
    value_ranges: Int64Array  # the start and end in `values` for each node; the end is 0 if no key ends there
    values: Int64Array


@functools.lru_cache(maxsize=8)
def load_hyphenator(file: ResourceFile, encoding: str | None) -> Hyphenator:
    """Return the hyphenator of `file`, cached by its content."""
    pattern_file = PatternFile(file, encoding)
    letters = np.zeros(0x10000, np.int64)
    for group in pattern_file.classes:
        letters[list(map(ord, group))] = ord(group[0])
    values_by_key = {
        chr(_EXCEPTION_MARK) + word: offsets for word, offsets in pattern_file.exceptions.items()
    }
    for pattern in pattern_file.patterns:
        key = _DIGIT.sub("", pattern)
        values_by_key[key] = [int(level or 0) for level in _LEVEL_OR_LETTER.findall(pattern)[: len(key) + 1]]
    edges, nodes, node_count = build_trie(list(values_by_key))
    bounds = np.cumsum([1, *map(len, values_by_key.values())])
    value_ranges = np.zeros((node_count, 2), np.int64)
    value_ranges[nodes, 0], value_ranges[nodes, 1] = bounds[:-1], bounds[1:]
    values = np.fromiter(itertools.chain([0], *values_by_key.values()), np.int64)
    return Hyphenator(letters, edges, value_ranges, values)


@leaf
def find_boundaries(
    hyphenator: Hyphenator, word: CodePoints, text: Int64Array, levels: Int64Array, boundaries: Int64Array
) -> int:
    """Write 0, the offsets at which `word` can be hyphenated, and its number of letters to `boundaries`.

    Return how many those are, or 0 if there is no such offset or a non-letter is between letters. `text` and
    `levels` are scratch arrays of at least `len(word) + 3` entries.
    """
    letters, edges, value_ranges, values = hyphenator
    letter_count = skipped_count = 0
    node = find_child(edges, ROOT, _EXCEPTION_MARK)
    for index in range(len(word)):
        letter = letters[word[index]]
        if letter:
            if index != skipped_count + letter_count:
                return 0
            letter_count += 1
            text[letter_count] = letter
            node = find_child(edges, node, letter)
        elif not letter_count:
            skipped_count += 1
    boundaries[0], count = 0, 1
    if value_ranges[node, 1]:
        for index in range(value_ranges[node, 0], value_ranges[node, 1]):
            if 0 < values[index] < letter_count - 1:
                boundaries[count] = skipped_count + values[index]
                count += 1
    else:
        text[0] = text[letter_count + 1] = _WORD_EDGE
        for index in range(letter_count + 3):
            levels[index] = 0
        for start in range(letter_count + 1):
            node = ROOT
            for index in range(start, letter_count + 2):
                node = find_child(edges, node, text[index])
                if node == NO_NODE:
                    break
                first_value = value_ranges[node, 0]
                for offset in range(value_ranges[node, 1] - first_value):
                    levels[start + offset] = max(levels[start + offset], values[first_value + offset])
        for offset in range(1, letter_count):
            if levels[offset + 1] & 1:
                boundaries[count] = skipped_count + offset
                count += 1
    boundaries[count] = letter_count
    return count + 1 if count > 1 else 0
