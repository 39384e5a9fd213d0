"""The distinct terms that an analyzer has seen, with ids in order of first occurrence."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lucenepy.analysis.terms.hash_table import assign_term_ids, rehash
from lucenepy.analysis.terms.packed_terms import SEPARATOR, PackedTerms, decode_code_points
from lucenepy.analysis.terms.term_cache import TermCache, ensure_capacity
from lucenepy.analysis.terms.vectors import LANES
from lucenepy.analysis.token import MAX_TYPES, get_type_name, register_type_if_possible
from lucenepy.util.arrays import Int32Array, Int64Array, UInt8Array, UInt32Array

_SINGLE_TEXT_STARTS = np.zeros(2, np.int64)
_RESERVED_CHARACTERS = 6 << 20  # below the size at which glibc always maps new pages
# Python's per-process hash randomization keeps documents from being crafted to collide.
_SEED = np.uint64(hash("vocabulary") % 2**64 | 1)


class Vocabulary:
    """An append-only mapping between terms and term ids, so ids in earlier batches stay valid.

    One thread at a time may add terms, while any number of threads read. `vocabulary[term_id]` is a term.

    Attributes:
        code_points: The concatenated terms; term `i` is `code_points[offsets[i]:offsets[i + 1]]`.
        offsets: The start of each term in `code_points`.
        caches: Data that filters derive from the terms, under a key of each filter's choice.
    """

    def __init__(self) -> None:
        self.code_points: UInt32Array = np.empty(4096, np.uint32)
        self.offsets: Int64Array = np.zeros(513, np.int64)
        self.caches: dict[Hashable, Any] = {}
        self._term_count = 0
        self._table = np.zeros((1024, 2), np.uint64)
        self._utf8_cache = np.zeros(0, np.uint8), np.zeros(1, np.int64), 0

    def __len__(self) -> int:
        return self._term_count

    def __getitem__(self, term_id: int) -> str:
        return decode_code_points(self.code_points[self.offsets[term_id] : self.offsets[term_id + 1]])

    def pack_terms(self, term_ids: NDArray[np.integer], separator: str = SEPARATOR) -> PackedTerms:
        """Return the terms of `term_ids` in one array, with `separator` after each."""
        bounds = self.offsets[: self._term_count + 1]
        starts, ends = bounds[:-1].take(term_ids), bounds[1:].take(term_ids)
        return PackedTerms.from_spans(self.code_points, starts, ends, separator)

    def strings(self, term_ids: NDArray[np.integer]) -> list[str]:
        """Return the term of each of `term_ids`."""
        return self.pack_terms(term_ids).to_strings()

    def list_indexed_terms(self, term_ids: NDArray[np.integer]) -> list[str]:
        """Return the term of each of `term_ids` as an index has it, with U+FFFD for each lone surrogate."""
        packed = self.pack_terms(term_ids)
        return packed._replace(characters=_replace_surrogates(packed.characters)).to_strings()

    def intern(self, terms: Sequence[str]) -> Int32Array:
        """Return the id of each of `terms`, adding the terms that are new."""
        return self.intern_spans(*PackedTerms.from_strings(terms))

    def intern_spans(
        self,
        characters: UInt32Array,
        starts: NDArray[np.integer],
        ends: NDArray[np.integer],
        text_starts: Int64Array = _SINGLE_TEXT_STARTS,
        doc_starts: Int64Array | None = None,
    ) -> Int32Array:
        """Return the id of each term `characters[start:end]`, adding the terms that are new.

        If `doc_starts` is given, the spans `doc_starts[d]:doc_starts[d + 1]` are relative to
        `text_starts[d]`.

        Raises:
            IndexError: A span is outside `characters`.
        """
        if characters.flags.writeable:  # a writable array would compile a second signature
            characters = np.ascontiguousarray(characters, np.uint32).view()
            characters.flags.writeable = False
        starts, ends = np.ascontiguousarray(starts, np.int32), np.ascontiguousarray(ends, np.int32)
        if doc_starts is None:
            doc_starts = np.array([0, len(starts)], np.int64)
        term_ids = np.empty(len(starts), np.int32)
        next_span = 0
        while True:
            next_span, self._term_count = assign_term_ids(
                characters, text_starts, doc_starts, starts, ends, term_ids, next_span,
                self._table, _SEED, self.code_points, self.offsets, self._term_count,
            )  # fmt: skip
            if next_span == len(starts):
                return term_ids
            if next_span < 0:
                raise IndexError(f"the span {starts[~next_span]}..{ends[~next_span]} is not inside the text")
            self._grow_storage(int(ends[next_span] - starts[next_span]))

    def intern_type(self, name: str) -> int:
        """Return an id for the token type `name`, which may be derived from a text.

        Texts must not exhaust the process-wide ids, so further types get ids of this vocabulary.
        """
        registered_id = register_type_if_possible(name)
        return MAX_TYPES + int(self.intern([name])[0]) if registered_id is None else registered_id

    def get_type_name(self, type_id: int) -> str:
        """Return the name of a token type, given its id from `type_id` or `intern_type`."""
        return get_type_name(type_id) if type_id < MAX_TYPES else self[type_id - MAX_TYPES]

    def map_terms(
        self, function: Callable[[str], Any], term_ids: Int32Array, dtype: DTypeLike
    ) -> NDArray[Any]:
        """Return `function(term)` for each of `term_ids`, cached per distinct term under `function`."""
        values, row_cache = self.caches.get(function) or (np.zeros(0, dtype), TermCache())
        values, row_cache = self.caches[function] = ensure_capacity(values, len(self)), row_cache

        def compute_values(missing_ids: Int32Array) -> Int32Array:
            values[missing_ids] = np.fromiter(
                map(function, self.strings(missing_ids)), values.dtype, len(missing_ids)
            )
            return missing_ids

        results: NDArray[Any] = values.take(row_cache(term_ids, len(self), compute_values))
        return results

    def encode_utf8(self) -> tuple[UInt8Array, Int64Array]:
        """Return the concatenated UTF-8 bytes of all terms, and the byte offsets that delimit them."""
        data, offsets, encoded_count = self._utf8_cache
        count = self._term_count
        if encoded_count < count:
            bounds = self.offsets[encoded_count : count + 1]
            characters = self.code_points[bounds[0] : bounds[-1]]
            new_bytes = np.frombuffer(decode_code_points(_replace_surrogates(characters)).encode(), np.uint8)
            character_offsets = np.append(np.flatnonzero(new_bytes >> 6 != 2), len(new_bytes))
            byte_count = int(offsets[encoded_count])
            data, offsets = (
                ensure_capacity(data, byte_count + len(new_bytes)),
                ensure_capacity(offsets, count + 1),
            )
            data[byte_count : byte_count + len(new_bytes)] = new_bytes
            offsets[encoded_count : count + 1] = byte_count + character_offsets[bounds - bounds[0]]
            self._utf8_cache = data, offsets, count
        return data[: offsets[count]], offsets[: count + 1]

    def _grow_storage(self, length: int) -> None:
        """Grow the arrays and the hash table so that a term of `length` characters can be added."""
        # Each copy costs page faults, whereas reserved pages that are never written cost nothing.
        character_count = self.offsets[self._term_count]
        required_size = character_count + length + LANES
        if required_size > len(self.code_points):
            size = (
                8 * required_size if required_size < 1 << 17 else max(2 * required_size, _RESERVED_CHARACTERS)
            )
            self.code_points = _resize_array(self.code_points[:character_count], size)
        if self._term_count == len(self.offsets) - 1:
            table = np.zeros((len(self._table) * (4 if self._term_count <= 1 << 15 else 2), 2), np.uint64)
            rehash(self._table, table, _SEED)
            self._table = table
            self.offsets = _resize_array(self.offsets, len(table) // 2 + 1)


def _replace_surrogates(characters: UInt32Array) -> UInt32Array:
    """Replace each lone surrogate, which a filter can emit, by U+FFFD, as Lucene does in an index."""
    return np.where(characters >> 11 == 0x1B, np.uint32(0xFFFD), characters)


def _resize_array(array: NDArray[Any], size: int) -> NDArray[Any]:
    resized = np.empty(size, array.dtype)
    resized[: len(array)] = array
    return resized
