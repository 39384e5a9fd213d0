"""Splits terms such as `tea|2.5` into a term and a value."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.filter_support.java_values import validate_character
from lucenepy.analysis.pipeline.column_operations import (
    RowIndices,
    create_term_filter_step,
    index_distinct,
)
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.errors import ArgumentError
from lucenepy.util.arrays import Int32Array


class DelimitedValues[Value]:
    """Splits the terms of the filter `name`. `parse` returns None for a text that is no `description`."""

    def __init__(
        self, name: str, delimiter: str, parse: Callable[[str], Value | None], description: str
    ) -> None:
        validate_character("delimiter", delimiter)
        self._name, self._delimiter, self._parse, self._description = name, delimiter, parse, description
        self._remove_values = create_term_filter_step(
            name, lambda terms: [term.partition(delimiter)[0] for term in terms]
        )

    def split_terms(self, batch: TokenBatch) -> tuple[TokenBatch, RowIndices, Int32Array, list[Value]]:
        """Return `batch` without values, the rows that had one, their value indices, and the values."""
        output = self._remove_values(batch)
        rows = np.flatnonzero(output.term_ids != batch.term_ids)
        term_ids, value_indices = index_distinct(batch.term_ids[rows])
        return output, rows, value_indices, list(map(self._parse_value, batch.vocabulary.strings(term_ids)))

    def move_to_column(self, batch: TokenBatch, column: str) -> TokenBatch:
        """Return `batch` with the values, which must be numbers, moved from the terms to `column`."""
        output, rows, value_indices, values = self.split_terms(batch)
        if not values:
            return batch
        entries = getattr(batch, column).copy()
        entries[rows] = np.array(values).take(value_indices)
        return output.replace(**{column: entries})

    def _parse_value(self, term: str) -> Value:
        if (value := self._parse(term.partition(self._delimiter)[2])) is None:
            raise ArgumentError(
                f"{self._name}: the token {term!r:.80} has no {self._description} after {self._delimiter!r}"
            )
        return value
