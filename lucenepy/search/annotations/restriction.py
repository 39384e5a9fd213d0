"""The argument `within`, and the context in which a query sees only the occurrences that it selects."""

from collections.abc import Iterable, Mapping
from functools import reduce
from numbers import Integral
from typing import Literal, NamedTuple

from lucenepy.document.schema import Field
from lucenepy.reader.annotations import get_annotation_reader
from lucenepy.reader.field_reader import FieldReader
from lucenepy.reader.restricted import RestrictedReader
from lucenepy.reader.span_set import SpanSet
from lucenepy.search.annotations.labels import find_annotated_fields, resolve_label
from lucenepy.search.context import SearchContext
from lucenepy.search.query import Query
from lucenepy.search.scoring_model import ScoringModel
from lucenepy.similarity.base import TermStatistics
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.cache import BoundedCache
from lucenepy.util.validation import make_argument_error, validate_string

type Within = Mapping[str, str | int | Literal[True] | Iterable[str | int]]
type Conditions = tuple[tuple[str, tuple[str, ...] | None], ...]  # labels by annotation; None is any label

_MAX_CACHED_SPANS = 1 << 23
_ENTRY_OVERHEAD_SPANS = 1 << 18  # the size of a reader's cache of postings


class Restriction(NamedTuple):
    """`conditions` with indexed labels, and the names of the fields that have any of their annotations."""

    conditions: Conditions
    field_names: tuple[str, ...]


def validate_within(within: object) -> Conditions:
    """Validate the argument `within`, and return it in hashable form."""
    if not isinstance(within, Mapping):
        raise make_argument_error("within", "a mapping such as {'speaker': 'Ada'}", within)
    names = sorted(validate_string("each key of within", name) for name in within)
    return tuple((name, validate_labels(f"within[{name!r}]", within[name])) for name in names)


def validate_labels(parameter: str, value: object) -> tuple[str, ...] | None:
    """Return the distinct labels in `value`, or None if it is True."""
    if value is True:
        return None
    is_list = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
    labels = list(value) if is_list else [value]  # type: ignore[call-overload]
    if not all(isinstance(label, str | Integral) and not isinstance(label, bool) for label in labels):
        raise make_argument_error(parameter, "a label, a list of labels, or True for any span", value)
    return tuple(sorted(set(map(str, labels))))


def resolve_conditions(
    context: SearchContext, conditions: Conditions, filters: tuple[Query, ...] = ()
) -> Restriction:
    """Resolve aliases and numbers in `conditions`. See `resolve_label` for `filters` and the errors."""
    resolved, field_names = [], set[str]()
    for name, labels in conditions:
        fields = find_annotated_fields(context, name) or []
        field_names.update(field.name for field in fields)
        if labels is not None:
            label_lists = [resolve_label(context, fields, name, label, filters) for label in labels if fields]
            labels = tuple(sorted(set[str]().union(*label_lists)))
        resolved.append((name, labels))
    return Restriction(tuple(resolved), tuple(sorted(field_names)))


def read_span_set(snapshot: Snapshot, field: Field, conditions: Conditions) -> SpanSet:
    """Return the positions of `field` that satisfy all `conditions`, whose labels are resolved."""
    span_sets = [
        get_annotation_reader(snapshot, field, name).read_spans(None, labels).to_span_set()
        for name, labels in conditions
    ]
    return reduce(SpanSet.intersect, sorted(span_sets, key=len))


def format_conditions(conditions: Conditions) -> str:
    return " ".join(
        f"{name}:{'*' if labels is None else '|'.join(map(repr, labels))}" for name, labels in conditions
    )


class RestrictedContext(SearchContext):
    """A context whose readers of the annotated fields are restricted. Statistics stay those of the field."""

    def __init__(self, parent: SearchContext, restriction: Restriction) -> None:
        vars(self).update(vars(parent), identity=object(), _unscored_context=None)
        if isinstance(parent, RestrictedContext):
            outer, parent = parent.restriction, parent.parent
            restriction = Restriction(
                outer.conditions + restriction.conditions,
                tuple(sorted({*outer.field_names, *restriction.field_names})),
            )
        self.parent: SearchContext = parent
        self.restriction: Restriction = restriction
        self._readers: dict[str, RestrictedReader] = {}

    def without_scores(self) -> SearchContext:
        return (
            RestrictedContext(self.parent.without_scores(), self.restriction) if self.needs_scores else self
        )

    def with_scoring_model(self, model: ScoringModel) -> SearchContext:
        return RestrictedContext(self.parent.with_scoring_model(model), self.restriction)

    def get_field_reader(self, name: str) -> FieldReader:
        reader = self.parent.get_field_reader(name)
        return (
            self.get_restricted_reader(name) if reader.field.name in self.restriction.field_names else reader
        )

    def get_restricted_reader(self, name: str) -> RestrictedReader:
        """Return the restricted reader of a text field or subfield."""
        if reader := self._readers.get(name):
            return reader
        snapshot, key = self.snapshot, (name, self.restriction.conditions)
        cache: BoundedCache[object, RestrictedReader] = snapshot.get_bounded_cache(
            RestrictedReader, _MAX_CACHED_SPANS
        )
        if (reader := cache.get(key)) is None:
            parent = self.parent.get_field_reader(name)
            span_set = (
                self.get_restricted_reader(parent.field.name).span_set
                if parent.subfield
                else read_span_set(snapshot, parent.field, self.restriction.conditions)
            )
            size = min(len(span_set) + _ENTRY_OVERHEAD_SPANS, _MAX_CACHED_SPANS)
            reader = cache.store(key, RestrictedReader(parent, span_set), size)
        return self._readers.setdefault(name, reader)

    def get_term_statistics(self, reader: FieldReader, term: str) -> TermStatistics:
        return super().get_term_statistics(self.parent.get_field_reader(reader.name), term)


def restrict_context(
    context: SearchContext, within: Within | None, filters: tuple[Query, ...] = ()
) -> SearchContext:
    """Return `context` restricted to `within`, or `context` itself if `within` is None or empty."""
    conditions = () if within is None else validate_within(within)
    return (
        RestrictedContext(context, resolve_conditions(context, conditions, filters))
        if conditions
        else context
    )
