"""The Jinja environment, and the filters that format values for pages."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import jinja2
from markupsafe import Markup

from lucenepy.display.text import (
    format_cell_text,
    format_count,
    format_table_cell,
    replace_unsafe_characters,
    split_at_spans,
    truncate_text,
)
from lucenepy.explorer.calls.occurrences import BIN_COUNT
from lucenepy.explorer.links import SCOPE_NAMES, format_facet
from lucenepy.explorer.parameters import MAX_ROWS, MAX_SEARCH_OFFSET, MAX_TEXT_LENGTH, CollocateParameters
from lucenepy.explorer.passage import iterate_passage
from lucenepy.search.parser.escaping import escape
from lucenepy.similarity.explanation import format_java_float

_NUMBERED_CHAPTER = re.compile(r"(?:(\d+):)?(\d+|[IVXLCDM]+)")
_COLUMN_TITLES = {
    "token_count": "words",
    "document_count": "documents",
    "reference_count": "in the reference",
    "log_likelihood": "log-likelihood",
    "log_dice": "logDice",
    "share": "share of the text",
}


def iterate_flat_fields(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted name and the text of each value in nested `fields`."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from iterate_flat_fields(value, f"{prefix}{name}.")
        elif text := format_cell_text(value):
            yield f"{prefix}{name}", text


def format_column_title(name: str) -> str:
    return _COLUMN_TITLES.get(name, name.replace("_", " "))


def format_chapter_title(label: str) -> str:
    """Return a label such as `IV` or `2:IV` in words. A heading is unchanged."""
    if not (match := _NUMBERED_CHAPTER.fullmatch(label)):
        return label or "Chapter"
    return f"Volume {match[1]}, chapter {match[2]}" if match[1] else f"Chapter {match[2]}"


def format_size(byte_count: int) -> str:
    return f"{byte_count / 1e6:,.1f} MB" if byte_count >= 1e5 else f"{byte_count / 1e3:.1f} kB"


def format_term_query(terms: str | tuple[str, ...]) -> str:
    """Return a query string for a term, or for a phrase of several."""
    words = [terms] if isinstance(terms, str) else terms
    query = " ".join(map(escape, words))
    return query if len(words) == 1 else f'"{query}"'


def format_collocation_query(term: str, parameters: CollocateParameters) -> str:
    """Return a query string for `term` near the query if that is one word, and otherwise for `term` alone."""
    if not (word := parameters.q.strip()).isalnum() or word in ("AND", "OR", "NOT"):
        return escape(term)
    sides = [((term, word), parameters.left), ((word, term), parameters.right)]
    return " ".join(f"{format_term_query(terms)}~{size - 1}" for terms, size in sides if size)


def list_sort_options(names: Iterable[str]) -> list[tuple[str, str]]:
    return [option for name in names for option in ((name, name), (f"-{name}", f"{name}, descending"))]


def _sanitize_output(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return replace_unsafe_characters(str(value)) if is_text else value


def create_environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lucenepy.explorer"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_sanitize_output,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        as_options=lambda names: [(name, name) for name in names],
        chapter_title=format_chapter_title,
        sort_options=list_sort_options,
        collocation_query=format_collocation_query,
        cell_text=format_cell_text,
        column_title=format_column_title,
        counted=format_count,
        flat_fields=iterate_flat_fields,
        number="{:,}".format,
        paragraphs=iterate_passage,
        score=format_java_float,
        shorten=truncate_text,
        size=format_size,
        split_at_spans=split_at_spans,
        term_query=format_term_query,
    )
    environment.globals.update(
        format_facet=format_facet,
        format_cell=format_table_cell,
        SCOPE_NAMES=SCOPE_NAMES,
        BIN_COUNT=BIN_COUNT,
        MAX_ROWS=MAX_ROWS,
        MAX_SEARCH_OFFSET=MAX_SEARCH_OFFSET,
        MAX_TEXT_LENGTH=MAX_TEXT_LENGTH,
    )
    return environment
