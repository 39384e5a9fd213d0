"""The buffer of validated documents, which are analyzed and added to a transaction in batches."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from lucenepy.errors import DocumentError, LucenepyError
from lucenepy.index.config import MAX_FIELDS, Config, extend_config
from lucenepy.index.writing.batch_builder import compute_max_deferrable_size
from lucenepy.index.writing.document_validator import (
    Document,
    DocumentValidator,
    MissingFieldsError,
    make_document_error,
)
from lucenepy.index.writing.pending_batch import PendingBatch, compute_worker_count
from lucenepy.index.writing.transaction import Transaction

_FLUSH_SIZE = 1 << 20  # in characters: amortizes the cost per call, and still fits in the CPU cache
_MAX_WORKER_BATCH_SIZE = 8 << 20  # a larger batch is analyzed alone, which bounds memory
_DOCUMENT_OVERHEAD = 200  # the size of a document, in addition to its characters
_MAX_LISTED_ERRORS = 5


class DocumentBuffer:
    """Buffers documents until a flush. The caller holds the writer's mutex.

    Worker threads analyze full batches, and the calling thread adds them to the transaction in order. An id
    is in at most one pending batch, so operations on other ids need not wait for the batches.
    """

    def __init__(self, config: Config) -> None:
        self._has_built_batch = False
        self._open_batch = PendingBatch(config.schema)
        self._use_config(config)
        self._full_batches: deque[PendingBatch] = deque()
        self._full_batch_keys: set[object] = set()
        self._single_document_errors: list[DocumentError] = []  # the list that `add_single` uses

    def __contains__(self, id_value: object) -> bool:
        return id_value in self._open_batch.documents or id_value in self._full_batch_keys

    def get_open_document(self, id_value: object) -> Document | None:
        """Return the validated document with `id_value` if it is in the batch that is being filled."""
        return self._open_batch.documents.get(id_value)

    def extend_schema(self, transaction: Transaction, config: Config) -> None:
        """Switch to `config`, which has more fields. The buffered documents remain valid under it."""
        if config is not transaction.config:
            with transaction.guard_change():
                transaction.config = config
                self._use_config(config)

    def add(
        self,
        transaction: Transaction,
        document: Mapping[str, Any],
        replace: bool,
        input_number: int | None,
        errors: list[DocumentError],
    ) -> int:
        """Validate and buffer `document`, and return its size.

        A validation error is raised. An analysis error is appended to `errors` by the next flush at latest.
        """
        extended_config = None
        try:
            try:
                validated, key, size = self._validate_document(document)
            except MissingFieldsError as missing:
                extended_config = _add_missing_fields(transaction.config, missing)
                validator = DocumentValidator(extended_config.schema)
                validated, key, size = validator.validate_document(document)
        except LucenepyError as error:
            raise make_document_error(self._schema, document, input_number, error) from None
        batch = self._open_batch
        if key in batch.documents or key in self._full_batch_keys:
            self.flush(transaction)  # the id is in use only if analysis accepts the earlier document
            batch = self._open_batch
        if transaction.id_tracker is None:
            key = len(batch.error_lists)
        elif transaction.id_tracker.is_in_use(key):
            if not replace:
                cause = f"its value of id_field {self._schema.id_field!r} is in use; update it instead"
                raise make_document_error(self._schema, document, input_number, cause)
            batch.replaced_ids.add(key)
        if extended_config:  # only now, so that a rejected document adds no field
            self.extend_schema(transaction, extended_config)
        batch.error_lists[key] = errors
        batch.documents[key] = validated
        batch.size += size + _DOCUMENT_OVERHEAD
        if batch.size >= _FLUSH_SIZE:
            self._submit_open_batch(transaction)
        return size

    def add_single(self, transaction: Transaction, document: Mapping[str, Any], replace: bool) -> None:
        """Buffer `document`, and flush at once if analysis could reject it, so that this call raises."""
        size = self.add(transaction, document, replace, None, self._single_document_errors)
        if size > self._max_deferrable_size:
            self.flush(transaction)

    def flush(self, transaction: Transaction) -> None:
        """Analyze the buffered documents, and add those that are not rejected to `transaction`."""
        if self._open_batch.documents:
            self._close_open_batch(transaction)
        self._add_full_batches(transaction, max_remaining=0)
        if self._single_document_errors:
            errors, self._single_document_errors = self._single_document_errors, []
            raise combine_errors(errors, None)

    def clear(self) -> None:
        """Discard the buffered documents."""
        self._open_batch = PendingBatch(self._schema)
        self._full_batches, self._full_batch_keys = deque(), set()

    def _use_config(self, config: Config) -> None:
        self._schema = self._open_batch.schema = schema = config.schema
        self._validate_document = DocumentValidator(schema).validate_document
        self._max_deferrable_size = compute_max_deferrable_size(schema)
        self._worker_count = compute_worker_count(schema)

    def _submit_open_batch(self, transaction: Transaction) -> None:
        # The calling thread builds the first batch, so that workers do not compete to load the kernels.
        if self._worker_count and self._has_built_batch and self._open_batch.size <= _MAX_WORKER_BATCH_SIZE:
            self._close_open_batch(transaction).start_building()
            self._add_full_batches(transaction, max_remaining=self._worker_count)
        else:
            self.flush(transaction)

    def _close_open_batch(self, transaction: Transaction) -> PendingBatch:
        batch = self._open_batch
        with transaction.guard_change():  # or a KeyboardInterrupt here could add the documents twice
            self._full_batches.append(batch)
            self._open_batch = PendingBatch(self._schema)
            self._full_batch_keys.update(batch.error_lists)
        return batch

    def _add_full_batches(self, transaction: Transaction, max_remaining: int) -> None:
        while len(self._full_batches) > max_remaining:
            batch = self._full_batches[0]
            document_batch = batch.finish_building()
            with transaction.guard_change():
                if document_batch:
                    transaction.add_batch(document_batch, batch.documents, batch.replaced_ids)
                self._full_batches.popleft()
                if self._full_batches:
                    self._full_batch_keys.difference_update(batch.error_lists)
                else:
                    self._full_batch_keys.clear()
            self._has_built_batch = True


def _add_missing_fields(config: Config, missing: MissingFieldsError) -> Config:
    entries = {}
    pending = deque(missing.fields.items())
    while pending and len(entries) < MAX_FIELDS:  # extend_config rejects that many
        name, entry = pending.popleft()
        if isinstance(entry, str):
            entry = _instantiate_pattern(config, entry, name)
            for target in map(config.schema.find_field, entry.get("copy_to", ())):
                if target and target.pattern and target.name not in entries:
                    pending.append((target.name, target.pattern))
        entries[name] = entry
    return extend_config(config, entries)


def _instantiate_pattern(config: Config, pattern: str, name: str) -> dict[str, Any]:
    """Return the settings of the dynamic field `name`. In `copy_to`, `*` becomes the matched part."""
    entry: dict[str, Any] = config.data["dynamic_fields"][pattern]
    if "copy_to" not in entry:
        return entry
    prefix, _, suffix = pattern.partition("*")
    matched_part = name.removeprefix(prefix).removesuffix(suffix)
    return entry | {"copy_to": [target.replace("*", matched_part) for target in entry["copy_to"]]}


def combine_errors(errors: list[DocumentError], read_count: int | None) -> DocumentError:
    """Return one error with the `id` of the first of `errors`. `read_count` is how many `add_all` read."""
    sentences = [str(error) for error in errors[:_MAX_LISTED_ERRORS]]
    if len(errors) > _MAX_LISTED_ERRORS:
        sentences.append(f"{len(errors) - _MAX_LISTED_ERRORS:,} more are rejected")
    if read_count is not None:
        added_count = read_count - len(errors)
        sentences.append(
            f"Reading stopped after {read_count:,} documents, of which {added_count:,} were added"
        )
    combined = DocumentError(". ".join(sentences))
    combined.id, combined.__cause__ = errors[0].id, errors[0].__cause__
    return combined
