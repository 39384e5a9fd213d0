"""Loading word lists and rules from files, and locating an invalid line in them."""

import base64
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lucenepy.config.location import ConfigLocation
from lucenepy.config.parameters import Resource, ResourceFile
from lucenepy.config.yaml_loader import read_bytes, read_text
from lucenepy.errors import ConfigError

JAVA_TRIM_CHARACTERS = "".join(map(chr, range(ord(" ") + 1)))  # those that String.trim removes


class RuleError(ConfigError):
    """Raised by a component factory for an invalid line of a `Words` or `Lines` argument.

    It is reported as a `ConfigError` with the file and line number of that line.

    Attributes:
        rule: The invalid line.
        problem: The rest of the sentence "the rule ...", such as "has no arrow".
    """

    def __init__(self, rule: str, problem: str) -> None:
        super().__init__(rule, problem)
        self.rule = rule
        self.problem = problem

    def __str__(self) -> str:
        return f"the rule {self.rule!r:.120} {self.problem}"


def read_resource(raw_value: object, resource: Resource, location: ConfigLocation) -> object:
    """Return the lines of a multi-line `raw_value` or of the files that it names. A list is unchanged."""
    if resource is Resource.FILES:
        return list(_read_files(raw_value, location))
    if not isinstance(raw_value, str | os.PathLike):
        return raw_value
    lines = [
        line for _, text in _read_sources(raw_value, location) for line in text.removesuffix("\n").split("\n")
    ]
    if resource is Resource.LINES:
        return lines
    return [word for line in lines if not line.startswith("#") and (word := line.strip(JAVA_TRIM_CHARACTERS))]


def locate_rule_error(error: RuleError, raw_value: object, location: ConfigLocation) -> ConfigError | None:
    """Return `error` with the location of its rule, or None if that is not a line of `raw_value`."""
    if isinstance(raw_value, list | tuple) and error.rule in raw_value:
        return (location / raw_value.index(error.rule)).make_error(str(error))
    for path, text in _read_sources(raw_value, location) if isinstance(raw_value, str | os.PathLike) else ():
        for line_number, line in enumerate(text.split("\n"), 1):
            if error.rule in (line, line.strip(JAVA_TRIM_CHARACTERS)):
                return location.make_error(f"{path or 'inline text'}, line {line_number}: {error}")
    return None


def split_file_names(names: str) -> list[str]:
    """Split `names` at the commas that are not escaped with a backslash."""
    return [name.strip().replace("\\,", ",") for name in re.split(r"(?<!\\),", names) if name.strip()]


def _read_files(raw_value: object, location: ConfigLocation) -> Iterator[ResourceFile]:
    """Yield the files of a `Files` argument: names, multi-line text, `{base64: ...}`, or a list of those."""
    for entry in raw_value if isinstance(raw_value, list | tuple) else [raw_value]:
        match entry:
            case str() if "\n" in entry:
                yield ResourceFile(entry)
            case str() | os.PathLike():
                for name in split_file_names(entry) if isinstance(entry, str) else [entry]:
                    path = location.resolve_path(name)
                    yield ResourceFile(read_bytes(path, location), str(path))
            case {"base64": str(encoded), **other_keys} if not other_keys:
                try:
                    yield ResourceFile(base64.b64decode(encoded, validate=True))
                except ValueError as error:
                    raise location.make_error(f"invalid base64: {error}") from None
            case _:
                raise location.make_error(f"expected a file name or multi-line text, not {entry!r:.80}")


def make_line_error(file: ResourceFile, line_number: int, message: str) -> ValueError:
    """Return the error that a factory raises for a line of a `Files` argument."""
    return ValueError(f"{file.name}, line {line_number}: {message}")


def get_single_file(files: tuple[ResourceFile, ...], parameter_name: str) -> ResourceFile:
    if len(files) != 1:
        raise ValueError(f"{parameter_name} must be exactly one file, got {len(files)}")
    return files[0]


def _read_sources(
    raw_value: str | os.PathLike[str], location: ConfigLocation
) -> Iterator[tuple[Path | None, str]]:
    """Yield the path and the text of each file that `raw_value` names. Inline text has no path."""
    if isinstance(raw_value, str) and "\n" in raw_value:
        yield None, raw_value.replace("\r\n", "\n")
        return
    for name in split_file_names(raw_value) if isinstance(raw_value, str) else [raw_value]:
        path = location.resolve_path(name)
        yield path, read_text(path, location)
