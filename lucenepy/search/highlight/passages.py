"""Selects the passages of a text that contain the most, and the rarest, distinct matched terms."""

import re
from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from lucenepy.search.highlight.matched_tokens import MatchedTokens, merge_ranges
from lucenepy.search.highlight.reanalysis import compute_value_offsets
from lucenepy.search.highlight.snippet import Snippet
from lucenepy.util.arrays import BoolArray, Float64Array, Int64Array

REPEAT_WEIGHT = 0.1  # of a term's second and later occurrences in a window, relative to its first
SENTENCE_BREAK = re.compile(
    r"""
    (?: [.!?…] (?<!\b[A-HJ-Z]\.) (?<!\b(?:Mr|Ms|Dr|St)\.) (?<!\b(?:Mrs|Mme)\.)  # not an initial or a title
        ["'’”»)]* (?=\s+[^\sa-z])
      | [。！？][」』]?
      | (?=\n\s*\n)
    ) (\s*)
    """,
    re.VERBOSE,
)
_WORD_BREAK = re.compile(r"(\s+)")


def compute_term_weights(term_ids: NDArray[np.integer]) -> Float64Array:
    """Return a weight for each term id, which decreases with its frequency in `term_ids`."""
    weights: Float64Array = (1 + 1 / np.sqrt(np.bincount(term_ids).clip(1))) * 1e6
    return weights


def select_passages(
    values: Sequence[str],
    tokens: MatchedTokens,
    limit: int,
    length: int,
    term_weights: Float64Array | None = None,
    can_start_window: BoolArray | None = None,
) -> list[Snippet]:
    """Return up to `limit` disjoint passages of about `length` characters, each in one value, best first.

    If `tokens` are only some of the text's matches, `term_weights` has the weight of each term id in the full
    text, and `can_start_window` masks the tokens at which a window may start.
    """
    if not len(tokens.starts):
        return []
    if term_weights is None:
        term_weights = compute_term_weights(tokens.term_ids)
    weights = term_weights[tokens.term_ids]
    value_offsets = compute_value_offsets(values)
    # Window `i` is the tokens `i:window_ends[i]`. It leaves a quarter of `length` for context.
    value_ends = np.array(value_offsets)[np.searchsorted(value_offsets, tokens.starts, side="right")] - 1
    max_offsets = np.maximum.accumulate(np.minimum(tokens.starts + length * 3 // 4, value_ends))
    window_ends = np.maximum.accumulate(tokens.ends).searchsorted(max_offsets, side="right")
    window_ends = np.maximum(window_ends, np.arange(len(window_ends)) + 1)
    scores = _score_windows(tokens.term_ids, weights, window_ends)  # -1 marks a window that is not eligible
    if can_start_window is not None:
        scores[~can_start_window] = -1

    snippets: list[Snippet] = []
    while len(snippets) < limit and scores[best_index := int(scores.argmax())] >= 0:
        window = slice(best_index, window_ends[best_index])
        value_index = bisect_right(value_offsets, tokens.starts[best_index]) - 1
        base, text = value_offsets[value_index], values[value_index]
        start, end = int(tokens.starts[best_index]), int(tokens.ends[window].max())
        min_start = max([base, *(snippet.end for snippet in snippets if snippet.end <= start)])
        max_end = min([base + len(text), *(snippet.start for snippet in snippets if snippet.start >= end)])
        # Include each phrase or span entirely, but extend the passage by at most `length` on each side.
        start = max(min_start, start - length, int(tokens.match_starts[window].min()))
        end = min(max_end, end + length, int(tokens.match_ends[window].max()))
        start, end = _add_context(text, start - base, end - base, min_start - base, max_end - base, length)
        in_passage = (tokens.ends > base + start) & (tokens.starts < base + end)
        highlight_starts = np.clip(tokens.starts[in_passage] - (base + start), 0, end - start)
        highlight_ends = np.clip(tokens.ends[in_passage] - (base + start), 0, end - start)
        snippets.append(
            Snippet(text[start:end], base + start, merge_ranges(highlight_starts, highlight_ends))
        )
        scores[best_index] = -1
        scores[in_passage] = -1
        # Truncate the earlier windows that extend into this passage, so that no token is shown twice.
        first_token = int((in_passage | (tokens.starts >= base + start)).argmax())
        if first_token and window_ends[first_token - 1] > first_token:
            window_ends[:first_token] = np.minimum(window_ends[:first_token], first_token)
            scores = np.where(scores < 0, -1, _score_windows(tokens.term_ids, weights, window_ends))
    return snippets


def _score_windows(
    term_ids: NDArray[np.integer], weights: Float64Array, window_ends: NDArray[np.intp]
) -> Int64Array:
    """Score each window of tokens `i:window_ends[i]`, given the weight of each token."""
    rows = np.arange(len(term_ids))
    order = term_ids.argsort(kind="stable")
    after_previous_occurrence = np.zeros(len(term_ids), np.intp)
    after_previous_occurrence[order[1:]] = np.where(np.diff(term_ids[order]) == 0, order[:-1] + 1, 0)
    first_windows = window_ends.searchsorted(rows, side="right")
    # Each token adds to a contiguous range of windows, so the scores are a prefix sum of `deltas`.
    # Integer contributions keep ties exact, and `argmax` then selects the earliest window.
    deltas = np.zeros(len(term_ids) + 1)
    for fraction, range_starts in (
        (REPEAT_WEIGHT, first_windows),
        (1 - REPEAT_WEIGHT, np.maximum(first_windows, after_previous_occurrence)),
    ):
        contributions = np.round(weights * fraction)
        deltas += np.bincount(range_starts, contributions, len(deltas))
        deltas -= np.bincount(rows + 1, contributions, len(deltas))
    return deltas[:-1].cumsum().astype(np.int64)


def _add_context(
    text: str, start: int, end: int, min_start: int, max_end: int, length: int
) -> tuple[int, int]:
    """Extend `start:end` to about `length` characters, to sentence breaks if possible, else word breaks."""
    context_length = max(length - (end - start), 0)
    new_start = max(min_start, start - max(context_length // 2, context_length - (max_end - end)))
    if new_start > 0:
        first_break = SENTENCE_BREAK.search(text, new_start, start + 1)
        if first_break := first_break or _WORD_BREAK.search(text, new_start - 1, start):
            new_start = min(first_break.end(), start)
    new_end = min(max_end, max(end, new_start + length))
    if new_end < len(text):
        for pattern in SENTENCE_BREAK, _WORD_BREAK:
            matches = pattern.finditer(text, end, new_end + 3)  # the pattern looks ahead of the break
            if break_offsets := [match.start(1) for match in matches if match.start(1) <= new_end]:
                new_end = break_offsets[-1]
                break
    left_context, right_context = text[new_start:start], text[end:new_end]
    return start - len(left_context.lstrip()), end + len(right_context.rstrip())
