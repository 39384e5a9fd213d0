"""Execution of term filters, once for each distinct term."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lucenepy.analysis.pipeline.packed_filters import PackedFilter, get_packed_form
from lucenepy.analysis.terms.packed_terms import (
    SEPARATOR,
    CodePoints,
    PackedTerms,
    decode_code_points,
    to_code_points,
)
from lucenepy.analysis.terms.term_cache import TermCache
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Component
from lucenepy.util.arrays import Int32Array, Int64Array

# The cached result for a term is the id of its single output term, or one of these.
_DROPPED = -1
_MULTIPLE = -2
# For fewer terms, strings cost less than the NumPy calls of a packed form.
MIN_PACKED_TERMS = 200


class TermFilter:
    """One term filter, applied to lists of terms."""

    def __init__(self, component: Component, function: Callable[[Any], Any]) -> None:
        self.component = component
        self.function = function

    def __call__(self, terms: list[str]) -> tuple[list[str], Sequence[int] | None]:
        """Return the output terms and the output count of each of `terms`, or None if all counts are 1."""
        results: list[Any] = []
        try:
            results += self.function(terms) if self.component.batch else map(self.function, terms)
            if len(results) != len(terms):
                if self.component.batch:
                    raise ValueError(f"the function must return {len(terms)} results, not {len(results)}")
                raise StopIteration  # raised by the function, and taken by `map` as the end of its input
            result_types = set(map(type, results))
            if result_types <= {str}:
                return results, None
            if result_types <= {str, type(None)}:
                keep_mask = bytes(map(operator.is_not, results, itertools.repeat(None)))
                return list(itertools.compress(results, keep_mask)), keep_mask
            raw_results, results = results, []
            results += map(_to_terms, raw_results)
        except Exception as error:
            error_context = (
                f"on {len(terms)} terms" if self.component.batch else f"on {terms[len(results)]!r:.80}"
            )
            raise self.component.make_plugin_error(error, error_context) from error
        return list(itertools.chain.from_iterable(results)), list(map(len, results))


def _to_terms(result: Any) -> tuple[str, ...]:
    if result is None or isinstance(result, str):
        return () if result is None else (result,)
    if type(result) is list or isinstance(result, Sequence) or hasattr(result, "__next__"):
        terms = tuple(result)
        if all(isinstance(term, str) for term in terms):
            return terms
    raise TypeError(f"the function must return a string, None or a list of strings, not {result!r:.80}")


def apply_filters(filters: Sequence[TermFilter], terms: list[str]) -> tuple[list[str], Int64Array | None]:
    """Apply `filters` in order, and return the output terms and their bounds.

    The outputs of `terms[i]` are at `bounds[i]:bounds[i + 1]`. `bounds` is None if each term has one output.
    """
    bounds = None
    for term_filter in filters:
        terms, counts = term_filter(terms) if terms else (terms, None)
        if counts is not None:
            sums = np.fromiter(itertools.chain([0], counts), np.int64, len(counts) + 1).cumsum()
            bounds = sums if bounds is None else sums.take(bounds)
    return terms, bounds


class _CharacterFilter:
    """The packed form of consecutive `per_character` filters, which run once for each distinct code point."""

    def __init__(self, filters: Sequence[TermFilter]) -> None:
        self._filters = filters
        self._cache = TermCache()

    def __call__(self, packed: PackedTerms) -> tuple[PackedTerms, None]:
        keys = packed.characters.view(np.int32)
        characters = self._cache(keys, int(keys.max()) + 1, self._filter_characters).view(np.uint32)
        characters[packed.ends] = ord(SEPARATOR)
        return packed._replace(characters=characters), None

    def _filter_characters(self, keys: Int32Array) -> CodePoints:
        characters = list(decode_code_points(keys.view(np.uint32)))
        for term_filter in self._filters:
            characters, counts = term_filter(characters)
            if counts is not None or set(map(len, characters)) != {1}:
                error = ValueError("per_character=True requires mapping each character to one character")
                raise term_filter.component.make_plugin_error(error, "on a character")
        return to_code_points("".join(characters))


def _iterate_packed_forms(filters: Sequence[TermFilter]) -> Iterator[tuple[PackedFilter, int]]:
    """Yield the packed forms of the leading `filters`, each with the number of filters that it replaces."""
    for is_per_character, group in itertools.groupby(filters, operator.attrgetter("component.per_character")):
        if is_per_character:
            character_filters = list(group)
            yield _CharacterFilter(character_filters), len(character_filters)
            continue
        for term_filter in group:
            if not (packed_filter := get_packed_form(term_filter.component, term_filter.function)):
                return
            yield packed_filter, 1


class _FilterCache:
    """Caches the output of a sequence of term filters for the terms of one vocabulary."""

    def __init__(self, filters: Sequence[TermFilter]) -> None:
        self._filters = filters
        # Leading filters that have a packed form run on code points, which avoids creating strings.
        self._packed_filters = list(_iterate_packed_forms(filters))
        self._term_cache = TermCache()
        self.multiple_outputs: dict[int, Int32Array] = {}

    def map_term_ids(self, vocabulary: Vocabulary, term_ids: Int32Array) -> Int32Array:
        return self._term_cache(term_ids, len(vocabulary), functools.partial(self._filter_terms, vocabulary))

    def _filter_terms(self, vocabulary: Vocabulary, term_ids: Int32Array) -> Int32Array:
        packed, rows = vocabulary.pack_terms(term_ids), np.arange(len(term_ids))
        string_filters = self._filters
        for packed_filter, filter_count in self._packed_filters:
            if len(rows) < (1 if isinstance(packed_filter, _CharacterFilter) else MIN_PACKED_TERMS):
                break
            packed, keep_mask = packed_filter(packed)
            rows = rows if keep_mask is None else rows[keep_mask]
            string_filters = string_filters[filter_count:]
        result_ids = np.full(len(term_ids), _DROPPED, np.int32)
        if not string_filters:
            result_ids[rows] = vocabulary.intern_spans(*packed)
            return result_ids
        terms, bounds = apply_filters(string_filters, packed.to_strings())
        output_ids = vocabulary.intern(terms)
        if bounds is None:
            result_ids[rows] = output_ids
            return result_ids
        output_counts = bounds[1:] - bounds[:-1]
        result_ids[rows[output_counts == 1]] = output_ids.take(bounds[:-1][output_counts == 1])
        for index in np.flatnonzero(output_counts > 1).tolist():
            result_ids[rows[index]] = _MULTIPLE
            self.multiple_outputs[int(term_ids[rows[index]])] = output_ids[bounds[index] : bounds[index + 1]]
        return result_ids


class FusedTermFilters:
    """Consecutive term filters as one step, so that a token costs one cache lookup for all of them."""

    def __init__(self, filters: Sequence[TermFilter]) -> None:
        self.filters = filters
        self._keyword_filters = [
            term_filter for term_filter in filters if not term_filter.component.skip_keywords
        ]

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        vocabulary = batch.vocabulary
        if self not in vocabulary.caches:
            vocabulary.caches[self] = _FilterCache(self.filters), _FilterCache(self._keyword_filters)
        caches = vocabulary.caches[self]
        if batch.has_column("keywords") and len(self._keyword_filters) < len(self.filters):
            result_ids = np.empty(len(batch), np.int32)
            for cache, rows in zip(caches, [~batch.keywords, batch.keywords], strict=True):
                result_ids[rows] = cache.map_term_ids(vocabulary, batch.term_ids[rows])
        else:
            caches = caches[0], caches[0]
            result_ids = caches[0].map_term_ids(vocabulary, batch.term_ids)
        min_result_id = result_ids.min(initial=0)
        if min_result_id == _MULTIPLE:
            return _expand_tokens(batch, result_ids, caches)
        batch = batch.replace(term_ids=result_ids)
        return batch.select(result_ids >= 0) if min_result_id == _DROPPED else batch


def _expand_tokens(batch: TokenBatch, result_ids: Int32Array, caches: Sequence[_FilterCache]) -> TokenBatch:
    """Repeat each token at its position, once for each of its output terms."""
    rows = np.flatnonzero(result_ids == _MULTIPLE)
    keys, group_of_row = np.unique(2 * batch.term_ids[rows] + batch.keywords[rows], return_inverse=True)
    groups = [caches[key % 2].multiple_outputs[key // 2] for key in keys.tolist()]
    sizes = np.array([len(group) for group in groups])
    row_sizes = sizes[group_of_row]
    counts = (result_ids >= 0).astype(np.intp)
    counts[rows] = row_sizes
    term_ids = result_ids.repeat(counts)
    index_shifts = (sizes.cumsum()[group_of_row] - row_sizes.cumsum()).repeat(row_sizes)
    term_ids[term_ids == _MULTIPLE] = np.concatenate(groups)[np.arange(len(index_shifts)) + index_shifts]
    return batch.take(np.arange(len(batch)).repeat(counts), term_ids=term_ids)
