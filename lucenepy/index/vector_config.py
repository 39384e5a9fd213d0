"""The configuration of a `vector` field."""

from typing import Annotated, Any

from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value
from lucenepy.config.parameters import Range
from lucenepy.document.vectors import MAX_DIMENSIONS, VectorSettings, VectorSimilarity
from lucenepy.index.embedder_config import read_embedder

type Dimensions = Annotated[int, Range(1, MAX_DIMENSIONS)]

VECTOR_FIELD_KEYS = ["dimensions", "embedder", "source"]  # the keys that no other type has
_SHARED_KEYS = ["type", "stored", "similarity"]


def read_vector_settings(settings: dict[str, Any], location: ConfigLocation) -> VectorSettings:
    for key in settings:
        if key not in VECTOR_FIELD_KEYS + _SHARED_KEYS:
            raise (location / key).make_error(f"a vector field cannot have {key!r}")
    if "dimensions" not in settings:
        raise location.make_error("a vector field requires 'dimensions', the length of its vectors")
    similarity = settings.get("similarity") or VectorSettings.similarity
    dimensions = convert_value(settings["dimensions"], Dimensions, location / "dimensions")
    return VectorSettings(
        dimensions,
        convert_value(similarity, VectorSimilarity, location / "similarity"),
        read_embedder(settings, dimensions, location),
    )


def serialize_vector_settings(settings: VectorSettings) -> dict[str, Any]:
    data = {"dimensions": settings.dimensions, "similarity": settings.similarity}
    embedder = settings.embedder
    return {**data, "embedder": embedder.component.config, "source": embedder.source} if embedder else data
