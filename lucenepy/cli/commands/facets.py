"""The command `facets`."""

from collections import defaultdict
from dataclasses import astuple
from dataclasses import fields as list_attributes
from itertools import pairwise
from typing import Annotated

import typer

from lucenepy.cli.options import (
    AllWordsOption,
    FieldsOption,
    FiltersOption,
    IndexOption,
    JsonOption,
    LenientOption,
    SubfieldOption,
)
from lucenepy.cli.query_options import build_query_options
from lucenepy.cli.tables import CsvOption, print_rows, select_format
lazy from lucenepy.index.index import Index
lazy from lucenepy.search.facets.dimensions import PathFacet, RangeFacet
lazy from lucenepy.search.facets.drill_sideways import build_facet_filters
lazy from lucenepy.search.field_statistics import FieldStatistics
lazy from lucenepy.search.queries.match_all import MatchAllDocsQuery


def run_facets(
    index_directory: IndexOption,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="QUERY", help="Lucene's syntax. The default matches all.")
    ] = None,
    value_fields: Annotated[
        list[str] | None,
        typer.Option("--by", metavar="FIELD", help="Count by the values of a field. May be repeated."),
    ] = None,
    range_specs: Annotated[
        list[str] | None,
        typer.Option(
            "--ranges",
            metavar="FIELD=BOUNDS",
            help="Count between bounds, as in price=10,50. May be repeated.",
        ),
    ] = None,
    path_specs: Annotated[
        list[str] | None,
        typer.Option(
            "--paths",
            metavar="FIELD[=PARENT]",
            help="Count by paths such as a/b/c, below PARENT. May be repeated.",
        ),
    ] = None,
    depth: Annotated[int, typer.Option(min=1, help="The number of levels that --paths counts.")] = 1,
    separator: Annotated[str, typer.Option(help="The separator of --paths.")] = "/",
    selection_specs: Annotated[
        list[str] | None,
        typer.Option(
            "--select",
            metavar="FIELD=VALUE",
            help="Restrict the counts of the other fields to this value, range or path. May be repeated.",
        ),
    ] = None,
    statistics_fields: Annotated[
        list[str] | None,
        typer.Option(
            "--statistics",
            metavar="FIELD",
            help="Print a field's minimum, maximum, sum and mean instead of counts. May be repeated.",
        ),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Maximum values per field.")] = 10,
    subfield: SubfieldOption = None,
    filters: FiltersOption = None,
    fields: FieldsOption = None,
    all_words: AllWordsOption = False,
    lenient: LenientOption = False,
    timeout: Annotated[
        float | None, typer.Option(min=0, metavar="SECONDS", help="Fail if a search takes longer.")
    ] = None,
    as_csv: CsvOption = False,
    as_json: JsonOption = False,
) -> None:
    """Count the matches of a query by the values of fields, or summarize a field."""
    table_format = select_format(as_csv, as_json)
    facets: list[str | RangeFacet | PathFacet] = [
        *(value_fields or []),
        *map(_parse_ranges, range_specs or []),
    ]
    for field, _, parent in (spec.partition("=") for spec in path_specs or []):
        facets.append(PathFacet(field, parent or None, depth=depth, separator=separator))
    if bool(facets) == bool(statistics_fields):
        raise typer.BadParameter("pass either --statistics, or at least one of --by, --ranges and --paths")
    selected = defaultdict(list)
    for spec in selection_specs or []:
        field, value = _split_assignment("--select", spec)
        selected[field].append(value)
    query = " ".join(words) if words else MatchAllDocsQuery()

    with Index.open(index_directory) as index:
        options = build_query_options(index.schema, subfield, fields, filters, all_words, lenient)
        options["timeout"] = timeout
        searcher = index.searcher()
        if statistics_fields:
            options["filter"] = [*(filters or []), *build_facet_filters([], selected)]
            names = ["field", *(attribute.name for attribute in list_attributes(FieldStatistics))]
            rows = [
                (field, *astuple(searcher.compute_statistics(query, field, **options)))
                for field in statistics_fields
            ]
        else:
            counts = searcher.count_facets(query, facets, limit, selected=selected, **options)
            names = ["field", "value", "count"]
            rows = [(field, *item) for field in counts for item in counts[field].items()]
    print_rows(names, rows, table_format)


def _parse_ranges(spec: str) -> RangeFacet:
    """Return the ranges below, between and above the bounds in `spec`, with names such as `10..50`."""
    field, bounds = _split_assignment("--ranges", spec)
    if not all(values := [bound.strip() for bound in bounds.split(",")]):
        raise typer.BadParameter(f"has an empty bound in {spec!r}", param_hint="--ranges")
    pairs = pairwise(["", *values, ""])
    return RangeFacet(field, {f"{lower}..{upper}": (lower or None, upper or None) for lower, upper in pairs})


def _split_assignment(option: str, spec: str) -> tuple[str, str]:
    field, equals_sign, value = spec.partition("=")
    if not equals_sign:
        raise typer.BadParameter(f"must have a field name followed by '=', got {spec!r}", param_hint=option)
    return field, value
