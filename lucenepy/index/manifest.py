"""The manifest: the stored configuration of an index, and the versions of the code that built it."""

import importlib.metadata
import json
import unicodedata
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.document.schema import Schema
from lucenepy.errors import ConfigError, PluginError
from lucenepy.index.collation_config import describe_collation_change, list_collation_versions
from lucenepy.index.config import Config, load_config
from lucenepy.index.embedder_config import assign_fingerprints, describe_models
from lucenepy.index.fingerprint import FINGERPRINT_VERSION, compute_fingerprint, is_fingerprint_comparable
from lucenepy.index.maintenance.analyzer_check import find_token_mismatch
from lucenepy.registry.plugins import PROJECT_NAME, registry
from lucenepy.search.searcher import Searcher
from lucenepy.storage.directory import commits

# The output of the built-in components depends only on these distributions and on the Unicode version.
_ANALYSIS_LIBRARIES = (PROJECT_NAME, "snowballstemmer", "regex")


def encode_manifest(config: Config) -> bytes:
    index_analyzer_names = {
        field["analyzer"] for field in config.data["fields"].values() if "analyzer" in field
    }
    manifest = {
        "config": config.data,
        "components": {
            name: [component._asdict() for component in analyzer.components]
            for name, analyzer in config.analyzers.items()
        },
        "fingerprints": {
            name: compute_fingerprint(config.analyzers[name]) for name in sorted(index_analyzer_names)
        },
        "fingerprint_version": FINGERPRINT_VERSION,
        "versions": _get_library_versions(),
    }
    if config.schema.embedders:
        manifest["embedders"] = describe_models(config.schema)
    if collation_versions := list_collation_versions(config.schema):
        manifest["collation_versions"] = collation_versions
    return json.dumps(manifest, indent=1).encode()


class Manifest:
    """A manifest read from an index directory.

    Attributes:
        directory: The index directory.
        name: The manifest's file name, which contains its checksum.
        data: The parsed JSON content.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self.directory = directory
        self.name = name
        self.data: dict[str, Any] = json.loads(commits.read_manifest(directory, name))
        self._verified_fields: set[str] = set()

    @property
    def embedders(self) -> dict[str, dict[str, Any]]:
        """The embedder of each field that has one, with the fingerprint of its model."""
        return dict(self.data.get("embedders", {}))

    @property
    def plugins(self) -> dict[str, str]:
        """The version of each plugin whose components the fields use, by plugin name."""
        return {
            component["plugin"]: component["version"]
            for component in self._iterate_components()
            if component["plugin"] != PROJECT_NAME
        }

    def load_config(self) -> Config:
        """Build the stored configuration.

        Returns:
            The schema and the analyzers.

        Raises:
            PluginError: A required plugin is missing or fails.
            ConfigError: The installed components reject the configuration.
        """
        try:
            config = load_config(self.data["config"])
        except (ConfigError, PluginError) as error:
            available = {(component.role, component.name) for component in registry.list_components()}
            for required in self._iterate_components():
                kind = required["kind"]
                role = kind if kind in ("char_filter", "tokenizer", "embedder") else "filter"
                if (role, required["name"]) not in available:
                    raise PluginError(
                        f"the index in {self.directory} requires the {role} {required['name']!r} "
                        f"of the plugin {required['plugin']!r}, which is missing: "
                        "install it, or register it before opening"
                        + "".join(f"; {failure}" for failure in registry.failures.values())
                    ) from None
            raise type(error)(f"the index in {self.directory} cannot be opened: {error}") from error
        assign_fingerprints(config.schema, self.embedders)
        return config

    def verify_collations(self, schema: Schema) -> None:
        """Raise a PluginError if the index's sort keys were computed by another version of a collator."""
        if change := describe_collation_change(schema, self.data.get("collation_versions", {})):
            raise PluginError(
                f"the sort keys of the index in {self.directory} are out of date: {change}. "
                "Restore the earlier version of icu4py, or rebuild the index with `lucenepy reindex`"
            )

    def verify_analyzers(self, searcher: Searcher, *, verify_all: bool) -> None:
        """Verify that the analyzers produce the tokens that they produced when the index was built.

        The output of the dialogue detector is exempt: the index stores each token's flag, and no search
        depends on detecting it again.

        Args:
            searcher: A searcher of the index, from which stored texts are sampled.
            verify_all: Also verify analyzers that use no plugin when no library version has changed.

        Raises:
            PluginError: The output of an analyzer has changed.
        """
        versions_differ = self.data["versions"] != _get_library_versions()
        for field in searcher.schema.fields.values():
            if field.analyzer is None or not field.indexed or field.name in self._verified_fields:
                continue
            may_have_changed = versions_differ or any(
                component.plugin != PROJECT_NAME for component in field.analyzer.components
            )
            if not (may_have_changed or verify_all):
                continue
            name = self.data["config"]["fields"][field.name]["analyzer"]
            if compute_fingerprint(field.analyzer) != self.data["fingerprints"][name] and (
                is_fingerprint_comparable(field.analyzer, self.data.get("fingerprint_version", 1))
            ):
                mismatch: str | None = "it produces different tokens for the probe text"
            else:
                mismatch = find_token_mismatch(searcher, field) if may_have_changed else None
            if mismatch:
                raise PluginError(
                    f"the analyzer {name!r} has changed since the index in {self.directory} was built: "
                    f"{mismatch}. Possible causes: {self._describe_causes(name, field.analyzer)}. "
                    "Restore the earlier version, or rebuild the index with `lucenepy reindex`"
                )
            self._verified_fields.add(field.name)

    def _iterate_components(self) -> Iterator[dict[str, str]]:
        for chain in self.data["components"].values():
            yield from chain
        yield from self.embedders.values()

    def _describe_causes(self, analyzer_name: str, analyzer: Analyzer) -> str:
        """List the plugins of `analyzer`, and the libraries whose versions have changed."""
        causes = []
        for stored, current in zip(self.data["components"][analyzer_name], analyzer.components, strict=True):
            if current.plugin != PROJECT_NAME:
                change = _describe_version_change(stored["version"], current.version)
                causes.append(f"{current.name!r} of the plugin {current.plugin!r}{change}")
        for library, stored_version in self.data["versions"].items():
            if change := _describe_version_change(stored_version, _get_library_versions().get(library)):
                causes.append(f"{library}{change}")
        return " or ".join(causes) or f"a component of {analyzer!r}"


def _describe_version_change(stored_version: str, current_version: str | None) -> str:
    return "" if stored_version == current_version else f" (was {stored_version}, is now {current_version})"


@cache
def _get_library_versions() -> dict[str, str]:
    versions = {library: importlib.metadata.version(library) for library in _ANALYSIS_LIBRARIES}
    return versions | {"Unicode": unicodedata.unidata_version}
