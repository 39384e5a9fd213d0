"""The location of a value in a configuration, for error messages and relative paths."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from lucenepy.errors import ConfigError

type KeyPath = tuple[str | int, ...]  # mapping keys and list indices, starting at the root


@dataclass(frozen=True)
class ConfigLocation:
    """The file and key path of a configuration value. `location / key` is the location of a child."""

    file: Path | None = None
    keys: KeyPath = ()
    line_numbers: Mapping[KeyPath, int] = field(default_factory=dict, repr=False, compare=False)
    is_confined: bool = False  # whether the configuration may name only files under `base_directory`

    def __truediv__(self, key: str | int) -> ConfigLocation:
        return ConfigLocation(self.file, (*self.keys, key), self.line_numbers, self.is_confined)

    def __str__(self) -> str:
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        ancestors = (self.keys[:length] for length in range(len(self.keys), -1, -1))
        line = next(
            (f"line {self.line_numbers[keys]}" for keys in ancestors if keys in self.line_numbers), ""
        )
        return ", ".join(filter(None, [str(self.file or ""), line, path.removeprefix(".")]))

    @property
    def base_directory(self) -> Path:
        """The directory against which relative paths in the configuration are resolved."""
        return self.file.parent if self.file else Path()

    def resolve_path(self, name: str | os.PathLike[str]) -> Path:
        """Return the path of the file that the configuration calls `name`."""
        path = self.base_directory / name
        if self.is_confined and (
            "\0" in str(path) or not path.resolve().is_relative_to(self.base_directory.resolve())
        ):
            raise self.make_error(f"the file {name} is outside {self.base_directory}")
        return path

    def make_error(self, message: str) -> ConfigError:
        """Return a ConfigError whose text is `message`, prefixed with this location."""
        return ConfigError(f"{self}: {message}" if str(self) else message)
