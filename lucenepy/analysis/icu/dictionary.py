"""Splits tokens of scripts that are written without spaces, with ICU's dictionaries."""

import functools
import re
import unicodedata

import numpy as np

from lucenepy.analysis.icu.code_point_tables import decode_runs, format_character_class
from lucenepy.analysis.icu.dictionary_kernels import CHINESE_JAPANESE, Trie, mark_word_ends
from lucenepy.analysis.pipeline.column_operations import RowIndices, concatenate_ranges
from lucenepy.analysis.terms.packed_terms import CodePoints, decode_code_points, to_code_points
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.unicode.tables import DATA_DIRECTORY, load_table
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array, UInt8Array


def split_by_dictionary(
    text: TextBatch, starts: Int32Array, ends: Int32Array, doc_starts: Int64Array, mask: BoolArray
) -> tuple[RowIndices, Int32Array, Int32Array]:
    """Split the spans selected by `mask` into words, and return each result's source row, start and end."""
    bases = text.starts[:-1].repeat(np.diff(doc_starts))
    # The selected spans are copied to one array, with a newline after each.
    lengths = (ends - starts)[mask] + 1
    offsets = concatenate_ranges((bases + starts)[mask], lengths)
    characters = text.code_points[offsets]
    characters[lengths.cumsum() - 1] = ord("\n")
    breaks = offsets[_find_breaks(characters)]
    new_starts = np.sort(np.concatenate([bases + starts, breaks]), kind="stable")
    new_ends = np.sort(np.concatenate([bases + ends, breaks]), kind="stable")
    rows = (bases + starts).searchsorted(new_starts, "right") - 1
    return rows, (new_starts - bases[rows]).astype(np.int32), (new_ends - bases[rows]).astype(np.int32)


def _find_breaks(characters: CodePoints) -> RowIndices:
    """Return the offsets of the word boundaries inside each run of one dictionary's characters."""
    dictionary_ids, is_mark, is_variant = _load_character_tables()
    dictionaries, sources = dictionary_ids.take(characters), np.arange(len(characters))
    if is_variant.take(characters).any():
        characters, sources = _normalize_variants(characters)
    is_word_end = np.zeros(len(characters), np.bool_)
    mark_word_ends(*_load_trie(), is_mark, characters, dictionaries.take(sources), is_word_end)
    is_break = np.zeros(len(dictionaries), np.bool_)
    # A boundary inside the expansion of one character moves to the start of that character.
    break_sources = np.maximum.accumulate(np.where(np.diff(sources, append=-1) != 0, sources, -1))
    is_break[break_sources[is_word_end]] = True
    return np.flatnonzero(is_break[:-1] & (dictionaries[:-1] == dictionaries[1:])) + 1


def _normalize_variants(characters: CodePoints) -> tuple[CodePoints, RowIndices]:
    """Apply NFKC to kana and ideographs. Also return the last input offset of each output character."""
    counts = np.ones(len(characters), np.intp)

    def normalize_cluster(cluster: re.Match[str]) -> str:
        normalized = unicodedata.normalize("NFKC", cluster[0])
        counts[cluster.start() : cluster.end()] = 0
        counts[cluster.end() - 1] = len(normalized)
        return normalized

    text = _compile_variant_pattern().sub(normalize_cluster, decode_code_points(characters))
    return to_code_points(text).copy(), np.arange(len(characters)).repeat(counts)


@functools.cache
def _compile_variant_pattern() -> re.Pattern[str]:
    dictionary_ids, _, is_variant = _load_character_tables()
    base, variant = (
        format_character_class(dictionary_ids == CHINESE_JAPANESE),
        format_character_class(is_variant),
    )
    return re.compile(f"{base}?[ﾞﾟ]+|{variant}")


@functools.cache
def _load_character_tables() -> tuple[UInt8Array, UInt8Array, BoolArray]:
    """Return each code point's dictionary, whether it is a mark, and whether it is a CJ variant form."""
    table = load_table("icu_segmentation")
    dictionary_ids = decode_runs(table["dictionaries"])
    code_points = np.flatnonzero(dictionary_ids == CHINESE_JAPANESE).astype(np.uint32)
    is_variant = np.zeros(len(dictionary_ids), np.bool_)
    is_variant[code_points] = list(map(bool, map(unicodedata.decomposition, decode_code_points(code_points))))
    is_variant[ord("ぁ") : ord("ゞ") + 1] = is_variant[ord("ァ") : ord("ヾ") + 1] = False  # these recompose
    return dictionary_ids, decode_runs(table["is_mark"]), is_variant


@functools.cache
def _load_trie() -> Trie:
    with np.load(DATA_DIRECTORY / "icu_dictionary.npz") as arrays:
        first_children = np.cumsum(np.append(np.int32(1), arrays["child_counts"]), dtype=np.int32)
        return arrays["labels"], first_children, arrays["costs"]
