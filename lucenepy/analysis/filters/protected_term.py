"""Lucene's ProtectedTermFilter."""

from typing import Annotated, Any

import numpy as np

from lucenepy.analysis.filter_support.word_sets import make_word_predicate
from lucenepy.analysis.filter_support.wrapped_filters import (
    RunTexts,
    build_wrapped_steps,
    read_wrapped_filters,
)
from lucenepy.analysis.pipeline.column_operations import (
    RowIndices,
    apply_increments,
    compute_final_offsets,
    count_trailing_holes,
    get_first_rows,
    get_last_rows,
)
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.config.location import ConfigLocation
from lucenepy.config.parameters import Nested
from lucenepy.registry import Words, column_filter
from lucenepy.util.arrays import BoolArray


def _attach_filter_arguments(names: str, arguments: dict[Any, Any]) -> tuple[object, dict[Any, Any]]:
    """Convert Lucene's form, `truncate-a, lowercase` with `truncate-a.prefixLength`, to a list of filters."""
    labels = [name.strip() for name in names.split(",") if name.strip()]
    arguments_by_label: dict[str, dict[str, object]] = {label.lower(): {} for label in labels}
    unused_arguments = {}
    for key, value in arguments.items():
        label, _, parameter = str(key).partition(".")
        if parameter and label.lower() in arguments_by_label:
            arguments_by_label[label.lower()][parameter] = value
        else:
            unused_arguments[key] = value
    return [
        {label.partition("-")[0]: arguments_by_label[label.lower()]} for label in labels
    ], unused_arguments


def _read_filters(entries: object, location: ConfigLocation) -> object:
    if isinstance(entries, str):
        entries, _ = _attach_filter_arguments(entries, {})
    return read_wrapped_filters(entries, location)


type _Filters = Annotated[tuple[Any, ...] | str, Nested(_read_filters, _attach_filter_arguments)]


@column_filter("protectedTerm")
class ProtectedTerm:
    """Apply `wrappedFilters`, a list of filters, only to the tokens whose terms are not in `protected`.

    They see each run of such tokens as a separate text. Lucene's form works too: `wrappedFilters` names the
    filters, separated by commas, and a key such as `truncate.prefixLength` sets a parameter.
    """

    def __init__(
        self, *, protected: Words, ignore_case: bool = False, wrapped_filters: _Filters = ()
    ) -> None:
        self._is_protected = make_word_predicate(protected, ignore_case)
        self._steps = build_wrapped_steps(wrapped_filters)

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        is_protected = batch.map_terms(self._is_protected, np.bool_)
        if not self._steps or is_protected.all():
            return batch
        first_rows, end_rows = _find_runs(batch, is_protected)
        run_docs = batch.doc_ids().take(first_rows)
        ends_text = end_rows == batch.doc_starts[run_docs + 1]
        final_offsets = np.where(
            ends_text, compute_final_offsets(batch.text)[run_docs], batch.ends.take(end_rows, mode="clip")
        )
        increments = batch.increments()
        # A run that starts at the position of a protected token is filtered as if it were one position later.
        is_stacked = increments[first_rows] == 0
        increments[first_rows] += is_stacked
        run_rows, run_starts = np.flatnonzero(~is_protected), np.append(0, (end_rows - first_rows).cumsum())
        runs = batch.take(run_rows).regroup(RunTexts(batch.text, run_docs, final_offsets), run_starts)
        filtered = runs = runs.renumber(increments.take(run_rows))
        for step in self._steps:
            filtered = step(filtered)

        run_sizes, run_increments = np.diff(filtered.doc_starts), filtered.increments()
        run_increments[get_first_rows(filtered)] -= is_stacked[run_sizes > 0]
        run_holes = count_trailing_holes(filtered) - (is_stacked & (run_sizes == 0))
        increments[end_rows[~ends_text]] += run_holes[~ends_text]
        protected_rows = np.flatnonzero(is_protected)
        source_rows = np.append(protected_rows, first_rows.repeat(run_sizes))
        order = source_rows.argsort(kind="stable")
        doc_starts = source_rows.take(order).searchsorted(batch.doc_starts)
        output = batch.take(protected_rows).merge(filtered, order, doc_starts)
        output_increments = np.append(increments.take(protected_rows), run_increments).take(order).clip(0)
        output = apply_increments(batch, output, output_increments)
        # As in Lucene, the holes after a final run are those that the wrapped filters leave.
        position_counts, final_docs = output.position_counts.copy(), run_docs[ends_text]
        position_counts[final_docs] = output.count_used_positions()[final_docs] + run_holes[ends_text].clip(0)
        return output.replace(position_counts=position_counts)


def _find_runs(batch: TokenBatch, is_protected: BoolArray) -> tuple[RowIndices, RowIndices]:
    """Return the first row and the exclusive end row of each run of unprotected tokens in a text."""
    follows_boundary, precedes_boundary = np.roll(is_protected, 1), np.roll(is_protected, -1)
    follows_boundary[get_first_rows(batch)] = precedes_boundary[get_last_rows(batch)] = True
    return np.flatnonzero(follows_boundary & ~is_protected), np.flatnonzero(
        precedes_boundary & ~is_protected
    ) + 1
