"""Explanations of scores, as trees that print as Lucene's do."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import SupportsFloat

import numpy as np

from lucenepy.display import html

_OPEN_LEVELS = 2


def format_java_float(number: SupportsFloat) -> str:
    """Round `number` to float32, and format it as Java's Float.toString does."""
    return _format_java_number(np.float32(float(number)))


def format_java_double(number: float) -> str:
    """Format `number` as Java's Double.toString does."""
    return _format_java_number(np.float64(number))


def _format_java_number(rounded: np.floating) -> str:
    if math.isnan(rounded):
        return "NaN"
    if math.isinf(rounded):
        return "Infinity" if rounded > 0 else "-Infinity"
    if rounded == 0 or 1e-3 <= abs(rounded) < 1e7:
        return np.format_float_positional(rounded, trim="0")
    digits, exponent = np.format_float_scientific(rounded, min_digits=1).split("e")
    return f"{digits}E{int(exponent)}"


@dataclass(frozen=True, init=False)
class Explanation:
    """A node in the explanation of a score. `str()` gives the tree in Lucene's format.

    Attributes:
        value: An integer count, or a number rounded to float32.
        description: What the value is, or how it is computed from `details`.
        details: The explanations of its inputs.
        is_match: Whether the document matches.
        show_match_prefix: Whether the node prints "(MATCH)" or "(NON-MATCH)", as in Lucene 4.
    """

    value: float
    description: str
    details: tuple[Explanation, ...]
    is_match: bool
    show_match_prefix: bool

    def __init__(
        self,
        value: SupportsFloat,
        description: str,
        details: Iterable[Explanation] = (),
        is_match: bool = True,
        show_match_prefix: bool = False,
    ) -> None:
        vars(self).update(
            value=int(value) if isinstance(value, int | np.integer) else float(np.float32(float(value))),
            description=description,
            details=tuple(details),
            is_match=is_match,
            show_match_prefix=show_match_prefix,
        )

    @classmethod
    def no_match(
        cls, description: str, details: Iterable[Explanation] = (), show_match_prefix: bool = False
    ) -> Explanation:
        """Return a node with the value 0 for a document that does not match, for the reason `description`."""
        return cls(0.0, description, details, is_match=False, show_match_prefix=show_match_prefix)

    @property
    def formatted_value(self) -> str:
        """The value, formatted as Lucene formats it."""
        return str(self.value) if isinstance(self.value, int) else format_java_float(self.value)

    @property
    def summary(self) -> str:
        """The line of this node, without its details."""
        prefix = ("(MATCH) " if self.is_match else "(NON-MATCH) ") if self.show_match_prefix else ""
        return f"{self.formatted_value} = {prefix}{self.description}"

    def walk(self, depth: int = 0) -> Iterator[tuple[int, Explanation]]:
        """Yield (depth, node) for this node, at `depth`, and its descendants, in pre-order."""
        yield depth, self
        for detail in self.details:
            yield from detail.walk(depth + 1)

    def __str__(self) -> str:
        return "".join(f"{'  ' * depth}{node.summary}\n" for depth, node in self.walk())

    def _repr_html_(self) -> str:
        return html.render_output(self._render_tree(0))

    def _render_tree(self, depth: int) -> html.Html:
        """Render collapsible nodes with <details>, which needs no JavaScript."""
        value, _, description = self.summary.partition(" ")
        line = html.render_element(
            "span", html.render_element("b", value), " ", description, style=html.CODE_STYLE
        )
        if not self.is_match:
            line = html.render_element("span", line, style=html.FAINT_STYLE)
        indent = "margin-left:1.2em" if depth else ""
        if not self.details:
            return html.render_element("div", line, style=f"{indent};padding-left:1.1em")
        summary = html.render_element("summary", line, style="cursor:pointer;display:list-item")
        details = [detail._render_tree(depth + 1) for detail in self.details]
        return html.render_element(
            "details", summary, *details, style=indent, open=depth < _OPEN_LEVELS and "open"
        )


class DoubleExplanation(Explanation):
    """A node whose value Lucene keeps and prints as a float64."""

    def __init__(self, value: SupportsFloat, description: str, details: Iterable[Explanation] = ()) -> None:
        super().__init__(value, description, details)
        vars(self)["value"] = float(value)

    @property
    def formatted_value(self) -> str:
        return _format_java_number(np.float64(self.value))


def explain_sum(total: SupportsFloat, description: str, parts: Sequence[Explanation]) -> Explanation:
    """Return a node for the sum of `parts`, or the part itself if there is only one."""
    return parts[0] if len(parts) == 1 else Explanation(total, description, parts)


def format_boost_suffix(boost: float) -> str:
    return "" if boost == 1 else f"^{format_java_float(boost)}"


def explain_boost(boost: float, description: str = "boost", *, always: bool = False) -> list[Explanation]:
    """Return the detail for `boost`. Unless `always`, a boost of 1 is omitted, as in Lucene."""
    return [Explanation(float(boost), description)] if always or boost != 1 else []
