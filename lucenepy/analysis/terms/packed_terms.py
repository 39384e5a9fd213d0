"""Terms concatenated in one array of code points, the form in which kernels read and write them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.terms.vectors import LANES, copy_span
from lucenepy.util.arrays import BoolArray, Int64Array, UInt32Array
from lucenepy.util.jit import kernel

type CodePoints = UInt32Array

SEPARATOR = "\0"


def to_code_points(text: str) -> CodePoints:
    """Return the code points of `text` as a read-only array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def decode_code_points(characters: CodePoints) -> str:
    return str(characters.data, "utf-32-le", "surrogatepass")


class PackedTerms(NamedTuple):
    """Term `i` is `characters[starts[i]:ends[i]]`, and is followed by a separator."""

    characters: CodePoints
    starts: Int64Array
    ends: Int64Array

    @classmethod
    def from_strings(cls, terms: Sequence[str]) -> Self:
        characters = to_code_points(SEPARATOR.join([*terms, ""]))
        ends = (characters == ord(SEPARATOR)).nonzero()[0]
        if len(ends) != len(terms):  # a term contains the separator
            ends = np.cumsum([len(term) + 1 for term in terms]) - 1
        starts = np.zeros(len(ends), np.int64)
        starts[1:] = ends[:-1] + 1
        return cls(characters, starts, ends)

    @classmethod
    def from_spans(
        cls,
        source: CodePoints,
        starts: Int64Array,
        ends: Int64Array,
        separator: str = SEPARATOR,
    ) -> Self:
        """Pack the spans `source[starts[i]:ends[i]]`, with `separator` after each."""
        lengths = ends - starts
        output_ends = (lengths + len(separator)).cumsum()
        characters = np.empty(LANES + (output_ends[-1] if len(output_ends) else 0), np.uint32)
        _copy_spans(source, starts, ends, to_code_points(separator), characters)
        output_ends -= len(separator)
        return cls(characters[:-LANES], output_ends - lengths, output_ends)

    def take(self, rows: Int64Array | BoolArray) -> Self:
        """Return the terms at the indices or in the mask `rows`."""
        return self.from_spans(self.characters, self.starts[rows], self.ends[rows])

    def select_by_offsets(self, offsets: NDArray[np.integer]) -> BoolArray:
        """Return the mask of the terms that contain one of `offsets`, which index `characters`."""
        mask = np.zeros(len(self.ends), np.bool_)
        mask[self.ends.searchsorted(offsets)] = True
        return mask

    def replace_rows(self, rows: Int64Array, terms: Sequence[str]) -> Self:
        """Return a copy that has `terms` at the indices `rows`."""
        new_terms, starts, ends = self.from_strings(terms), self.starts.copy(), self.ends.copy()
        starts[rows], ends[rows] = (
            new_terms.starts + len(self.characters),
            new_terms.ends + len(self.characters),
        )
        return self.from_spans(np.concatenate([self.characters, new_terms.characters]), starts, ends)

    def to_strings(self) -> list[str]:
        text = decode_code_points(self.characters)
        terms = text.split(SEPARATOR)
        terms.pop()
        if len(terms) == len(self.ends):
            return terms
        return list(map(text.__getitem__, map(slice, self.starts.tolist(), self.ends.tolist(), strict=False)))


@kernel
def _copy_spans(
    source: CodePoints,
    starts: Int64Array,
    ends: Int64Array,
    separator: CodePoints,
    output: CodePoints,
) -> None:
    output_length = 0
    for span in range(len(starts)):
        copy_span(source, starts[span], ends[span] - starts[span], output, output_length)
        output_length += ends[span] - starts[span]
        for character in separator:
            output[np.uint64(output_length)] = character
            output_length += 1
