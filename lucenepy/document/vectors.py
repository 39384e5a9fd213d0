"""The settings of a `vector` field, and the validation of its values."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from lucenepy.errors import ArgumentError
from lucenepy.util.arrays import Float32Array
from lucenepy.util.validation import describe_value
lazy from lucenepy.document.embedders import FieldEmbedder

type VectorSimilarity = Literal["euclidean", "dot_product", "cosine", "maximum_inner_product"]

MAX_DIMENSIONS = 16_384
_MAX_NORM = 1e18  # up to it, no dot product or squared distance overflows float32
_MIN_COSINE_NORM = 1e-18  # below it, the squared norm is not a normal float32


class PackedVector(bytes):
    """A validated vector as float32 values. Unlike an array, it is immutable and counts as a single value."""

    __slots__ = ()

    def to_array(self) -> Float32Array:
        return np.frombuffer(self, np.float32)

    def __repr__(self) -> str:
        return f"<vector of {len(self) // 4} dimensions>"


@dataclass(frozen=True)
class VectorSettings:
    """The settings that only a `vector` field has."""

    dimensions: int
    similarity: VectorSimilarity = "cosine"
    embedder: FieldEmbedder | None = None

    def validate_vector(self, vector: Float32Array) -> None:
        """Raise ArgumentError unless a result of `convert_vector` is valid under these settings."""
        if len(vector) != self.dimensions:
            raise ArgumentError(f"the vector has {len(vector):,} dimensions, expected {self.dimensions:,}")
        if self.similarity == "cosine" and vector.dot(vector) < _MIN_COSINE_NORM**2:
            raise ArgumentError(
                f"the vector is zero, or its norm is below {_MIN_COSINE_NORM}, so it has no cosine similarity"
            )


def convert_vector(value: Any) -> Float32Array:
    """Return a sequence or array of finite numbers as a contiguous float32 array, or raise ArgumentError."""
    try:
        array = value.to_array() if type(value) is PackedVector else np.asarray(value)
    except TypeError, ValueError:  # such as lists of different lengths
        array = None
    if array is None or array.dtype.kind not in "fiu" or not array.ndim:
        raise ArgumentError(f"a vector must be a list or an array of numbers, not {describe_value(value)}")
    if array.ndim > 1 or not len(array):
        raise ArgumentError(
            f"a vector must have one axis and at least one number, not the shape {array.shape}"
        )
    numbers = array.astype(np.float64)
    # `dot` is faster, but warns if the squares of float64 numbers overflow.
    squared_norm = numbers.dot(numbers) if array.itemsize <= 4 else np.einsum("i,i", numbers, numbers)
    if not squared_norm <= _MAX_NORM**2:
        if len(indices := np.flatnonzero(~np.isfinite(numbers))):
            raise ArgumentError(f"the vector has {numbers[indices[0]]} at index {indices[0]}")
        raise ArgumentError(f"the norm of the vector exceeds the limit of {_MAX_NORM}")
    return np.ascontiguousarray(array, np.float32)
