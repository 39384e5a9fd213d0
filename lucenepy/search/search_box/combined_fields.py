"""The tables with which the tree kernel scores several fields as one."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.context import SearchContext
from lucenepy.search.plan.encoding import BM25_WEIGHT, OPTIONAL, pack_clause
from lucenepy.search.plan.impacts import compute_max_length_factors, convert_length_factors
from lucenepy.search.plan.tables import FieldTable, get_snapshot_tables
from lucenepy.search.queries.combined_field import FieldWeights, combine_norms, merge_collection_statistics
from lucenepy.search.search_box.encoding import COMBINED, Tree, create_term_group
from lucenepy.similarity.base import Similarity, TermStatistics
from lucenepy.similarity.bm25 import BM25Scorer, BM25Similarity
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.arrays import Float32Array, Float64Array, UInt8Array
from lucenepy.util.cache import BoundedCache

_MAX_CACHED_COMBINATIONS = 8  # for each segment; each takes a byte for each document

type _SegmentNorms = tuple[UInt8Array, list[Float64Array]]  # and each field's highest length factors


def get_combined_fields(context: SearchContext, weights: FieldWeights) -> CombinedFields | None:
    """Return the tables of the fields in `weights`, or None unless the kernel can weigh their terms."""
    tables, key = get_snapshot_tables(context.snapshot), (CombinedFields, context.identity, weights)
    fields: CombinedFields | None = tables.cache.get(key)
    if fields is None and type(context.similarity) is BM25Similarity:
        readers = [context.get_field_reader(name) for name, _ in weights]
        if all(
            reader.field.type.is_tokenized
            and not reader.is_derived
            and tables.get_default_field_table(context, name)
            for reader, (name, _) in zip(readers, weights, strict=True)
        ):
            fields = tables.cache.store(key, CombinedFields(context, readers, weights))
    return fields


class CombinedFields:
    """`records` has the CLAUSE record of each field's terms, whose norms are those of the combined length."""

    def __init__(self, context: SearchContext, readers: Sequence[FieldReader], weights: FieldWeights) -> None:
        similarity, collection = context.similarity, merge_collection_statistics(context, weights)
        scorer = cast(BM25Scorer, similarity.scorer(1, collection, [TermStatistics("", 0, 0)]))
        segments = [
            _get_segment_norms(similarity, readers, weights, index)
            for index in range(len(readers[0].documents.segments))
        ]
        self._doc_count = collection.doc_count
        self._tables = [
            _CombinedFieldTable(context, reader, scorer.inverse_norms, segments, index)
            for index, reader in enumerate(readers)
        ]
        self.records = {
            name: pack_clause(OPTIONAL, BM25_WEIGHT, weight, table.address, 0, 0)
            for (name, weight), table in zip(weights, self._tables, strict=True)
        }

    def join_clauses(self, clauses: Sequence[bytes], boost: float) -> Tree:
        """Return the BM25F query of `clauses`, each of which starts with one of `records`."""
        return create_term_group(COMBINED, clauses, 1, boost, self._doc_count)


class _CombinedFieldTable(FieldTable):
    def __init__(
        self,
        context: SearchContext,
        reader: FieldReader,
        inverse_norms: Float32Array,
        segments: Sequence[_SegmentNorms],
        field_index: int,
    ) -> None:
        super().__init__(context, reader, inverse_norms)
        self._buffers.append(segments)
        self._segments["norms"] = [
            get_array_address(norms) - doc_base
            for (norms, _), doc_base in zip(segments, reader.documents.doc_bases, strict=False)
        ]
        factors = np.array([factors[field_index] for _, factors in segments])
        self._segments["correction"] = convert_length_factors(factors, inverse_norms)


def _get_segment_norms(
    similarity: Similarity, readers: Sequence[FieldReader], weights: FieldWeights, segment_index: int
) -> _SegmentNorms:
    segment, key = readers[0].documents.segments[segment_index], (weights, similarity.norm_encoding)
    cache = segment.get_cached(CombinedFields, BoundedCache[object, _SegmentNorms], _MAX_CACHED_COMBINATIONS)
    if cached := cache.get(key):
        return cached
    field_norms = [reader.get_norms_column(similarity).arrays[segment_index].values for reader in readers]
    norms = combine_norms(similarity, weights, field_norms)
    factors = [compute_max_length_factors(reader, segment_index, norms) for reader in readers]
    return cache.store(key, (norms, factors))
