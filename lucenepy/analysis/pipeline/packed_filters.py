"""Forms of built-in term filters that run on `PackedTerms`, which avoids a Python string for each term."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lucenepy.analysis.terms.packed_terms import CodePoints, PackedTerms, decode_code_points
from lucenepy.analysis.unicode.case import to_bmp_lower_case
from lucenepy.registry import Component
from lucenepy.registry.plugins import PROJECT_NAME
from lucenepy.util.arrays import BoolArray, Int64Array

# Returns the remaining terms, and the mask of the input terms that they come from, or None if all remain.
type PackedFilter = Callable[[PackedTerms], tuple[PackedTerms, BoolArray | None]]
# Returns a mask that includes every term that a filter changes or removes.
type TermSelector = Callable[[PackedTerms], BoolArray]

_PACKED_FORM = "packed_form"
_SIGNATURE_COUNT = 1 << 16


def get_packed_form(component: Component, function: object) -> PackedFilter | None:
    """Return the equivalent of the term filter `function` for packed terms, if it has one."""
    packed_filter: PackedFilter | None = getattr(function, _PACKED_FORM, None)
    # A plugin's function can inherit the attribute from a built-in one, through functools.wraps.
    return packed_filter if component.plugin == PROJECT_NAME else None


def set_packed_form[Function: Callable[[Any], Any]](
    function: Function, packed_filter: PackedFilter
) -> Function:
    """Attach `packed_filter` to the equivalent term filter `function`, and return `function`."""
    setattr(function, _PACKED_FORM, packed_filter)
    return function


def create_batch_filter(transform: Callable[[PackedTerms], PackedTerms]) -> Callable[[list[str]], list[str]]:
    """Return a batch term filter that calls `transform`, which may overwrite its input's offsets.

    `transform` gets at least one term, and read-only characters.
    """

    def filter_strings(terms: list[str]) -> list[str]:
        return transform(PackedTerms.from_strings(terms)).to_strings() if terms else []

    def filter_packed(terms: PackedTerms) -> tuple[PackedTerms, None]:
        characters = terms.characters.view()
        characters.flags.writeable = False  # a writable array would compile a second signature
        return transform(terms._replace(characters=characters)), None

    return set_packed_form(filter_strings, filter_packed)


def affects_only[Function: Callable[[Any], Any]](
    select: TermSelector, *, batch: bool = False, map_others: Callable[[CodePoints], CodePoints] | None = None
) -> Callable[[Function], Function]:
    """Declare that a term filter returns a string or None, and changes only the terms that `select` finds.

    With `map_others`, it also changes the other terms, as that function maps their characters.
    """

    def decorate(function: Function) -> Function:
        def filter_packed(terms: PackedTerms) -> tuple[PackedTerms, BoolArray | None]:
            rows = np.flatnonzero(select(terms))
            strings = terms.take(rows).to_strings()
            results = function(strings) if batch else list(map(function, strings))
            if map_others:
                terms = terms._replace(characters=map_others(terms.characters))
                strings = terms.take(rows).to_strings()
            if results == strings:
                return terms, None
            keep_mask = np.ones(len(terms.ends), np.bool_)
            keep_mask[rows] = [result is not None for result in results]
            if any(result not in (None, string) for result, string in zip(results, strings, strict=True)):
                terms = terms.replace_rows(rows, [result or "" for result in results])
            return (terms, None) if keep_mask.all() else (terms.take(keep_mask), keep_mask)

        return set_packed_form(function, filter_packed)

    return decorate


def select_by_pattern(pattern: str) -> TermSelector:
    """Select the terms that contain a match of `pattern`, which has no anchors and cannot match U+0000."""
    find_matches = re.compile(pattern).finditer

    def select(terms: PackedTerms) -> BoolArray:
        offsets = np.fromiter(
            map(re.Match.start, find_matches(decode_code_points(terms.characters))), np.int64
        )
        return terms.select_by_offsets(offsets)

    return select


def find_characters(terms: PackedTerms, characters: str) -> Int64Array:
    """Return the offsets in `terms.characters` of any of a few `characters`."""
    return np.flatnonzero(
        np.logical_or.reduce([terms.characters == ord(character) for character in characters])
    )


def select_by_characters(characters: str) -> TermSelector:
    """Select the terms that contain one of a few `characters`, faster than `select_by_pattern` does."""
    return lambda terms: terms.select_by_offsets(find_characters(terms, characters))


def select_supplementary(terms: PackedTerms) -> BoolArray:
    """Select the terms that contain a character above U+FFFF."""
    return terms.select_by_offsets(np.flatnonzero(terms.characters > 0xFFFF))


def select_by_words(words: Iterable[str], ignore_case: bool = False) -> TermSelector:
    """Select `words`, and a few other terms that have the same signature."""

    def compute_signatures(terms: PackedTerms) -> Int64Array:
        """Hash each term's length and its first, middle and last characters."""
        signatures: Int64Array = terms.ends - terms.starts
        last_indices = np.maximum(terms.ends - 1, terms.starts)
        for indices in (terms.starts, terms.starts + last_indices >> 1, last_indices):
            characters = terms.characters.take(indices)
            signatures = signatures * 37 + (to_bmp_lower_case(characters) if ignore_case else characters)
        return signatures & _SIGNATURE_COUNT - 1

    is_candidate = np.zeros(_SIGNATURE_COUNT, np.bool_)
    is_candidate[compute_signatures(PackedTerms.from_strings(list(words)))] = True
    return lambda terms: is_candidate.take(compute_signatures(terms))
