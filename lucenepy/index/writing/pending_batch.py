"""A batch of validated documents, and its analysis on a worker thread."""

import os
from concurrent import futures
from functools import partial

from lucenepy.document.schema import Schema
from lucenepy.errors import DocumentError
from lucenepy.index.writing.batch_builder import build_batch
from lucenepy.index.writing.document_validator import Document, make_document_error
from lucenepy.registry.plugins import PROJECT_NAME
from lucenepy.storage.writing.document_batch import DocumentBatch
from lucenepy.storage.writing.threads import run_in_thread

_CPUS_PER_WORKER = 3  # Tantivy's threads need twice the CPU time of analysis
_MAX_WORKER_COUNT = 4  # beyond this, the GIL is the limit


class PendingBatch:
    """Documents that are not yet in the transaction.

    Analysis can reject a document during a flush that another call triggers, so each document has the list
    that receives its error. Parallel dicts avoid one garbage-collected object per document. Their key is the
    document's id, or a serial number if the schema has no id field.
    """

    def __init__(self, schema: Schema) -> None:
        self.documents: dict[object, Document] = {}
        self.error_lists: dict[object, list[DocumentError]] = {}
        self.replaced_ids: set[object] = set()
        self.size = 0
        self.schema = schema  # it may be extended until the batch is full
        self._future: futures.Future[DocumentBatch] | None = None

    def start_building(self) -> None:
        """Analyze the documents on a worker thread. No document may be added afterwards."""
        self._future = run_in_thread(partial(build_batch, self.schema, list(self.documents.values())))
        _running_futures.add(self._future)
        self._future.add_done_callback(_running_futures.discard)

    def finish_building(self) -> DocumentBatch | None:
        """Build a batch, rejecting documents until that succeeds. Returns None if no document remains."""
        while self.documents:
            future, self._future = self._future, None
            try:
                return future.result() if future else build_batch(self.schema, list(self.documents.values()))
            except DocumentError as error:
                self._reject_invalid_documents(list(self.documents), error)
        return None

    def _reject_invalid_documents(self, keys: list[object], batch_error: DocumentError) -> None:
        """Find by bisection which of `keys` caused `batch_error`, remove them, and record their errors."""
        initial_count = len(self.documents)
        if len(keys) > 1:
            for half in (keys[: len(keys) // 2], keys[len(keys) // 2 :]):
                try:
                    build_batch(self.schema, [self.documents[key] for key in half])
                except DocumentError as half_error:
                    self._reject_invalid_documents(half, half_error)
        if len(self.documents) == initial_count:  # one document, or several that fail only in combination
            for key in keys:
                error = make_document_error(self.schema, self.documents.pop(key), None, batch_error)
                error.__cause__ = batch_error.__cause__
                self.error_lists[key].append(error)
                self.replaced_ids.discard(key)


def compute_worker_count(schema: Schema) -> int:
    """Return the number of batches to analyze concurrently, or 0 to analyze on the calling thread."""
    analyzers = [field.analyzer for field in schema.fields.values() if field.analyzer]
    plugins = {component.plugin for analyzer in analyzers for component in analyzer.components}
    plugins.update(item.component.plugin for field in schema.fields.values() for item in field.annotators)
    if plugins - {PROJECT_NAME} or schema.embedders:
        return 0  # a third-party component may not be thread-safe
    return min((os.process_cpu_count() or 1) // _CPUS_PER_WORKER, _MAX_WORKER_COUNT)


def _wait_for_workers() -> None:
    """Let the workers finish, so that a forked child inherits no lock that one of them has acquired."""
    futures.wait(_running_futures.copy())


_running_futures: set[futures.Future[DocumentBatch]] = set()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_wait_for_workers, after_in_child=_running_futures.clear)
