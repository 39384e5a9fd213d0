"""Keyword-in-context lines for all matches of a query."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from lucenepy.analysis.annotated_text import SPEAKER_ANNOTATION
from lucenepy.display.csv_format import save_csv
from lucenepy.display.frames import Columns, Tabular
from lucenepy.display.text import to_single_line
from lucenepy.errors import ArgumentError
from lucenepy.reader.annotations import get_annotation_reader, list_annotation_names
from lucenepy.search.concordance_context import (
    cut_left_context,
    cut_right_context,
    find_neighbour_word,
    parse_neighbour_key,
)
from lucenepy.search.highlight.highlighter import (
    FieldText,
    Highlighter,
    MatchOffsets,
    create_highlight_weight,
)
from lucenepy.search.highlight.reanalysis import compute_value_offsets
from lucenepy.search.highlight.snippet import Snippet
from lucenepy.search.hits import Hit
from lucenepy.search.search_state import SearchState, enforce_timeout
from lucenepy.search.views.columns import build_concordance_columns, validate_stored_fields
from lucenepy.search.views.tables import render_concordance
from lucenepy.search.weight import Occurrences, Weight
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import (
    make_argument_error,
    validate_callable,
    validate_count,
    validate_integer,
    validate_list,
)


class _ConcordanceRow(NamedTuple):
    id: Any
    field: str
    start: int
    end: int
    left: str
    match: str
    right: str
    spoken: bool | None


class ConcordanceLine(_ConcordanceRow):
    """One matched term, phrase or span with its context. It is a named tuple from `id` to `spoken`.

    Attributes:
        id: The id of the document.
        field: The name of the field.
        start: The start offset of `match` in the field's text.
        end: The exclusive end offset of `match` in the field's text.
        left: Up to `width` characters before the match, from the same value, without a partial word.
        match: The matched text.
        right: Up to `width` characters after the match, from the same value, without a partial word.
        spoken: Whether the entire match is dialogue, or None if the field's analyzer detects no dialogue.
        annotations: The label of each annotation that has a span at the start of the match.
        shown_fields: The stored value, or None, of each field in the concordance's `show`.
        hit: The document's `Hit`. A pickled or copied line does not have this attribute.
    """

    # These are not tuple items, so that a list of lines can be passed to a data frame constructor.
    hit: Hit
    annotations: dict[str, str]
    shown_fields: dict[str, Any]

    def __getstate__(self) -> dict[str, Any]:
        """Omit `hit`, which cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "hit"}

    @property
    def snippet(self) -> Snippet:
        """The line as a `Snippet` in which `match` is highlighted."""
        highlight = len(self.left), len(self.left) + len(self.match)
        return Snippet(self.left + self.match + self.right, self.start - len(self.left), [highlight])


type _SortKey = tuple[tuple[Any, ...], ...]


class _FieldMatches(NamedTuple):
    field_name: str
    values: Sequence[str]
    matches: list[MatchOffsets]


class Concordance(Tabular):
    """An iterable of `ConcordanceLine`, returned by `Index.concordance`.

    Unless it is sorted, lines are ordered by the documents' order of addition, and by offset within each
    field. They are not cached: each iteration computes them again, and requires the index to be open.
    """

    def __init__(
        self,
        search: SearchState,
        field: str | None,
        width: int,
        text: Callable[[Hit], FieldText] | None,
        sort: str | Sequence[str] | None = None,
        sample: int | None = None,
        seed: int = 0,
        show: str | Sequence[str] = (),
    ) -> None:
        context = search.context
        if field is not None:
            context.schema.resolve(field)
        if text is not None:
            validate_callable("text", text)
        self._search, self._field, self._get_text = search, field, text
        self._width = validate_integer("width", width)
        self._sample_size = None if sample is None else validate_count("sample", sample)
        self._seed = validate_count("seed", seed)
        self._display_field_names = validate_stored_fields(
            context.schema, "show", [show] if isinstance(show, str) else show
        )
        self._annotation_names = {
            name: list_annotation_names(context.snapshot, field) if field.indexed else []
            for name, field in context.schema.fields.items()
        }
        self._sort_keys = self._validate_sort(sort)
        doc_ids, scores = context.create_weight(search.query).score_matches()
        order = context.snapshot.insertion_order.read_keys(doc_ids).argsort()
        self._doc_ids, self._scores = doc_ids[order], scores[order]

    def __iter__(self) -> Iterator[ConcordanceLine]:
        with enforce_timeout(self._search.timeout):
            weight = create_highlight_weight(self._search.context, self._search.query)
            sample = None if self._sample_size is None else self._select_sample(weight, self._sample_size)
        keyed_lines = (
            keyed_line
            for row in (range(len(self._doc_ids)) if sample is None else sorted(sample))
            for keyed_line in self._iterate_document_lines(
                weight, row, None if sample is None else sample[row]
            )
        )
        if not self._sort_keys:
            yield from map(itemgetter(1), keyed_lines)
            return
        with enforce_timeout(self._search.timeout):
            sorted_lines = sorted(poll_deadline(keyed_lines), key=itemgetter(0))
        yield from map(itemgetter(1), sorted_lines)

    @property
    def columns(self) -> list[str]:
        """The columns of its frames and CSV: a line's items, the shown fields, and labelled annotations."""
        return [*ConcordanceLine._fields, *self._extra_columns]

    def get_record(self, line: ConcordanceLine) -> tuple[Any, ...]:
        """Return the value of each of `columns` for `line`."""
        return *line, *line.shown_fields.values(), *map(line.annotations.get, self._labelled_annotations)

    def get_csv_record(self, line: ConcordanceLine) -> tuple[Any, ...]:
        """Return `get_record(line)` with the text on one line."""
        texts = (to_single_line(text).strip() for text in (line.left, line.match, line.right))
        return *line[:4], *texts, *self.get_record(line)[7:]

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write UTF-8 CSV to `path`, or return it if that is None. No cell runs as a formula."""
        return save_csv(path, self.columns, map(self.get_csv_record, self))

    def __repr__(self) -> str:
        return f"<Concordance of {self._search.query}>"

    def _repr_html_(self) -> str:
        return render_concordance(
            self._extra_columns, ((line, self.get_record(line)[len(line) :]) for line in self)
        )

    def _to_columns(self) -> Columns:
        schema = self._search.context.schema
        return build_concordance_columns(
            schema, self.columns, self._display_field_names, map(self.get_record, self)
        )

    @cached_property
    def _labelled_annotations(self) -> list[str]:
        """The annotations whose labels are not all empty, speakers first."""
        context = self._search.context
        names = {
            name
            for field_name, names in self._annotation_names.items()
            for name in names
            if any(get_annotation_reader(context.snapshot, context.schema.fields[field_name], name).labels)
        }
        return sorted(names, key=lambda name: (name != SPEAKER_ANNOTATION, name))

    @cached_property
    def _extra_columns(self) -> list[str]:
        names = list(ConcordanceLine._fields)
        for name in [*self._display_field_names, *self._labelled_annotations]:
            while name in names:
                name = "_" + name
            names.append(name)
        return names[len(ConcordanceLine._fields) :]

    def _validate_sort(self, sort: str | Sequence[str] | None) -> list[str | int]:
        """Return the sort keys: the distance of a neighbouring word, or a name."""
        names = () if sort is None else (sort,) if isinstance(sort, str) else validate_list("sort", sort)
        keys: list[str | int] = []
        for name in names:
            if not isinstance(name, str):
                raise make_argument_error("sort", "a string or a list of strings", sort)
            keys.append(parse_neighbour_key(name) or name)
            field = self._search.context.schema.fields.get(name)
            choices = ["match", *sorted(set[str]().union(*self._annotation_names.values()))]
            if (
                keys[-1] == name
                and name not in choices
                and not (field and field.stored and field.type.can_be_indexed)
            ):
                raise ArgumentError(
                    f"sort: {name!r} is none of L1 to L9, R1 to R9, {', '.join(choices)}, or a stored field"
                )
        return keys

    def _select_sample(self, weight: Weight, size: int) -> dict[int, set[int]]:
        """Return the indices of the sampled lines, by the row of their document.

        Only the postings of most documents are read. They bound the number of a document's lines, and the
        sample is drawn from that many slots, rejecting those without a line.
        """
        slot_counts = [
            sum(max(len(entry.positions), 1) for entry in weight.find_occurrences(doc_id))
            for doc_id in poll_deadline(self._doc_ids.tolist())
        ]
        slot_starts = np.cumsum([0, *slot_counts]).tolist()
        sample: dict[int, set[int]] = defaultdict(set)
        line_counts: dict[int, int] = {}
        for slot in poll_deadline(np.random.default_rng(self._seed).permutation(slot_starts[-1])):
            if not size:
                break
            row = bisect_right(slot_starts, slot) - 1
            if row not in line_counts:
                fields = self._find_matches(weight, self._create_hit(row))
                line_counts[row] = sum(len(field.matches) for field in fields)
            if (line_index := int(slot) - slot_starts[row]) < line_counts[row]:
                sample[row].add(line_index)
                size -= 1
        return sample

    def _create_hit(self, row: int) -> Hit:
        return Hit(self._search, int(self._doc_ids[row]), float(self._scores[row]))

    def _find_matches(self, weight: Weight, hit: Hit) -> list[_FieldMatches]:
        with enforce_timeout(self._search.timeout):
            occurrences: list[Occurrences] = list(weight.find_occurrences(hit.doc_id))
        highlighter = Highlighter(self._search.context, hit.doc_id, occurrences, hit.get_flat_fields)
        fields = []
        for name in (
            [self._field] if self._field else [field.name for field in highlighter.get_matched_fields()]
        ):
            values = highlighter.get_values(name, self._get_text(hit) if self._get_text else None)
            field_name = self._search.context.schema.resolve(name)[0].name
            fields.append(_FieldMatches(field_name, values, highlighter.find_matches(name, values)))
        return fields

    def _iterate_document_lines(
        self, weight: Weight, row: int, line_indices: Collection[int] | None
    ) -> Iterator[tuple[_SortKey, ConcordanceLine]]:
        hit = self._create_hit(row)
        fields = self._find_matches(weight, hit)
        if self._sort_keys:  # all lines are in memory at once, so their hit must not cache the text
            hit = self._create_hit(row)
        document_id, first_index = hit.id, 0
        shown_fields = {name: hit.fields.get(name) for name in self._display_field_names}
        for field_name, values, matches in fields:
            first_index += len(matches)
            if line_indices is not None:
                indexed_matches = enumerate(matches, first_index - len(matches))
                matches = [match for index, match in indexed_matches if index in line_indices]
            text, value_offsets = "\n".join(values), compute_value_offsets(values)
            labels = self._read_labels(field_name, hit.doc_id, matches)
            for (start, end, spoken, _), annotations in zip(matches, labels, strict=True):
                value_start = value_offsets[bisect_right(value_offsets, start) - 1]
                value_end = value_offsets[bisect_right(value_offsets, end)] - 1
                left = cut_left_context(text, value_start, start, self._width)
                right = cut_right_context(text, end, value_end, self._width)
                line = ConcordanceLine(
                    document_id, field_name, start, end, left, text[start:end], right, spoken
                )
                line.hit, line.annotations, line.shown_fields = hit, annotations, shown_fields
                yield self._compute_sort_key(line, text, value_start, value_end), line

    def _read_labels(self, field_name: str, doc_id: int, matches: list[MatchOffsets]) -> list[dict[str, str]]:
        context, labels = self._search.context, [dict[str, str]() for _ in matches]
        for name in self._annotation_names[field_name]:
            reader = get_annotation_reader(context.snapshot, context.schema.fields[field_name], name)
            positions = np.array([match.position for match in matches], np.int32)
            label_ids = reader.find_label_ids(np.full(len(matches), doc_id, np.int32), positions)
            for match_labels, label_id in zip(labels, label_ids.tolist(), strict=True):
                if label_id >= 0:
                    match_labels[name] = reader.labels[label_id]
        return labels

    def _compute_sort_key(
        self, line: ConcordanceLine, text: str, value_start: int, value_end: int
    ) -> _SortKey:
        """Return, for each key, its values. A line with no word, label or value has none, and sorts first."""
        parts = []
        for key in self._sort_keys:
            value: Any
            if isinstance(key, int):
                bounds = (value_start, line.start) if key < 0 else (line.end, value_end)
                value = find_neighbour_word(text, *bounds, key)
            elif key == "match":
                value = to_single_line(line.match)
            elif field := self._search.context.schema.fields.get(key):
                value = line.hit.fields.get(key)
                if not (value is None or field.type.has_string_terms):
                    value = list(map(field.encode_term, value if isinstance(value, list) else [value]))
            else:
                value = line.annotations.get(key)
            values = [] if value is None else value if isinstance(value, list) else [value]
            parts.append(tuple(map(str.casefold, values)))
        return tuple(parts)
