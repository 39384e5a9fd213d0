"""The command `concordance`."""

from typing import Annotated

import typer

from lucenepy.cli.options import (
    AllWordsOption,
    ChapterOption,
    FieldsOption,
    FiltersOption,
    IndexOption,
    JsonOption,
    LenientOption,
    QueryArgument,
    SpeakerOption,
    SubfieldOption,
    WithinOption,
    build_within,
)
from lucenepy.cli.query_options import build_query_options
from lucenepy.cli.tables import CsvOption, select_format
lazy from lucenepy.cli.results import print_concordance
lazy from lucenepy.index.index import Index


def run_concordance(
    words: QueryArgument,
    index_directory: IndexOption,
    subfield: SubfieldOption = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
    width: Annotated[int, typer.Option(min=0, max=10_000, help="Maximum characters on each side.")] = 40,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=0, help="Maximum lines.")] = None,
    sort: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY",
            help="A neighbouring word such as R1 or L2, match, an annotation or a field. May be repeated.",
        ),
    ] = None,
    sample: Annotated[int | None, typer.Option(min=0, help="Select this many lines at random.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The seed of --sample.")] = 0,
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD", help="Add a stored field to each line. May be repeated."),
    ] = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    fields: FieldsOption = None,
    all_words: AllWordsOption = False,
    lenient: LenientOption = False,
) -> None:
    """List each occurrence in context, as spoken or narrated, with its speaker and chapter."""
    table_format = select_format(as_csv, as_json)
    with Index.open(index_directory) as index:
        options = build_query_options(index.schema, subfield, fields, filters, all_words, lenient)
        options["within"] = build_within(speakers, chapters, conditions)
        concordance = index.concordance(
            " ".join(words), width=width, sort=sort, sample=sample, seed=seed, show=show or (), **options
        )
        is_grouped = not (sort or show or sample is not None)
        print_concordance(concordance, limit, width, table_format, is_grouped)
