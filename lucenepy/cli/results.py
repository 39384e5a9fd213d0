"""Prints hits and concordances."""

import itertools
import sys
import textwrap
from typing import Any

lazy from rich.cells import cell_len

from lucenepy.cli.output import (
    apply_style,
    escape_lines,
    escape_value,
    format_id,
    print_json,
    print_notice,
    print_output,
)
from lucenepy.cli.tables import TableFormat, print_rows
from lucenepy.display.text import format_cell_text, format_count, to_single_line
from lucenepy.search.concordance import Concordance
from lucenepy.search.highlight.snippet import Snippet
from lucenepy.search.hits import Hit, Hits
from lucenepy.search.views.labels import format_hit_label
from lucenepy.similarity.explanation import Explanation
from lucenepy.sources.chunks import split_chunks

_HEADING_FIELDS = ("title", "author")
_EXCERPT_LENGTH = 300
_INDENT = "    "
_SPOKEN_LABELS = {True: "spoken  ", False: "narrated", None: ""}


def print_hits(
    hits: Hits,
    first_rank: int,
    snippet_limit: int,
    explain: bool,
    as_json: bool,
    show_cursors: bool = False,
    excerpt_field: str | None = None,
) -> None:
    """Print `hits`. A hit without snippets shows the start of `excerpt_field`, unless that is None."""
    for rank, hit in enumerate(hits, first_rank):
        field_snippets = _collect_snippets(hit, snippet_limit)
        if excerpt_field and snippet_limit and not field_snippets and excerpt_field in hit:
            field_snippets = [(excerpt_field, _create_excerpt(hit[excerpt_field]))]
        if as_json:
            cursor = {"cursor": hit.create_cursor().encode()} if show_cursors else {}
            print_json(_serialize_hit(hit, field_snippets, explain) | cursor)
            continue
        heading_values = [
            escape_value(hit[name]) for name in _HEADING_FIELDS if name in hit.fields.get_short_fields()
        ]
        heading = [
            apply_style(", by ".join(heading_values), bold=True),
            apply_style(format_id(hit.id), fg="cyan"),
        ]
        print_output("  ".join([f"{rank}.", f"{hit.score:.4f}", *heading[not heading_values :]]))
        for _, snippet in field_snippets:
            print_output(_INDENT + _format_snippet(snippet))
        if explain:
            print_output(textwrap.indent(escape_lines(str(hit.explain()).rstrip()), _INDENT))
        print_output()
    if not as_json:
        print_notice(f"{len(hits):,} of {format_count(hits.total, 'hit')}." if hits.total else "No hits.")
        if show_cursors and hits:
            print_notice(f"Next page: --after {hits.cursor}")


def print_concordance(
    concordance: Concordance, limit: int | None, width: int, table_format: TableFormat, is_grouped: bool
) -> None:
    """Print up to `limit` lines. If `is_grouped`, the text format has a heading for each document."""
    remaining_lines = iter(concordance)
    lines = itertools.islice(remaining_lines, limit and min(limit, sys.maxsize))
    if table_format != "text":
        get_record = concordance.get_csv_record if table_format == "csv" else concordance.get_record
        print_rows(concordance.columns, map(get_record, lines), table_format)
        return
    occurrence_count = 0
    for _, group in itertools.groupby(lines, key=lambda line: is_grouped and line.hit.doc_id):
        rows: list[list[Any]] = []
        for line in group:  # not kept, because a line's hit references the text of its document
            if is_grouped and not rows:
                print_output(apply_style(format_id(line.id), fg="cyan"))
            labels = list(concordance.get_record(line)[len(line) :])
            if not (is_grouped or line.shown_fields):
                labels.append(format_hit_label(line.hit))
            prefix = f"  {_SPOKEN_LABELS[line.spoken]} {line.start:>8}  " if is_grouped else ""
            rows.append([prefix, *map(to_single_line, (line.left, line.match, line.right)), *labels])
        occurrence_count += len(rows)
        _print_aligned_lines(rows, width)
    print_notice(
        format_count(occurrence_count, "occurrence")
        + ("." if next(remaining_lines, None) is None else ", and more past the limit.")
    )


def _print_aligned_lines(rows: list[list[Any]], width: int) -> None:
    """Print `rows` of a prefix, the left context, the match, the right context and any labels."""
    left_width = max(width, *(cell_len(row[1]) for row in rows))  # East Asian characters occupy two cells
    cells = [
        [match + right, *(escape_value(format_cell_text(label)) for label in labels)]
        for _, _, match, right, *labels in rows
    ]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for (prefix, left, match, *_), row_cells in zip(rows, cells, strict=True):
        columns = zip(row_cells, widths, strict=True)
        text = "  ".join(cell + " " * (size - cell_len(cell)) for cell, size in columns if size)
        padding = " " * (left_width - cell_len(left))
        print_output(f"{prefix}{padding}{left}{_highlight_text(match)}{text[len(match) :]}".rstrip())


def _collect_snippets(hit: Hit, limit: int) -> list[tuple[str, Snippet]]:
    """Return up to `limit` snippets of each matching stored text field that is not in the heading."""
    if not limit:
        return []
    matched_names = {field.name for field in hit.create_highlighter().get_matched_fields()}
    return [
        (name, snippet)
        for name, field in hit.search.context.schema.fields.items()
        if name in matched_names and field.type.is_tokenized and name in hit
        if name not in _HEADING_FIELDS or name not in hit.fields.get_short_fields()
        for snippet in hit.snippets(name, limit=limit)
    ]


def _create_excerpt(value: str | list[str]) -> Snippet:
    text = value if isinstance(value, str) else " ".join(value)
    offset, excerpt = next(iter(split_chunks(text[: 2 * _EXCERPT_LENGTH], _EXCERPT_LENGTH)), (0, ""))
    return Snippet(excerpt, offset, [])


def _highlight_text(text: str) -> str:
    return apply_style(text, fg="yellow", bold=True)


def _format_snippet(snippet: Snippet) -> str:
    return "".join(
        _highlight_text(to_single_line(text)) if is_match else to_single_line(text)
        for text, is_match in snippet.pieces()
    )


def _serialize_hit(hit: Hit, field_snippets: list[tuple[str, Snippet]], explain: bool) -> dict[str, Any]:
    hit_attributes = {"score": hit.score, "id": hit.id}
    if field_snippets:
        hit_attributes["snippets"] = [
            {"field": name, "text": str(snippet), "start": snippet.start, "highlights": snippet.highlights}
            for name, snippet in field_snippets
        ]
    if explain:
        hit_attributes["explanation"] = _serialize_explanation(hit.explain())
    # `score` and `id` come first, and override stored fields of the same names.
    return {"score": None, "id": None} | hit.fields.get_short_fields() | hit_attributes


def _serialize_explanation(node: Explanation) -> dict[str, Any]:
    details = list(map(_serialize_explanation, node.details))
    return {"value": float(node.value), "description": node.description, "details": details}
