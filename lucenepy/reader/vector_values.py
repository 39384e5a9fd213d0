"""The vectors of one field by doc id, over the live documents of a snapshot."""

from functools import cached_property
from itertools import accumulate

import numpy as np

from lucenepy.document.schema import Field
from lucenepy.errors import CorruptIndexError
from lucenepy.reader.doc_id_sets import NO_DOCS
from lucenepy.reader.vector_kernels import SIMILARITY_CODES, VECTOR_SEGMENT, score_vectors
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.arrays import DocIds, Float32Array, Int32Array, Scores
from lucenepy.util.deadline import check_deadline, get_deadline, poll_deadline


class VectorValues:
    """Maps doc ids to the rows of a field's vector segments, which takes time for each vector.

    Attributes:
        segments: The field's vector segments.
        doc_ids_by_row: For each segment, the doc id of each vector, or -1 if it is deleted.
        live_counts: For each segment, the number of live vectors.
    """

    def __init__(self, snapshot: Snapshot, field: Field) -> None:
        assert field.vector is not None
        self._similarity_code = SIMILARITY_CODES[field.vector.similarity]
        self.segments, self.doc_ids_by_row = [], list[Int32Array]()
        for segment, key_base in poll_deadline(snapshot.list_vector_segments(field.name)):
            if segment.dimensions != field.vector.dimensions:  # the kernel does not check bounds
                raise CorruptIndexError(f"{segment.files[0].path} does not match the field {field.name!r}")
            self.segments.append(segment)
            self.doc_ids_by_row.append(snapshot.insertion_order.find_live_doc_ids(segment.keys + key_base))
        self.live_counts = [np.count_nonzero(doc_ids >= 0).item() for doc_ids in self.doc_ids_by_row]
        self._row_bases = row_bases = [0, *accumulate(segment.count for segment in self.segments)]
        self._table = np.array(
            [
                (row_base, get_array_address(segment.vectors), get_array_address(segment.squared_norms))
                for row_base, segment in zip(row_bases, self.segments, strict=False)
            ],
            VECTOR_SEGMENT,
        )
        rows_by_doc = np.full(snapshot.max_doc + 1, -1, np.int32)  # deleted rows go to the last element
        for row_base, doc_ids in zip(row_bases, self.doc_ids_by_row, strict=False):
            rows_by_doc[doc_ids] = np.arange(row_base, row_base + len(doc_ids), dtype=np.int32)
        self._rows_by_doc = rows_by_doc[:-1]

    @cached_property
    def doc_ids(self) -> DocIds:
        """The live documents that have a vector."""
        return np.flatnonzero(self._rows_by_doc >= 0).astype(np.int32)

    @cached_property
    def indexed_segment_numbers(self) -> list[int]:
        """The segments that can be searched approximately."""
        return [number for number, segment in enumerate(self.segments) if segment.can_search_approximately]

    @cached_property
    def unindexed_doc_ids(self) -> DocIds:
        """The live documents whose vectors are in the other segments."""
        pairs = zip(self.segments, self.doc_ids_by_row, strict=True)
        arrays = [doc_ids[doc_ids >= 0] for segment, doc_ids in pairs if not segment.can_search_approximately]
        return np.sort(np.concatenate([NO_DOCS, *arrays]))

    def find_rows(self, doc_ids: Int32Array) -> Int32Array:
        """Return the row of each of `doc_ids`, numbered across the segments, or -1 if it has no vector."""
        return self._rows_by_doc.take(doc_ids)

    def select_segment_rows(self, rows: Int32Array, number: int) -> Int32Array:
        """Return those of `rows`, a result of `find_rows`, that are in segment `number`, relative to it."""
        rows = rows - self._row_bases[number]
        return rows[rows.view(np.uint32) < self.segments[number].count]

    def score_docs(self, target: Float32Array, doc_ids: Int32Array) -> tuple[Int32Array, Scores]:
        """Return those of `doc_ids` that have a vector, in the same order, and their scores for `target`.

        `target` must be a writable array with the field's number of dimensions.
        """
        result = score_vectors(
            self._table, self._rows_by_doc, doc_ids, target, self._similarity_code, get_deadline()
        )
        check_deadline()
        return result


def get_vector_values(snapshot: Snapshot, field: Field) -> VectorValues:
    """Return the cached reader of a `vector` field."""
    key = VectorValues, field.pattern or field.name  # the unused names of a dynamic field have no vectors
    values: VectorValues = snapshot.cache.get(key) or snapshot.cache_value(key, VectorValues(snapshot, field))
    return values
