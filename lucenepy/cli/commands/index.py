"""The commands `index` and `reindex`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from lucenepy.cli.options import (
    ConfigOption,
    IndexArgument,
    IndexOption,
    OptionalIndexOption,
    parse_component_entry,
    resolve_index_directory,
)
from lucenepy.cli.output import format_id, print_error, print_notice, print_output, show_progress_bar
from lucenepy.display.text import format_count
from lucenepy.errors import ConfigError, IndexExistsError, SourceError
lazy from lucenepy.analysis.annotated_text import SPEAKER_ANNOTATION
lazy from lucenepy.index.index import Index
lazy from lucenepy.index.maintenance.reindex import reindex
lazy from lucenepy.index.manifest import Manifest
lazy from lucenepy.index.sync_state import read_sync_state
lazy from lucenepy.sources.chunks import validate_chunk_options
lazy from lucenepy.sources.decoding import validate_encoding
lazy from lucenepy.sources.embedding_field import add_embedding_field
lazy from lucenepy.sources.fields import CHUNK_FIELDS, EMBEDDING_FIELD, config_for_files, matches_file_config
lazy from lucenepy.sources.sync import index_files
lazy from lucenepy.sources.sync_report import SyncReport
lazy from lucenepy.sources.table_inference import infer_config
lazy from lucenepy.storage.directory.commits import read_commit

_MAX_LISTED_FILES = 5


def run_index(
    sources: Annotated[
        list[Path], typer.Argument(metavar="SOURCE", readable=False, help="Files and directories.")
    ],
    index_directory: IndexOption,
    config: ConfigOption = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, instead of detecting it.")
    ] = None,
    paragraphs: Annotated[
        bool | None,
        typer.Option(
            "--paragraphs/--whole",
            help="Index each paragraph, or each book, as a document. Default: as before, else --whole.",
        ),
    ] = None,
    chunk_size: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Index chunks of at most N characters. Default: as before."),
    ] = None,
    chunk_overlap: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="The chunks' maximum overlap. Default: a fifth of their size."),
    ] = None,
    embedder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Embed each document's body, now and in later runs, for search --semantic and --hybrid.",
        ),
    ] = None,
    strip_boilerplate: Annotated[
        bool | None,
        typer.Option(
            "--strip-boilerplate/--keep-boilerplate",
            help="Remove or keep licences and transcribers' notes. Default: as before, else remove.",
        ),
    ] = None,
    metadata: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table with a column of file names. Its other columns become fields."
        ),
    ] = None,
    speakers: Annotated[
        bool,
        typer.Option("--speakers", help="Attribute quotations to speakers, in earlier and later runs too."),
    ] = False,
    prune: Annotated[
        bool,
        typer.Option(
            "--prune", help="Also remove the documents of files outside these sources, or in an empty source."
        ),
    ] = False,
) -> None:
    """Index books, tables and archives of them.

    The default fields are id (the path), title, author and body. Without --config, the other columns of
    JSON and CSV files get inferred fields. A later run adds new files, replaces
    modified or moved files and removes files that were deleted from the given directories. If a file
    cannot be read, the others are indexed and the exit status is 1.
    """
    validate_encoding(encoding)
    validate_chunk_options(paragraphs, chunk_size, chunk_overlap)
    if not any(os.path.lexists(source.expanduser()) for source in sources):
        raise SourceError(f"no such file or directory: {', '.join(map(str, sources))}")
    if metadata and not metadata.expanduser().is_file():
        raise SourceError(f"--metadata: no such file: {metadata}")
    new_config: str | dict[str, Any] | None = config
    if not (config or Index.exists(index_directory)):
        new_config, types_by_name = infer_config(sources, encoding, metadata, bool(paragraphs))
        if types_by_name:
            print_notice(f"Inferred the fields {_format_fields(types_by_name)}. Choose others with --config.")
    embedder_entry = None if embedder is None else parse_component_entry("--embedder", embedder)
    if embedder_entry is not None and new_config and not Index.exists(index_directory):
        new_config = add_embedding_field(new_config, embedder_entry)
    with _open_or_create_index(index_directory, config, new_config, paragraphs) as index:
        if embedder_entry is not None:
            _embed_indexed_documents(index, embedder_entry)
        with show_progress_bar("Indexing") as progress:
            report = index_files(
                index,
                sources,
                encoding=encoding,
                paragraphs=paragraphs,
                chunk_size=chunk_size,
                chunk_overlap=chunk_overlap,
                strip_boilerplate=strip_boilerplate,
                metadata=metadata,
                speakers=speakers,
                prune=prune,
                progress=progress,
            )
        _print_report(report, len(index))
    if report.errors:
        raise typer.Exit(1)


def _embed_indexed_documents(index: Index, embedder_entry: object) -> None:
    """Rebuild `index` with the embedder, unless it has it already."""
    if (new_config := add_embedding_field(index.config, embedder_entry)) != index.config:
        with show_progress_bar("Embedding") as progress:
            reindex(index.path, new_config, progress=progress)


def run_reindex(
    directory_argument: IndexArgument = None,
    index_directory: OptionalIndexOption = None,
    config: ConfigOption = None,
    drop: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="A field that may be dropped. May be repeated.")
    ] = None,
) -> None:
    """Rebuild an index from its stored fields.

    Without --config it keeps its configuration. Searches see the old index until the new one is complete.
    """
    index_directory = resolve_index_directory(directory_argument, index_directory).expanduser()
    new_config = _add_file_fields(config, index_directory, drop or []) if config else None
    with show_progress_bar("Reindexing") as progress:
        document_count = reindex(index_directory, new_config, drop=drop or (), progress=progress)
    print_output(f"Reindexed {format_count(document_count, 'document')}.")


def _add_file_fields(config: str, index_directory: Path, dropped_fields: list[str]) -> str | dict[str, Any]:
    """Add to `config` the fields that `index` and its options created, and its speakers."""
    state = read_sync_state(index_directory)
    if not state.files:
        return config
    new_config = config_for_files(config, paragraphs=state.has_paragraphs)
    manifest = Manifest(index_directory, read_commit(index_directory).manifest_name)
    for name, settings in manifest.data["config"]["fields"].items():
        if state.metadata and name in state.metadata.added_fields and name not in dropped_fields:
            new_config["fields"].setdefault(name, settings["type"])
        is_chunk_field = name in CHUNK_FIELDS and state.has_chunks
        is_embedding = name == EMBEDDING_FIELD and settings.get("source") in new_config["fields"]
        if (is_chunk_field or is_embedding) and name not in dropped_fields:
            new_config["fields"].setdefault(name, settings)
        new_settings = new_config["fields"].get(name)
        is_text = isinstance(new_settings, dict) and "analyzer" in new_settings
        if is_text and SPEAKER_ANNOTATION in settings.get("annotators", ()):
            new_settings.setdefault("annotators", [SPEAKER_ANNOTATION])
    return new_config


def _open_or_create_index(
    index_directory: Path,
    config: str | None,
    new_config: str | dict[str, Any] | None,
    paragraphs: bool | None,
) -> Index:
    """Open or create the index. If `config` is given, an existing index must have that configuration."""
    if not Index.exists(index_directory):
        try:
            return Index.create(
                index_directory, config_for_files(new_config or "dialogue", paragraphs=bool(paragraphs))
            )
        except IndexExistsError:
            if not Index.exists(index_directory):  # otherwise another process has just created it
                raise IndexExistsError(
                    f"{index_directory} is neither an index nor empty: specify a new directory"
                ) from None
    index = Index.open(index_directory)
    if config and not matches_file_config(index.config, config, read_sync_state(index.path)):
        raise ConfigError(
            f"the index in {index_directory} has a configuration other than {config}: omit --config, "
            "or change it first with `lucenepy reindex`"
        )
    return index


def _format_names(names: Sequence[str | Path]) -> str:
    suffix = ", ..." if len(names) > _MAX_LISTED_FILES else ""
    return ", ".join(map(format_id, names[:_MAX_LISTED_FILES])) + suffix


def _format_fields(types_by_name: dict[str, str]) -> str:
    return ", ".join(f"{name} ({type_name})" for name, type_name in types_by_name.items())


def _print_report(report: SyncReport, document_count: int) -> None:
    for error in report.errors:
        print_error(error)
    names_by_message = defaultdict(list)
    for notice in report.notices:
        names_by_message[notice.message].append(notice.name)
    for message, names in names_by_message.items():
        file_count = f" ({len(names):,} files)" if len(names) > 1 else ""
        print_notice(f"{_format_names(names)}{file_count}: {message}")
    if files := report.skipped_files:
        print_notice(
            f"Skipped {format_count(len(files), 'file')} of unsupported format: {_format_names(files)}"
        )
    if report.added_fields:
        print_notice(f"Added the fields {_format_fields(report.added_fields)}.")
    if rows := report.unmatched_rows:
        print_notice(f"No book matches {format_count(len(rows), 'metadata row')}: {_format_names(rows)}")
    if files := report.unmatched_files:
        print_notice(f"No metadata row matches {format_count(len(files), 'book')}: {_format_names(files)}")
    if report.ignored_columns:
        print_notice(
            f"Ignored the columns {', '.join(report.ignored_columns)}: add fields for them with --config."
        )
    move_summary = f"{report.moved:,} moved, " if report.moved else ""
    error_summary = f", {format_count(len(report.errors), 'error')}" if report.errors else ""
    print_output(
        f"Files: {report.added:,} added, {report.replaced:,} replaced, {report.removed:,} removed, "
        f"{move_summary}{report.unchanged:,} unchanged{error_summary}. "
        f"The index has {format_count(document_count, 'document')}."
    )
