"""The command `similar`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from lucenepy.cli.options import FiltersOption, IndexOption, JsonOption, SubfieldOption
from lucenepy.cli.output import format_id, print_notice, print_table
from lucenepy.cli.query_options import select_field
from lucenepy.cli.tables import CsvOption, TableFormat, print_rows, select_format
from lucenepy.errors import ArgumentError, NotFoundError
lazy from lucenepy.corpus.corpus import Corpus
lazy from lucenepy.document.paragraphs import BOOK_FIELD, get_book_field, has_paragraphs
lazy from lucenepy.index.index import Index
lazy from lucenepy.matrix.delta import DeltaModel
lazy from lucenepy.matrix.heat_map import MAX_LABELS, heat_map
lazy from lucenepy.matrix.models import BM25Model, TfIdfModel
lazy from lucenepy.matrix.vector_model import VectorModel
lazy from lucenepy.search.queries.boolean import BooleanQuery
lazy from lucenepy.search.queries.match_all import MatchAllDocsQuery
lazy from lucenepy.search.queries.term import TermQuery
lazy from lucenepy.search.query import Query

_MAX_SHARED_TERMS = 6
_MIN_SPEAKER_TOKENS = 1000  # the relative frequencies of a shorter text are mostly noise


def run_similar(
    index_directory: IndexOption,
    book: Annotated[str | None, typer.Argument(help="A book's id, path, file name or title.")] = None,
    subfield: SubfieldOption = None,
    field: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare this field instead of the first default.")
    ] = None,
    filters: FiltersOption = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="Maximum neighbours.")] = 10,
    tfidf: Annotated[bool, typer.Option("--tfidf", help="Weight terms by TF-IDF instead of BM25.")] = False,
    delta: Annotated[bool, typer.Option("--delta", help="Compare style, by cosine Delta.")] = False,
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="List the characters who speak most like this one.")
    ] = None,
    by_speaker: Annotated[bool, typer.Option("--speakers", help="Plot characters instead of books.")] = False,
    min_tokens: Annotated[
        int | None, typer.Option(min=1, help="Omit shorter texts. Default: 1000 for characters, else 1.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw every pair as a heat map, in a PNG, SVG or PDF.")
    ] = None,
    as_json: JsonOption = False,
    as_csv: CsvOption = False,
) -> None:
    """List the books most similar to a book, or plot all pairwise similarities. Likewise for characters."""
    table_format, by_speaker = select_format(as_csv, as_json), by_speaker or speaker is not None
    if book is None and speaker is None and plot is None:
        raise typer.BadParameter("BOOK, --speaker or --plot is required", param_hint="BOOK")
    if by_speaker and speaker is None and book is not None:
        raise typer.BadParameter(
            "cannot be used with BOOK; use --speaker or --filter", param_hint="--speakers"
        )
    if tfidf and delta:
        raise typer.BadParameter("cannot be used with --tfidf", param_hint="--delta")

    with Index.open(index_directory) as index:
        field_name, schema = select_field(index.schema, field, subfield), index.schema
        book_field = get_book_field(schema)
        titles = _load_titles(index)
        target = None if book is None else _resolve_book_id(book, titles)
        book_query = None if target is None or book_field is None else TermQuery(book_field, target)
        selection: Query | None = BooleanQuery(filter=map(index.parse, filters)) if filters else None
        if speaker is not None:
            target = _resolve_speaker(index, field_name, book_query or selection, book_field, speaker, titles)
        if selection and book_query:
            selection = BooleanQuery(should=[selection, book_query])
        model_type = DeltaModel if delta else TfIdfModel if tfidf else BM25Model
        if by_speaker or selection or min_tokens or has_paragraphs(schema):
            min_tokens = min_tokens or (_MIN_SPEAKER_TOKENS if by_speaker else 1)
            group_by = [book_field or BOOK_FIELD, "speaker"] if by_speaker else book_field or BOOK_FIELD
            matrix = Corpus(index, field_name, filter=selection).count_terms(
                group_by, min_token_count=min_tokens
            )
            if target is not None and target not in matrix.ids:
                raise ArgumentError(
                    f"{speaker or book!r} has fewer than --min-tokens {min_tokens:,} tokens in {field_name}"
                )
            model = model_type(matrix)
        else:
            model = model_type(index, field_name)
    if target is not None:
        _print_neighbours(model, target, titles, limit, by_speaker, table_format)
    if plot is not None:
        _save_heat_map(model, titles, by_speaker, plot)


def _print_neighbours(
    model: VectorModel,
    target: Any,
    titles: dict[Any, str],
    limit: int,
    by_speaker: bool,
    table_format: TableFormat,
) -> None:
    rows = []
    for neighbour, similarity in model.neighbours(target, limit):
        book_id, *speaker = neighbour if by_speaker else [neighbour]
        terms = [term for term, _ in model.contributions(target, neighbour, _MAX_SHARED_TERMS)]
        rows.append([similarity, *speaker, book_id, titles.get(book_id, ""), terms])
    if table_format != "text":
        print_rows(["similarity", *["speaker"] * by_speaker, "id", "title", "terms"], rows, table_format)
    elif limit and not rows:
        print_notice(f"No other {'character' if by_speaker else 'document'} has a similarity above 0.")
    else:
        print_table(
            [f"{similarity:.3f}", *speaker, title or format_id(book_id), terms]
            if by_speaker
            else [f"{similarity:.3f}", title, format_id(book_id), terms]
            for similarity, *speaker, book_id, title, terms in rows
        )


def _save_heat_map(model: VectorModel, titles: dict[Any, str], by_speaker: bool, path: Path) -> None:
    def format_book(book_id: Any) -> str:
        return titles.get(book_id) or os.path.basename(str(book_id))

    labels = [f"{key[1]} ({format_book(key[0])})" if by_speaker else format_book(key) for key in model.ids]
    figure = heat_map(model, labels)
    try:
        figure.savefig(path, dpi=150)
    except ValueError as error:
        raise ArgumentError(f"cannot write {path}: {error}") from None
    if len(model) > MAX_LABELS:
        print_notice(
            f"The plot has no labels, because it has over {MAX_LABELS} rows. Narrow it with --filter."
        )
    print_notice(f"Wrote {path}.")


def _load_titles(index: Index) -> dict[Any, str]:
    """Return the title of each book by its id."""
    if not has_paragraphs(index.schema):
        return {hit.id: str(hit.get("title", "")) for hit in index.search(MatchAllDocsQuery(), len(index))}
    return {
        book_id: str(index.search(TermQuery(BOOK_FIELD, book_id), 1)[0].get("title", ""))
        for book_id in index.facets(MatchAllDocsQuery(), BOOK_FIELD, None)
    }


def _resolve_speaker(
    index: Index,
    field_name: str,
    selection: Query | None,
    book_field: str | None,
    name: str,
    titles: dict[Any, str],
) -> tuple[Any, str]:
    """Return the book id and the label of the character `name` in the documents that match `selection`."""
    corpus = Corpus(index, field_name, filter=selection, within={"speaker": name})
    candidates: list[tuple[Any, str]] = corpus.count_terms([book_field or BOOK_FIELD, "speaker"]).ids
    if not candidates:
        raise NotFoundError(f"--speaker {name!r} has no tokens in {field_name} of the selected books")
    if len(candidates) > 1:
        books = " and ".join(repr(titles.get(book_id) or book_id) for book_id, _ in candidates[:2])
        raise ArgumentError(
            f"--speaker {name!r} speaks in {len(candidates)} books, such as {books}; add BOOK"
        )
    return candidates[0]


def _resolve_book_id(book: str, titles: dict[Any, str]) -> Any:
    """Return the id that `book` matches: as an id or path, else as a file name, else as a title."""
    folded_name = book.casefold()
    exact_ids = {book, os.path.abspath(book), os.path.realpath(book)}
    matching_ids = (
        [document_id for document_id in titles if str(document_id) in exact_ids]
        or [
            document_id
            for document_id in titles
            if folded_name in (Path(str(document_id)).name.casefold(), Path(str(document_id)).stem.casefold())
        ]
        or [document_id for document_id, title in titles.items() if title.casefold() == folded_name]
    )
    if len(matching_ids) > 1:
        raise ArgumentError(
            f"{book!r} matches {len(matching_ids)} documents, such as {matching_ids[0]} and {matching_ids[1]}"
        )
    if not matching_ids:
        raise NotFoundError(f"no document has the id, file name or title {book!r}")
    return matching_ids[0]
