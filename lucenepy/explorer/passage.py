"""Divides the text of a Reading into paragraphs, and each into runs with the same markup."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lucenepy.analysis.annotated_text import DIALOGUE_ANNOTATION, SPEAKER_ANNOTATION, Span
from lucenepy.analysis.speech_spans import merge_spans
from lucenepy.corpus.document_text import MATCH_ANNOTATION
from lucenepy.explorer.calls.reading import Reading
from lucenepy.sources.paragraphs import iterate_paragraphs

_MAX_VERSE_LINE_LENGTH = 55  # wrapped prose has longer lines


class Run(NamedTuple):
    text: str
    is_spoken: bool
    is_match: bool
    is_target: bool  # the page scrolls to it


class Paragraph(NamedTuple):
    runs: list[Run]
    speakers: list[str]
    keeps_line_breaks: bool


def iterate_passage(reading: Reading) -> Iterator[Paragraph]:
    text, annotations = reading.text, reading.annotations
    speech, matches = (
        merge_spans(annotations.get(name, ())) for name in (DIALOGUE_ANNOTATION, MATCH_ANNOTATION)
    )
    speakers, target = annotations.get(SPEAKER_ANNOTATION, []), reading.target
    if target is not None:
        target = next((start for start in matches[::2] if start >= target), target)
    bounds = sorted({*speech, *matches})
    for start, paragraph in iterate_paragraphs(text):
        end = start + len(paragraph)
        runs = []
        inner_bounds = bounds[bisect_right(bounds, start) : bisect_left(bounds, end)]
        for run_start, run_end in pairwise([start, *inner_bounds, end]):
            is_target = target is not None and target < run_end
            is_spoken, is_match = _is_inside(speech, run_start), _is_inside(matches, run_start)
            runs.append(Run(text[run_start:run_end], is_spoken, is_match, is_target))
            target = None if is_target else target
        lines = paragraph.splitlines()
        is_verse = len(lines) > 1 and all(len(line.strip()) <= _MAX_VERSE_LINE_LENGTH for line in lines)
        yield Paragraph(runs, _list_labels(speakers, start, end), is_verse)


def _is_inside(bounds: Sequence[int], offset: int) -> bool:
    return bool(bisect_right(bounds, offset) % 2)


def _list_labels(spans: Sequence[Span], start: int, end: int) -> list[str]:
    """Return the distinct labels of the sorted `spans` that overlap the range `start:end`."""
    candidates = spans[max(bisect_left(spans, (start,)) - 1, 0) : bisect_left(spans, (end,))]
    return list(dict.fromkeys(label for _, span_end, label in candidates if span_end > start))
