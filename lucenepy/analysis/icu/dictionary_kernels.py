"""ICU's two methods of dictionary segmentation.

Chinese and Japanese take the sequence of words with the lowest total cost. Thai, Lao, Khmer and Myanmar take
the longest word that two more words can follow.
"""

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel, leaf

# Each node's code point, the index of its first child, and its word's cost or -1. The root is node 0.
type Trie = tuple[Int32Array, Int32Array, NDArray[np.int16]]

THAI, LAO, KHMER, MYANMAR, CHINESE_JAPANESE = range(1, 6)

_MAX_CJ_WORD_LENGTH = 20
_UNKNOWN_CHARACTER_COST = 255
_KATAKANA_COSTS = (8192, 984, 408, 240, 204, 252, 300, 372, 480)  # by length; the first if longer
_MAX_LOOKAHEAD_LENGTH = 62  # the lengths of candidate words are the bits of an int64
_MIN_ROOT_LENGTH = 3  # a shorter word absorbs the unknown characters that follow it
_PAIYANNOI, _MAIYAMOK = 0x0E2F, 0x0E46  # Thai's marks of abbreviation and repetition


@kernel
def mark_word_ends(
    labels: Int32Array,
    first_children: Int32Array,
    costs: NDArray[np.int16],
    is_mark: UInt8Array,
    characters: CodePoints,
    dictionaries: UInt8Array,
    is_word_end: BoolArray,
) -> None:
    """Set `is_word_end` at the last character of each word, in each run of equal nonzero `dictionaries`."""
    trie = labels, first_children, costs
    paths = np.empty((2, len(characters) + 1), np.int64)
    start = 0
    for end in range(1, len(characters) + 1):
        dictionary = dictionaries[start]
        if end < len(characters) and dictionaries[end] == dictionary:
            continue
        if dictionary == CHINESE_JAPANESE:
            _mark_cheapest_words(trie, characters, start, end, paths, is_word_end)
        elif dictionary and end - start >= (4 if dictionary in (THAI, KHMER) else 2):
            while start < end:
                start = _find_word_end(trie, is_mark, characters, start, end)
                is_word_end[start - 1] = True
        start = end


@leaf
def _find_child(trie: Trie, node: int, character: int) -> int:
    """Return the child of `node` for `character`, or 0."""
    labels, first_children, _ = trie
    low, limit = np.int64(first_children[node]), np.int64(first_children[node + 1])
    size = limit - low
    while size > 1:
        half = size >> 1
        low += half * (labels[np.uint64(low + half)] <= character)
        size -= half
    return int(low) if size and labels[low] == character else 0


@leaf
def _mark_cheapest_words(
    trie: Trie, characters: CodePoints, start: int, end: int, paths: Int64Array, is_word_end: BoolArray
) -> None:
    """`paths` is scratch space for the lowest cost up to each offset, and the start of its last word."""
    for offset in range(start, end + 1):
        paths[0, offset] = (offset > start) << 62
    for word_start in range(start, end):
        node = 0
        for index in range(word_start, min(word_start + _MAX_CJ_WORD_LENGTH, end)):
            node = _find_child(trie, node, characters[index])
            if node and trie[2][node] >= 0:
                _relax_path(paths, word_start, index + 1, np.int64(trie[2][node]))
            elif index == word_start:
                _relax_path(paths, word_start, index + 1, np.int64(_UNKNOWN_CHARACTER_COST))
            if node == 0:
                break
        # A whole run of katakana is probably a loanword.
        if word_start == start or not _is_katakana(characters[word_start - 1]):
            length = 0
            while word_start + length < end and _is_katakana(characters[word_start + length]):
                length += 1
            if 0 < length < _MAX_CJ_WORD_LENGTH:
                cost = _KATAKANA_COSTS[length if length < len(_KATAKANA_COSTS) else 0]
                _relax_path(paths, word_start, word_start + length, np.int64(cost))
    while end > start:
        is_word_end[end - 1] = True
        end = paths[1, end]


@leaf
def _relax_path(paths: Int64Array, start: int, end: int, cost: np.int64) -> None:
    if paths[0, start] + cost < paths[0, end]:
        paths[0, end], paths[1, end] = paths[0, start] + cost, start


@leaf
def _is_katakana(character: int) -> bool:
    return 0x30A1 <= character <= 0x30FE and character != 0x30FB


@leaf
def _match_words(trie: Trie, characters: CodePoints, start: int, end: int) -> tuple[int, int]:
    """Return the lengths of the words at `start` as a bit set, and the number of characters examined."""
    node = lengths = length = 0
    while start + length < end and length < _MAX_LOOKAHEAD_LENGTH:
        node = _find_child(trie, node, characters[start + length])
        length += 1
        if node == 0:
            break
        lengths |= (trie[2][node] >= 0) << length
    return lengths, length


@leaf
def _get_longest(lengths: int) -> int:
    length = 0
    while lengths >> length > 1:
        length += 1
    return length


@leaf
def _choose_word(trie: Trie, characters: CodePoints, start: int, end: int) -> int:
    """Return the length of the best word at `start`, or 0.

    That is the longest that two words follow, or else the shortest that one follows, or else the longest.
    """
    lengths = _match_words(trie, characters, start, end)[0]
    best_length = _get_longest(lengths)
    if lengths & (lengths - 1) == 0 or start + best_length == end:
        return best_length
    while lengths:
        length = _get_longest(lengths)
        lengths ^= 1 << length
        next_lengths = _match_words(trie, characters, start + length, end)[0]
        while next_lengths:
            best_length, next_length = length, _get_longest(next_lengths)
            next_lengths ^= 1 << next_length
            next_end = start + length + next_length
            if next_end == end or _match_words(trie, characters, next_end, end)[0]:
                return length
    return best_length


@leaf
def _find_word_end(trie: Trie, is_mark: UInt8Array, characters: CodePoints, start: int, end: int) -> int:
    """Return the end of the token at `start`: a word or unknown characters, with its marks and suffixes."""
    offset = start + _choose_word(trie, characters, start, end)
    if offset < end and offset - start < _MIN_ROOT_LENGTH:
        lengths, prefix_length = _match_words(trie, characters, offset, end)
        if not lengths and (offset == start or prefix_length < _MIN_ROOT_LENGTH):
            offset += 1
            while offset < end and not (
                _is_plausible_boundary(characters[offset - 1], characters[offset])
                and _match_words(trie, characters, offset, end)[0]
            ):
                offset += 1
    while offset < end and is_mark[characters[offset]]:
        offset += 1
    has_suffix = offset < end and characters[offset] in (_PAIYANNOI, _MAIYAMOK)
    if has_suffix and not _match_words(trie, characters, offset, end)[0]:
        offset += characters[offset] == _PAIYANNOI and characters[offset - 1] not in (_PAIYANNOI, _MAIYAMOK)
        offset += offset < end and characters[offset] == _MAIYAMOK and characters[offset - 1] != _MAIYAMOK
    return offset


@leaf
def _is_plausible_boundary(previous: int, following: int) -> bool:
    """Return whether a word can end with `previous`, and another begin with `following`."""
    if following < 0x0E80:  # Thai
        can_begin = following <= 0x0E2E or 0x0E40 <= following <= 0x0E44
        return can_begin and previous != 0x0E31 and not 0x0E40 <= previous <= 0x0E44
    if following < 0x1000:  # Lao
        can_begin = following <= 0x0EAE or 0x0EC0 <= following <= 0x0EC4 or 0x0EDC <= following <= 0x0EDD
        return can_begin and not 0x0EC0 <= previous <= 0x0EC4
    return following <= 0x102A or (0x1780 <= following <= 0x17B3 and previous != 0x17D2)  # Myanmar, Khmer
