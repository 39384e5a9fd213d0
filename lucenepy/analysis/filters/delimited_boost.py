"""Lucene's DelimitedBoostTokenFilter."""

from collections.abc import Callable

from lucenepy.analysis.filter_support.delimited_values import DelimitedValues
from lucenepy.analysis.filter_support.java_values import parse_float
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("delimitedBoost", per_token=True)
def delimited_boost(*, delimiter: str = "|") -> Callable[[TokenBatch], TokenBatch]:
    """Parse the text after `delimiter` as the term's boost in a query: `tea|0.5` searches for `tea^0.5`."""
    values = DelimitedValues("delimitedBoost", delimiter, parse_float, "float")
    return lambda batch: values.move_to_column(batch, "boosts")
