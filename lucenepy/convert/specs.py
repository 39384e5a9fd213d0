"""The form in which both converters describe an analysis component."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.registry.component import Role


class ComponentSpec(NamedTuple):
    """One component of an analyzer, with lucenepy's names for it and for its parameters."""

    role: Role
    name: str
    parameters: Mapping[str, Any] = {}
    uses_preceding_chain: bool = False  # its `analyzer` parameter is set to the components before it
    branches: tuple[tuple[ComponentSpec, ...], ...] = ()  # the filter chains of a multiplexer


def list_preset_specs(preset: str) -> list[ComponentSpec]:
    config = Analyzer.from_config(preset).config
    entries: list[tuple[Role, Any]] = [("char_filter", entry) for entry in config.get("char_filters", [])]
    entries += [
        ("tokenizer", config["tokenizer"]),
        *(("filter", entry) for entry in config.get("filters", [])),
    ]
    return [
        ComponentSpec(role, entry)
        if isinstance(entry, str)
        else ComponentSpec(role, *next(iter(entry.items())))
        for role, entry in entries
    ]
