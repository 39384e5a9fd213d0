"""Converts the similarities of Solr and Elasticsearch."""

import re
from collections.abc import Mapping
from typing import Any

from lucenepy.config.location import ConfigLocation
from lucenepy.config.parameters import fold_name
from lucenepy.convert.omissions import OmissionLog
from lucenepy.errors import ConfigError, LucenepyError
from lucenepy.registry import configure_component, registry

_EQUIVALENTS = {"default": "classic", "legacybm25": "bm25", "sweetspot": "classic"}


def convert_similarity(
    name: str, parameters: Mapping[str, Any], context: str, omissions: OmissionLog
) -> object | None:
    """Return the entry for the similarity `name`, such as BM25, or None if it is left out."""
    if equivalent := _EQUIVALENTS.get(fold_name(name)):
        omissions.add(context, f"the similarity {name} becomes {equivalent}, whose scores differ")
    try:
        try:
            component = registry.find_component("similarity", equivalent or name, ConfigLocation())
        except ConfigError:
            raise ConfigError("no installed similarity has this name") from None
        supported_names = {fold_name(parameter.name) for parameter in component.parameters}
        arguments = {}
        for key, value in parameters.items():
            if fold_name(key) not in supported_names:
                omissions.add(context, f"the parameter {key} of the similarity {name} is left out")
            else:  # Solr writes the basic model In as I(n)
                arguments[key] = re.sub("[()]", "", value) if isinstance(value, str) else value
        configured = configure_component("similarity", {component.name: arguments}, ConfigLocation())
        configured.build()
    except LucenepyError as error:
        omissions.add(context, f"the similarity {name} is left out: {error}")
        return None
    return configured.config
