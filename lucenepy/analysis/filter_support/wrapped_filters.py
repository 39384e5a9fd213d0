"""Support for the filters that apply other filters to runs of tokens."""

from collections.abc import Callable, Sequence

import numpy as np

from lucenepy.analysis.analyzer import build_filter_step, configure_components, fuse_term_filters
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.config.location import ConfigLocation
from lucenepy.util.arrays import Int32Array


def read_wrapped_filters(entries: object, location: ConfigLocation) -> object:
    """Validate the filters `entries`, and return them with their files inlined."""
    filters = configure_components("filter", entries, location)
    for entry in filters:
        if entry.component.marks_dialogue:
            raise location.make_error(
                f"{entry.component.name} cannot be wrapped, because it marks whole texts"
            )
    return [entry.config for entry in filters]


def build_wrapped_steps(entries: object) -> Sequence[Callable[[TokenBatch], TokenBatch]]:
    filters = configure_components("filter", entries, ConfigLocation())
    return fuse_term_filters(list(map(build_filter_step, filters)))


class RunTexts(TextBatch):
    """The text of each run, which ends at its final offset. Copying it would take quadratic time."""

    def __init__(self, text: TextBatch, docs: Int32Array, final_offsets: Int32Array) -> None:
        super().__init__([], text.vocabulary)
        self.originals = self.strings = _select_strings(text.originals, docs)
        self.starts = np.append(0, (final_offsets + 1).cumsum(dtype=np.int64))


def _select_strings(strings: Sequence[str], indices: Int32Array) -> list[str]:
    selected: list[str] = np.fromiter(strings, object, len(strings)).take(indices).tolist()
    return selected
