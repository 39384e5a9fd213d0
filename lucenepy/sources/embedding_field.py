"""The vector field that `lucenepy index --embedder` adds for the body of each document."""

from typing import Any

from lucenepy.config.location import ConfigLocation
from lucenepy.document.embedders import FieldEmbedder
from lucenepy.errors import ConfigError
from lucenepy.index.config import ConfigSource, load_config
from lucenepy.registry import configure_component
from lucenepy.sources.fields import EMBEDDING_FIELD, RecordMapper


def add_embedding_field(config: ConfigSource, entry: object) -> dict[str, Any]:
    """Return `config` with a field `embedding` that the embedder `entry` computes from the body.

    The model is loaded to find its dimensions, unless `config` already has that field with that embedder.
    """
    loaded_config = load_config(config)
    schema, data = loaded_config.schema, loaded_config.data
    component = configure_component("embedder", entry, ConfigLocation(keys=("--embedder",)))
    current = schema.embedders.get(EMBEDDING_FIELD)
    if current and current.component.config == component.config:
        return data
    if EMBEDDING_FIELD in schema.fields and not current:
        raise ConfigError(
            f"--embedder adds the field {EMBEDDING_FIELD!r}, which the configuration already has"
        )
    if (source := current.source if current else RecordMapper(schema).body_field) is None:
        raise ConfigError("--embedder requires a text field to embed, such as 'body'")
    settings = data["fields"].get(EMBEDDING_FIELD, {}) | {
        "type": "vector",
        "dimensions": FieldEmbedder(component, source, None).measure_dimensions(),
        "embedder": component.config,
        "source": source,
    }
    return data | {"fields": data["fields"] | {EMBEDDING_FIELD: settings}}
