"""Adapters that run each kind of component on a batch and attribute its errors to its plugin."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from lucenepy.analysis.text_batch import CharFilterOutput, TextBatch, to_char_filter_output
from lucenepy.analysis.token import MAX_TYPES, Token, get_type_count
from lucenepy.analysis.token_batch import HIDDEN_ATTRIBUTES, TokenBatch
from lucenepy.errors import LucenepyError
from lucenepy.registry import Component
from lucenepy.registry.plugins import PROJECT_NAME

_DIALOGUE_PAYLOADS: dict[bool | None, int] = {False: 0, True: 1}


class Step:
    """A component, and its function with the configured parameters bound."""

    def __init__(self, component: Component, function: Callable[[Any], Any]) -> None:
        self.component = component
        self.function = function

    @contextlib.contextmanager
    def wrap_plugin_errors(self) -> Iterator[None]:
        """Convert an exception from the component into a PluginError that names it."""
        try:
            yield
        except LucenepyError, MemoryError:
            raise
        except Exception as error:
            raise self.component.make_plugin_error(error, "on a text") from error

    def validate_batch(self, result: object) -> TokenBatch:
        """Check that a plugin's `result` satisfies the invariants that kernels and the index rely on."""
        if not isinstance(result, TokenBatch):
            raise TypeError(f"the function must return a TokenBatch, not {type(result).__name__}")
        if self.component.plugin == PROJECT_NAME:
            return result
        # In the unsigned view a negative id exceeds every bound.
        if (term_id := result.term_ids.view(np.uint32).max(initial=0)) >= max(len(result.vocabulary), 1):
            raise ValueError(f"term_ids contains {term_id.view(np.int32)}, which is not in the vocabulary")
        if (payload_id := result.payload_ids.view(np.uint32).max(initial=0)) >= len(result.payloads):
            raise ValueError(f"payload_ids contains {payload_id.view(np.int32)}, which is not in payloads")
        if (token_type := _find_invalid_type(result)) is not None:
            raise ValueError(f"types contains {token_type}, which type_id did not return")
        if (position := result.positions.min(initial=0)) < 0:
            raise ValueError(f"positions must be >= 0, not {position}")
        if (increment := result.increments().min(initial=0)) < 0:
            raise ValueError(f"positions must never decrease, but a position increment is {increment}")
        if (position_length := result.position_lengths.min(initial=1)) < 1:
            raise ValueError(f"position_lengths must be >= 1, not {position_length}")
        if (is_invalid := (result.starts < 0) | (result.ends < result.starts)).any():
            start, end = result.starts[is_invalid][0], result.ends[is_invalid][0]
            raise ValueError(f"offsets must satisfy 0 <= start <= end, not start={start}, end={end}")
        return result.replace(
            position_counts=np.maximum(result.position_counts, result.count_used_positions())
        )


def _find_invalid_type(batch: TokenBatch) -> int | None:
    unregistered = batch.types[batch.types >= get_type_count()].astype(np.int64)
    invalid = unregistered[(unregistered < MAX_TYPES) | (unregistered >= MAX_TYPES + len(batch.vocabulary))]
    return int(invalid.max()) if len(invalid) else None


class _TokenFilterStep(Step):
    def _unmark_crossing_tokens(self, batch: TokenBatch) -> TokenBatch:
        """Mark as narration the tokens that the filter has joined across the start or end of a speech."""
        component, spans = self.component, batch.text.speech_spans
        if spans is None or component.per_token or component.marks_dialogue or not component.changes_terms:
            return batch
        _, rows = spans.classify_tokens(batch.text.originals, batch.starts, batch.ends, batch.doc_starts)
        if not rows:
            return batch
        is_unmarked = np.zeros(len(batch), np.bool_)
        is_unmarked[rows] = batch.spoken[rows]
        if batch.has_column("payload_ids"):
            has_flag_payload = batch.payload_ids == batch.payloads.index(1)
            batch = batch.with_payloads(np.where(is_unmarked & has_flag_payload, 0, -1), [0])
        return batch.replace(spoken=batch.spoken & ~is_unmarked)


class CharFilterStep(Step):
    def __call__(self, texts: Sequence[str]) -> list[CharFilterOutput]:
        with self.wrap_plugin_errors():
            results = self.function(list(texts)) if self.component.batch else map(self.function, texts)
            return [to_char_filter_output(text, result) for text, result in zip(texts, results, strict=True)]


class TokenizerStep(Step):
    def __call__(self, text: TextBatch) -> TokenBatch:
        with self.wrap_plugin_errors():
            batch = self.validate_batch(
                self.function(text) if self.component.batch else self._tokenize_each_text(text)
            )
        if not text.char_filter_outputs:
            return batch
        starts, ends = (
            text.correct_offsets(offsets, batch.doc_starts) for offsets in (batch.starts, batch.ends)
        )
        return batch.replace(starts=starts, ends=ends)

    def _tokenize_each_text(self, text: TextBatch) -> TokenBatch:
        results = [list(self.function(string)) for string in text.strings]
        if any(result and isinstance(result[0], Token) for result in results):
            return TokenBatch.from_tokens(text, results)
        if any(result and isinstance(result[0], str) for result in results):
            raise TypeError("the function must return (start, end) pairs or Tokens, not strings")
        doc_starts = np.cumsum([0, *map(len, results)])
        starts, ends = (
            np.array([span for result in results for span in result], np.int32).reshape(doc_starts[-1], 2).T
        )
        is_outside = (starts < 0) | (ends >= np.diff(text.starts).repeat(np.diff(doc_starts)))
        if is_outside.any():
            raise ValueError(
                f"the span {starts[is_outside][0]}..{ends[is_outside][0]} is not inside the text"
            )
        return TokenBatch.from_spans(text, starts, ends, doc_starts)


class ColumnFilterStep(_TokenFilterStep):
    def __call__(self, batch: TokenBatch) -> TokenBatch:
        with self.wrap_plugin_errors():
            return self._unmark_crossing_tokens(self.validate_batch(self.function(batch)))


class StreamFilterStep(_TokenFilterStep):
    def __call__(self, batch: TokenBatch) -> TokenBatch:
        tokens = batch.iterate_tokens(0, len(batch))
        streams = [_TokenStream(tokens, count) for count in np.diff(batch.doc_starts).tolist()]
        with self.wrap_plugin_errors():
            filtered = TokenBatch.from_tokens(batch.text, map(self._filter_stream, streams))
            counts = np.maximum(batch.position_counts, filtered.position_counts)
            for doc, stream in enumerate(streams):
                if stream.position_count is not None:
                    counts[doc] = stream.position_count
            filtered = _copy_hidden_attributes(batch, filtered, streams)
            if batch.has_column("spoken"):
                filtered = filtered.replace(spoken=filtered.spoken)
            return self._unmark_crossing_tokens(self.validate_batch(filtered.replace(position_counts=counts)))

    def _filter_stream(self, stream: _TokenStream) -> list[Token]:
        try:
            return stream.apply_filter(self.function)
        except LucenepyError:
            raise
        except Exception as error:
            error_context = f"on {stream.current_token.term!r:.80}" if stream.current_token else "on a text"
            raise self.component.make_plugin_error(error, error_context) from error


def _copy_hidden_attributes(
    source: TokenBatch, output: TokenBatch, streams: Sequence[_TokenStream]
) -> TokenBatch:
    """Give each token of `output` the hidden attributes of the last token that the filter had read."""
    names = list(filter(source.has_column, HIDDEN_ATTRIBUTES))
    if not names:
        return output
    unread_counts = np.array([count for stream in streams for count in stream.unread_counts], np.intp)
    docs = output.doc_ids()
    rows = source.doc_starts[docs + 1] - 1 - unread_counts
    rows[rows < source.doc_starts[docs]] = len(source)  # no token had been read
    return output.replace(
        **{name: np.append(getattr(source, name), HIDDEN_ATTRIBUTES[name])[rows] for name in names}
    )


class _TokenStream:
    """Feeds the tokens of one text to a stream filter, and tracks the last token that it has read."""

    def __init__(self, source: Iterator[Token], remaining_count: int) -> None:
        self.source = source
        self.remaining_count = remaining_count
        self.current_token: Token | None = None
        self.position_count: int | None = None
        self.unread_counts: list[int] = []  # `remaining_count` at each output token

    def apply_filter(self, function: Callable[[Iterator[Token]], Iterable[Token]]) -> list[Token]:
        tokens = self._read_tokens()
        output = []
        for token in self._record_position_count(function(tokens)):
            if not isinstance(token, Token):
                raise TypeError(f"the function must yield Tokens, not {token!r:.80}")
            if token.spoken is None and self.current_token and self.current_token.spoken is not None:
                token = token.replace(spoken=self.current_token.spoken)
            if token.spoken is not None and token.payload is not _DIALOGUE_PAYLOADS[token.spoken]:
                token = self._set_dialogue_payload(token)
            output.append(token)
            self.unread_counts.append(self.remaining_count)
        for _ in range(self.remaining_count):  # skip unread tokens, since the next text shares `source`
            next(self.source)
        return output

    def _set_dialogue_payload(self, token: Token) -> Token:
        """Set the payload of `token` to its dialogue flag, unless it has a custom payload."""
        input_token = self.current_token
        if token.payload is None or (
            input_token and token.payload is input_token.payload is _DIALOGUE_PAYLOADS.get(input_token.spoken)
        ):
            return token.replace(payload=_DIALOGUE_PAYLOADS[token.spoken])
        return token

    def _read_tokens(self) -> Iterator[Token]:
        while self.remaining_count:
            self.remaining_count -= 1
            self.current_token = next(self.source)
            yield self.current_token

    def _record_position_count(self, tokens: Any) -> Iterator[Token]:
        """Yield `tokens`, and record the generator's return value as `position_count`."""
        self.position_count = yield from tokens
