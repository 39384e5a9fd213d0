"""Accumulates the configuration and the omissions of a conversion."""

from pathlib import Path
from typing import Any

from lucenepy.convert.analyzer_builder import AnalyzerBuilder
from lucenepy.convert.conversion import Conversion
from lucenepy.convert.field_builder import FieldBuilder
from lucenepy.convert.omissions import OmissionLog
from lucenepy.convert.source_directory import SourceDirectory


class ConfigBuilder:
    """Builds a Conversion. Files are read only from `base_directory` and its subdirectories."""

    def __init__(self, base_directory: Path) -> None:
        self.directory = SourceDirectory(base_directory)
        self.omissions = OmissionLog()
        self.analyzers = AnalyzerBuilder(self.directory, self.omissions)
        self.fields = FieldBuilder(self.omissions)
        self.settings: dict[str, Any] = {}

    def build_conversion(self) -> Conversion:
        sections = {"analyzers": self.analyzers.configs, **self.fields.build_sections()}
        if len(self.analyzers.configs) > 1 and not self.fields.definitions:
            sections["fields"] = {"id": {"type": "keyword"}}  # only a single analyzer has default fields
        config = {key: section for key, section in sections.items() if section != {}}
        return Conversion(config | self.settings, self.omissions.format_lines())
