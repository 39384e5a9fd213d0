"""The Analyzer: a chain of char filters, a tokenizer and token filters."""

import functools
import itertools
import os
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, cast

from lucenepy.analysis.lexing.scanner import Scanner
from lucenepy.analysis.pipeline.bigram_tokenizer import BigramTokenizer, find_fusible_bigram_filter
from lucenepy.analysis.pipeline.query_analyzer import QueryAnalyzer
from lucenepy.analysis.pipeline.steps import (
    CharFilterStep,
    ColumnFilterStep,
    Step,
    StreamFilterStep,
    TokenizerStep,
)
from lucenepy.analysis.pipeline.term_filters import FusedTermFilters, TermFilter
from lucenepy.analysis.presets import find_preset_path, list_preset_names
from lucenepy.analysis.results import AnalysisStage, AnalysisStageList, TokenList
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.text_batch import CharFilterOutput, TextBatch, replace_lone_surrogates
from lucenepy.analysis.token import QueryTerm, Token
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import describe_unknown_name, read_mapping
from lucenepy.config.yaml_loader import load_yaml
from lucenepy.registry import ComponentInfo, ConfiguredComponent, configure_component
from lucenepy.registry.component import Role
from lucenepy.registry.plugins import PROJECT_NAME, registry
from lucenepy.util.validation import describe_value, make_argument_error

MAX_CHAIN_LENGTH = 200
MAX_CACHED_TERMS = 1 << 20
MAX_CACHED_CHARACTERS = 1 << 24
MAX_CACHES_PER_FILTER = 16

type FilterStep = TermFilter | ColumnFilterStep | StreamFilterStep
type BatchStep = Callable[[TokenBatch], TokenBatch]
type _Chain = tuple[list[ConfiguredComponent], ConfiguredComponent, list[ConfiguredComponent]]

_preset_chains: dict[Path, _Chain] = {}

_FILTER_STEPS: dict[str, type[FilterStep]] = {
    "term_filter": TermFilter,
    "column_filter": ColumnFilterStep,
    "stream_filter": StreamFilterStep,
}


class Analyzer:
    """Converts text to tokens with a chain of char filters, a tokenizer and token filters.

    Create one with `from_config`. An analyzer is thread-safe and can be pickled.
    """

    def __init__(
        self,
        char_filters: Sequence[ConfiguredComponent],
        tokenizer: ConfiguredComponent,
        filters: Sequence[ConfiguredComponent],
    ) -> None:
        self._chain = tuple(char_filters), tokenizer, tuple(filters)
        self._char_filters = [CharFilterStep(entry.component, entry.build()) for entry in char_filters]
        self._tokenizer = TokenizerStep(tokenizer.component, tokenizer.build())
        self._filters = list(map(build_filter_step, filters))
        self._fused_tokenizer, remaining_filters = self._tokenizer, self._filters
        if not char_filters and (index := find_fusible_bigram_filter(tokenizer, filters)) is not None:
            scanner = cast(Scanner, self._tokenizer.function)
            bigram_tokenizer = BigramTokenizer(scanner, fuse_term_filters(self._filters[: index + 1]))
            self._fused_tokenizer = TokenizerStep(tokenizer.component, bigram_tokenizer)
            remaining_filters = self._filters[:index] + self._filters[index + 1 :]
        self._steps = fuse_term_filters(remaining_filters)
        self._query_steps = fuse_term_filters(
            [step for step in remaining_filters if step.component.changes_terms]
        )
        self.query_analyzer = QueryAnalyzer(
            bool(char_filters),
            self._tokenizer,
            [step for step in self._filters if step.component.changes_terms],
            # A reference cycle would keep the vocabularies of a dropped analyzer until a full collection.
            functools.partial(type(self).analyze_batch, weakref.proxy(self), annotate=False),
        )
        # Each call takes a vocabulary from this pool for its exclusive use, so kernels need no lock.
        self._idle_vocabularies: list[Vocabulary] = []

    @classmethod
    def from_config(
        cls, config: Mapping[str, Any] | str | os.PathLike[str], location: ConfigLocation | None = None
    ) -> Self:
        """Build an analyzer from its configuration.

        Args:
            config: A mapping with the keys `char_filters`, `tokenizer` and `filters`, the name of a preset,
                or the path of a YAML file.
            location: The position of `config` in an enclosing configuration file. It resolves relative
                paths and appears in error messages.

        Raises:
            ConfigError: A name, parameter, rule or file in `config` is invalid.
            PluginError: The plugin of a component fails to load.
        """
        location = location or ConfigLocation()
        chain: object = config
        if isinstance(chain, os.PathLike) or (isinstance(chain, str) and not find_preset_path(chain)):
            chain, location = load_yaml(_resolve_chain_file(chain, location))
        chain, location = _extract_chain(chain, location)
        if isinstance(chain, str) and (preset_file := find_preset_path(chain)):
            return cls(*_configure_preset(preset_file))
        return cls(*_configure_chain(chain, location))

    @property
    def config(self) -> dict[str, Any]:
        """The chain as JSON-compatible data with its word lists inlined. `from_config` accepts it."""
        char_filters, tokenizer, filters = self._chain
        return {
            "char_filters": [entry.config for entry in char_filters],
            "tokenizer": tokenizer.config,
            "filters": [entry.config for entry in filters],
        }

    @property
    def components(self) -> list[ComponentInfo]:
        """The kind, name, plugin and version of each component, in chain order."""
        char_filters, tokenizer, filters = self._chain
        return [entry.info for entry in (*char_filters, tokenizer, *filters)]

    @property
    def marks_dialogue(self) -> bool:
        """Whether a filter in the chain sets `Token.spoken`."""
        return any(step.component.marks_dialogue for step in self._filters)

    @functools.cached_property
    def may_stem(self) -> bool:
        """Whether a filter other than `stop` can change terms in a way that `normalize` does not."""
        return any(
            component.changes_terms
            and not (component.normalizes or component.normalize or component.name == "stop")
            for component in (step.component for step in self._filters)
        )

    @functools.cached_property
    def terms_may_depend_on_annotations(self) -> bool:
        """Whether a plugin's filter can read dialogue flags or payloads that `annotate=False` omits."""
        components = (step.component for step in self._filters)
        return any(
            component.changes_terms
            and (component.plugin != PROJECT_NAME or component.name == "protectedTerm")  # it may wrap one
            and component.kind != "term_filter"
            for component in itertools.dropwhile(lambda component: component.changes_terms, components)
        )

    def analyze(self, text: str) -> TokenList:
        """Return the tokens of `text`.

        Raises:
            ArgumentError: `text` is not a string.
            PluginError: A component raises an exception or returns invalid tokens.
        """
        return self._run_steps([text], self._steps).tokens()

    def analyze_batch(self, texts: Iterable[str], *, annotate: bool = True) -> TokenBatch:
        """Analyze many texts at once, which is faster than calling `analyze` for each.

        Args:
            texts: The strings to analyze.
            annotate: If false, skip the filters that set only dialogue flags or payloads.

        Returns:
            The tokens of all texts, as NumPy columns.

        Raises:
            ArgumentError: `texts` is a single string, or contains a value that is not a string.
            LimitError: The texts have more than 2**31 - 1 characters in total.
            PluginError: A component raises an exception or returns invalid tokens.
        """
        if isinstance(texts, str):
            raise make_argument_error("texts", "a list of strings (use analyze for a single text)", texts)
        return self._run_steps(list(texts), self._steps if annotate else self._query_steps)

    def terms(self, text: str) -> tuple[QueryTerm, ...]:
        """Return the term, position and position length of each token of the query text `text`.

        Results for short texts and for single words are cached.

        Raises:
            ArgumentError: `text` is not a string.
        """
        _validate_texts([text])
        return self.query_analyzer.analyze(text)

    def normalize(self, text: str) -> str:
        """Return `text` as wildcard and fuzzy queries use it.

        Only the components that are valid for a partial term, such as `lowercase`, are applied. The text is
        neither tokenized nor stemmed.

        Raises:
            ArgumentError: `text` is not a string.
        """
        _validate_texts([text])
        text = text if text.isascii() else replace_lone_surrogates(text)
        for normalizer in self._normalizers:
            text = normalizer(text)
        return text

    def stages(self, text: str) -> AnalysisStageList:
        """Return the text and the tokens after each component of the chain has processed `text`.

        Raises:
            ArgumentError: `text` is not a string.
        """
        text_batch = self._apply_char_filters([text], Vocabulary())
        names = [(component.kind, component.name) for component in self.components]
        batches = [self._tokenizer(text_batch)]
        for step in self._filters:
            batches.append(fuse_term_filters([step])[0](batches[-1]))
        results: list[tuple[str, Sequence[Token]]] = [
            (outputs[0].text, ()) for outputs in text_batch.char_filter_outputs
        ]
        results += [(text_batch.strings[0], batch.tokens()) for batch in batches]
        return AnalysisStageList(
            AnalysisStage(*name, *result) for name, result in zip(names, results, strict=True)
        )

    def __repr__(self) -> str:
        return f"<Analyzer {' > '.join(component.name for component in self.components)}>"

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[dict[str, Any]]]:
        return type(self).from_config, (self.config,)

    def _apply_char_filters(self, texts: Sequence[str], vocabulary: Vocabulary) -> TextBatch:
        outputs: list[list[CharFilterOutput]] = []
        if self._char_filters:
            _validate_texts(texts)
        for step in self._char_filters:
            outputs.append(step([output.text for output in outputs[-1]] if outputs else texts))
        try:
            return TextBatch(texts, vocabulary, outputs)
        except TypeError:  # joining the texts checks their types, which saves a pass over many short ones
            _validate_texts(texts)
            raise

    def _run_steps(self, texts: Sequence[str], steps: Sequence[BatchStep]) -> TokenBatch:
        try:
            vocabulary = self._idle_vocabularies.pop()
        except IndexError:
            vocabulary = Vocabulary()
        batch = self._fused_tokenizer(self._apply_char_filters(texts, vocabulary))
        batch.text.release_code_points()
        for step in steps:
            batch = step(batch)
            batch.text.release_code_points()
        term_count = len(vocabulary)
        if (
            term_count < MAX_CACHED_TERMS
            and vocabulary.offsets[term_count] < MAX_CACHED_CHARACTERS
            # A filter that passes a new function to `map_terms` for each batch adds caches without bound.
            and len(vocabulary.caches) <= MAX_CACHES_PER_FILTER * (len(self._filters) + 1)
        ):
            self._idle_vocabularies.append(vocabulary)
        return batch

    @functools.cached_property
    def _normalizers(self) -> list[Callable[[str], str]]:
        normalizers: list[Callable[[str], str]] = []
        for step in self._char_filters:
            if step.component.normalizes:
                normalizers.append(functools.partial(_normalize_with_char_filter, step))
        for configured, filter_step in zip(self._chain[2], self._filters, strict=True):
            if isinstance(filter_step, TermFilter) and filter_step.component.normalizes:
                normalizers.append(functools.partial(_normalize_with_term_filter, filter_step))
            elif normalize := filter_step.component.normalize:
                custom_step = Step(
                    filter_step.component, functools.partial(normalize, **configured.arguments)
                )
                normalizers.append(functools.partial(_normalize_with_function, custom_step))
        return normalizers


def _normalize_with_char_filter(step: CharFilterStep, text: str) -> str:
    return step([text])[0].text


def _normalize_with_term_filter(term_filter: TermFilter, text: str) -> str:
    return (*term_filter([text])[0], text)[0]


def _normalize_with_function(step: Step, text: str) -> str:
    with step.wrap_plugin_errors():
        return str(step.function(text))


def _validate_texts(texts: Sequence[object]) -> None:
    for text_type in set(map(type, texts)):
        if not issubclass(text_type, str):
            invalid_text = next(text for text in texts if type(text) is text_type)
            raise make_argument_error("text", "a string", invalid_text)


def build_filter_step(entry: ConfiguredComponent) -> FilterStep:
    return _FILTER_STEPS[entry.component.kind](entry.component, entry.build())


def fuse_term_filters(filters: Sequence[FilterStep]) -> list[BatchStep]:
    """Replace each run of consecutive term filters by one step."""
    steps: list[BatchStep] = []
    for step in filters:
        # A column filter's function can consist of term filters, as `snowballPorter`'s usually does.
        fused = FusedTermFilters([step]) if isinstance(step, TermFilter) else step.function
        if not isinstance(fused, FusedTermFilters):
            steps.append(cast(BatchStep, step))
        elif steps and isinstance(steps[-1], FusedTermFilters):
            steps[-1] = FusedTermFilters([*steps[-1].filters, *fused.filters])
        else:
            steps.append(fused)
    return steps


def _configure_chain(chain: object, location: ConfigLocation) -> _Chain:
    sections = read_mapping(chain, ["char_filters", "tokenizer", "filters"], location)
    if sections.get("tokenizer") is None:
        raise location.make_error("an analyzer needs a tokenizer, such as 'standard'")
    return (
        configure_components("char_filter", sections.get("char_filters"), location / "char_filters"),
        configure_component("tokenizer", sections["tokenizer"], location / "tokenizer"),
        configure_components("filter", sections.get("filters"), location / "filters"),
    )


def _configure_preset(path: Path) -> _Chain:
    """Return the chain of a preset, which is cached until a plugin replaces one of its components."""
    if chain := _preset_chains.get(path):
        char_filters, tokenizer, filters = chain
        if all(
            registry.find_component(entry.component.role, entry.component.name, entry.location)
            is entry.component
            for entry in (*char_filters, tokenizer, *filters)
        ):
            return chain
    chain = _preset_chains[path] = _configure_chain(*load_yaml(path))
    return chain


def _resolve_chain_file(name: str | os.PathLike[str], location: ConfigLocation) -> Path:
    if not isinstance(name, str) or Path(name).suffix or os.path.isfile(location.resolve_path(name)):
        return location.resolve_path(name)
    raise location.make_error(describe_unknown_name("analyzer", name, list_preset_names()))


def _extract_chain(content: object, location: ConfigLocation) -> tuple[object, ConfigLocation]:
    """Return `content`, or its analyzer if it is an index configuration, which must define exactly one."""
    analyzers = content.get("analyzers") if isinstance(content, dict) else None
    if not isinstance(analyzers, dict):
        return content, location
    if len(analyzers) != 1:
        raise (location / "analyzers").make_error(
            f"expected one analyzer, not {len(analyzers)}: {', '.join(analyzers)}"
        )
    [(name, chain)] = analyzers.items()
    return chain, location / "analyzers" / name


def configure_components(role: Role, entries: object, location: ConfigLocation) -> list[ConfiguredComponent]:
    if entries is None:
        return []
    if not isinstance(entries, list | tuple):
        raise location.make_error(f"expected a list of components, not {describe_value(entries)}")
    if len(entries) > MAX_CHAIN_LENGTH:
        raise location.make_error(
            f"the list has {len(entries)} components, more than the limit of {MAX_CHAIN_LENGTH}"
        )
    return [configure_component(role, entry, location / index) for index, entry in enumerate(entries)]
