"""Parses a Solr schema, with the entities and XIncludes that name files in its directory."""

import posixpath
import re
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from lucenepy.config.location import ConfigLocation
from lucenepy.config.yaml_loader import MAX_DEPTH, MAX_YAML_BYTES, read_bytes
from lucenepy.convert.omissions import OmissionLog
from lucenepy.convert.source_directory import SourceDirectory
from lucenepy.errors import ConfigError

MAX_INCLUDED_FILES = 1000

_XINCLUDE = "http://www.w3.org/2001/XInclude}"
_PROPERTY_WITH_DEFAULT = re.compile(r"\$\{[\w.-]++:([^{}]*+)\}")
_ELEMENT_POINTER = re.compile(r"element\(/1((?:/[1-9][0-9]{0,8})*)\)")


class SchemaReader:
    """Reads one schema. Its size, including all that it expands to, is limited to MAX_YAML_BYTES."""

    def __init__(self, path: Path, directory: SourceDirectory, omissions: OmissionLog) -> None:
        self._path = path
        self._directory = directory
        self._omissions = omissions
        self._open_names: list[str] = []
        self._file_count = self._input_size = self._output_size = self._depth = 0

    def read_schema(self) -> Element:
        return self._read_document(self._path.name, self._path)

    def _read_document(self, name: str, path: Path) -> Element:
        tree = TreeBuilder()
        parser = expat.ParserCreate(namespace_separator="}")
        # Entities in attributes are expanded before a handler can count them.
        parser.SetBillionLaughsAttackProtectionActivationThreshold(MAX_YAML_BYTES)
        parser.SetBillionLaughsAttackProtectionMaximumAmplification(1.0)
        parsers = [parser]

        def start_element(tag: str, attributes: dict[str, str]) -> None:
            self._depth += 1
            if self._depth > MAX_DEPTH:
                raise ConfigError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels")
            self._count_output(len(tag) + 3 + sum(map(len, [*attributes, *attributes.values()])))
            tree.start(tag, {key: substitute_properties(value) for key, value in attributes.items()})

        def end_element(tag: str) -> None:
            self._depth -= 1
            tree.end(tag)

        def add_text(text: str) -> None:
            self._count_output(len(text))
            tree.data(text)

        def read_entity(context: str | None, base: str | None, system_id: str | None, _: str | None) -> int:
            if source := self._locate_file(name, system_id or "", is_optional=False):
                parsers.append(parsers[-1].ExternalEntityParserCreate(context))
                self._parse_file(parsers[-1], *source)
                parsers.pop()
            return 1

        parser.StartElementHandler, parser.EndElementHandler = start_element, end_element
        parser.CharacterDataHandler, parser.ExternalEntityRefHandler = add_text, read_entity
        parser.SkippedEntityHandler = lambda entity, _: self._omissions.add(
            f"entity {entity}", "left out, because an external DTD is not read"
        )
        self._parse_file(parser, name, path)
        root = Element("document")
        root.append(tree.close())
        self._open_names.append(name)
        self._expand_includes(root, name)
        self._open_names.pop()
        return root[0] if len(root) == 1 else root

    def _parse_file(self, parser: expat.XMLParserType, name: str, path: Path) -> None:
        self._file_count += 1
        if name in self._open_names:
            raise ConfigError(f"{path} includes itself")
        if self._file_count > MAX_INCLUDED_FILES or len(self._open_names) >= MAX_DEPTH // 4:
            raise ConfigError(
                f"{self._path} includes more than the limit of {MAX_INCLUDED_FILES:,} files "
                f"or {MAX_DEPTH // 4} levels"
            )
        content = read_bytes(path, ConfigLocation(), MAX_YAML_BYTES)
        self._input_size += len(content)
        self._count_output(0)
        self._open_names.append(name)
        try:
            parser.Parse(content.lstrip(), True)
        except ConfigError:
            raise
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise ConfigError(
                f"{path} cannot be read as XML in its declared encoding, or UTF-8: {error}"
            ) from None
        self._open_names.pop()

    def _count_output(self, size: int) -> None:
        self._output_size += size
        if max(self._input_size, self._output_size) > MAX_YAML_BYTES:
            raise ConfigError(f"{self._path} expands to more than the limit of {MAX_YAML_BYTES >> 20} MB")

    def _locate_file(self, parent_name: str, reference: str, is_optional: bool) -> tuple[str, Path] | None:
        """Return the name and path of the file that `reference` names, or None if it may not be read."""
        name = posixpath.join(posixpath.dirname(parent_name), unquote(reference))
        try:
            return name, self._directory.require_file(name)
        except ConfigError as error:
            if not is_optional:
                self._omissions.add(f"include {reference}", f"left out: {error}")
            return None

    def _expand_includes(self, parent: Element, name: str) -> None:
        self._depth += 1
        children = []
        for child in parent:
            if child.tag == f"{_XINCLUDE}include":
                children += self._read_include(child, name)
            else:
                self._expand_includes(child, name)
                children.append(child)
        parent[:] = children
        self._depth -= 1

    def _read_include(self, include: Element, parent_name: str) -> list[Element]:
        reference = include.get("href", "")
        fallback = next((child for child in include if child.tag == f"{_XINCLUDE}fallback"), None)
        pointer = _ELEMENT_POINTER.fullmatch(include.get("xpointer", "element(/1)"))
        if not pointer or include.get("parse", "xml") != "xml":
            self._omissions.add(
                f"include {reference}", "left out: only XML and pointers such as element(/1/2) are supported"
            )
            return []
        if source := self._locate_file(parent_name, reference, is_optional=fallback is not None):
            elements = [self._read_document(*source)]
            for number in map(int, pointer[1].split("/")[1:]):
                elements = [child for element in elements for child in element[number - 1 : number]]
            if not elements:
                self._omissions.add(f"include {reference}", f"left out: it has no {pointer[0]}")
            return elements
        if fallback is not None:
            self._expand_includes(fallback, parent_name)
        return [] if fallback is None else list(fallback)


def substitute_properties(text: str) -> str:
    """Replace each `${property:default}` by its default."""
    return _PROPERTY_WITH_DEFAULT.sub(r"\1", text)


def get_text(element: Element | None) -> str:
    return "" if element is None else substitute_properties(element.text or "").strip()


def get_class_name(element: Element) -> str:
    """Return the `class` attribute without its package."""
    return element.get("class", "").rpartition(".")[2]
