"""Lucene's ICUNormalizer2CharFilter."""

import numpy as np

from lucenepy.analysis.icu.normalizer import Form, Mode, load_boundaries, load_normalizer
from lucenepy.analysis.lexing.lexer import Matches
from lucenepy.analysis.pipeline.offset_correction import Replacements, create_text_batch
from lucenepy.analysis.text_batch import CharFilterOutput, TextBatch
from lucenepy.registry import char_filter
from lucenepy.util.arrays import BoolArray, Int32Array


@char_filter("icuNormalizer2", normalizes=True, batch=True)
class IcuNormalizer2CharFilter:
    """Apply a Unicode normalization form before tokenization. The parameters are the token filter's."""

    def __init__(self, *, form: Form = "nfkc_cf", mode: Mode = "compose", filter: str | None = None) -> None:
        self._normalize = load_normalizer(form, mode, filter)
        self._has_boundary = load_boundaries(form, mode) | ~self._normalize.is_included

    def __call__(self, texts: list[str]) -> list[CharFilterOutput]:
        text = create_text_batch(texts)
        starts, ends = self._find_candidate_segments(text)
        segment_ids = text.vocabulary.intern_spans(text.code_points, starts, ends)
        segments = text.vocabulary.strings(np.arange(len(text.vocabulary)))
        outputs = self._normalize(segments)
        is_changed = np.array(list(map(str.__ne__, segments, outputs, strict=True)), np.bool_)
        rows = is_changed[segment_ids]
        matches = Matches(starts[rows], ends[rows], segment_ids[rows])
        return _replace_segments(text, matches, segments, outputs)

    def _find_candidate_segments(self, text: TextBatch) -> tuple[Int32Array, Int32Array]:
        """Return the spans between normalization boundaries, other than single stable characters."""
        has_boundary: BoolArray = np.append(self._has_boundary.take(text.code_points), True)
        has_boundary[text.starts] = True
        is_stable = self._normalize.map_characters(text.code_points) == text.code_points
        is_stable[text.starts[1:] - 1] = True  # the newline after each text
        is_candidate = ~(is_stable & has_boundary[:-1] & has_boundary[1:])
        starts = np.flatnonzero(is_candidate & has_boundary[:-1])
        ends = np.flatnonzero(is_candidate & has_boundary[1:]) + 1
        return starts.astype(np.int32), ends.astype(np.int32)


def _replace_segments(
    text: TextBatch, matches: Matches, segments: list[str], outputs: list[str]
) -> list[CharFilterOutput]:
    """Replace each match of `segments[i]` by `outputs[i]`, with Lucene's offset corrections.

    Lucene attributes a segment's growth to its first character, so a segment that grows is two edits.
    """
    growths = np.array(
        [len(output) - len(segment) for segment, output in zip(segments, outputs, strict=True)]
    )
    parts = [
        part
        for output, growth in zip(outputs, growths.tolist(), strict=True)
        for part in ((output[: growth + 1], output[growth + 1 :]) if growth > 0 else (output, ""))
    ]
    starts, ends, rules = matches.starts, matches.ends.copy(), 2 * matches.rules
    rows = np.flatnonzero((growths[matches.rules] > 0) & (ends - starts > 1))
    ends[rows] = starts[rows] + 1
    edits = Matches(
        np.insert(starts, rows + 1, ends[rows]),
        np.insert(ends, rows + 1, matches.ends[rows]),
        np.insert(rules, rows + 1, rules[rows] + 1),
    )
    return Replacements.from_strings(parts).apply(text, edits)
