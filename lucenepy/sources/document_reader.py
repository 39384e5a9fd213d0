"""Reads documents from files and directories."""

from collections.abc import Iterator
from pathlib import Path

from lucenepy.document.schema import Schema
from lucenepy.index.writing.document_validator import Document
from lucenepy.sources.chunks import validate_chunk_options
from lucenepy.sources.decoding import validate_encoding
from lucenepy.sources.directories import FileListing, Sources
from lucenepy.sources.fields import RecordMapper
from lucenepy.sources.formats import FileReader, make_source_error
from lucenepy.sources.records import ErrorHandler, NoticeHandler, raise_error


def read_documents(
    sources: Sources,
    *,
    encoding: str | None = None,
    paragraphs: bool = False,
    chunk_size: int | None = None,
    chunk_overlap: int | None = None,
    strip_boilerplate: bool = True,
    schema: Schema | None = None,
    on_error: ErrorHandler = raise_error,
    on_notice: NoticeHandler = lambda notice: None,
) -> Iterator[Document]:
    """Read a document from each book, and from each row of a table.

    Args:
        sources: The path of a file or directory, or several paths.
        encoding: The encoding of the files. By default it is detected for each file.
        paragraphs: Whether each paragraph is a document, with the extra fields `book`, `paragraph` and
            `offset`.
        chunk_size: If set, each chunk of at most this many characters is a document, with the extra fields
            `book`, `chunk` and `offset`; see `split_chunks`.
        chunk_overlap: The maximum overlap of consecutive chunks. The default is a fifth of `chunk_size`.
        strip_boilerplate: Whether to remove licences, imprints and transcribers' notes.
        schema: An index's schema. If it is given, the documents have only its fields.
        on_error: Called with a SourceError for each file or row that cannot be read. The default raises it.
        on_notice: Called with a `Notice` for each problem that does not prevent reading a file.

    Yields:
        Documents. That of a book has `id` (its absolute path), `title`, `body` and, if known, `author`.

    Raises:
        ArgumentError: `sources`, `encoding` or a chunk option is invalid.
        SourceError: A file or row cannot be read, and `on_error` is the default.
    """
    validate_encoding(encoding)
    chunking = validate_chunk_options(paragraphs, chunk_size, chunk_overlap)
    mapper = RecordMapper(schema)
    for path in FileListing(sources, on_error).files:
        reader = FileReader(
            encoding, mapper.is_field, on_error, strip_boilerplate=strip_boilerplate, on_notice=on_notice
        )
        for document in iterate_file_documents(path, reader, mapper):
            yield from mapper.split_document(document, paragraphs, *chunking)


def iterate_file_documents(path: Path, reader: FileReader, mapper: RecordMapper) -> Iterator[Document]:
    last_message = None
    for record in reader.read_file(path):
        try:
            document = mapper.create_document(record)
        except ValueError as error:
            if str(error) != last_message:  # report an error that repeats in consecutive rows once
                reader.on_error(make_source_error(record.name, error))
            last_message = str(error)
        else:
            yield document
