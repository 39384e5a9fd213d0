"""Builds the matrix of term frequencies from texts, from token lists or from a field of an index."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.document.subfields import Subfield
from lucenepy.errors import ArgumentError
from lucenepy.search.context import SearchContext
from lucenepy.util.arrays import Int32Array, Int64Array
from lucenepy.util.jit import kernel
from lucenepy.util.validation import make_argument_error, validate_string

type Document = str | Sequence[str]

_BATCH_SIZE = 1 << 19  # in characters, tokens or matrix entries; bounds the size of temporary arrays


class TermCounts(NamedTuple):
    terms: list[str]  # the term of each column, in code point order
    matrix: Any  # a CSR array of documents by terms, with the smallest sufficient integer dtype

    @property
    def lengths(self) -> Int64Array:
        return sum_rows(self.matrix.data, self.matrix.indptr, np.int64)


def sum_rows(values: NDArray[Any], row_starts: NDArray[Any], dtype: type) -> NDArray[Any]:
    sums: NDArray[Any] = np.zeros(len(row_starts) - 1, dtype)
    for rows, entries in iterate_row_blocks(row_starts):
        nonempty_rows = np.flatnonzero(np.diff(row_starts[rows.start : rows.stop + 1])) + rows.start
        offsets = row_starts[nonempty_rows] - entries.start
        sums[nonempty_rows] = np.add.reduceat(values[entries], offsets, dtype=dtype)
    return sums


def iterate_row_blocks(row_starts: NDArray[Any]) -> Iterator[tuple[slice, slice]]:
    """Yield the rows and the entries of consecutive blocks of about `_BATCH_SIZE` entries."""
    block_starts = np.searchsorted(row_starts, range(0, row_starts[-1], _BATCH_SIZE))
    for start, end in pairwise(np.unique([0, *block_starts, len(row_starts) - 1]).tolist()):
        yield slice(start, end), slice(int(row_starts[start]), int(row_starts[end]))


def count_document_terms(
    documents: Iterable[Document], analyzer: Analyzer, subfield: Subfield | None = None
) -> TermCounts:
    """Count the terms of `documents` in one pass. Texts are analyzed, and token lists are not.

    With `subfield`, only the tokens of a text that belong to it are counted.
    """
    is_data_frame = hasattr(documents, "columns")
    if isinstance(documents, str | bytes) or not isinstance(documents, Iterable) or is_data_frame:
        raise make_argument_error("documents", "a list or a column of texts or of token lists", documents)
    if isinstance(documents, np.ndarray) and documents.shape[1:] == (1,):
        raise ArgumentError(
            f"documents has the shape {documents.shape}, so each text would be one token: pass a "
            "1-dimensional array, such as documents.ravel(), or documents.tolist() if the values are tokens"
        )
    term_columns: dict[str, int] = {}
    mapper = _ColumnMapper(term_columns)
    index_buffer = array("i")  # grows in place; concatenating the batches would double the peak memory
    freqs, row_sizes = [np.empty(0, np.uint8)], [np.zeros(1, np.int64)]
    for batch in _iterate_batches(documents):
        if isinstance(batch[0], str):
            tokens = analyzer.analyze_batch(batch, annotate=bool(subfield))
            tokens = tokens.select(subfield.select_tokens(tokens)) if subfield else tokens
            if tokens.has_column("term_frequencies"):
                tokens = tokens.take(np.arange(len(tokens)).repeat(tokens.term_frequencies))
            token_columns = mapper.map_term_ids(tokens.vocabulary, tokens.term_ids)
            doc_starts = tokens.doc_starts
        else:
            token_columns = mapper.map_tokens(chain.from_iterable(batch))
            doc_starts = np.cumsum([0, *map(len, batch)])
        batch_indices, batch_freqs, batch_sizes = _count_rows(token_columns, doc_starts, len(term_columns))
        index_buffer.frombytes(batch_indices.data.cast("B"))
        freqs.append(batch_freqs.astype(np.min_scalar_type(batch_freqs.max(initial=0))))
        row_sizes.append(batch_sizes)
    for term in term_columns:
        validate_string("a token", term)
    terms = sorted(term_columns)
    sorted_columns = np.empty(len(terms), np.int32)
    sorted_columns[[term_columns[term] for term in terms]] = np.arange(len(terms))
    indices = np.frombuffer(index_buffer, np.int32)
    for start in range(0, len(indices), _BATCH_SIZE):
        indices[start : start + _BATCH_SIZE] = sorted_columns.take(indices[start : start + _BATCH_SIZE])
    row_starts = np.cumsum(np.concatenate(row_sizes))
    if row_starts[-1] < 2**31:
        row_starts = row_starts.astype(np.int32)  # otherwise SciPy converts `indices` to int64 as well
    matrix = sparse.csr_array((np.concatenate(freqs), indices, row_starts), (len(row_starts) - 1, len(terms)))
    matrix.sort_indices()
    return TermCounts(terms, matrix)


def count_field_terms(context: SearchContext, field: str) -> TermCounts:
    """Count the terms of `field` from its postings. The rows are the live documents in order of addition."""
    reader, snapshot = context.get_field_reader(field), context.snapshot
    terms, term_ids, doc_ids, freqs = reader.scan_postings()
    freqs = freqs.astype(np.min_scalar_type(freqs.max(initial=0)))
    matrix = sparse.csr_array(
        (freqs, (snapshot.doc_numbers[doc_ids], term_ids)), (snapshot.live_count, len(terms))
    )
    return TermCounts([str(reader.field.type.decode_term(term)) for term in terms], matrix)


def _iterate_batches(documents: Iterable[Document]) -> Iterator[list[Any]]:
    """Yield consecutive batches of `documents`, each with only texts or only token lists."""
    doc_index = 0
    for is_text, group in groupby(documents, lambda document: isinstance(document, str)):
        batch, batch_size = [], 0
        for document in group:
            if not is_text and not isinstance(document, list | tuple | np.ndarray):
                raise make_argument_error(f"documents[{doc_index}]", "a text or a list of tokens", document)
            batch.append(document)
            doc_index += 1
            batch_size += len(document) + 1
            if batch_size >= _BATCH_SIZE:
                yield batch
                batch, batch_size = [], 0
        if batch:
            yield batch


class _ColumnMapper:
    """Maps tokens to matrix columns, and adds each new term to `term_columns`."""

    def __init__(self, term_columns: dict[str, int]) -> None:
        self._term_columns = term_columns
        self._vocabulary: Vocabulary | None = None
        self._cached_columns = np.empty(0, np.int32)  # by term id of `_vocabulary`; -1 if not mapped yet

    def map_term_ids(self, vocabulary: Vocabulary, term_ids: Int32Array) -> Int32Array:
        # Between batches, the analyzer extends its vocabulary or replaces it.
        cached = self._cached_columns if vocabulary is self._vocabulary else self._cached_columns[:0]
        columns = np.concatenate([cached, np.full(len(vocabulary) - len(cached), -1, np.int32)])
        self._vocabulary, self._cached_columns = vocabulary, columns
        new_ids = np.unique(term_ids[columns.take(term_ids) < 0])
        columns[new_ids] = self.map_tokens(vocabulary.list_indexed_terms(new_ids))
        return columns.take(term_ids)

    def map_tokens(self, tokens: Iterable[str]) -> Int32Array:
        columns = self._term_columns
        try:
            return np.array([columns.setdefault(token, len(columns)) for token in tokens], np.int32)
        except TypeError as error:
            raise ArgumentError(f"a token must be a string: {error}") from None


@kernel
def _count_rows(
    token_columns: Int32Array, doc_starts: Int64Array, column_count: int
) -> tuple[Int32Array, Int32Array, Int64Array]:
    """Return the distinct columns of each document, their frequencies, and their number per document."""
    indices, freqs = np.empty(len(token_columns) + 1, np.int32), np.zeros(len(token_columns) + 1, np.int32)
    row_sizes = np.empty(len(doc_starts) - 1, np.int64)
    last_entries = np.zeros(column_count, np.int32)  # 1 + the index of each column's most recent entry
    entry_count = 0
    for row in range(len(row_sizes)):
        row_start = entry_count
        for token in range(doc_starts[row], doc_starts[row + 1]):
            column = np.uint32(token_columns[token])
            is_new = last_entries[column] <= row_start
            indices[entry_count] = column
            entry_count += is_new
            last_entries[column] = entry_count if is_new else last_entries[column]
            freqs[np.uint32(last_entries[column] - 1)] += 1
        row_sizes[row] = entry_count - row_start
    return indices[:entry_count], freqs[:entry_count], row_sizes
