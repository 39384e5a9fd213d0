"""Lucene's DelimitedTermFrequencyTokenFilter."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.filter_support.delimited_values import DelimitedValues
from lucenepy.analysis.filter_support.java_values import parse_integer
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.errors import LimitError
from lucenepy.registry import column_filter

MAX_REPETITIONS = 1_000_000  # in one text; indexing takes time and memory for each occurrence


@column_filter("delimitedTermFrequency", per_token=True)
def delimited_term_frequency(*, delimiter: str = "|") -> Callable[[TokenBatch], TokenBatch]:
    """Parse the text after `delimiter` as the token's frequency: `tea|3` is indexed as three occurrences."""
    values = DelimitedValues("delimitedTermFrequency", delimiter, _parse_frequency, "integer of at least 1")

    def split_frequencies(batch: TokenBatch) -> TokenBatch:
        output = values.move_to_column(batch, "term_frequencies")
        if output is batch:
            return batch
        if (count := np.bincount(batch.doc_ids(), output.term_frequencies - 1).max()) > MAX_REPETITIONS:
            raise LimitError(
                f"delimitedTermFrequency: the frequencies in a text add {count:,.0f} occurrences, "
                f"more than the limit of {MAX_REPETITIONS:,}"
            )
        return output

    return split_frequencies


def _parse_frequency(text: str) -> int | None:
    frequency = parse_integer(text)
    return frequency if frequency and frequency > 0 else None
