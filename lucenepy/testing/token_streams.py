"""Checks the invariants of an analyzer's token streams."""

import itertools
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.text_batch import replace_lone_surrogates
from lucenepy.analysis.token import Token
from lucenepy.errors import PluginError
from lucenepy.index.index import Index
from lucenepy.testing.texts import random_texts

type Chain = Analyzer | Mapping[str, Any] | str

_EDGE_CASE_TEXTS = ["", " ", "a", "a\0b", "a\ud800b", "a" * 300]
_PATTERN_OPERATORS = "*?[]{}()|.+"


def check_analyzer(
    chain: Chain,
    texts: Iterable[str] | None = None,
    *,
    rounds: int = 50,
    seed: int = 0,
    ordered_offsets: bool = True,
    graph_offsets: bool = False,
    normalization: bool = True,
    indexing: bool = True,
) -> None:
    """Check the invariants of an analyzer's token streams.

    After every stage, positions never decrease, position lengths are at least 1 and offsets lie inside the
    text. The tokens are the same in a batch, in a query, on several threads, after pickling and after an
    abandoned analysis.

    Args:
        chain: An Analyzer, a preset name or an analyzer configuration.
        texts: The texts to analyze. Defaults to edge cases and random texts in many scripts.
        rounds: The number of random texts, if `texts` is None.
        seed: The random seed.
        ordered_offsets: Check that start offsets never decrease.
        graph_offsets: Check that tokens that start at the same position have the same start offset, and
            tokens that end at the same position have the same end offset.
        normalization: Check that `Analyzer.normalize` preserves wildcard and regexp operators.
        indexing: Check that the tokens can be indexed.

    Raises:
        AssertionError: If an invariant is violated. The message includes the chain and the text.
        ConfigError: If `chain` is invalid.
    """
    analyzer = _resolve_analyzer(chain)
    if texts is None:
        texts = [
            *_EDGE_CASE_TEXTS,
            *random_texts(seed, rounds),
            *random_texts(seed + 1, 1, max_words=10 * rounds),
        ]
    texts = [texts] if isinstance(texts, str) else list(texts)

    def make_error(violation: str, text: object) -> AssertionError:
        return AssertionError(f"{violation}\n  chain: {analyzer.config!r:.2000}\n  text: {text!r:.2000}")

    expected = []
    for text in texts:
        try:
            stages = analyzer.stages(text)
        except PluginError as error:
            raise make_error(str(error), text) from error
        for stage in stages:
            for violation in _find_violations(stage.tokens, len(text), ordered_offsets, graph_offsets):
                raise make_error(f"after {stage.name}: {violation}", text)
        expected.append(list(stages[-1].tokens))
    for mode, results in _analyze_in_other_modes(analyzer, texts):
        for text, tokens, expected_tokens in zip(texts, results, expected, strict=True):
            if list(tokens) != expected_tokens:
                raise make_error(
                    f"the tokens differ {mode}: {list(tokens)!r:.1000}, expected {expected_tokens!r:.1000}",
                    text,
                )
    for text, expected_tokens in zip(texts, expected, strict=True):
        query_terms = [
            (replace_lone_surrogates(token.term), token.position, token.position_length)
            for token in expected_tokens
        ]
        if list(analyzer.terms(text)) != query_terms:
            raise make_error(
                "the terms differ in a query: changes_terms, per_token or splits_at_spaces is wrong", text
            )
    if normalization and analyzer.normalize(_PATTERN_OPERATORS) != _PATTERN_OPERATORS:
        raise make_error("normalize changes the operators of wildcards and regexps", _PATTERN_OPERATORS)
    if indexing and (missing_count := _count_unindexed_documents(analyzer, texts)):
        raise make_error(f"{missing_count} documents are missing from an index of the texts", texts)


def assert_analyzes_to(chain: Chain, text: str, terms: Sequence[str], **attributes: Sequence[Any]) -> None:
    """Assert the tokens of one text, then check the invariants of `check_analyzer` on it.

    Args:
        chain: An Analyzer, a preset name or an analyzer configuration.
        text: The text to analyze.
        terms: The expected term of each token.
        **attributes: The expected values of other Token attributes, as in `position=[0, 1]`.

    Raises:
        AssertionError: If a value differs or an invariant is violated.
        ConfigError: If `chain` is invalid.
    """
    analyzer = _resolve_analyzer(chain)
    tokens = list(analyzer.analyze(text))
    for name, expected in {"term": terms, **attributes}.items():
        actual = [getattr(token, name) for token in tokens]
        if actual != list(expected):
            raise AssertionError(f"{name} of the tokens of {text!r:.200} is {actual}, not {list(expected)}")
    check_analyzer(analyzer, [text], normalization=False, indexing=False)


def _resolve_analyzer(chain: Chain) -> Analyzer:
    return chain if isinstance(chain, Analyzer) else Analyzer.from_config(chain)


def _find_violations(
    tokens: Iterable[Token], text_length: int, ordered_offsets: bool, graph_offsets: bool
) -> Iterator[str]:
    previous_position = previous_start = 0
    start_offsets: dict[int, int] = {}  # by position
    end_offsets: dict[int, int] = {}
    for token in tokens:
        if token.position < previous_position:
            yield f"the position decreases from {previous_position} at {token}"
        if token.position_length < 1:
            yield f"the position length is less than 1 at {token}"
        if not 0 <= token.start <= token.end <= text_length:
            yield f"the offsets are not a span of the text's {text_length} characters at {token}"
        if ordered_offsets and token.start < previous_start:
            yield f"the start offset decreases from {previous_start} at {token}"
        if graph_offsets and start_offsets.setdefault(token.position, token.start) != token.start:
            yield f"tokens that start at the same position have different start offsets at {token}"
        if (
            graph_offsets
            and end_offsets.setdefault(token.position + token.position_length, token.end) != token.end
        ):
            yield f"tokens that end at the same position have different end offsets at {token}"
        previous_position, previous_start = token.position, token.start


def _analyze_in_other_modes(
    analyzer: Analyzer, texts: list[str]
) -> Iterator[tuple[str, Iterable[Sequence[Token]]]]:
    """Yield a description of each way to run `analyzer`, and the tokens that it gives for `texts`."""
    yield "when repeated", map(analyzer.analyze, texts)
    batch = analyzer.analyze_batch(texts)
    yield "in a batch", map(batch.tokens, range(len(texts)))
    for text in texts[-3:]:
        next(iter(analyzer.analyze(text)), None)
    yield "after an abandoned analysis", reversed([analyzer.analyze(text) for text in reversed(texts)])
    unpickled = pickle.loads(pickle.dumps(analyzer))
    with ThreadPoolExecutor(3) as executor:
        yield "in a pickled copy that threads share", list(executor.map(unpickled.analyze, texts))


def _count_unindexed_documents(analyzer: Analyzer, texts: list[str]) -> int:
    """Index each text, and each adjacent pair as a multivalued field. Return the number of lost documents."""
    texts = [replace_lone_surrogates(text).replace("\0", " ") for text in texts]  # the writer rejects these
    values = [*texts, *map(list, itertools.pairwise(texts))]
    with Index.temporary({"fields": {"text": {"analyzer": analyzer.config, "stored": False}}}) as index:
        with index.writer() as writer:
            writer.add_all({"text": value} for value in values)
        return len(values) - len(index)
