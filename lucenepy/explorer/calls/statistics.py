"""Frequencies, collocates, keywords and n-grams."""

from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import Any

from pydantic import Field

from lucenepy.analysis.annotated_text import SPEAKER_ANNOTATION
from lucenepy.corpus.corpus import Corpus
from lucenepy.corpus.table import StatisticsTable
from lucenepy.document.paragraphs import BOOK_FIELD
from lucenepy.explorer.commit import CommitContext, get_title
from lucenepy.explorer.errors import NotApplicableError
from lucenepy.explorer.parameters import (
    CollocateParameters,
    FrequencyParameters,
    KeywordParameters,
    NgramParameters,
    Scope,
    TermParameters,
)
from lucenepy.explorer.results import Table, build_rows
from lucenepy.explorer.selection import Selection
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.match_all import MatchAllDocsQuery
from lucenepy.util.deadline import poll_deadline

_MIN_COMPUTED_ROWS = 500  # the first pages come from one computation


class FrequencyTable(Table):
    groups: list[str] = Field(description="The names that the first columns group by.")


class KeywordTable(Table):
    against: str
    reference_token_count: int


def count_frequencies(commit: CommitContext, parameters: FrequencyParameters) -> FrequencyTable:
    """Count the occurrences of `q` by group. Without `q`, count the tokens and their share of the field."""
    selection = Selection(commit, parameters)
    corpus = selection.create_corpus()
    groups = list(dict.fromkeys(parameters.by)) or commit.group_fields[:1]
    commit.reject_long_texts("by", groups)

    def count_groups() -> StatisticsTable[Any]:
        query = selection.query
        return corpus.count_tokens(groups) if query is None else corpus.count_occurrences(query, groups)

    key = FrequencyTable, parameters.model_dump_json(include={"by", *Scope.model_fields})
    table = commit.get_cached(key, count_groups, len)
    # Narration has no speaker, and its group would rank first in every table.
    is_by_speaker = SPEAKER_ANNOTATION in groups and SPEAKER_ANNOTATION not in commit.schema.fields
    records = [
        record
        for row, record in zip(table, table.iterate_records(), strict=True)
        if row.token_count >= parameters.min_token_count
        and not (is_by_speaker and record[groups.index(SPEAKER_ANNOTATION)] is None)
    ]
    # The count follows the groups, and the rate or share comes last.
    records.sort(key=itemgetter(len(groups) if parameters.sort == "count" else -1), reverse=True)
    columns, rows = list(table.columns), build_rows(table.columns, parameters.select_page(records))
    if BOOK_FIELD in groups and commit.groups_by_book and "title" not in columns:
        columns.insert(len(groups), "title")
        read_book_fields = cache(commit.read_book_fields)
        for row in poll_deadline(rows):
            book = row[BOOK_FIELD]
            row["title"] = None if book is None else get_title(read_book_fields(book), book)
    return FrequencyTable(
        columns=columns,
        rows=rows,
        total=len(records),
        has_more=parameters.has_next_page(len(records)),
        groups=groups,
    )


def find_collocates(commit: CommitContext, parameters: CollocateParameters) -> Table:
    """List the terms that occur near `q`."""
    selection = Selection(commit, parameters)
    corpus, query = selection.create_corpus(), selection.require_query("see the words that occur near it")
    window, min_count = (parameters.left, parameters.right), parameters.min_count
    return _build_term_table(
        commit,
        parameters,
        corpus,
        lambda limit: corpus.find_collocates(query, window, limit, min_count=min_count, sort=parameters.sort),
    )


def find_keywords(commit: CommitContext, parameters: KeywordParameters) -> KeywordTable:
    """List the terms that are more frequent in the selected text than in a reference. `q` is ignored."""
    selection = Selection(commit, parameters.model_copy(update={"q": ""}))
    corpus = selection.create_corpus()
    against, reference = _select_reference(commit, selection, parameters)
    table = _build_term_table(
        commit,
        parameters,
        corpus,
        lambda limit: corpus.find_keywords(reference, limit, min_count=parameters.min_count),
    )
    return KeywordTable(**dict(table), against=against, reference_token_count=reference.token_count)


def count_ngrams(commit: CommitContext, parameters: NgramParameters) -> Table:
    """List the most frequent terms, or sequences of `n` terms. `q` is ignored."""
    corpus = Selection(commit, parameters.model_copy(update={"q": ""})).create_corpus()
    return _build_term_table(
        commit,
        parameters,
        corpus,
        lambda limit: corpus.count_ngrams(parameters.n, limit, min_count=parameters.min_count),
    )


def _build_term_table(
    commit: CommitContext,
    parameters: TermParameters,
    corpus: Corpus,
    compute: Callable[[int], StatisticsTable[Any]],
) -> Table:
    """Return a page of the rows that `compute` returns for a limit."""
    limit = max(parameters.row_limit + 1, _MIN_COMPUTED_ROWS)
    key = type(parameters), limit, parameters.model_dump_json(exclude={"limit", "offset"})
    table, token_count = commit.get_cached(
        key, lambda: (compute(limit), corpus.token_count), lambda entry: len(entry[0])
    )
    return Table(
        columns=table.columns,
        rows=build_rows(table.columns, parameters.select_page(list(table))),
        has_more=parameters.has_next_page(len(table)),
        token_count=token_count,
    )


def _select_reference(
    commit: CommitContext, selection: Selection, parameters: KeywordParameters
) -> tuple[str, Corpus]:
    """Return the value of `against`, or its default, and the reference corpus that it selects."""
    requirements = {
        "unrestricted": (selection.within, "a speaker or a chapter"),
        "other_subfield": (parameters.subfield, "dialogue or narration"),
        "other_documents": (selection.filters, "some documents with a filter or a facet"),
    }
    default_name = next((name for name, (value, _) in requirements.items() if value), "")
    if not (against := parameters.against or default_name):
        raise NotApplicableError(
            "Keywords compare two parts of the index. Select one part: dialogue or narration, "
            "a speaker, or the documents of a filter."
        )
    required_value, description = requirements[against]
    if not required_value:
        raise NotApplicableError(f"For this reference, select {description}.")
    subfield, filters = parameters.subfield, selection.filters
    if against == "other_subfield":
        subfield = "narration" if subfield == "dialogue" else "dialogue"
    elif against == "other_documents":
        filters = [BooleanQuery(MatchAllDocsQuery(), must_not=BooleanQuery(filter=filters))]
    reference = Corpus(commit.searcher, selection.get_subfield_name(subfield), filter=filters)
    if not reference.token_count:
        raise NotApplicableError("The reference has no words, so there is nothing to compare with.")
    return against, reference
