"""The tokens of several texts, stored as NumPy columns."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lucenepy.analysis.results import TokenList
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token import MAX_TYPES, Payload, QueryTerm, Token, boost_query_term
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array
from lucenepy.util.jit import kernel

DEFAULT_PAYLOADS: Sequence[Payload] = (None, 0, 1)
_REQUIRED_COLUMNS = ("term_ids", "positions", "starts", "ends")
_COLUMN_DTYPES: dict[str, DTypeLike] = {}
# The columns that `Token` does not have, with their default values.
HIDDEN_ATTRIBUTES = {"flags": 0, "boosts": 1, "term_frequencies": 1}


class _Column[Scalar: np.generic]:
    """Descriptor of an array with one entry per token. An unset column is allocated only when it is read."""

    def __init__(self, dtype: type[Scalar], default: int = 0) -> None:
        self.dtype = dtype
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        _COLUMN_DTYPES[name] = self.dtype

    def __get__(self, batch: TokenBatch, owner: type) -> NDArray[Scalar]:
        if batch is None:
            return self
        if self.name in batch._columns:
            return batch._columns[self.name]
        if self.name == "payload_ids" and batch.has_column("spoken"):
            return np.add(batch.spoken, 1, dtype=self.dtype)
        return np.full(len(batch), self.default, self.dtype)


class TokenBatch:
    """The tokens of several texts, as arrays with one row per token. `len()` is the number of tokens.

    Positions and offsets are relative to each text. Batches share arrays, so never modify one in place.

    Attributes:
        term_ids: The id of each token's term in `vocabulary`.
        positions: Each token's position.
        starts: Each token's start offset.
        ends: Each token's exclusive end offset.
        position_lengths: The number of positions that each token spans.
        types: Each token's type, as an id from `type_id`.
        keywords: Whether stemmers must leave each token unchanged.
        payload_ids: The index of each token's payload in `payloads`. Unless a filter sets it, the payload
            is 1 in dialogue, 0 in narration, and None if dialogue is not marked.
        spoken: Whether each token is in dialogue.
        flags: Each token's bit flags, which `patternTyping` sets and `dropIfFlagged` reads.
        boosts: The boost of each token's term in a parsed query.
        term_frequencies: The number of occurrences that each token counts as in an index.
        text: The texts that were tokenized.
        doc_starts: The tokens of text `d` are the rows `doc_starts[d]:doc_starts[d + 1]`.
        position_counts: The number of positions in each text, including trailing holes.
        payloads: The payload values.
    """

    term_ids = _Column(np.int32)
    positions = _Column(np.int32)
    starts = _Column(np.int32)
    ends = _Column(np.int32)
    position_lengths = _Column(np.int32, default=1)
    types = _Column(np.uint16)
    keywords = _Column(np.bool_)
    payload_ids = _Column(np.int32)
    spoken = _Column(np.bool_)
    flags = _Column(np.int32)
    boosts = _Column(np.float32, default=1)
    term_frequencies = _Column(np.int32, default=1)

    def __init__(
        self,
        text: TextBatch,
        doc_starts: Int64Array,
        position_counts: Int32Array,
        payloads: Sequence[Payload] = DEFAULT_PAYLOADS,
        **columns: Any,
    ) -> None:
        self.text = text
        self.doc_starts: Int64Array = np.ascontiguousarray(doc_starts, np.int64)
        self.position_counts: Int32Array = np.ascontiguousarray(position_counts, np.int32)
        self.payloads = payloads
        self._length = int(self.doc_starts[-1])
        self._columns: dict[str, NDArray[Any]] = {}
        self._set_columns(columns)

    def _set_columns(self, columns: dict[str, Any]) -> None:
        for name, values in columns.items():
            if name not in _COLUMN_DTYPES:
                raise TypeError(f"unknown column {name!r}; the columns are {', '.join(_COLUMN_DTYPES)}")
            dtype = np.uint32 if name == "types" and _has_local_types(values) else _COLUMN_DTYPES[name]
            column = self._columns[name] = np.ascontiguousarray(values, dtype)
            if column.shape != (self._length,):
                raise ValueError(f"column {name!r} has {len(column)} entries for {self._length} tokens")

    @classmethod
    def from_spans(
        cls, text: TextBatch, starts: Int32Array, ends: Int32Array, doc_starts: Int64Array, **columns: Any
    ) -> Self:
        """Create a batch whose tokens are substrings of the texts.

        Args:
            text: The texts.
            starts: Each token's start offset in its entry of `text.strings`.
            ends: Each token's exclusive end offset.
            doc_starts: The first row of each text, followed by the number of tokens.
            **columns: Other columns, or `position_counts`. By default the terms are the substrings, and
                positions are consecutive.

        Raises:
            ValueError: `doc_starts` or a column does not match the number of texts or tokens.
            IndexError: A span is outside the batch's text.
        """
        doc_starts = np.ascontiguousarray(doc_starts, np.int64)
        if (
            len(doc_starts) != len(text) + 1
            or doc_starts[0]
            or not doc_starts[-1] == len(starts) == len(ends)
        ):
            raise ValueError(
                f"doc_starts must have {len(text) + 1} entries, from 0 to the number of spans "
                f"({len(starts)} starts, {len(ends)} ends), not {np.array2string(doc_starts, threshold=8)}"
            )
        if "term_ids" not in columns:
            intern = text.vocabulary.intern_spans
            columns["term_ids"] = intern(text.code_points, starts, ends, text.starts, doc_starts)
        counts = doc_starts[1:] - doc_starts[:-1]
        if "positions" in columns:
            counts = _count_used_positions(columns["positions"], doc_starts)
        else:
            columns["positions"] = np.arange(len(starts), dtype=np.int32)
            if len(text) > 1:
                columns["positions"] -= doc_starts[:-1].astype(np.int32).repeat(counts)
        return cls(
            text, doc_starts, columns.pop("position_counts", counts), starts=starts, ends=ends, **columns
        )

    @classmethod
    def from_tokens(cls, text: TextBatch, tokens_by_text: Iterable[Iterable[Token]]) -> Self:
        """Create a batch from `tokens_by_text`, which has one iterable of tokens for each text in `text`."""
        tokens: list[Token] = []
        bounds = [0]
        for text_tokens in tokens_by_text:
            tokens += text_tokens
            bounds.append(len(tokens))
        values = zip(*tokens, strict=True) if tokens else [()] * len(Token._fields)
        terms, positions, starts, ends, position_lengths, types, payloads, keywords, spoken = values
        columns: dict[str, Any] = {
            "term_ids": text.vocabulary.intern(terms),
            "positions": np.array(positions),
        }
        if position_lengths.count(1) < len(tokens):
            columns["position_lengths"] = position_lengths
        if types.count("word") < len(tokens):
            ids_by_name = {name: text.vocabulary.intern_type(name) for name in dict.fromkeys(types)}
            columns["types"] = list(map(ids_by_name.__getitem__, types))
        if any(keywords):
            columns["keywords"] = keywords
        if spoken.count(None) < len(tokens):
            columns["spoken"] = spoken
        batch = cls.from_spans(text, np.array(starts), np.array(ends), np.array(bounds), **columns)
        if payloads == spoken and not any(type(payload) is float for payload in payloads):
            return batch
        return batch.with_payloads(np.arange(len(tokens)), payloads)

    def __len__(self) -> int:
        return self._length

    @property
    def vocabulary(self) -> Vocabulary:
        """The mapping between terms and `term_ids`."""
        return self.text.vocabulary

    def has_column(self, column: str) -> bool:
        """Return whether `column` has been set. If not, every token has the default value."""
        return column in self._columns

    def replace(self, **changes: Any) -> Self:
        """Return a batch in which the columns or `position_counts` named in `changes` are replaced.

        Raises:
            TypeError: A key of `changes` is not a column.
            ValueError: A column does not have one entry per token.
        """
        if changes.keys() <= _COLUMN_DTYPES.keys():  # fast path: the unchanged columns are already validated
            batch = object.__new__(type(self))
            vars(batch).update(vars(self), _columns=self._columns.copy())
            batch._set_columns(changes)
            return batch
        per_text_arrays = {"doc_starts": self.doc_starts, "position_counts": self.position_counts}
        return type(self)(
            self.text, **{**per_text_arrays, "payloads": self.payloads, **self._columns, **changes}
        )

    def select(self, mask: BoolArray, **changes: Any) -> Self:
        """Return a batch of the tokens for which `mask` is true. Removed tokens leave position holes.

        Args:
            mask: A boolean for each token.
            **changes: Columns to replace in the result.

        Raises:
            ValueError: `mask` does not have one entry per token.
        """
        if len(mask) != len(self):
            raise ValueError(f"mask has {len(mask)} entries for {len(self)} tokens")
        rows = np.empty(len(self), np.intp)
        doc_starts = self.doc_starts.copy()
        columns = [_ensure_writable(self._columns[name]) for name in _REQUIRED_COLUMNS]
        output_columns = np.empty((len(columns), len(self)), np.int32)
        _compact_rows(
            _ensure_writable(np.ascontiguousarray(mask, np.bool_)),
            doc_starts,
            rows,
            *columns,
            *output_columns,
        )
        changes = dict(zip(_REQUIRED_COLUMNS, output_columns[:, : doc_starts[-1]], strict=True)) | changes
        return self.take(rows[: doc_starts[-1]], doc_starts, **changes)

    def take(
        self, rows: NDArray[np.integer] | Sequence[int], doc_starts: Int64Array | None = None, **changes: Any
    ) -> Self:
        """Return a batch of the tokens at the indices `rows`.

        Args:
            rows: Row indices. They may repeat, but must stay grouped by text, in the order of the texts.
            doc_starts: The result's `doc_starts`; derived from `rows` by default.
            **changes: Columns to replace in the result.
        """
        if not isinstance(rows, np.ndarray):
            rows = np.array(rows, np.intp)
        if doc_starts is None:
            doc_starts = rows.searchsorted(self.doc_starts.astype(rows.dtype))
        columns = {name: column.take(rows) for name, column in self._columns.items() if name not in changes}
        return self.replace(doc_starts=doc_starts, **columns, **changes)

    def regroup(self, text: TextBatch, doc_starts: Int64Array) -> Self:
        """Return the same tokens as those of the texts of `text`, with no trailing holes."""
        position_counts = _count_used_positions(self.positions, doc_starts)
        return type(self)(text, doc_starts, position_counts, self.payloads, **self._columns)

    def merge(self, other: TokenBatch, order: NDArray[np.integer], doc_starts: Int64Array) -> Self:
        """Return the rows `order` of this batch followed by `other`, which must have the same vocabulary.

        `doc_starts` assigns the resulting tokens to the texts of this batch.
        """
        names = self._columns.keys() | other._columns.keys()
        columns = {name: np.append(getattr(self, name), getattr(other, name)).take(order) for name in names}
        batch = type(self)(self.text, doc_starts, self.position_counts, self.payloads, **columns)
        if other.payloads is self.payloads or "payload_ids" not in names:
            return batch
        choices = np.append(np.full(len(self), -1), other.payload_ids).take(order)
        return batch.with_payloads(choices, other.payloads)

    def doc_ids(self) -> Int32Array:
        """Return the index of each token's text."""
        return np.arange(len(self.text), dtype=np.int32).repeat(np.diff(self.doc_starts))

    def increments(self) -> Int32Array:
        """Return each token's position increment: its distance from the previous token of its text."""
        increments = np.diff(self.positions, prepend=np.int32(-1))
        first_rows = self.doc_starts[self.doc_starts < len(self)]
        increments[first_rows] = self.positions[first_rows] + 1
        return increments

    def count_used_positions(self) -> Int32Array:
        """Return each text's last position plus 1, or 0 if it has no tokens."""
        return _count_used_positions(self.positions, self.doc_starts)

    def renumber(self, increments: NDArray[np.integer] | BoolArray) -> Self:
        """Return a batch with positions computed from `increments`. Trailing holes are preserved."""
        cumulative_sums = np.zeros(len(self) + 1, np.int32)
        np.cumsum(increments, out=cumulative_sums[1:])
        bases = cumulative_sums[self.doc_starts]
        trailing_hole_counts = self.position_counts - self.count_used_positions()
        positions = cumulative_sums[1:] - (bases[:-1] + 1).repeat(np.diff(self.doc_starts))
        return self.replace(positions=positions, position_counts=np.diff(bases) + trailing_hole_counts)

    def map_terms(self, function: Callable[[str], Any], dtype: DTypeLike) -> NDArray[Any]:
        """Return `function(term)` for each token, as an array of `dtype`.

        Results are cached per distinct term under `function`, so pass the same object for every batch.
        """
        return self.vocabulary.map_terms(function, self.term_ids, dtype)

    def with_payloads(self, choices: NDArray[np.integer], values: Sequence[Payload]) -> Self:
        """Return a batch in which token `i` has the payload `values[choices[i]]`.

        A token whose choice is -1 keeps its payload.

        Raises:
            TypeError: A value is not an int, a float, bytes or None.
        """
        payloads = list(self.payloads)
        ids_by_key = {(type(value), value): payload_id for payload_id, value in enumerate(payloads)}
        value_ids = []
        for key in map(_make_payload_key, values):
            value_ids.append(ids_by_key.setdefault(key, len(payloads)))
            if value_ids[-1] == len(payloads):
                payloads.append(key[1])
        payload_ids = np.where(choices < 0, self.payload_ids, np.array([*value_ids, 0], np.int32)[choices])
        return self.replace(payload_ids=payload_ids, payloads=payloads)

    def tokens(self, doc: int = 0) -> TokenList:
        """Return the tokens of the text with the index `doc`, as a sequence of `Token` objects."""
        return TokenList(self, range(self.doc_starts[doc], self.doc_starts[doc + 1]))

    def list_query_terms(self) -> tuple[QueryTerm, ...]:
        """Return the tokens of all texts as query terms."""
        columns = self.positions.tolist(), self.position_lengths.tolist()
        terms = tuple(
            map(QueryTerm, self.vocabulary.list_indexed_terms(self.term_ids), *columns, strict=True)
        )
        if not self.has_column("boosts"):
            return terms
        return tuple(map(boost_query_term, terms, self.boosts.tolist(), strict=True))

    def iterate_tokens(self, start: int, stop: int) -> Iterator[Token]:
        """Iterate over the rows `start:stop` as `Token` objects."""
        fields = zip(*self.get_attribute_values(start, stop), strict=False)
        return map(tuple.__new__, itertools.repeat(Token), fields)

    def get_attribute_values(self, start: int, stop: int) -> tuple[Iterable[Any], ...]:
        """Return the values of each `Token` field in the rows `start:stop`.

        The iterable of an unset column repeats its default value indefinitely.
        """
        slices = {name: column[start:stop] for name, column in self._columns.items()}

        def get_values(name: str, default: object) -> Iterable[Any]:
            return slices[name].tolist() if name in slices else itertools.repeat(default)

        if "payload_ids" in slices:
            payloads: Iterable[Payload] = map(self.payloads.__getitem__, get_values("payload_ids", 0))
        else:
            payloads = (
                slices["spoken"].view(np.uint8).tolist() if "spoken" in slices else itertools.repeat(None)
            )
        return (
            self.vocabulary.strings(slices["term_ids"]),
            get_values("positions", 0),
            get_values("starts", 0),
            get_values("ends", 0),
            get_values("position_lengths", 1),
            map(self.vocabulary.get_type_name, get_values("types", 0)),
            payloads,
            get_values("keywords", False),
            get_values("spoken", None),
        )


def _ensure_writable[Scalar: np.generic](array: NDArray[Scalar]) -> NDArray[Scalar]:
    """Copy `array` if it is read-only, since Numba would compile a second signature for it."""
    return array if array.flags.writeable else array.copy()


def _has_local_types(types: Any) -> bool:
    """Return whether `types` has an id from `Vocabulary.intern_type` that does not fit in 16 bits."""
    return getattr(types, "dtype", None) != np.uint16 and np.max(types, initial=0) >= MAX_TYPES


def _make_payload_key(value: object) -> tuple[type, Payload]:
    """Return a dictionary key for the payload `value` that distinguishes 1 from 1.0."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, bool):
        value = int(value)
    if not isinstance(value, int | float | bytes | None):
        raise TypeError(f"a payload must be an int, a float, bytes or None, not {value!r:.80}")
    return type(value), value


def _count_used_positions(positions: Int32Array, doc_starts: Int64Array) -> Int32Array:
    counts = np.zeros(len(doc_starts) - 1, np.int32)
    has_tokens = doc_starts[1:] > doc_starts[:-1]
    counts[has_tokens] = positions[doc_starts[1:][has_tokens] - 1] + 1
    return counts


@kernel
def _compact_rows(
    mask: BoolArray,
    doc_starts: Int64Array,
    output_rows: NDArray[np.intp],
    term_ids: Int32Array,
    positions: Int32Array,
    starts: Int32Array,
    ends: Int32Array,
    output_term_ids: Int32Array,
    output_positions: Int32Array,
    output_starts: Int32Array,
    output_ends: Int32Array,
) -> None:
    """Copy the rows selected by `mask` to the output arrays, and update `doc_starts` in place.

    Every row is written and `count` advances conditionally, which is faster than a branch.
    """
    count = np.uint64(0)
    first_row = 0
    for doc in range(1, len(doc_starts)):
        for index in range(first_row, doc_starts[doc]):
            row = np.uint64(index)
            output_rows[count] = row
            output_term_ids[count], output_positions[count] = term_ids[row], positions[row]
            output_starts[count], output_ends[count] = starts[row], ends[row]
            count += np.uint64(mask[row])
        first_row = doc_starts[doc]
        doc_starts[doc] = count
