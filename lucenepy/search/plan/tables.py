"""The tables of a snapshot and of its fields that plans point to. None takes time for each document to build,
once its segments have been searched.
"""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, cast

import numpy as np

from lucenepy.document.subfields import FLAG_SUBFIELDS
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.context import SearchContext
from lucenepy.search.plan.encoding import DELETION_CACHE_SIZE, FIELD, FIELD_SEGMENT, KEY_CHUNK_BITS
from lucenepy.search.plan.impacts import compute_corrections
from lucenepy.search.positional.speech_phrases import get_speech_breaks
from lucenepy.search.statistics import StatisticsProvider, TopDocsCache
from lucenepy.similarity.base import TermStatistics
from lucenepy.similarity.bm25 import BM25Scorer, BM25Similarity
from lucenepy.storage.codec.insertion_order import SegmentKeys
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.arrays import Float32Array, Int64Array
from lucenepy.util.cache import BoundedCache

_MAX_CACHED_VALUES = 64  # for the similarities with which a snapshot is searched


class SnapshotTables:
    """What all plans on a snapshot share. It keeps the files mapped, and does not reference the snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._order, self._segments = snapshot.insertion_order, snapshot.documents.segments
        self.segments_address, self.segment_count = get_array_address(self._order.table), len(self._segments)
        self.cache = BoundedCache[Hashable, Any](_MAX_CACHED_VALUES)

    def get_field_table(
        self,
        context: SearchContext,
        reader: FieldReader,
        inverse_norms: Float32Array | None,
        norms_reader: FieldReader | None = None,
    ) -> FieldTable:
        norms_reader = norms_reader or reader
        key = reader.name, norms_reader.name, id(inverse_norms)
        table: FieldTable = self.cache.get(key) or self.cache.store(
            key, FieldTable(context, reader, inverse_norms, norms_reader)
        )
        return table

    def get_default_field_table(self, context: SearchContext, field_name: str) -> FieldTable | None:
        """Return the table of a field whose terms need no scorer, because the kernel weighs them, or None."""
        key = field_name, context.needs_scores and context.identity
        table: FieldTable | None = self.cache.get(key)
        if table is None:
            reader, inverse_norms = context.get_field_reader(field_name), None
            if context.needs_scores:
                similarity = context.similarity.get_field_similarity(field_name)
                is_local = type(context.statistics) in (StatisticsProvider, TopDocsCache)
                is_local_bm25 = is_local and type(similarity) is BM25Similarity
                if not (is_local_bm25 and reader.statistics.doc_count):
                    return None
                scorer = similarity.scorer(1, reader.statistics, [TermStatistics("", 0, 0)])
                inverse_norms = cast(BM25Scorer, scorer).inverse_norms
            table = self.cache.store(key, self.get_field_table(context, reader, inverse_norms))
        return table

    @cached_property
    def min_key_addresses(self) -> Int64Array:
        """For each segment, the address of the lowest insertion key in each chunk of its documents."""
        return np.array(
            [
                get_array_address(segment.get_cached(_compute_min_keys, _compute_min_keys, keys))
                for segment, keys in zip(self._segments, self._order.segment_keys, strict=True)
            ],
            np.int64,
        )


def _compute_min_keys(keys: SegmentKeys) -> Int64Array:
    offsets = keys.offsets.values
    return np.minimum.reduceat(offsets, np.arange(0, len(offsets), 1 << KEY_CHUNK_BITS)).astype(np.int64)


def get_snapshot_tables(snapshot: Snapshot) -> SnapshotTables:
    tables: SnapshotTables = snapshot.cache.get(SnapshotTables) or snapshot.cache_value(
        SnapshotTables, SnapshotTables(snapshot)
    )
    return tables


def get_flag_reader(context: SearchContext, reader: FieldReader) -> FieldReader:
    """Return the reader of the tokens of `reader` whose dialogue flag is 1."""
    return context.get_field_reader(f"{reader.name}.{FLAG_SUBFIELDS[1].name}")


class FieldTable:
    """A FIELD record at `address`, and the arrays that it points to.

    Without `inverse_norms`, BM25's table, its clauses must have constant scores. `norms_reader` has the
    field lengths: it is `reader`, or the parent field of that subfield.
    """

    def __init__(
        self,
        context: SearchContext,
        reader: FieldReader,
        inverse_norms: Float32Array | None,
        norms_reader: FieldReader | None = None,
    ) -> None:
        norms_reader = norms_reader or reader
        self.reader, self.inverse_norms, documents = reader, inverse_norms, reader.documents
        self._segments = rows = np.zeros(len(documents.segments), FIELD_SEGMENT)
        self._buffers: list[object] = []
        if inverse_norms is not None:
            similarity = context.similarity.get_field_similarity(norms_reader.name)
            norms = norms_reader.get_norms_column(similarity).arrays
            rows["norms"] = [
                array.address - doc_base for array, doc_base in zip(norms, documents.doc_bases, strict=False)
            ]
            rows["correction"] = compute_corrections(reader, norms_reader, similarity, inverse_norms)
        for row, segment in zip(rows, documents.segments, strict=True):
            if segment.deletions:
                doc_ids, cache = segment.deletions.doc_ids, np.zeros(DELETION_CACHE_SIZE, np.int64)
                row["deleted_docs"], row["deleted_count"] = get_array_address(doc_ids), len(doc_ids)
                row["deletion_cache"] = get_array_address(cache)
                self._buffers += doc_ids, cache
        addresses = get_array_address(reader.term_field.segment_terms), get_array_address(rows)
        scoring = (
            (0, 0)
            if inverse_norms is None
            else (get_array_address(inverse_norms), reader.statistics.doc_count)
        )
        breaks = get_speech_breaks(context, reader)  # cached by `reader`
        breaks_address, flag_terms_address = breaks.block_table_address if breaks else 0, 0
        if reader.field.has_flag_payloads and not reader.subfield:
            flag_terms = get_flag_reader(context, reader).term_field.segment_terms
            flag_terms_address = get_array_address(flag_terms)
            self._buffers.append(flag_terms)
        self._record = np.array([(*addresses, *scoring, breaks_address, flag_terms_address)], FIELD)
        self.address = get_array_address(self._record)

    @cached_property
    def norm_addresses(self) -> Int64Array:
        """For each segment, the address of its norms minus its first doc id."""
        return self._segments["norms"].copy()
