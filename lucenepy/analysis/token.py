"""The Token type, and the process-wide registry of token type ids."""

import threading
from typing import Any, NamedTuple

from lucenepy.errors import LimitError

type Payload = int | float | bytes | None

MAX_TYPES = 1 << 16


class Token(NamedTuple):
    """One occurrence of a term in a text.

    Attributes:
        term: The text that is indexed and searched.
        position: The token position, from 0. Synonyms share a position; a removed token leaves a hole.
        start: The start offset in the original string, before char filters.
        end: The exclusive end offset in the original string.
        position_length: The number of positions that the token spans.
        type: The token type, such as "<ALPHANUM>".
        payload: A value that is indexed with this occurrence, or None.
        keyword: Whether stemmers must leave the term unchanged.
        spoken: Whether the token is in dialogue; None if no filter has marked dialogue.
    """

    term: str
    position: int
    start: int
    end: int
    position_length: int = 1
    type: str = "word"
    payload: Payload = None
    keyword: bool = False
    spoken: bool | None = None

    def replace(self, **changes: Any) -> Token:
        """Return a copy with the attributes in `changes` replaced.

        Raises:
            TypeError: A key of `changes` is not an attribute.
        """
        return self._replace(**changes)


class QueryTerm(NamedTuple):
    """The attributes of a token that query building uses.

    Attributes:
        term: The analyzed term.
        position: The token position, from 0.
        position_length: The number of positions that the token spans.
    """

    term: str
    position: int
    position_length: int = 1

    @property
    def boost(self) -> float:
        """The boost that a filter such as `delimitedBoost` has set, by default 1. Equality ignores it."""
        return 1.0


class _BoostedQueryTerm(QueryTerm):
    """A query term with a boost. That is no tuple element, because programs unpack three elements."""

    boost: float = 1.0


def boost_query_term(term: QueryTerm, boost: float) -> QueryTerm:
    """Return `term`, which must have no boost, with `boost`."""
    if boost == 1:
        return term
    boosted_term = _BoostedQueryTerm(*term)
    boosted_term.boost = boost
    return boosted_term


_type_names = ["word"]
_type_ids = {"word": 0}
_types_lock = threading.Lock()


def type_id(name: str) -> int:
    """Return the id of the token type `name`, as `TokenBatch.types` stores it.

    A new name is registered on first use. Ids are valid only in this process, and "word" is 0.

    Raises:
        LimitError: 65,536 token types are already registered.
    """
    if name not in _type_ids:
        with _types_lock:
            if len(_type_names) == MAX_TYPES:
                raise LimitError(f"cannot add token type {name!r:.80}: the limit is {MAX_TYPES:,} types")
            if name not in _type_ids:
                _type_names.append(name)
                _type_ids[name] = len(_type_names) - 1
    return _type_ids[name]


def register_type_if_possible(name: str) -> int | None:
    """Return `type_id(name)`, or None if `name` is new and half of all ids are in use."""
    return type_id(name) if name in _type_ids or len(_type_names) < MAX_TYPES // 2 else None


def get_type_count() -> int:
    return len(_type_names)


def get_type_name(token_type_id: int) -> str:
    return _type_names[token_type_id]
