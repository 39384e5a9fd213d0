"""A lexical dispersion plot: the offsets of the spoken and narrated matches in each document."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lucenepy.display.figures import create_figure
from lucenepy.display.text import to_single_line, truncate_text
from lucenepy.document.paragraphs import BOOK_FIELD, OFFSET_FIELD, has_paragraphs
from lucenepy.document.schema import Schema
from lucenepy.document.subfields import DIALOGUE
from lucenepy.errors import ArgumentError, LimitError
from lucenepy.reader.doc_values import get_doc_values
from lucenepy.search.context import SearchContext
from lucenepy.search.highlight.highlighter import FieldText, Highlighter
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.search.views.labels import format_hit_label
from lucenepy.search.views.protocols import SupportsHit

MAX_PLOTTED_HITS = 200

_MAX_TITLE_LENGTH = 60
_TICK_HEIGHT = 0.38  # as a fraction of the row spacing


class _TickStyle(NamedTuple):
    label: str
    color: str  # distinguishable with colour blindness
    top: float
    bottom: float


# Keyed by `MatchOffsets.spoken`.
_TICK_STYLES = {
    True: _TickStyle("spoken", "#0072b2", -_TICK_HEIGHT, 0),
    False: _TickStyle("narrated", "#d55e00", 0, _TICK_HEIGHT),
    None: _TickStyle("matches", "#777777", -_TICK_HEIGHT, _TICK_HEIGHT),
}


def plot_dispersion[HitType: SupportsHit](
    schema: Schema,
    query: Query,
    hits: Sequence[HitType],
    field_name: str | None,
    get_text: Callable[[HitType], FieldText] | None,
) -> Any:
    if not hits:
        raise ArgumentError("there are no hits to plot")
    book_rows = _assign_rows(schema, hits)
    if (row_count := max(book_rows) + 1) > MAX_PLOTTED_HITS:
        noun = "books" if has_paragraphs(schema) else "hits"
        raise LimitError(f"a plot shows at most {MAX_PLOTTED_HITS} {noun}, and there are {row_count:,}")
    figure = create_figure(9, 1.3 + 0.34 * row_count)
    highlighters = [hit.create_highlighter() for hit in hits]
    if field_name is None:
        field_name = _select_default_field(highlighters)
    has_dialogue = DIALOGUE in schema.resolve(field_name)[0].indexed_subfields
    percentages: list[dict[bool | None, list[float]]] = [defaultdict(list) for _ in range(row_count)]
    labels, book_lengths = {}, {}
    for hit, highlighter, row in zip(hits, highlighters, book_rows, strict=True):
        values = highlighter.get_values(field_name, get_text(hit) if get_text else None)
        offset, length = 0, len("\n".join(values))
        if row not in labels:
            labels[row] = format_hit_label(hit, _get_book(schema, hit))
        if (book := _get_book(schema, hit)) is not None:
            if row not in book_lengths:
                book_lengths[row] = _read_book_length(highlighter.context, book, field_name)
            offset = hit.fields[OFFSET_FIELD]
            length = max(book_lengths[row], offset + length)
        for match in highlighter.find_matches(field_name, values):
            percentages[row][match.spoken].append(100 * (offset + match.start) / max(length, 1))
    spoken_flags = [True, False] if has_dialogue else [None]
    rows = range(row_count)

    axes = figure.subplots()
    axes.hlines(rows, 0, 100, color="#999999", linewidth=0.5)
    for spoken in spoken_flags:
        label, color, top, bottom = _TICK_STYLES[spoken]
        xs = [x for row in rows for x in percentages[row][spoken]]
        ys = [row for row in rows for _ in percentages[row][spoken]]
        axes.vlines(xs, [y + top for y in ys], [y + bottom for y in ys], color, label=label, linewidth=1.2)
    axes.set(xlim=(-0.5, 100.5), ylim=(row_count - 0.5, -0.5), frame_on=False)
    axes.set_xlabel(f"percent of the way through {field_name}", parse_math=False, usetex=False)
    axes.set_yticks(rows, list(labels.values()), parse_math=False, usetex=False)
    axes.tick_params(axis="y", length=0)
    count_axes = axes.twinx()
    count_axes.set(ylim=axes.get_ylim(), frame_on=False)
    count_labels = [" / ".join(f"{len(percentages[row][flag]):,}" for flag in spoken_flags) for row in rows]
    count_axes.set_yticks(rows, count_labels)
    count_axes.tick_params(length=0)
    title = truncate_text(to_single_line(str(query)), _MAX_TITLE_LENGTH)
    figure.suptitle(title, x=0.01, ha="left", size="medium", parse_math=False, usetex=False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def _select_default_field(highlighters: Sequence[Highlighter]) -> str:
    """Return the matched text field with the most tokens, which prefers a body to a title."""
    token_counts: Counter[str] = Counter()
    for highlighter in highlighters:
        for field in highlighter.get_matched_fields():
            if field.type.is_tokenized:
                token_counts[field.name] += highlighter.get_token_count(field.name)
    if not token_counts:
        raise ArgumentError("there is nothing to plot, because the hits match no term of a text field")
    return max(token_counts, key=token_counts.__getitem__)


def _get_book(schema: Schema, hit: SupportsHit) -> Any:
    """Return the book of a hit that is a paragraph, or else None."""
    return hit.fields.get(BOOK_FIELD) if has_paragraphs(schema) and OFFSET_FIELD in hit.fields else None


def _assign_rows(schema: Schema, hits: Sequence[SupportsHit]) -> list[int]:
    """Return the row of each hit. The paragraphs of a book share the row of the first of them."""
    rows: dict[tuple[Any, int], int] = {}
    books = (_get_book(schema, hit) for hit in hits)
    return [rows.setdefault((book, index * (book is None)), len(rows)) for index, book in enumerate(books)]


def _read_book_length(context: SearchContext, book: Any, field_name: str) -> int:
    """Return the end offset of the last paragraph of `book`, or its start offset if it is not stored."""
    doc_ids = context.without_scores().create_weight(TermQuery(BOOK_FIELD, book)).matches()
    offsets = get_doc_values(context.get_field_reader(OFFSET_FIELD), "plot by").read_floats(doc_ids)
    row = int(np.nanargmax(offsets))
    doc_id = int(doc_ids[row])
    paragraph = read_stored_document(context, doc_id)
    return int(offsets[row]) + len(paragraph.get(context.schema.resolve(field_name)[0].name, ""))
