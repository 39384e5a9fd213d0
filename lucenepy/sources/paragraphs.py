"""Splits a text into paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator

from lucenepy.analysis.annotating import annotate_dialogue, run_annotators
from lucenepy.analysis.slicing import TextSlicer
from lucenepy.document.schema import Field

_SAMPLE_LENGTH = 20_000
_BLANK_LINE = re.compile(r"\n\s*\n")
_BLANK_LINE_OR_INDENT = re.compile(r"\n\s*\n|\n(?=[^\S\n])")
_ANY_LINE_END = re.compile(r"\n")
_INNER_LINE_END = re.compile(r"(\S)[^\S\n]{0,9}\n(?![^\S\n]*\n)")
_FINAL_PUNCTUATION = frozenset(".!?…:\"'”’»«。！？」』）")


type TextSplitter = Callable[[str], Iterable[tuple[int, str]]]  # to the start offset and text of each part


def iterate_annotated_parts(book: str, field: Field | None, split: TextSplitter) -> Iterator[tuple[int, str]]:
    """Yield the start offset and the text of each part, with its share of the book's annotations.

    The annotators and the `dialogue` filter of `field` run once, on the whole of `book`.
    """
    if field is None:
        book = annotate_dialogue(book, None)
    else:
        book = annotate_dialogue(run_annotators(book, field.annotators, field.analyzer), field.analyzer)
    slicer = TextSlicer(book)
    for offset, part in split(str.__str__(book)):
        yield offset, slicer.slice(offset, offset + len(part))


def iterate_paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Yield the start offset and the text of each paragraph."""
    start = 0
    separator_spans = [match.span() for match in _detect_separator(text).finditer(text)]
    for end, next_start in [*separator_spans, (len(text), 0)]:
        if paragraph := text[start:end].lstrip():
            yield end - len(paragraph), paragraph.rstrip()
        start = next_start


def _detect_separator(text: str) -> re.Pattern[str]:
    """Return the paragraph separator of `text`: a blank line, also an indent, or any line end."""
    sample_start = max(0, (len(text) - _SAMPLE_LENGTH) // 2)
    sample = text[sample_start : sample_start + _SAMPLE_LENGTH]
    blank_line_count = len(_BLANK_LINE.findall(sample))
    last_characters = _INNER_LINE_END.findall(sample)
    punctuated_count = sum(character in _FINAL_PUNCTUATION for character in last_characters)
    if punctuated_count > max(0.7 * len(last_characters), blank_line_count):
        return _ANY_LINE_END
    return _BLANK_LINE if len(last_characters) < 50 * blank_line_count else _BLANK_LINE_OR_INDENT
