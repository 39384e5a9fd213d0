"""SearchState, and the timeout of a search."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from numbers import Real
from typing import Any, cast

from lucenepy.errors import ArgumentError
from lucenepy.search.context import SearchContext
from lucenepy.search.query import Query
from lucenepy.search.top_k.sort import RELEVANCE, SortField
from lucenepy.util.deadline import NO_DEADLINE, enforce_deadline
from lucenepy.util.validation import describe_value, make_argument_error
lazy from lucenepy.search.parser.parse import parse_query

_NO_TIMEOUT = nullcontext()


class SearchState:
    """The state that hits need to count, explain and highlight after the search.

    It includes no Weight or Plan, which would keep the files of a closed index mapped.
    """

    __slots__ = ("_query", "context", "is_rescored", "owner", "sort_fields", "source", "timeout")

    def __init__(
        self, context: SearchContext, source: str | Query, owner: object, timeout: float | None = None
    ) -> None:
        self.context = context
        self.source = source  # a string is parsed with the default options, once `query` is read
        self.owner = owner  # the index or searcher, referenced so that it is not finalized before its hits
        self.timeout = timeout  # for each operation on the hits
        self.sort_fields: Sequence[SortField] = RELEVANCE
        self.is_rescored = False  # whether the scores come from the function passed to `rerank`
        self._query = source if isinstance(source, Query) else None
        if self._query is not None and self._query._selects_top_docs:
            self.context = context.with_top_docs_cache()

    @property
    def query(self) -> Query:
        if self._query is None:
            source = self.source
            self._query = (
                parse_query(source, self.context.schema)
                if isinstance(source, str)
                else validate_query(source)
            )
        return self._query

    def __deepcopy__(self, memo: object) -> SearchState:
        return self  # it does not change once the search has returned

    def __reduce__(self) -> tuple[Any, ...]:
        raise ArgumentError(
            "hits cannot be pickled, as they read from an open index: pickle (hit.score, dict(hit)) instead"
        )


def validate_query(query: object) -> Query:
    """Validate the argument `query`, which is not a string."""
    if not isinstance(query, Query):
        raise ArgumentError(f"query must be a string or a Query, got {describe_value(query)}")
    return query


def enforce_timeout(timeout: float | None) -> AbstractContextManager[None]:
    """Validate `timeout`, and return a context that raises SearchTimeoutError after that many seconds."""
    if timeout is None:
        return _NO_TIMEOUT
    if isinstance(timeout, bool) or not isinstance(timeout, Real) or not timeout >= 0:
        raise make_argument_error("timeout", "a number of seconds >= 0, or None", timeout)
    return enforce_deadline(time.monotonic_ns() + int(float(min(timeout, NO_DEADLINE)) * 1e9))


def accepts_timeout[Method: Callable[..., Any]](method: Method) -> Method:
    """Enforce the keyword argument `timeout` during each call of `method`."""

    @wraps(method)
    def call_with_timeout(*arguments: Any, **options: Any) -> Any:
        with enforce_timeout(options.get("timeout")):
            return method(*arguments, **options)

    return cast(Method, call_with_timeout)
