"""Runs the calls on the latest commit, within the timeout."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager

from lucenepy.explorer.commit import CommitContext
from lucenepy.index.index import Index
from lucenepy.search.search_state import enforce_timeout


class Runner:
    """Limits each request on `index` to `timeout` seconds."""

    def __init__(self, index: Index, timeout: float | None) -> None:
        enforce_timeout(timeout)  # validates it
        self._index, self._timeout = index, timeout
        self._commit = CommitContext(index.searcher(), index.path)

    def without_timeout(self) -> Runner:
        """Return a runner that shares this one's current commit, and so its cache."""
        runner = copy.copy(self)
        runner._timeout = None
        return runner

    @contextmanager
    def start_request(self) -> Iterator[CommitContext]:
        """Yield the latest commit. All library calls in the block share one deadline."""
        commit, searcher = self._commit, self._index.searcher()
        if commit.searcher is not searcher:
            commit = self._commit = CommitContext(searcher, self._index.path)
        with enforce_timeout(self._timeout):
            yield commit
