"""Synchronizes an index with files and directories."""

from dataclasses import replace

from lucenepy.analysis.annotated_text import SPEAKER_ANNOTATION
from lucenepy.errors import ArgumentError, ConfigError
from lucenepy.index.index import Index
from lucenepy.index.maintenance.reindex import reindex
from lucenepy.index.sync_state import MetadataState, invalidate_sync_state, read_sync_state
from lucenepy.sources.decoding import validate_encoding
from lucenepy.sources.directories import FileListing, Source, Sources
from lucenepy.sources.fields import CHUNK_FIELDS, PARAGRAPH_FIELDS, find_field_without_speakers
from lucenepy.sources.metadata import MetadataJoin, infer_missing_fields, load_metadata
from lucenepy.sources.moves import RemovalPlan, plan_removals
from lucenepy.sources.sync_report import SyncReport
from lucenepy.sources.synchronizer import ProgressCallback, ReadOptions, Synchronizer
from lucenepy.util.validation import validate_flag


def index_files(
    index: Index,
    sources: Sources,
    *,
    encoding: str | None = None,
    paragraphs: bool | None = None,
    chunk_size: int | None = None,
    chunk_overlap: int | None = None,
    strip_boilerplate: bool | None = None,
    metadata: Source | None = None,
    speakers: bool = False,
    prune: bool = False,
    progress: ProgressCallback | None = None,
) -> SyncReport:
    """Index new, modified and moved files, and delete the documents of deleted files, in one commit.

    If the options need fields that the index lacks, they are added in that commit.
    If `speakers` needs its annotator, the index is first rebuilt with it.

    Args:
        index: An index that has an `id_field`; see `config_for_files`.
        sources: The path of a file or directory, or several paths.
        encoding: The encoding of the files. By default it is detected for each file.
        paragraphs: Whether each paragraph is a document. The default is the setting of earlier runs.
        chunk_size: If set, each chunk of at most this many characters is a document, with the extra fields
            `book`, `chunk` and `offset`; see `split_chunks`. The default is the setting of earlier runs,
            unless `paragraphs` is given.
        chunk_overlap: The maximum overlap of consecutive chunks. The default is a fifth of `chunk_size`.
        strip_boilerplate: Whether to remove licences, imprints and transcribers' notes. The default is the
            setting of earlier runs, or else true.
        metadata: The path of a CSV, TSV or JSON table with a column of file names. Its other columns become
            fields of those books. The default is the table of earlier runs.
        speakers: Whether to add the annotator `speaker` to the body field. Later runs keep it.
        prune: Whether to also delete the documents of all files outside `sources`, and of a source
            directory that has become empty.
        progress: Called with the number of bytes read and the total number to read.

    Returns:
        The file counts and the errors. A file that cannot be read keeps its existing documents.

    Raises:
        ArgumentError: `sources`, `metadata`, `encoding` or a chunk option is invalid, the index has no
            `id_field`, or documents are split and the `id_field` is not a keyword.
        SourceError: The metadata table cannot be read.
        ConfigError: The new fields would exceed the limit on their number.
        CorruptIndexError: The sync state file in the index directory is corrupt.
    """
    validate_encoding(encoding)
    validate_flag("speakers", speakers)
    options = ReadOptions(encoding, paragraphs, strip_boilerplate).with_chunks(chunk_size, chunk_overlap)
    report = SyncReport()
    listing = FileListing(sources, report.errors.append)
    table = load_metadata(metadata, read_sync_state(index.path).metadata, listing, report.notices.append)
    report.skipped_files = listing.skipped_files
    prune = prune and not report.errors
    sync_listing(index, listing, options, table, report, speakers=speakers, prune=prune, progress=progress)
    return report


def sync_listing(
    index: Index,
    listing: FileListing,
    options: ReadOptions,
    table: MetadataState | None,
    report: SyncReport,
    *,
    plan: RemovalPlan | None = None,
    speakers: bool = False,
    prune: bool = False,
    progress: ProgressCallback | None = None,
) -> None:
    """Update `index` and fill `report`. A shard is given the `plan` that was made for all shards."""
    if index.schema.id_field is None:
        raise ArgumentError("index_files requires an index with an id_field; config_for_files adds one")
    id_field = index.schema.fields[index.schema.id_field]
    if (options.paragraphs or options.chunk_size) and not id_field.type.has_string_terms:
        option = "paragraphs=True" if options.paragraphs else "chunk_size"
        raise ArgumentError(
            f"{option} requires a keyword id_field, but {id_field.name!r} has type {id_field.type}"
        )
    if options.chunk_size or (options.paragraphs and not read_sync_state(index.path).has_paragraphs):
        location_fields = CHUNK_FIELDS if options.chunk_size else PARAGRAPH_FIELDS
        report.added_fields = {
            name: type_name for name, type_name in location_fields.items() if name not in index.schema.fields
        }
    if table:
        metadata_fields = infer_missing_fields(table, index.schema, report.notices.append)
        table = replace(table, added_fields=list(dict.fromkeys([*table.added_fields, *metadata_fields])))
        report.added_fields |= metadata_fields
    if speakers and (field_name := find_field_without_speakers(index.schema)):
        _add_speaker_annotator(index, field_name)
    with index.writer() as writer:
        old_state = read_sync_state(index.path)
        writer.add_fields(report.added_fields)
        if plan is None:
            plan = plan_removals(old_state.files, listing, prune)
            report.errors += plan.errors
        join = MetadataJoin(table, writer.schema) if table else None
        synchronizer = Synchronizer(index, writer, old_state, plan, options, join, report)
        synchronizer.sync_files(listing, progress)
        synchronizer.commit(table)


def _add_speaker_annotator(index: Index, field_name: str) -> None:
    config = index.config
    config["fields"][field_name].setdefault("annotators", []).append(SPEAKER_ANNOTATION)
    try:
        reindex(index.path, config)
    except ConfigError as error:
        raise ConfigError(
            f"cannot add speakers to the index; create a new index with them: {error}"
        ) from None
    if read_sync_state(index.path).has_chunks:  # attribution needs the whole book, so read it again
        with index.writer():
            invalidate_sync_state(index.path)
