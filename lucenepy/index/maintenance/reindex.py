"""Rebuilding an index from its stored fields."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import partial
from itertools import accumulate
from typing import Any

from lucenepy.document.field_types import format_as_string
from lucenepy.document.nested_objects import contains_objects
from lucenepy.document.schema import Schema
from lucenepy.document.stored_document import StoredDocument
from lucenepy.errors import ConfigError
from lucenepy.index.config import ConfigSource, load_config
from lucenepy.index.embedder_config import assign_fingerprints
from lucenepy.index.index import LOCK_TIMEOUT, resolve_directory
from lucenepy.index.maintenance.paragraph_annotation import annotate_paragraphs
from lucenepy.index.manifest import Manifest
from lucenepy.index.sync_state import invalidate_sync_state
from lucenepy.index.writing.writer import IndexWriter
from lucenepy.storage import layout
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.directory import commits
from lucenepy.storage.directory.lock import WriteLock


def reindex(
    directory: str | os.PathLike[str],
    config: ConfigSource | None = None,
    *,
    drop: Collection[str] = (),
    progress: Callable[[int, int], object] | None = None,
) -> int:
    """Rebuild an index from its stored fields.

    Searches use the old index until the new one is committed, and a failure leaves the old one intact.

    Args:
        directory: The index directory.
        config: The new configuration, as for `Index.create`. Defaults to the stored one. The plugins of a
            configuration that is replaced need not be installed.
        drop: The fields to discard. It must name each field that has values and is either not stored or
            not accepted by the new configuration. Copied, default and embedded values are computed again,
            and other vectors are kept even if they are not stored.
        progress: Called after each document with the number of documents read and the total.

    Returns:
        The number of documents.

    Raises:
        ConfigError: `config` is invalid, or a field that is not in `drop` would be lost.
        DocumentError: A stored value is invalid under the new configuration.
        LockError: Another writer does not release the write lock within 10 seconds.
        StorageError: The index is missing or corrupt, or cannot be written.
    """
    path = resolve_directory(directory)
    new_config = None if config is None else load_config(config)
    dropped_fields = {drop} if isinstance(drop, str) else set(drop)
    commits.read_commit(path)  # fail before creating a lock file in a directory that has no index
    with WriteLock(path, LOCK_TIMEOUT) as lock, closing(Snapshot.open(path)) as snapshot:
        commit = commits.read_commit(path)
        manifest = Manifest(path, commit.manifest_name)
        new_config = new_config or manifest.load_config()
        assign_fingerprints(new_config.schema, {})  # every document is embedded again, with the current model
        embedded_names = {
            *new_config.schema.embedders,
            *(manifest.embedders.keys() - new_config.schema.fields.keys()),
        }
        unstored_vector_names = []  # their values are read from the vector segments
        for name, old_settings in manifest.data["config"]["fields"].items():
            if name not in dropped_fields | embedded_names:
                is_vector = old_settings["type"] == "vector"
                _check_field_is_preserved(
                    name, old_settings["stored"] or is_vector, new_config.schema, snapshot
                )
                if is_vector and not old_settings["stored"]:
                    unstored_vector_names.append(name)
        with commits.wrap_os_errors("write", path):
            commits.delete_unused_files(path, commit.files)
        if dropped_fields:
            invalidate_sync_state(path)  # the index no longer has all the content of its source files
        with IndexWriter(path, new_config, lock, None) as writer:
            documents = _iterate_documents(
                snapshot, new_config.schema, dropped_fields | embedded_names, unstored_vector_names, progress
            )
            return writer.add_all(annotate_paragraphs(documents, new_config.schema))


def _check_field_is_preserved(name: str, is_stored: bool, new_schema: Schema, snapshot: Snapshot) -> None:
    if is_stored and _keeps_field(new_schema, name):
        return
    doc_ids = snapshot.get_field(layout.get_terms_field_name(name)).create_union().matches()
    if not all(_read_document(snapshot, new_schema, doc_id).is_derived(name) for doc_id in doc_ids.tolist()):
        raise _make_loss_error(name, "is not in the new configuration" if is_stored else "is not stored")


def _keeps_field(schema: Schema, name: str) -> bool:
    """Return whether `schema` keeps a value at the dotted path `name`, as a field or inside one."""
    paths = accumulate(name.split("."), "{}.{}".format)
    parents = filter(None, map(schema.find_field, paths))
    return (
        schema.unknown_fields in ("store", "infer")
        or name in schema.object_paths
        or any(field.name == name or field.type.accepts_objects for field in parents)
    )


def _make_loss_error(name: str, reason: str) -> ConfigError:
    return ConfigError(
        f"reindexing would lose the field {name!r}, which {reason}; list it in drop to proceed"
    )


def _read_document(snapshot: Snapshot, schema: Schema, doc_id: int) -> StoredDocument:
    return StoredDocument(
        schema,
        snapshot.read_short_fields(doc_id),
        partial(snapshot.read_large_texts, doc_id),
        partial(snapshot.read_vector, doc_id),
    )


def _iterate_documents(
    snapshot: Snapshot,
    schema: Schema,
    dropped_fields: set[str],
    unstored_vector_names: list[str],
    progress: Callable[[int, int], object] | None,
) -> Iterator[dict[str, Any]]:
    def convert_value(name: str, value: Any) -> Any:
        if name in dropped_fields:
            return None
        if field := schema.find_field(name):
            return format_as_string(value) if field.type.has_string_terms else value
        if _keeps_field(schema, name):
            return value
        if value not in ("", []):
            raise _make_loss_error(name, "is not in the new configuration")
        return None

    for read_count, doc_id in enumerate(snapshot.doc_ids_by_number.tolist(), 1):
        document = _read_document(snapshot, schema, doc_id).convert_values(convert_value)
        for name in unstored_vector_names:
            if vector := snapshot.read_vector(doc_id, name):
                document[name] = vector
        yield _remove_unknown_objects(schema, document, "")
        if progress:
            progress(read_count, snapshot.live_count)


def _remove_unknown_objects(schema: Schema, node: Any, prefix: str) -> Any:
    """Remove the objects and nulls that remain of dropped fields, since `schema` would reject them."""
    if type(node) is list:
        return [_remove_unknown_objects(schema, item, prefix) for item in node]
    if type(node) is not dict:
        return node
    members = {}
    for key, value in node.items():
        path = prefix + key
        if path in schema.fields or (path not in schema.object_paths and _keeps_field(schema, path)):
            members[key] = value
        elif path in schema.object_paths or (schema.dynamic_fields and contains_objects(value)):
            members[key] = _remove_unknown_objects(schema, value, f"{path}.")
            if members[key] == {} and path not in schema.object_paths:
                del members[key]
    return members
