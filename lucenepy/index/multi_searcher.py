"""Searching several local indexes as one."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Self

from lucenepy.document.schema import Field, Schema
from lucenepy.errors import ArgumentError
from lucenepy.index.config import list_default_fields
from lucenepy.index.index import Index
from lucenepy.search.searcher import Searcher, SearchMethods
from lucenepy.similarity.config import SimilaritySpec
from lucenepy.similarity.per_field import PerFieldSimilarityWrapper
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.validation import make_argument_error

type ShardSource = SearchMethods | str | os.PathLike[str]


class MultiSearcher(Searcher):
    """A point-in-time searcher of several indexes.

    Statistics are aggregated, so results equal those of one index to which the documents were added in
    shard order. As a context manager, it is closed on exit.

    Args:
        shards: Indexes, searchers or index directories, with the same fields and analyzers. Their dynamic
            and inferred fields may differ. The default fields are those of the first.
        similarity: A `Similarity`, or its name or configuration entry. Defaults to that of the first shard.

    Raises:
        ArgumentError: `shards` is empty, has an item of another type, or has different schemas.
        IndexNotFoundError: A directory contains no index.
    """

    def __init__(self, shards: Iterable[ShardSource], similarity: SimilaritySpec | None = None) -> None:
        self._shards = list(shards) if isinstance(shards, Iterable) and not isinstance(shards, str) else []
        if not self._shards or not all(
            isinstance(shard, SearchMethods | str | os.PathLike) for shard in self._shards
        ):
            expected = "a list of one or more indexes, searchers or directories"
            raise make_argument_error("shards", expected, shards)
        with ExitStack() as opened_indexes:
            open_shards = [
                shard if isinstance(shard, SearchMethods) else opened_indexes.enter_context(Index.open(shard))
                for shard in self._shards
            ]
            # This searcher references them, so closing one of their indexes invalidates it too.
            searchers = [shard.searcher() for shard in open_shards]
            schema = get_common_schema({searcher.snapshot.name: searcher.schema for searcher in searchers})
            if similarity is None and searchers[0].similarity is not searchers[0].schema.similarity:
                similarity = searchers[0].similarity
            super().__init__(combine_snapshots(searchers), schema, similarity, searchers)
            self._opened_indexes = opened_indexes.pop_all()

    def close(self) -> None:
        """Close this searcher and the shards that it opened. Indexes and searchers passed to it stay open."""
        self.snapshot.close()
        self._opened_indexes.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<MultiSearcher of {self.snapshot.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the shard list. Unpickling opens each shard at its latest commit."""
        _ = self.snapshot.documents  # raises ClosedError if this searcher is closed
        return MultiSearcher, (self._shards, self.similarity)


def get_common_schema(schemas: Mapping[str, Schema]) -> Schema:
    """Return the first of `schemas`, by shard name, with the dynamic fields of all, or raise."""
    first_name, first_schema = next(iter(schemas.items()))
    owners: dict[str, tuple[str, Schema]] = {}  # the first shard that has each field
    for shard_name, schema in schemas.items():
        for name in schema.fields:
            owners.setdefault(name, (shard_name, schema))
    fields = {}
    for name, (owner_name, owner) in owners.items():
        field = owner.fields[name]
        for shard_name, schema in schemas.items():
            if difference := schema is not owner and _describe_difference(field, schema):
                raise ArgumentError(f"the shards {owner_name} and {shard_name} differ in {difference}")
        is_sortable = all(schema.fields.get(name, field).sortable for schema in schemas.values())
        fields[name] = replace(field, sortable=is_sortable)
    for shard_name, schema in schemas.items():
        if schema.id_field != first_schema.id_field:
            difference = f"their id_field: {first_schema.id_field!r} and {schema.id_field!r}"
            raise ArgumentError(f"the shards {first_name} and {shard_name} differ in {difference}")
    similarities = {
        name: owner.similarity.get_field_similarity(name)
        for name, (_, owner) in owners.items()
        if name not in first_schema.fields and name in owner.similarity.list_configured_fields()
    }
    schema = replace(first_schema, fields=fields)
    if similarities:
        schema = replace(schema, similarity=PerFieldSimilarityWrapper(schema.similarity, similarities))
    return (
        replace(schema, default_fields=list_default_fields(fields))
        if schema.has_growing_default_fields
        else schema
    )


def combine_snapshots(searchers: Sequence[Searcher]) -> Snapshot:
    """Return the union of the snapshots of `searchers`, whose schemas may number the fields differently."""
    return Snapshot.from_shards(
        [searcher.snapshot for searcher in searchers],
        [{name: field.number for name, field in searcher.schema.fields.items()} for searcher in searchers],
    )


def _describe_difference(field: Field, schema: Schema) -> str | None:
    """Describe why `schema` neither has `field` nor would add it for a document, or return None."""
    if (other_field := schema.find_field(field.name)) is None:
        return (
            None if schema.unknown_fields == "infer" else f"their fields: only the first has {field.name!r}"
        )
    other_settings = _get_field_settings(other_field)
    for setting, value in _get_field_settings(field).items():
        if other_settings[setting] != value:
            return f"the setting {setting!r} of the field {field.name!r}"
    return None


def _get_field_settings(field: Field) -> dict[str, object]:
    search_analyzer = field.search_analyzer or field.analyzer
    return {
        "type": field.type.name,
        "collation": field.collation,
        "collation_version": field.collation_version,
        "stored": field.stored,
        "indexed": field.indexed,
        "norms": field.norms,
        "auto_generate_phrase_queries": field.auto_generate_phrase_queries,
        "copy_to": field.copy_to,
        "ignore_above": field.ignore_above,
        "dimensions": field.vector and field.vector.dimensions,
        "similarity": field.vector and field.vector.similarity,
        "embedder": field.vector and field.vector.embedder,
        "analyzer": field.analyzer and field.analyzer.config,
        "search_analyzer": search_analyzer and search_analyzer.config,
        "position_increment_gap": field.position_increment_gap,
    }
