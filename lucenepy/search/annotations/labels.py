"""Resolving the annotation names and labels that a user typed, over all shards."""

import difflib
from collections.abc import Hashable, Sequence
from functools import lru_cache, partial

from lucenepy.analysis.annotated_text import CHAPTER_ANNOTATION, SPEAKER_ANNOTATION
from lucenepy.analysis.chapter_numbers import parse_chapter_label
from lucenepy.document.schema import Field
from lucenepy.errors import ArgumentError, QueryError
from lucenepy.reader.annotations import get_annotation_reader, list_annotation_names, read_aliases
from lucenepy.search.context import SearchContext
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.query import Query
from lucenepy.search.statistics import NameTable
from lucenepy.storage.layout import MAX_LABEL_CHARACTERS
from lucenepy.util.cache import BoundedCache
from lucenepy.util.validation import describe_value
lazy from lucenepy.analysis.speakers.name_lookup import normalize_name, resolve_speaker

_MAX_LISTED_LABELS = 10
_MAX_CACHED_LABELS = 1 << 18
_ENTRY_OVERHEAD_LABELS = 100


def find_annotated_fields(context: SearchContext, name: str) -> list[Field] | None:
    """Return the fields that have the annotation `name`, or None until the shards' answers are merged.

    Raises:
        QueryError: No field has it.
    """

    def read_field_names() -> NameTable:
        table: NameTable = {}
        for field in context.schema.fields.values():
            for annotation in list_annotation_names(context.snapshot, field):
                table[annotation] = (*table.get(annotation, ()), field.name)
        return table

    table = context.statistics.get_name_table("annotations", read_field_names)
    if table is None:
        return None
    if name not in table:
        names = f"the annotations are {', '.join(sorted(table))}" if table else "the index has no annotations"
        hint = "; `lucenepy index --speakers` adds it" if name == SPEAKER_ANNOTATION else ""
        raise QueryError(f"no field has the annotation {describe_value(name)}: {names}{hint}")
    return [field for field in context.schema.fields.values() if field.name in table[name]]


def resolve_label(
    context: SearchContext, fields: Sequence[Field], name: str, label: str, filters: tuple[Query, ...] = ()
) -> list[str]:
    """Return the indexed labels that `label` refers to. Those of documents that match `filters` come first.

    The list is empty until the shards' answers are merged.

    Raises:
        ArgumentError: `label` is unknown, or is an ambiguous name.
    """

    label = label[:MAX_LABEL_CHARACTERS]

    def get_table(scope: tuple[Query, ...], requested: str | None) -> NameTable | None:
        key = tuple(field.name for field in fields), name, requested, frozenset(scope)
        read_local = partial(_get_cached_table, context, key, fields, name, requested, scope)
        return context.statistics.get_name_table(key, read_local)

    scopes = [filters, ()] if filters else [filters]
    for requested in (label, None):  # the whole table is only needed for the error message
        for scope in scopes:
            if (table := get_table(scope, requested)) is None:
                return []
            if table:
                return _select_labels(name, label, table)
    return _select_labels(name, label, {})


def _get_cached_table(
    context: SearchContext,
    key: Hashable,
    fields: Sequence[Field],
    name: str,
    requested: str | None,
    filters: tuple[Query, ...],
) -> NameTable:
    cache: BoundedCache[Hashable, NameTable] = context.snapshot.get_bounded_cache(
        _get_cached_table, _MAX_CACHED_LABELS
    )
    if (table := cache.get(key)) is None:
        table = _read_table(context, fields, name, filters)
        if requested is not None:
            table = {label: table[label] for label in _find_candidates(name, requested, table)}
        cache.store(key, table, len(table) + _ENTRY_OVERHEAD_LABELS)
    return table


def _read_table(
    context: SearchContext, fields: Sequence[Field], name: str, filters: tuple[Query, ...]
) -> NameTable:
    """Return the aliases of each label in the local documents that match `filters`."""
    snapshot, doc_ids = context.snapshot, None
    if filters:
        local_context = SearchContext(snapshot, context.schema, context.similarity, needs_scores=False)
        doc_ids = local_context.create_weight(BooleanQuery(filter=filters)).matches()
    table: NameTable = {}
    for field in fields:
        aliases = read_aliases(snapshot, field, name, doc_ids)
        for label in get_annotation_reader(snapshot, field, name).list_live_labels(doc_ids):
            table[label] = (*table.get(label, ()), *aliases.get(label, ()))
    return table


def _find_candidates(name: str, requested: str, table: NameTable) -> list[str]:
    """Return the labels of `table` that `requested` may refer to."""
    if name == CHAPTER_ANNOTATION and (labels := _find_numbered_chapters(requested, table)):
        return labels
    if requested in table:
        return [requested]
    if name not in (SPEAKER_ANNOTATION, CHAPTER_ANNOTATION):
        return [label for label, aliases in table.items() if requested in aliases]
    words = _get_words(requested)
    return [
        label
        for label, aliases in table.items()
        if words and words <= _get_words(" ".join((label, *aliases)))
    ]


def _find_numbered_chapters(requested: str, table: NameTable) -> list[str]:
    """Return the labels with the number that `requested` is, in any notation, if it names no volume."""
    number, has_title = _parse_chapter_label(requested)
    if number is None or has_title:
        return []
    volume = requested[: requested.find(":") + 1]
    return [label for label in table if label.startswith(volume) and _parse_chapter_label(label)[0] == number]


_parse_chapter_label = lru_cache(1 << 16)(parse_chapter_label)


@lru_cache(1 << 16)
def _get_words(names: str) -> frozenset[str]:
    return frozenset(normalize_name(names))


def _select_labels(name: str, requested: str, table: NameTable) -> list[str]:
    if name == SPEAKER_ANNOTATION:
        return [resolve_speaker(requested, table)]
    labels = _find_candidates(name, requested, table)
    if len(labels) == 1 or (name == CHAPTER_ANNOTATION and _find_numbered_chapters(requested, table)):
        return labels
    if labels:
        raise ArgumentError(
            f"{name} {describe_value(requested)} is ambiguous; it matches {_list_labels(labels)}"
        )
    similar_labels = difflib.get_close_matches(requested[:100], table)
    hint = "similar labels are" if similar_labels else "the labels are"
    listing = f"{hint} {_list_labels(similar_labels or list(table))}" if table else "it has no spans"
    raise ArgumentError(f"unknown label {describe_value(requested)} of the annotation {name!r}; {listing}")


def _list_labels(labels: list[str]) -> str:
    listing, omitted_count = (
        ", ".join(map(repr, labels[:_MAX_LISTED_LABELS])),
        len(labels) - _MAX_LISTED_LABELS,
    )
    return f"{listing} and {omitted_count:,} more" if omitted_count > 0 else listing
