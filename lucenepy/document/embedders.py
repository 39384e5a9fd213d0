"""The embedder of a vector field: loading its model on first use, and checking the model and its output."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np

from lucenepy.errors import ConfigError, PluginError
from lucenepy.registry.configured import ConfiguredComponent
from lucenepy.util.arrays import Float32Array
from lucenepy.util.cache import BoundedCache
from lucenepy.util.validation import describe_value

# The probe and the number of its dimensions that are recorded are part of the index format.
_PROBE_TEXTS = (
    "The ferry left at dawn, and nobody on the quay said a word.",
    "What is the boiling point of water at 2,000 m?",
    "Über den Fluß; привет, мир; 東京の夜.",
)
_PROBE_DIMENSIONS = 32
_PROBE_TOLERANCE = 0.02  # relative; another CPU, a GPU or half precision changes the last digits
_MAX_BATCH_SIZE = 256
_MAX_CACHED_BYTES = 8 << 20

_load_lock = threading.RLock()


class ModelFingerprint(TypedDict):
    revision: str | None
    probe: list[list[float]]  # the start of each probe text's document vector, then of one query vector


class EmbeddingInputError(PluginError):
    """The model failed for some texts, although it still works for the probe."""


class FieldEmbedder:
    """Computes the vectors of one field. Only embedding a text or creating the field loads the model.

    Attributes:
        component: The embedder plugin with its arguments.
        source: The name of the field whose text is embedded.
        dimensions: The length of the field's vectors, or None to accept any.
        fingerprint: That of the model that computed the index's vectors, or None if there is no index yet.
    """

    def __init__(self, component: ConfiguredComponent, source: str, dimensions: int | None) -> None:
        self.component, self.source, self.dimensions = component, source, dimensions
        self.fingerprint: ModelFingerprint | None = None
        self._model: Any = None
        self._query_vectors: BoundedCache[str, Float32Array] = BoundedCache(_MAX_CACHED_BYTES)

    def __eq__(self, other: object) -> bool:
        """Return whether both compute comparable vectors, as the shards of one search must."""
        return (
            isinstance(other, FieldEmbedder)
            and self.component.config == other.component.config
            and _are_compatible(self.fingerprint, other.fingerprint)
        )

    def __hash__(self) -> int:
        return hash(self.component.component.name)

    def require_fingerprint(self) -> ModelFingerprint:
        """Return `fingerprint`, loading the model if there is none yet."""
        if self.fingerprint is None:
            self._load_model()
        assert self.fingerprint is not None
        return self.fingerprint

    def measure_dimensions(self) -> int:
        """Load the model, and return the length of its vectors."""
        return int(self._call_documents(self._load_model(), _PROBE_TEXTS).shape[1])

    def embed_documents(self, texts: Sequence[str]) -> Float32Array:
        """Return a row for each of `texts`. The caller checks the values, to name the document."""
        model = self._load_model()
        try:
            return np.concatenate(
                [
                    self._call_documents(model, texts[start : start + _MAX_BATCH_SIZE])
                    for start in range(0, len(texts), _MAX_BATCH_SIZE)
                ]
            )
        except PluginError as error:
            self._call_documents(model, _PROBE_TEXTS)  # if this fails too, no document is the cause
            raise EmbeddingInputError(str(error)) from error.__cause__

    def embed_query(self, text: str) -> Float32Array | None:
        """Return the vector of a query, or None if `text` is blank or its vector is zero."""
        if not text.strip():
            return None
        if (vector := self._query_vectors.get(text)) is None:  # each use of the hits rewrites the query again
            vector = self._call_query(self._load_model(), text)
            self._query_vectors.store(text, vector, vector.nbytes + len(text))
        return vector if vector.any() else None

    def _load_model(self) -> Any:
        if self._model is None:
            with _load_lock:
                if self._model is None:
                    model = self.component.build()
                    self._verify_model(model)
                    self._model = model
        return self._model

    def _verify_model(self, model: Any) -> None:
        """Compare `model` with `fingerprint`, or set that if it is None."""
        component = self.component.component
        vectors = self._call_documents(model, _PROBE_TEXTS, check_dimensions=False)
        if self.fingerprint is None and self.dimensions not in (None, vectors.shape[1]):
            raise ConfigError(
                f"{component} returns vectors of {vectors.shape[1]:,} dimensions, "
                f"but its field has dimensions: {self.dimensions}"
            )
        fingerprint = None
        if self.dimensions in (None, vectors.shape[1]):
            self._validate_values(vectors, "the probe texts")
            rows = np.vstack([vectors, self._call_query(model, _PROBE_TEXTS[1])])[:, :_PROBE_DIMENSIONS]
            revision = getattr(model, "revision", None)
            fingerprint = ModelFingerprint(
                revision=None if revision is None else str(revision),
                probe=[[float(f"{number:.5g}") for number in row] for row in rows.tolist()],
            )
        if fingerprint is None or not _are_compatible(self.fingerprint, fingerprint):
            raise PluginError(
                f"the model of {component} has changed since the index was built, so its vectors are not "
                "comparable with the indexed ones. Restore the earlier model, or embed the documents again "
                "with `lucenepy reindex`"
            )
        self.fingerprint = self.fingerprint or fingerprint

    def _call_documents(
        self, model: Any, texts: Sequence[str], check_dimensions: bool = True
    ) -> Float32Array:
        function = getattr(model, "embed_documents", model)
        dimensions = self.dimensions if check_dimensions else None
        return self._call_model(function, list(texts), (len(texts), dimensions), "while embedding documents")

    def _call_query(self, model: Any, text: str) -> Float32Array:
        if hasattr(model, "embed_query"):
            vector = self._call_model(model.embed_query, text, (self.dimensions,), "while embedding a query")
        else:
            vector = self._call_documents(model, [text])[0]
        self._validate_values(vector, f"the query {describe_value(text)}")
        return vector

    def _call_model(
        self, function: Callable[[Any], Any], argument: object, shape: tuple[int | None, ...], context: str
    ) -> Float32Array:
        """Return a float32 copy of `function(argument)`, which must have `shape`. None is any length."""
        component = self.component.component
        try:
            result = function(argument)
            array = np.asarray(result)
        except Exception as error:
            raise component.make_plugin_error(error, context) from error
        if array.dtype.kind not in "fiu":
            raise PluginError(f"{component} returned {describe_value(result)} {context}, expected numbers")
        if array.ndim != len(shape) or any(
            length not in (None, actual) for length, actual in zip(shape, array.shape, strict=True)
        ):
            expected = str(shape).replace("None", "dimensions")
            raise PluginError(f"{component} returned the shape {array.shape} {context}, expected {expected}")
        with np.errstate(over="ignore"):  # reported as an infinite value
            return array.astype(np.float32, order="C")

    def _validate_values(self, vectors: Float32Array, description: str) -> None:
        if not np.isfinite(vectors).all():
            raise PluginError(f"{self.component.component} returned NaN or infinity for {description}")


def _are_compatible(first: ModelFingerprint | None, second: ModelFingerprint | None) -> bool:
    if first is None or second is None:
        return True
    expected, actual = np.array(first["probe"]), np.array(second["probe"])
    if first["revision"] != second["revision"] or expected.shape != actual.shape:
        return False
    distances = np.linalg.norm(actual - expected, axis=1)
    return bool((distances <= _PROBE_TOLERANCE * np.linalg.norm(expected, axis=1)).all())
