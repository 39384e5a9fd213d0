"""Upper bounds on BM25 scores, from the block maxima that Tantivy stores.

A BM25 score is `weight * impact / (1 + impact)`, where `impact = freq * inverse_norm`. A stored block maximum
is the highest `freq / K` in the block, where K is Tantivy's length factor, computed from its own lengths and
the segment's average. So `impact <= block maximum * max(K * inverse_norm)`, with the maximum taken over the
segment's documents. That second factor is the segment's correction.
"""

import numpy as np

from lucenepy.reader.field_reader import FieldReader
from lucenepy.similarity.base import Similarity
from lucenepy.util.arrays import Float32Array, Float64Array, UInt8Array
from lucenepy.util.jit import leaf

_ROUNDING_MARGIN = 1.001  # Tantivy selects the maximum by a float32 score, in which close ratios are equal


@leaf
def compute_min_impact(min_score: float, weight: np.float32) -> float:
    """Invert BM25: return an impact below which a term with this `weight` cannot score `min_score`."""
    min_score -= 1e-6 * np.float64(weight)  # this and the factor 0.9999 are margins for float32 rounding
    return min_score / max(weight - min_score, 1e-30) * 0.9999 if min_score > 0 else 0.0


def compute_corrections(
    reader: FieldReader, norms_reader: FieldReader, similarity: Similarity, inverse_norms: Float32Array
) -> Float64Array:
    """Return the correction of each segment, for the postings of `reader` and the norms of `norms_reader`."""
    key = compute_max_length_factors, reader.name, norms_reader.name, similarity.norm_encoding
    norms = norms_reader.get_norms_column(similarity).arrays
    factors = np.zeros((len(norms), 256))
    for index, segment in enumerate(reader.documents.segments):
        factors[index] = segment.get_cached(
            key, compute_max_length_factors, reader, index, norms[index].values
        )
    return convert_length_factors(factors, inverse_norms)


def convert_length_factors(factors: Float64Array, inverse_norms: Float32Array) -> Float64Array:
    """Return the correction of each segment, whose row of `factors` is from `compute_max_length_factors`."""
    products = np.multiply(factors, inverse_norms, out=np.zeros_like(factors), where=factors > 0)
    corrections: Float64Array = products.max(axis=1, initial=1e-30) * _ROUNDING_MARGIN
    return corrections


def compute_max_length_factors(reader: FieldReader, segment_index: int, norms: UInt8Array) -> Float64Array:
    """Return, by norm, the highest K of a document of the segment that has that norm."""
    tantivy_norms = np.full(256, -1, np.int16)
    np.maximum.at(tantivy_norms, norms, reader.term_field.get_tantivy_norms(segment_index).astype(np.int16))
    return np.where(tantivy_norms < 0, 0.0, reader.term_field.length_factors[segment_index, tantivy_norms])
