"""The parameters, rules and matching that `synonym` and `synonymGraph` share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.filter_support.phrase_matcher import PhraseMatcher
from lucenepy.analysis.filter_support.synonym_parser import Phrase, SynonymFormat, SynonymRule, parse_rules
from lucenepy.analysis.pipeline.column_operations import (
    ExpansionCache,
    apply_increments,
    mark_injected_tokens,
)
from lucenepy.analysis.presets import find_preset_path, list_preset_names
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import describe_unknown_name
from lucenepy.config.parameters import Nested, get_short_name
from lucenepy.registry import Lines, configure_component
from lucenepy.util.arrays import Int32Array, Int64Array


def _read_tokenizer(entry: object, location: ConfigLocation) -> object:
    return configure_component("tokenizer", entry, location).config


def _attach_tokenizer_arguments(name: str, arguments: dict[Any, Any]) -> tuple[object, dict[Any, Any]]:
    return {name: {str(key).rpartition(".")[2]: value for key, value in arguments.items()}}, {}


def _read_analyzer(chain: Any, location: ConfigLocation) -> object:
    if isinstance(chain, str) and not find_preset_path(chain := get_short_name(chain)):
        raise location.make_error(describe_unknown_name("analyzer", chain, list_preset_names()))
    return Analyzer.from_config(chain, location).config


type _TokenizerConfig = Annotated[str | dict[str, Any], Nested(_read_tokenizer, _attach_tokenizer_arguments)]
type _AnalyzerConfig = Annotated[str | dict[str, Any], Nested(_read_analyzer)]


class SynonymFilter(ABC):
    """A filter that replaces the longest matches of its rules' phrases."""

    def __init__(
        self,
        *,
        synonyms: Lines,
        format: SynonymFormat = "solr",
        expand: bool = True,
        ignore_case: bool = False,
        tokenizer_factory: _TokenizerConfig | None = None,
        analyzer: _AnalyzerConfig | None = None,
        lenient: bool = False,
    ) -> None:
        if analyzer and tokenizer_factory:
            raise ValueError("analyzer and tokenizerFactory are mutually exclusive, but both are set")
        filters = ["lowercase"] if ignore_case else []
        rule_analyzer = Analyzer.from_config(
            analyzer or {"tokenizer": tokenizer_factory or "whitespace", "filters": filters}
        )
        rules: dict[Phrase, list[SynonymRule]] = {}
        for rule in parse_rules(synonyms, format, expand, rule_analyzer, lenient):
            for phrase in dict.fromkeys(rule.inputs):
                rules.setdefault(phrase, []).append(rule)
        self._rules = list(rules.items())
        self._matcher = PhraseMatcher(list(rules), ignore_case)
        self._outputs = ExpansionCache(4, self._build_outputs)

    @abstractmethod
    def _iterate_outputs(
        self, phrase: Phrase, synonyms: list[Phrase], keeps_input: bool
    ) -> Iterator[tuple[str, int, int, int]]:
        """Yield a term and three attributes for each token that a match of `phrase` emits."""

    def _build_outputs(self, vocabulary: Vocabulary, phrase_ids: Int32Array) -> tuple[list[int], Int32Array]:
        """Return the number of output tokens of each of `phrase_ids`, and a row for each token."""
        outputs = []
        for phrase, rules in map(self._rules.__getitem__, phrase_ids.tolist()):
            synonyms = dict.fromkeys(synonym for rule in rules for synonym in _list_synonyms(rule, phrase))
            keeps_input = any(rule.keeps_input for rule in rules)
            outputs.append(list(self._iterate_outputs(phrase, list(synonyms), keeps_input)))
        terms, *columns = zip(*(token for tokens in outputs for token in tokens), strict=True)
        return list(map(len, outputs)), np.column_stack([vocabulary.intern(terms), *columns])


def inject_synonyms(
    batch: TokenBatch,
    rows: Int64Array,
    synonym_rows: Int64Array,
    term_ids: Int32Array,
    ends: Int32Array,
    position_lengths: Int32Array,
    increments: Int32Array,
) -> TokenBatch:
    """Return the tokens `rows` of `batch`, with synonyms at the output indices `synonym_rows`.

    `term_ids` and `ends` have an entry for each synonym, and the other columns one for each output token.
    """
    output_term_ids, output_ends = batch.term_ids[rows], batch.ends[rows]
    is_injected = np.zeros(len(rows), np.bool_)
    output_term_ids[synonym_rows], output_ends[synonym_rows], is_injected[synonym_rows] = term_ids, ends, True
    output = batch.take(rows, term_ids=output_term_ids, ends=output_ends, position_lengths=position_lengths)
    return apply_increments(batch, mark_injected_tokens(output, is_injected, "SYNONYM"), increments)


def _list_synonyms(rule: SynonymRule, phrase: Phrase) -> list[Phrase]:
    """Return the outputs of `rule` without `phrase` itself, if the rule keeps its input."""
    if not rule.keeps_input:
        return rule.outputs
    input_index = rule.outputs.index(phrase)
    return rule.outputs[:input_index] + rule.outputs[input_index + 1 :]
