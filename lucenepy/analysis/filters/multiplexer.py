"""Elasticsearch's `multiplexer` filter."""

from typing import Annotated, Any

import numpy as np

from lucenepy.analysis.filter_support.wrapped_filters import (
    RunTexts,
    build_wrapped_steps,
    read_wrapped_filters,
)
from lucenepy.analysis.filters.remove_duplicates import remove_duplicates
from lucenepy.analysis.pipeline.column_operations import apply_increments, get_first_rows
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.config.location import ConfigLocation
from lucenepy.config.parameters import Nested
from lucenepy.registry import column_filter


def _read_branches(branches: object, location: ConfigLocation) -> object:
    if not isinstance(branches, list | tuple):
        raise location.make_error(f"expected a list of filters or of filter lists, not {branches!r:.80}")
    return [
        read_wrapped_filters(branch if isinstance(branch, list | tuple) else [branch], location / index)
        for index, branch in enumerate(branches)
    ]


type _Branches = Annotated[tuple[Any, ...], Nested(_read_branches)]


@column_filter("multiplexer")
class Multiplexer:
    """Pass each token alone through each of `filters`, and emit the distinct results at its position.

    An item of `filters` is a filter or a list of filters. With `preserveOriginal`, the token comes first.
    """

    def __init__(self, *, filters: _Branches, preserve_original: bool = True) -> None:
        branches = [(), *filters] if preserve_original or not filters else filters
        self._branches = list(map(build_wrapped_steps, branches))

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        texts = RunTexts(batch.text, batch.doc_ids(), batch.ends)
        tokens = batch.replace(positions=np.zeros(len(batch))).regroup(texts, np.arange(len(batch) + 1))
        output = batch.take([])
        source_rows = added_positions = np.empty(0, np.int32)
        for steps in self._branches:
            filtered = tokens
            for step in steps:
                filtered = step(filtered)
            increments = filtered.increments()
            increments[get_first_rows(filtered)] = 0
            source_rows = np.append(source_rows, filtered.doc_ids())
            order = source_rows.argsort(kind="stable")
            source_rows, added_positions = source_rows[order], np.append(added_positions, increments)[order]
            output = output.merge(filtered, order, source_rows.searchsorted(batch.doc_starts))
        # A branch that splits a token moves the later tokens, and one that removes it leaves a hole.
        source_increments = output.replace(positions=batch.positions.take(source_rows)).increments()
        return remove_duplicates(apply_increments(batch, output, source_increments + added_positions))
