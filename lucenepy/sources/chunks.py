"""Splits a text into overlapping chunks of a maximum size, at paragraph and sentence boundaries."""

import re
import unicodedata
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from lucenepy.analysis.slicing import TextSlicer
from lucenepy.errors import ArgumentError
from lucenepy.search.highlight.passages import SENTENCE_BREAK
from lucenepy.sources.paragraphs import iterate_paragraphs
from lucenepy.util.validation import validate_integer, validate_string

_WORD = re.compile(r"\S+")
_ZERO_WIDTH_JOINER = "\u200d"

type _Span = tuple[int, int]


class Chunk(NamedTuple):
    """A part of a text.

    Attributes:
        offset: The index of its first character in the text.
        text: Its characters. A chunk of an `AnnotatedText` has its share of the annotations.
    """

    offset: int
    text: str


def split_chunks(text: str, size: int = 1000, overlap: int | None = None) -> list[Chunk]:
    """Split a text into chunks of whole sentences, in linear time.

    A chunk ends at the last paragraph boundary in its second half, or else after the last sentence that fits.
    Only a sentence longer than `size` is split between words, and only such a word between characters.

    Args:
        text: The text.
        size: The maximum number of characters in a chunk.
        overlap: A chunk starts with as many of the previous chunk's last sentences as fit in this number of
            characters. It is at most half of `size`, and by default a fifth.

    Returns:
        The chunks in order. Together they contain every character other than whitespace between them.

    Raises:
        ArgumentError: An argument is invalid.
    """
    size, overlap = validate_chunk_size(size, overlap, "")
    slicer = TextSlicer(validate_string("text", text))
    return [
        Chunk(start, slicer.slice(start, end)) for start, end in _iterate_chunk_spans(text, size, overlap)
    ]


def validate_chunk_size(size: object, overlap: object, prefix: str) -> tuple[int, int]:
    """Validate the arguments whose names are `prefix` followed by `size` and `overlap`."""
    size = validate_integer(f"{prefix}size", size, low=1)
    if overlap is None:
        return size, size // 5
    return size, validate_integer(f"{prefix}overlap", overlap, high=size // 2)


def validate_chunk_options(paragraphs: bool | None, size: int | None, overlap: int | None) -> tuple[int, int]:
    """Validate the arguments `chunk_size` and `chunk_overlap`. The size is 0 if chunks are not requested."""
    if size is None:
        if overlap is not None:
            raise ArgumentError("chunk_overlap requires chunk_size")
        return 0, 0
    if paragraphs:
        raise ArgumentError("chunk_size cannot be combined with paragraphs")
    return validate_chunk_size(size, overlap, "chunk_")


def _iterate_chunk_spans(text: str, size: int, overlap: int) -> Iterator[_Span]:
    """Pack units, which are the spans that are never split, into chunks."""
    starts, ends, paragraph_ends = array("q"), array("q"), array("q")  # the last has indices of units
    for offset, paragraph in iterate_paragraphs(text):
        for start, end in _iterate_units(paragraph, size, overlap):
            starts.append(offset + start)
            ends.append(offset + end)
        paragraph_ends.append(len(ends) - 1)
    first = first_new = 0  # the chunk's first unit, and the first that no earlier chunk has
    while first_new < len(starts):
        last = bisect_right(ends, starts[first] + size) - 1
        if paragraph_count := bisect_right(paragraph_ends, last):
            candidate = paragraph_ends[paragraph_count - 1]
            if candidate >= first_new and 2 * (ends[candidate] - starts[first]) >= size:
                last = candidate
        yield starts[first], ends[last]
        if (first_new := last + 1) < len(starts):
            first = bisect_left(starts, max(ends[last] - overlap, ends[first_new] - size), first + 1)


def _iterate_units(paragraph: str, size: int, overlap: int) -> Iterator[_Span]:
    for start, end in _iterate_sentences(paragraph):
        if end - start <= size:
            yield start, end
            continue
        for word in _WORD.finditer(paragraph, start, end):
            if word.end() - word.start() <= size:
                yield word.span()
            else:
                yield from _split_word(paragraph, *word.span(), overlap or size)


def _iterate_sentences(paragraph: str) -> Iterator[_Span]:
    start = 0
    for match in SENTENCE_BREAK.finditer(paragraph):
        if sentence := paragraph[start : match.start(1)].rstrip():
            yield start, start + len(sentence)
        start = match.end()
    if start < len(paragraph):
        yield start, len(paragraph)


def _split_word(text: str, start: int, end: int, max_length: int) -> Iterator[_Span]:
    """Yield spans of at most `max_length`. If possible, marks and joiners stay with their base character."""
    while end - start > max_length:
        candidates = range(start + max_length, start, -1)
        boundary = next((index for index in candidates if _starts_character(text, index)), candidates[0])
        yield start, boundary
        start = boundary
    yield start, end


def _starts_character(text: str, index: int) -> bool:
    return (
        unicodedata.category(text[index])[0] != "M" and _ZERO_WIDTH_JOINER not in text[index - 1 : index + 1]
    )
