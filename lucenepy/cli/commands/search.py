"""The command `search`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from lucenepy.cli.options import (
    QUERY_HELP,
    AllWordsOption,
    ChapterOption,
    FieldsOption,
    FiltersOption,
    IndexOption,
    JsonOption,
    LenientOption,
    SpeakerOption,
    SubfieldName,
    SubfieldOption,
    WithinOption,
    build_within,
    parse_component_entry,
)
from lucenepy.cli.output import print_error, print_notice
from lucenepy.cli.query_options import build_query_options
from lucenepy.display.text import format_count
from lucenepy.errors import ArgumentError, LucenepyError, QueryError
lazy from lucenepy.cli.results import print_hits
lazy from lucenepy.document.schema import Schema
lazy from lucenepy.index.index import Index
lazy from lucenepy.search.collectors import PositiveScoresOnlyCollector, TopScoreDocCollector
lazy from lucenepy.search.hits import Hits
lazy from lucenepy.search.parser.escaping import escape
lazy from lucenepy.search.queries.fusion import ReciprocalRankFusionQuery
lazy from lucenepy.search.queries.spoken_share import by_spoken_share
lazy from lucenepy.search.queries.vectors import KnnFloatVectorQuery
lazy from lucenepy.search.query import Query
lazy from lucenepy.search.search_options import QueryOptions
lazy from lucenepy.sources.trec import read_queries, trec_run
lazy from lucenepy.util.validation import INT_MAX

_MIN_WINDOW_SIZE = 100  # fixed, so that the pages within it come from one ranking


def run_search(
    index_directory: IndexOption,
    words: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help=QUERY_HELP)] = None,
    subfield: SubfieldOption = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the explanation of each score.")] = False,
    as_json: JsonOption = False,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=0, help="Maximum hits: 10, or 1000 with --queries.")
    ] = None,
    offset: Annotated[int, typer.Option(min=0, help="Skip this many hits.")] = 0,
    after: Annotated[
        str | None, typer.Option(metavar="CURSOR", help="Resume after the hit that has this cursor.")
    ] = None,
    cursors: Annotated[bool, typer.Option("--cursors", help="Print cursors, for --after.")] = False,
    snippets: Annotated[int, typer.Option(min=0, help="Maximum snippets per field.")] = 3,
    sort: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD", help="Sort by a field; -FIELD descends. May be repeated."),
    ] = None,
    collapse: Annotated[
        str | None, typer.Option(metavar="FIELD", help="Show only the first hit for each value of a field.")
    ] = None,
    filters: FiltersOption = None,
    speakers: SpeakerOption = None,
    chapters: ChapterOption = None,
    conditions: WithinOption = None,
    fields: FieldsOption = None,
    all_words: AllWordsOption = False,
    lenient: LenientOption = False,
    similarity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Such as classic, or 'bm25: {k1: 0.9, b: 0.4}'.")
    ] = None,
    spoken_share: Annotated[
        bool,
        typer.Option(
            "--spoken-share",
            help="Rank as the dialogue tutorial does: TF-IDF times the spoken share of the occurrences.",
        ),
    ] = False,
    semantic: Annotated[
        bool, typer.Option("--semantic", help="Rank by the similarity of embeddings. QUERY is plain text.")
    ] = False,
    hybrid: Annotated[
        bool,
        typer.Option("--hybrid", help="Fuse the rankings by words and by embeddings. QUERY is plain text."),
    ] = False,
    vector_field: Annotated[
        str | None, typer.Option(metavar="FIELD", help="The field with the embeddings, if there are several.")
    ] = None,
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Search for each query of a file, and print a TREC run."),
    ] = None,
    run: Annotated[Path | None, typer.Option(metavar="FILE", help="Write that run to a file.")] = None,
    syntax: Annotated[
        bool,
        typer.Option("--syntax", help="With --queries or --hybrid, read Lucene's syntax, not plain words."),
    ] = False,
) -> None:
    """Search an index. With no query, read queries from stdin, one per line."""
    paging_options: dict[str, object] = {"--after": after, "--cursors": cursors, "--collapse": collapse}
    if queries:
        single_query_options = {
            "QUERY": words,
            "--explain": explain,
            "--json": as_json,
            "--offset": offset,
            "--sort": sort,
        }
        _reject_options("--queries", single_query_options | paging_options | {"--spoken-share": spoken_share})
    else:
        _reject_options(
            "a single query; it requires --queries", {"--run": run, "--syntax": syntax and not hybrid}
        )
    if semantic:
        lexical_options = {"--in": subfield, "--field": fields, "--all": all_words, "--syntax": syntax}
        _reject_options("--semantic", {**lexical_options, "--similarity": similarity, "--hybrid": hybrid})
    if semantic or hybrid:
        _reject_options("--semantic or --hybrid", {"--spoken-share": spoken_share})
    else:
        _reject_options(
            "a lexical search; it requires --semantic or --hybrid", {"--vector-field": vector_field}
        )
    if spoken_share:
        _reject_options(
            "--spoken-share",
            {**paging_options, "--sort": sort, "--in narration": subfield is SubfieldName.narration},
        )
        subfield, similarity = None, similarity or "dialogueAware"

    with Index.open(index_directory) as index:
        options = build_query_options(index.schema, subfield, fields, filters, all_words, lenient)
        options["within"] = build_within(speakers, chapters, conditions)
        if similarity:
            options["similarity"] = parse_component_entry("--similarity", similarity)
        hit_limit = (1000 if queries else 10) if limit is None else limit
        field_name = _select_vector_field(index.schema, vector_field) if semantic or hybrid else None
        source_field = index.schema.embedders[field_name].source if field_name else None

        def build_query(text: str) -> str | Query:
            if not field_name:
                return text
            return _build_vector_query(text, field_name, offset + hit_limit, hybrid, syntax)

        if queries:
            _write_run(index, queries, run, hit_limit, syntax, options, build_query)
            return

        def run_query(query: str) -> None:
            if spoken_share:
                hits = _search_by_spoken_share(index, query, offset + hit_limit, options)[offset:]
            else:
                hits = index.search(
                    build_query(query),
                    hit_limit,
                    offset,
                    sort=sort or None,
                    after=after,
                    collapse=collapse,
                    **options,
                )
            print_hits(
                hits, offset + 1, snippets, explain, as_json, cursors or after is not None, source_field
            )

        if words:
            run_query(" ".join(words))
        else:
            _run_query_loop(run_query, len(index))


def _reject_options(context: str, values_by_option: dict[str, object]) -> None:
    """Raise a usage error if any of `values_by_option` is set, because it conflicts with `context`."""
    for name in filter(values_by_option.get, values_by_option):
        raise typer.BadParameter(f"cannot be used with {context}", param_hint=name)


def _select_vector_field(schema: Schema, name: str | None) -> str:
    """Return the field that --semantic and --hybrid search, which is `name` if that is given."""
    if not schema.embedders:
        raise QueryError("the index has no embeddings; add them with `lucenepy index --embedder NAME`")
    if name is None and len(schema.embedders) == 1:
        return next(iter(schema.embedders))
    if name not in schema.embedders:
        raise QueryError(f"--vector-field must name a field with an embedder: {', '.join(schema.embedders)}")
    return name


def _build_vector_query(text: str, field: str, hit_count: int, hybrid: bool, syntax: bool) -> Query:
    window_size = min(max(_MIN_WINDOW_SIZE, hit_count), INT_MAX)
    nearest = KnnFloatVectorQuery(field, text, window_size)
    if not hybrid:
        return nearest
    return ReciprocalRankFusionQuery([text if syntax else escape(text), nearest], window_size=window_size)


def _search_by_spoken_share(index: Index, text: str, limit: int, options: QueryOptions) -> Hits:
    unfiltered_options: QueryOptions = {**options, "filter": None, "within": None}
    query = by_spoken_share(index.parse(text, **unfiltered_options), index.schema)
    collector = PositiveScoresOnlyCollector(TopScoreDocCollector(min(limit, len(index))))
    return index.collect(query, collector, **options)


def _write_run(
    index: Index,
    queries_path: Path,
    run_path: Path | None,
    limit: int,
    syntax: bool,
    options: QueryOptions,
    build_query: Callable[[str], str | Query],
) -> None:
    queries = {query_id: build_query(text) for query_id, text in read_queries(queries_path).items()}
    lines = trec_run(index, queries, limit, syntax=syntax, **options)
    if run_path is None:
        sys.stdout.writelines(lines)
    elif run_path.exists() and run_path.samefile(queries_path):
        raise ArgumentError(f"--run would overwrite the --queries file {queries_path}")
    else:
        run_path.write_text("".join(lines), encoding="utf-8")  # written only after every query has succeeded
        print_notice(f"Wrote {format_count(len(queries), 'ranking')} to {run_path}.")


def _run_query_loop(run_query: Callable[[str], None], document_count: int) -> None:
    """Call `run_query` on each line of stdin. After an error, continue; for piped input, then exit with 1."""
    is_interactive, has_failed = sys.stdin.isatty(), False
    if is_interactive:
        with suppress(ImportError):
            import readline  # noqa: F401  (optional; enables line editing and history in input())
        print_notice(
            f"The index has {format_count(document_count, 'document')}. Type a query, or Ctrl-D to exit."
        )
    while True:
        try:
            if query := input("search> " if is_interactive else "").strip("\ufeff \t\r"):
                run_query(query)
        except EOFError:
            break
        except (LucenepyError, UnicodeDecodeError) as error:
            print_error(error)
            has_failed = True
        except KeyboardInterrupt:
            if not is_interactive:
                raise
            print_notice("")
    if is_interactive:
        print_notice("")
    elif has_failed:
        raise typer.Exit(1)
