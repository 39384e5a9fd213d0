"""The occurrences of a query: as concordance lines, and by their offsets in each book."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from pydantic import Field

from lucenepy.display.text import to_single_line
from lucenepy.document.paragraphs import BOOK_FIELD
from lucenepy.explorer.commit import CommitContext, get_title
from lucenepy.explorer.errors import NotApplicableError
from lucenepy.explorer.parameters import MAX_ROWS, ConcordanceParameters, DispersionParameters
from lucenepy.explorer.results import Row, Table, build_rows
from lucenepy.explorer.selection import Selection
from lucenepy.util.deadline import poll_deadline

BIN_COUNT = 100


class ConcordanceTable(Table):
    is_sample: bool = Field(description="Whether a sample was sorted, as there are over 50,000 lines.")

    def get_csv_record(self, row: Row) -> Sequence[object]:
        texts = {name: to_single_line(row[name]).strip() for name in ("left", "match", "right")}
        return super().get_csv_record(row | texts)


def list_concordance_lines(commit: CommitContext, parameters: ConcordanceParameters) -> ConcordanceTable:
    """List each occurrence of `q` with its context."""
    selection = Selection(commit, parameters)
    commit.require_stored_text(selection.text_field)
    query, corpus = selection.require_query("see it in context"), selection.create_corpus()
    total = corpus.count_occurrences(query)[0].count
    is_sample = bool(parameters.sort) and total > MAX_ROWS
    commit.reject_long_texts("sort", parameters.sort)
    concordance = commit.searcher.concordance(
        query,
        corpus.field,
        width=parameters.width,
        sort=parameters.sort,
        sample=MAX_ROWS if is_sample else None,
        show=[name for name in commit.label_fields if name != selection.text_field],
        default_fields=corpus.field,
        filter=selection.filters or None,
        within=selection.within,
    )

    def read_rows(start: int, end: int) -> list[Row]:
        lines = islice(poll_deadline(concordance), min(start, total), min(end, total))
        return build_rows(concordance.columns, map(concordance.get_record, lines))

    if parameters.sort:  # sorting reads every line
        key = ConcordanceTable, parameters.model_dump_json(exclude={"limit", "offset"})
        rows = parameters.select_page(commit.get_cached(key, lambda: read_rows(0, MAX_ROWS), len))
    else:
        rows = read_rows(parameters.offset, parameters.row_limit)
    return ConcordanceTable(
        columns=concordance.columns,
        rows=rows,
        total=total,
        has_more=parameters.has_next_page(total),
        is_sample=is_sample,
    )


def measure_dispersion(commit: CommitContext, parameters: DispersionParameters) -> Table:
    """Count the occurrences of `q` in each hundredth of the books that have the most."""
    selection = Selection(commit, parameters)
    commit.require_stored_text(selection.text_field)
    query, corpus = selection.require_query("see where it occurs in each text"), selection.create_corpus()
    if not (group_by := BOOK_FIELD if commit.groups_by_book else commit.book_field):
        raise NotApplicableError("This view needs an id_field, since the index has a field named 'book'.")
    books = [row for row in corpus.count_occurrences(query, group_by) if row.count and row.group is not None]
    records = []
    for book in poll_deadline(parameters.select_page(books)):
        text = corpus.open_text(book.group, query)
        bins = np.array(text.match_offsets, np.int64) * BIN_COUNT // max(text.length, 1)
        counts = np.bincount(bins.clip(max=BIN_COUNT - 1), minlength=BIN_COUNT).tolist()
        title = get_title(text.fields.get_short_fields(), text.id)
        records.append([text.id, title, book.count, book.per_million, text.length, *counts])
    columns = ["id", "title", "count", "per_million", "length"]
    columns += [f"bin_{number}" for number in range(1, BIN_COUNT + 1)]
    return Table(
        columns=columns,
        rows=build_rows(columns, records),
        total=len(books),
        has_more=parameters.has_next_page(len(books)),
    )
