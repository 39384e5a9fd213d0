"""The implementation of the phonetic filters."""

import itertools
from collections.abc import Callable, Iterable, Sequence

from lucenepy.analysis.pipeline.column_operations import ExpansionCache, repeat_row_indices
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.util.arrays import Int32Array


class CodeFilter:
    """Replaces each token with the terms that `list_outputs` returns for its term, all at its position.

    `list_outputs` gets a list of distinct terms. Nearly every term has several outputs, for which this is
    faster than a term filter.
    """

    def __init__(self, list_outputs: Callable[[list[str]], Iterable[Sequence[str]]]) -> None:
        self._list_outputs = list_outputs
        self._expansions = ExpansionCache(1, self._encode_terms)

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        counts, (term_ids,) = self._expansions(batch.vocabulary, batch.term_ids)
        return batch.take(repeat_row_indices(counts), term_ids=term_ids)

    def _encode_terms(self, vocabulary: Vocabulary, term_ids: Int32Array) -> tuple[list[int], Int32Array]:
        outputs = list(self._list_outputs(vocabulary.strings(term_ids)))
        return list(map(len, outputs)), vocabulary.intern(list(itertools.chain.from_iterable(outputs)))
