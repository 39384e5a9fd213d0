"""Lucene's TypeAsSynonymFilter."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.filter_support.java_values import JavaInt
from lucenepy.analysis.filter_support.word_sets import split_items
from lucenepy.analysis.pipeline.column_operations import index_distinct
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("typeAsSynonym", per_token=True)
def type_as_synonym(
    *, prefix: str = "", ignore: tuple[str, ...] = (), syn_flags_mask: JavaInt = -1
) -> Callable[[TokenBatch], TokenBatch]:
    """Add `prefix` and the type of each token as a term at its position, unless the type is in `ignore`.

    The new token has the flags of the original that are in `synFlagsMask`.
    """
    ignored_names = frozenset(split_items(ignore))

    def add_type_tokens(batch: TokenBatch) -> TokenBatch:
        type_ids, type_indices = index_distinct(batch.types)
        names = list(map(batch.vocabulary.get_type_name, type_ids.tolist()))
        synonym_ids = batch.vocabulary.intern([prefix + name for name in names])
        synonym_ids[[name in ignored_names for name in names]] = -1
        columns = {"term_ids": np.column_stack([batch.term_ids, synonym_ids.take(type_indices)]).ravel()}
        if batch.has_column("flags"):
            columns["flags"] = np.column_stack([batch.flags, batch.flags & syn_flags_mask]).ravel()
        output = batch.take(np.arange(2 * len(batch)) >> 1, 2 * batch.doc_starts, **columns)
        return output if ignored_names.isdisjoint(names) else output.select(output.term_ids >= 0)

    return add_type_tokens
