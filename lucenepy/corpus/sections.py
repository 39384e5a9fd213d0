"""Divides a text into sections: its chapters, or parts of them of bounded length."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

MAX_SECTION_LENGTH = 60_000


class Section(NamedTuple):
    """A chapter of a text, or a part of a long one.

    Attributes:
        chapter: The chapter's label, or None for the text before the first chapter.
        part: The section's number in its chapter, from 1.
        start: Its start offset in the text.
        end: Its exclusive end offset.
        match_count: The number of the query's occurrences that start in it.
    """

    chapter: str | None
    part: int
    start: int
    end: int
    match_count: int


def iterate_sections(
    chapters: Sequence[tuple[int, str]],
    length: int,
    find_break: Callable[[int], int],
    count_matches: Callable[[int, int], int],
) -> Iterator[Section]:
    """Yield consecutive sections that cover `length` characters. An empty text has one.

    Args:
        chapters: The ascending start offset and the label of each chapter.
        length: The length of the text.
        find_break: Returns the first offset from a given one at which a section may start.
        count_matches: Returns the number of matches between two offsets.
    """
    labels: dict[int, str | None] = {0: None, **dict(chapters)}
    for (start, label), chapter_end in zip(labels.items(), [*labels, length][1:], strict=True):
        part = 0
        while start < chapter_end or not part:
            part_count = max(-(-(chapter_end - start) // MAX_SECTION_LENGTH), 1)
            end = min(find_break(start + (chapter_end - start) // part_count), chapter_end)
            part += 1
            yield Section(label, part, start, end, count_matches(start, end))
            start = end
