"""Builds the analyzers of a conversion. Each component is validated by building it."""

import copy
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from lucenepy.analysis.presets import list_preset_names
from lucenepy.config.location import ConfigLocation
from lucenepy.config.parameters import fold_name
from lucenepy.convert.omissions import OmissionLog
from lucenepy.convert.source_directory import SourceDirectory
from lucenepy.convert.specs import ComponentSpec
from lucenepy.convert.substitutes import (
    SEGMENTER_TOKENIZERS,
    SEGMENTERS,
    find_segmenter_language,
    find_snowball_substitute,
    find_substitute,
)
from lucenepy.errors import ConfigError, LucenepyError, MissingExtraError, PluginError
from lucenepy.registry import Component, configure_component, registry
from lucenepy.registry.component import Role
from lucenepy.registry.configured import iterate_file_names, normalize_solr_arguments

type _Chain = dict[Role, list[object]]

_SURROGATE = re.compile("[\ud800-\udfff]")
_CLASSPATH_PREFIX = "org/apache/"
_SPLITTING_FILTERS = {"nGram", "edgeNGram", "wordDelimiter", "wordDelimiterGraph", "patternCaptureGroup"}


class AnalyzerBuilder:
    """Every analyzer that is added ends up in `configs`, with substitutes for what it cannot have."""

    def __init__(self, directory: SourceDirectory, omissions: OmissionLog) -> None:
        self.configs: dict[str, Any] = {}
        self._directory = directory
        self._omissions = omissions
        self._entries: dict[str, object] = {}  # schemas repeat components that have large word lists

    def add_preset(self, name: str, preset: str) -> None:
        """Add the analyzer `name` as `preset`, which is the name of a Lucene or Elasticsearch analyzer."""
        context = f"analyzer {name}"
        if language := find_segmenter_language(preset):
            tokenizer = self._select_segmenter(language, context)
            if tokenizer is SEGMENTER_TOKENIZERS[language]:
                self.configs[name] = language
            else:
                self.add_chain(name, [tokenizer, ComponentSpec("filter", "lowercase")])
        elif preset.lower() in list_preset_names():
            self.configs[name] = preset.lower()
        else:
            self._omissions.add(
                context, f"{preset} is left out: no preset has this name; standard replaces it"
            )
            self.configs[name] = "standard"

    def add_chain(self, name: str, specs: Iterable[ComponentSpec]) -> None:
        """Add the analyzer `name` with those of `specs` that are valid, or their substitutes."""
        context = f"analyzer {name}"
        chain: _Chain = {"char_filter": [], "tokenizer": [], "filter": []}
        rule_chain: _Chain = {role: [] for role in chain}
        for spec in self._substitute_specs(specs, context):
            for entry in self._make_entries([spec], rule_chain, context):
                chain[spec.role].append(entry)
        if not chain["tokenizer"]:
            self._omissions.add(context, "it has no valid tokenizer, so it gets the tokenizer standard")
        elif chain["tokenizer"][1:]:
            self._omissions.add(context, "every tokenizer after the first is left out")
        self.configs[name] = _make_analyzer_config(chain)

    def is_normalizer(self, name: str) -> bool:
        """Return whether the analyzer `name` keeps a value whole, so that Solr can sort by its token."""
        config = self.configs[name]
        if isinstance(config, str):
            return config == "keyword"
        names = [
            entry if isinstance(entry, str) else next(iter(entry)) for entry in config.get("filters", [])
        ]
        return config["tokenizer"] == "keyword" and _SPLITTING_FILTERS.isdisjoint(names)

    def _substitute_specs(self, specs: Iterable[ComponentSpec], context: str) -> Iterator[ComponentSpec]:
        for spec in specs:
            is_installed = _is_installed(spec)
            if substitute := find_snowball_substitute(spec) if is_installed else find_substitute(spec):
                if substitute.difference:
                    self._omissions.add(context, substitute.difference)
                yield from substitute.specs
            elif is_installed or not (language := find_segmenter_language(spec.name)):
                yield spec
            elif spec.role == "tokenizer":
                yield self._select_segmenter(language, context)
            else:
                self._omissions.add(context, f"the filters of {SEGMENTERS[language][0]} are left out")

    def _select_segmenter(self, language: str, context: str) -> ComponentSpec:
        """Return the tokenizer for `language`, which is `icu` unless the language's extra is installed."""
        original, replacement = SEGMENTERS[language]
        tokenizer = SEGMENTER_TOKENIZERS[language]
        try:
            self._make_entry(tokenizer, context)
        except MissingExtraError as error:
            self._omissions.add(context, f"{original} is replaced by the tokenizer icu, because {error}")
            return ComponentSpec("tokenizer", "icu")
        self._omissions.add(
            context, f"{original} is replaced by {replacement}, which splits some words differently"
        )
        return tokenizer

    def _make_entries(self, specs: Iterable[ComponentSpec], rule_chain: _Chain, context: str) -> list[object]:
        """Return the entries of the valid `specs`, and add those that analyze synonyms to `rule_chain`."""
        entries = []
        for spec in specs:
            if spec.uses_preceding_chain:
                analyzer = _make_analyzer_config(rule_chain)
                spec = spec._replace(parameters={**spec.parameters, "analyzer": analyzer})
            if spec.branches:
                branches = [self._make_branch(branch, rule_chain, context) for branch in spec.branches]
                spec = spec._replace(parameters={**spec.parameters, "filters": branches})
            try:
                entries.append(self._make_lenient_entry(spec, context))
            except LucenepyError as error:
                role_name = spec.role.replace("_", " ")
                self._omissions.add(context, f"the {role_name} {spec.name} is left out: {error}")
                continue
            if not (spec.uses_preceding_chain or spec.branches):
                rule_chain[spec.role].append(entries[-1])
        return entries

    def _make_branch(self, specs: Sequence[ComponentSpec], rule_chain: _Chain, context: str) -> list[object]:
        branch_chain = {role: entries.copy() for role, entries in rule_chain.items()}
        return self._make_entries(self._substitute_specs(specs, context), branch_chain, context)

    def _make_lenient_entry(self, spec: ComponentSpec, context: str) -> object:
        """Return the entry for `spec`. A synonym filter with invalid entries keeps its valid ones."""
        try:
            return self._make_entry(spec, context)
        except ConfigError as error:
            if fold_name(spec.name) not in ("synonym", "synonymgraph"):
                raise
            entry = self._make_entry(spec._replace(parameters={**spec.parameters, "lenient": True}), context)
            self._omissions.add(context, f"invalid synonyms are left out, such as {error}")
            return entry

    def _make_entry(self, spec: ComponentSpec, context: str) -> object:
        """Return the configuration entry for `spec`, after building the component to validate it."""
        if (component := _find_component(spec)) is None:
            raise ConfigError("no installed component has this name")
        arguments = self._select_supported_arguments(component, spec.parameters, context)
        entry = {component.name: arguments}
        key = json.dumps([spec.role, entry], ensure_ascii=False, skipkeys=True, default=str)
        if _SURROGATE.search(key):
            raise ConfigError("it has a lone surrogate, which YAML cannot represent")
        try:
            if not spec.branches and (missing_files := self._list_missing_files(component, arguments)):
                for name in missing_files:
                    self._omissions.add(
                        f"file {name}",
                        f"not in {self._directory.path}; put it in the directory of the YAML file",
                    )
                return entry
            if key not in self._entries:
                configured = configure_component(spec.role, entry, self._directory.location)
                configured.build()
                self._entries[key] = configured.config
        except MissingExtraError:
            raise
        except ConfigError as error:
            raise self._directory.remove_location(error) from None
        return self._entries[key]

    def _list_missing_files(self, component: Component, arguments: Mapping[str, Any]) -> list[str]:
        names = iterate_file_names(component, arguments)
        missing_files = [name for name in names if not self._directory.has_file(name)]
        for name in missing_files:
            if name.lstrip("/").startswith(_CLASSPATH_PREFIX):
                raise ConfigError(f"{name} is in one of Lucene's JAR files")
        return missing_files

    def _select_supported_arguments(
        self, component: Component, raw_arguments: Mapping[str, Any], context: str
    ) -> dict[str, Any]:
        parameters = {fold_name(parameter.name): parameter for parameter in component.parameters}
        arguments = {}
        for key, value in normalize_solr_arguments(component, raw_arguments).items():
            if parameter := parameters.get(fold_name(str(key))):
                arguments[parameter.name] = value
            else:
                self._omissions.add(context, f"the parameter {key} of {component.name} is left out")
        return arguments


def _find_component(spec: ComponentSpec) -> Component | None:
    try:
        return registry.find_component(spec.role, spec.name, ConfigLocation())
    except ConfigError:
        return None


def _is_installed(spec: ComponentSpec) -> bool:
    try:
        return _find_component(spec) is not None
    except PluginError:  # it is reported if the component has no substitute
        return False


def _make_analyzer_config(chain: _Chain) -> dict[str, object]:
    config = {
        "char_filters": chain["char_filter"],
        "tokenizer": next(iter(chain["tokenizer"]), "standard"),
        "filters": chain["filter"],
    }
    # Entries are cached, but editing one analyzer of the result must not change another.
    return {key: copy.deepcopy(value) for key, value in config.items() if value}
