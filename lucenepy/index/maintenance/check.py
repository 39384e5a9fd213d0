"""Index verification: file checksums, and stored statistics against a recount of the postings."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lucenepy.document.schema import Field
from lucenepy.errors import CorruptIndexError, IndexFormatError, PluginError
from lucenepy.index.index import Index, resolve_directory
from lucenepy.index.maintenance.info import scan_postings_in_chunks
from lucenepy.index.manifest import Manifest
from lucenepy.reader.annotations import get_annotation_reader, list_annotation_names
from lucenepy.reader.vector_values import get_vector_values
from lucenepy.search.searcher import Searcher
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.storage.directory import commits
from lucenepy.storage.directory.commits import Commit


@dataclass(frozen=True)
class CheckReport:
    """The result of `check_index`.

    Attributes:
        problems: One message per problem, naming the file or field.
        files: The number of files in the commit, or 0 if the commit cannot be read.
        documents: The number of live documents, or 0 if the index cannot be opened.
    """

    problems: tuple[str, ...]
    files: int = 0
    documents: int = 0

    @property
    def ok(self) -> bool:
        """Whether there are no problems."""
        return not self.problems


def check_index(directory: str | os.PathLike[str]) -> CheckReport:
    """Verify the checksums, field lengths, stored documents and analyzers of the latest commit.

    Args:
        directory: The index directory, which is not modified.

    Returns:
        A report of the problems. Corruption is reported there, not raised.

    Raises:
        IndexNotFoundError: `directory` contains no index.
        IndexFormatError: The index has a newer format version.
    """
    path = resolve_directory(directory)
    try:
        commit = commits.read_commit(path)
        while (problems := tuple(_check_files(path, commit))) and commit != (
            latest_commit := commits.read_commit(path)
        ):
            commit = latest_commit  # a concurrent commit may have deleted files of the earlier one
    except CorruptIndexError as error:
        return CheckReport((str(error),))
    file_count = len(commit.files) + 1  # meta.json
    if problems:
        return CheckReport(problems, file_count)
    try:
        with Index.open(path) as index:
            searcher = index.searcher()
            return CheckReport(tuple(_check_consistency(index.manifest, searcher)), file_count, len(searcher))
    except (CorruptIndexError, PluginError) as error:
        return CheckReport((str(error),), file_count)


def _check_files(directory: Path, commit: Commit) -> Iterator[str]:
    for name in sorted(commit.files):
        try:
            if name == commit.manifest_name:
                commits.read_manifest(directory, name)
            else:
                commits.open_segment_file(directory, name).verify()
        except (CorruptIndexError, IndexFormatError) as error:
            yield str(error)


def _check_consistency(manifest: Manifest, searcher: Searcher) -> Iterator[str]:
    snapshot = searcher.snapshot
    if len(np.unique(snapshot.insertion_order.read_keys(snapshot.documents.live_doc_ids))) != len(searcher):
        yield "some documents have the same number in the order of addition"
    for field in searcher.schema.fields.values():
        if field.type.is_tokenized and field.indexed:
            yield from _check_token_counts(searcher, field.name)
            yield from _check_annotations(searcher, field)
        if field.vector:
            yield from _check_vectors(searcher, field)
        for subfield in field.indexed_subfields:
            yield from _check_token_counts(searcher, f"{field.name}.{subfield.name}")
    id_field = searcher.schema.fields.get(searcher.schema.id_field or "")
    yield from _check_stored_documents(searcher, id_field)
    try:
        manifest.verify_analyzers(searcher, verify_all=True)
    except PluginError as error:
        yield str(error)


def _check_token_counts(searcher: Searcher, field_name: str) -> Iterator[str]:
    reader = searcher.context.get_field_reader(field_name)
    token_counts = np.zeros(searcher.snapshot.max_doc)
    for scan in scan_postings_in_chunks(reader):
        token_counts += np.bincount(scan.doc_ids, scan.freqs, len(token_counts))
    if mismatch_count := np.count_nonzero(token_counts != reader.token_counts):
        yield (
            f"in field {field_name!r}, the recorded length of {mismatch_count:,} documents "
            "does not match their postings"
        )


def _check_vectors(searcher: Searcher, field: Field) -> Iterator[str]:
    values = get_vector_values(searcher.snapshot, field)
    if not np.array_equal(values.doc_ids, searcher.context.get_field_reader(field.name).docs_with_value):
        yield f"in field {field.name!r}, the vectors do not match the documents that have a value"


def _check_annotations(searcher: Searcher, field: Field) -> Iterator[str]:
    for name in list_annotation_names(searcher.snapshot, field):
        try:
            get_annotation_reader(searcher.snapshot, field, name)
        except CorruptIndexError as error:
            yield f"in field {field.name!r}, {error}"


def _check_stored_documents(searcher: Searcher, id_field: Field | None) -> Iterator[str]:
    """Read every stored document, and compare its stored id with its indexed id."""
    context = searcher.context
    id_terms: dict[int, str] = {}
    if id_field:
        scan = context.get_field_reader(id_field.name).scan_postings()
        id_terms = dict(
            zip(scan.doc_ids.tolist(), map(scan.terms.__getitem__, scan.term_ids.tolist()), strict=True)
        )
        if not len(scan.terms) == len(scan.doc_ids) == len(id_terms) == len(searcher):
            yield f"id_field {id_field.name!r} does not have exactly one unique value per document"
    unreadable_count = mismatch_count = 0
    for doc_id in searcher.snapshot.documents.live_doc_ids.tolist():
        try:
            document = read_stored_document(context, doc_id)
            dict(document)
            if id_field and id_field.encode_term(document[id_field.name]) != id_terms[doc_id]:
                mismatch_count += 1
        except ValueError, LookupError:
            unreadable_count += 1
    if unreadable_count or mismatch_count:
        yield (
            f"{unreadable_count:,} stored documents cannot be read, "
            f"and {mismatch_count:,} have an id that differs from the indexed id"
        )
