"""The directory of the converted file. A conversion reads nothing outside it."""

from pathlib import Path

from lucenepy.config.location import ConfigLocation
from lucenepy.config.yaml_loader import read_text
from lucenepy.errors import ConfigError


class SourceDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        # A location resolves names against the directory of its file.
        self.location = ConfigLocation(self.path / "_", is_confined=True)

    def has_file(self, name: str) -> bool:
        """Return whether `name` is a regular file. Raise ConfigError if it is outside the directory."""
        return self.location.resolve_path(name).is_file()

    def require_file(self, name: str) -> Path:
        """Return the path of the regular file `name`, or raise a ConfigError that names it."""
        try:
            if self.has_file(name):
                return self.path / name
        except ConfigError as error:
            raise self.remove_location(error) from None
        raise ConfigError(f"the file {name} is not in {self.path}")

    def list_files(self, directory: str, suffix: str) -> list[str]:
        """Return the names of the files in the subdirectory `directory` that end in `suffix`."""
        try:
            paths = self.location.resolve_path(directory).glob(f"*{suffix}")
        except ConfigError as error:
            raise self.remove_location(error) from None
        return sorted(f"{directory}/{path.name}" for path in paths)

    def read_text(self, name: str) -> str:
        return read_text(self.require_file(name), ConfigLocation())

    def read_lines(self, name: str) -> list[str]:
        """Return the lines of a word list or rule file, without blank lines and comments."""
        lines = map(str.strip, self.read_text(name).split("\n"))
        return [line for line in lines if line and not line.startswith("#")]

    def remove_location(self, error: ConfigError) -> ConfigError:
        """Return `error` without the placeholder file name of `self.location`."""
        return ConfigError(str(error).removeprefix(str(self.path / "_")).lstrip(",: "))
