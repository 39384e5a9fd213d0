"""Predefined analyzers. Each is one YAML file in this directory."""

import functools
from pathlib import Path

_PRESET_DIRECTORY = Path(__file__).parent


@functools.cache
def _find_preset_paths() -> dict[str, Path]:
    return {path.stem: path for path in _PRESET_DIRECTORY.glob("*.yaml")}


def list_preset_names() -> list[str]:
    return sorted(_find_preset_paths())


def find_preset_path(name: str) -> Path | None:
    """Return the YAML file of the preset `name` (case-insensitive), or None if there is none."""
    return _find_preset_paths().get(name.lower())
