"""Index statistics: fields, file sizes, segments and most frequent terms."""

import heapq
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from lucenepy.document.field_types import Value
from lucenepy.index.index import Index
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.searcher import Searcher
from lucenepy.storage.codec.postings import PostingsScan
from lucenepy.storage.directory import commits
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import validate_count, validate_list

_MAX_SCAN_CHUNKS = 1000


@dataclass(frozen=True)
class FieldInfo:
    """The statistics of a field or subfield, over the live documents.

    Attributes:
        name: The name used in queries, such as "body" or "body.dialogue".
        type: The name of the field type.
        stored: Whether the values are stored.
        analyzer: The name of the index-time analyzer, or None if the field is not text.
        documents: The number of documents with at least one term in the field.
        terms: The number of distinct terms.
        tokens: The total number of tokens.
        top_terms: `(term, doc_freq)` pairs, by descending document frequency.
    """

    name: str
    type: str
    stored: bool
    analyzer: str | None
    documents: int
    terms: int
    tokens: int
    top_terms: tuple[tuple[Value, int], ...]


@dataclass(frozen=True)
class SegmentInfo:
    """The statistics of a segment.

    Attributes:
        name: The segment's id.
        documents: The number of live documents.
        deleted: The number of deleted documents.
        size: The size of its files in bytes.
    """

    name: str
    documents: int
    deleted: int
    size: int


@dataclass(frozen=True)
class IndexInfo:
    """The result of `index_info`.

    Attributes:
        path: The index directory.
        format: The index format version.
        documents: The number of live documents.
        deleted: The number of deleted documents that no merge has reclaimed yet.
        sizes: Sizes in bytes, under the keys "terms", "postings", "positions", "norms" and "stored",
            and "vectors" if the index has a vector field.
        id_field: The name of the id field, or None.
        plugins: The version of each plugin that built the index, by plugin name.
        fields: The statistics of each field and subfield.
        segments: The statistics of each segment.
    """

    path: Path
    format: int
    documents: int
    deleted: int
    sizes: dict[str, int]
    id_field: str | None
    plugins: dict[str, str]
    fields: tuple[FieldInfo, ...]
    segments: tuple[SegmentInfo, ...]

    @property
    def size(self) -> int:
        """The sum of `sizes`, in bytes."""
        return sum(self.sizes.values())


def index_info(
    directory: str | os.PathLike[str], top_terms: int = 10, *, fields: Iterable[str] | None = None
) -> IndexInfo:
    """Compute the statistics of the latest commit. This reads every posting of the described fields.

    Args:
        directory: The index directory.
        top_terms: The number of most frequent terms to list for each field.
        fields: The fields to describe, with their subfields. The default is all. Unknown names are ignored.

    Returns:
        The statistics of the index, its fields and its segments.

    Raises:
        ArgumentError: `top_terms` is not an integer >= 0.
        StorageError: The index is missing, corrupt or in a newer format.
        PluginError: A required plugin is missing, or an analyzer's output has changed.
    """
    validate_count("top_terms", top_terms)
    names = None if fields is None else validate_list("fields", fields)
    with Index.open(directory) as index:
        searcher = index.searcher()
        snapshot, schema = searcher.snapshot, searcher.schema
        segments = snapshot.documents.segments
        definitions = index.config["fields"]
        field_infos = [
            _compute_field_info(searcher, full_name, definitions[name].get("analyzer"), top_terms)
            for name, field in schema.fields.items()
            if names is None or name in names
            for full_name in (name, *field.subfields)
        ]
        vector_size = sum(
            file.size for segment, _ in snapshot.list_vector_segments() for file in segment.files
        )
        return IndexInfo(
            path=index.path,
            format=commits.read_commit(index.path).format_version,
            documents=snapshot.live_count,
            deleted=snapshot.max_doc - snapshot.live_count,
            sizes={
                "terms": sum(segment.terms_file.size for segment in segments),
                "postings": sum(segment.postings_file.size for segment in segments),
                "positions": sum(segment.positions_file.size for segment in segments),
                "norms": sum(segment.norms_file.size for segment in segments),
                "stored": sum(segment.stored_fields_file.size for segment in segments),
            }
            | ({"vectors": vector_size} if schema.vector_fields else {}),
            id_field=schema.id_field,
            plugins=index.manifest.plugins,
            fields=tuple(field_infos),
            segments=tuple(
                SegmentInfo(
                    name=segment.name,
                    documents=int(segment.live_docs.sum()),
                    deleted=int((~segment.live_docs).sum()),
                    size=sum(file.size for file in segment.files),
                )
                for segment in segments
            ),
        )


def scan_postings_in_chunks(reader: FieldReader) -> Iterator[PostingsScan]:
    """Yield all postings of a field, in one chunk per first character of the terms to reduce peak memory."""
    prefixes = sorted({term[:1] for term in reader.list_terms()})
    if "" in prefixes or len(prefixes) > _MAX_SCAN_CHUNKS:
        yield reader.scan_postings()
    else:
        yield from (reader.scan_postings(prefix=prefix) for prefix in poll_deadline(prefixes))


def _compute_field_info(
    searcher: Searcher, name: str, analyzer_name: str | None, top_count: int
) -> FieldInfo:
    if (field := searcher.schema.fields.get(name)) and not field.indexed:
        return FieldInfo(
            name=name,
            type=field.type.name,
            stored=True,
            analyzer=None,
            documents=0,
            terms=0,
            tokens=0,
            top_terms=(),
        )
    reader = searcher.context.get_field_reader(name)
    field, statistics = reader.field, reader.statistics
    term_count = 0
    top_entries: list[tuple[int, str]] = []  # (-doc_freq, term)
    for scan in () if field.vector else scan_postings_in_chunks(reader):
        term_count += len(scan.terms)
        doc_freqs = np.bincount(scan.term_ids, minlength=len(scan.terms))
        entries = zip((-doc_freqs).tolist(), scan.terms, strict=True)
        top_entries = heapq.nsmallest(top_count, [*top_entries, *entries])
    return FieldInfo(
        name=name,
        type=field.type.name,
        stored=field.stored,
        analyzer=analyzer_name,
        documents=statistics.doc_count,
        terms=term_count,
        tokens=statistics.sum_total_term_freq,
        top_terms=tuple((field.type.decode_term(term), -negated_freq) for negated_freq, term in top_entries),
    )
