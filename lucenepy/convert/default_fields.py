"""Converts the fields that Solr or Elasticsearch searches if a query names none."""

import fnmatch
import re
from collections.abc import Iterable

from lucenepy.convert.config_builder import ConfigBuilder

_BOOST = re.compile(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+")


def convert_default_fields(entries: Iterable[str], setting: str, builder: ConfigBuilder) -> None:
    """Set `default_fields` from `entries` such as `title^2` or `name.*`, which are the value of `setting`."""
    fields = builder.fields
    default_fields: dict[str, str] = {}
    for entry in entries:
        name, _, boost = entry.partition("^")
        names = fnmatch.filter(fields.definitions, name) if "*" in name else [name]
        names = [name for name in names if "*" not in name and fields.has_indexed_strings(name)]
        if not names:
            builder.omissions.add(f"{setting} {name}", "left out; it is not an indexed text or keyword field")
        elif boost and not _BOOST.fullmatch(boost):
            builder.omissions.add(f"{setting} {entry}", "left out; its boost is not a number")
        else:
            default_fields |= {name: f"{name}^{boost}" if boost else name for name in names}
    if default_fields:
        builder.settings["default_fields"] = list(default_fields.values())
