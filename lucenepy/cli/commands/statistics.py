"""The commands of corpus statistics."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from lucenepy.cli.options import (
    ChapterOption,
    FiltersOption,
    IndexOption,
    JsonOption,
    QueryArgument,
    SpeakerOption,
    SubfieldName,
    WithinOption,
    build_within,
)
from lucenepy.cli.output import format_id, print_notice
from lucenepy.cli.query_options import select_field
from lucenepy.cli.tables import CsvOption, TableFormat, print_rows, select_format
from lucenepy.display.text import format_count
lazy from lucenepy.corpus.corpus import Corpus
lazy from lucenepy.corpus.table import StatisticsTable
lazy from lucenepy.index.index import Index
lazy from lucenepy.search.annotations.restriction import Within
lazy from lucenepy.search.queries.boolean import BooleanQuery
lazy from lucenepy.search.queries.match_all import MatchAllDocsQuery

_DEFAULT_LIMIT = 20


class Measure(StrEnum):
    log_likelihood = "log_likelihood"
    log_dice = "log_dice"
    mutual_information = "mutual_information"
    count_ = "count"


class ReferenceSubfield(StrEnum):
    dialogue = "dialogue"
    narration = "narration"
    all = "all"


CountedSubfieldOption = Annotated[
    SubfieldName | None, typer.Option("--in", case_sensitive=False, help="Count only in this subfield.")
]
FieldOption = Annotated[
    str | None, typer.Option("--field", metavar="NAME", help="A text field, instead of the main one.")
]
GroupOption = Annotated[
    list[str] | None,
    typer.Option("--by", metavar="NAME", help="Group by book, a field or an annotation. May be repeated."),
]
GroupLimitOption = Annotated[
    int | None, typer.Option("--limit", "-n", min=0, help="Maximum rows. Default: all.")
]
LimitOption = Annotated[int, typer.Option("--limit", "-n", min=0, help="Maximum rows.")]
MinCountOption = Annotated[int, typer.Option("--min-count", min=1, help="Minimum occurrences.")]


def run_occurrences(
    words: QueryArgument,
    index_directory: IndexOption,
    group_by: GroupOption = None,
    subfield: CountedSubfieldOption = None,
    field: FieldOption = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    limit: GroupLimitOption = None,
    as_csv: CsvOption = False,
    as_json: JsonOption = False,
) -> None:
    """Count a query's occurrences and their rate per million tokens, by author, speaker and so on."""
    table_format, within = select_format(as_csv, as_json), build_within(speakers, chapters, conditions)
    with _open_corpus(index_directory, field, subfield, filters, within) as corpus:
        table = corpus.count_occurrences(" ".join(words), _convert_group_by(group_by), limit=limit)
        _print_groups(table, group_by, table_format)


def run_tokens(
    index_directory: IndexOption,
    group_by: GroupOption = None,
    subfield: CountedSubfieldOption = None,
    field: FieldOption = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    limit: GroupLimitOption = None,
    as_csv: CsvOption = False,
    as_json: JsonOption = False,
) -> None:
    """Count tokens and their share of the field, such as the share of dialogue by book or chapter."""
    table_format, within = select_format(as_csv, as_json), build_within(speakers, chapters, conditions)
    with _open_corpus(index_directory, field, subfield, filters, within) as corpus:
        _print_groups(corpus.count_tokens(_convert_group_by(group_by), limit=limit), group_by, table_format)


def run_ngrams(
    index_directory: IndexOption,
    n: Annotated[int, typer.Argument(metavar="N", min=1, help="The number of terms. 1 is a word list.")] = 1,
    subfield: CountedSubfieldOption = None,
    field: FieldOption = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    limit: LimitOption = _DEFAULT_LIMIT,
    min_count: MinCountOption = 1,
    as_csv: CsvOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the most frequent words, or sequences of N words."""
    table_format, within = select_format(as_csv, as_json), build_within(speakers, chapters, conditions)
    with _open_corpus(index_directory, field, subfield, filters, within) as corpus:
        table = corpus.count_ngrams(n, limit, min_count=min_count)
        _print_terms(table, table_format, _describe_corpus(corpus))


def run_collocates(
    words: QueryArgument,
    index_directory: IndexOption,
    window: Annotated[int, typer.Option(min=0, help="Positions on each side.")] = 4,
    left: Annotated[
        int | None, typer.Option(min=0, help="Positions on the left, instead of --window.")
    ] = None,
    right: Annotated[int | None, typer.Option(min=0, help="Positions on the right, likewise.")] = None,
    sort: Annotated[Measure, typer.Option(help="The measure to rank by.")] = Measure.log_likelihood,
    subfield: CountedSubfieldOption = None,
    field: FieldOption = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    limit: LimitOption = _DEFAULT_LIMIT,
    min_count: MinCountOption = 1,
    as_csv: CsvOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the words that occur near a query."""
    table_format, within = select_format(as_csv, as_json), build_within(speakers, chapters, conditions)
    window_sizes = window if left is None else left, window if right is None else right
    with _open_corpus(index_directory, field, subfield, filters, within) as corpus:
        table = corpus.find_collocates(
            " ".join(words), window_sizes, limit, min_count=min_count, sort=sort.value
        )
        _print_terms(table, table_format, _describe_corpus(corpus))


def run_keywords(
    index_directory: IndexOption,
    subfield: CountedSubfieldOption = None,
    field: FieldOption = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    reference_choice: Annotated[
        ReferenceSubfield | None,
        typer.Option("--against", case_sensitive=False, help="The reference's subfield."),
    ] = None,
    reference_filters: Annotated[
        list[str] | None,
        typer.Option("--against-filter", metavar="QUERY", help="The reference's documents. May be repeated."),
    ] = None,
    reference_directory: Annotated[
        Path | None, typer.Option("--against-index", metavar="DIR", help="The reference's index.")
    ] = None,
    limit: LimitOption = _DEFAULT_LIMIT,
    min_count: MinCountOption = 1,
    as_csv: CsvOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the words that are more frequent in a corpus than in a reference corpus.

    The reference has the same subfield and filters unless an --against option replaces them, and is not
    restricted by --speaker, --chapter or --within. If that is the corpus itself, the reference is the other
    subfield with --in, and otherwise the documents that do not match --filter.
    """
    table_format, within = select_format(as_csv, as_json), build_within(speakers, chapters, conditions)
    has_default_reference = not (within or reference_choice or reference_filters or reference_directory)
    if has_default_reference and not (subfield or filters):
        raise typer.BadParameter(
            "select a corpus with --in, --filter or --speaker, or a reference with --against"
        )
    if has_default_reference and subfield:
        reference_choice = (
            ReferenceSubfield.narration if subfield == "dialogue" else ReferenceSubfield.dialogue
        )
    reference_subfield = None if reference_choice is ReferenceSubfield.all else reference_choice or subfield
    with (
        Index.open(index_directory) as index,
        Index.open(reference_directory or index_directory) as reference_index,
    ):
        searcher = index.searcher()
        corpus = Corpus(searcher, select_field(index.schema, field, subfield), filter=filters, within=within)
        reference_filter: Any = reference_filters or (None if reference_directory else filters)
        if has_default_reference and not subfield:
            reference_filter = BooleanQuery(
                MatchAllDocsQuery(), must_not=BooleanQuery(filter=map(searcher.parse, filters or ()))
            )
        reference = Corpus(
            reference_index if reference_directory else searcher,
            select_field(reference_index.schema, field, reference_subfield),
            filter=reference_filter,
        )
        table = corpus.find_keywords(reference, limit, min_count=min_count)
        _print_terms(
            table, table_format, f"{_describe_corpus(corpus)}, against {_describe_corpus(reference)}"
        )


@contextmanager
def _open_corpus(
    index_directory: Path,
    field: str | None,
    subfield: str | None,
    filters: list[str] | None,
    within: Within | None,
) -> Iterator[Corpus]:
    """Yield the corpus that the options select, and close its index afterwards."""
    with Index.open(index_directory) as index:
        yield Corpus(index, select_field(index.schema, field, subfield), filter=filters, within=within)


def _convert_group_by(names: list[str] | None) -> str | list[str] | None:
    return names[0] if names and len(names) == 1 else names or None


def _describe_corpus(corpus: Corpus) -> str:
    documents = format_count(corpus.document_count, "document")
    return f"{format_count(corpus.token_count, 'token')} of {corpus.field} in {documents}"


def _print_terms(table: StatisticsTable[Any], table_format: TableFormat, description: str) -> None:
    print_rows(table.columns, table.iterate_records(), table_format)
    if table_format == "text":
        print_notice(f"From {description}.")


def _print_groups(table: StatisticsTable[Any], names: list[str] | None, table_format: TableFormat) -> None:
    if table_format != "text":
        print_rows(table.columns, table.iterate_records(), table_format)
        return
    names = names or []
    group_count = len(names) or 1
    rows = [
        [*map(_format_group, names, record, strict=False), *record[group_count:]]
        for record in table.iterate_records()
    ]
    print_rows([*names, *table.columns[group_count:]], rows, table_format)


def _format_group(name: str, value: object) -> object:
    return "(none)" if value is None else format_id(value) if name in ("book", "id") else value
