"""Estimates of the number of neighbours that an approximate search has missed, from its own results.

An index is calibrated with targets that resemble its vectors, and with no filter. Any other search can need
far more effort. Both estimates assume normally distributed errors, whose spread they measure for the target.
They work on proximities, which ascend with the score: products, or else negated Euclidean distances.
"""

import math

import numpy as np

from lucenepy.util.arrays import Float32Array, Float64Array, Int64Array, Scores

_MIN_SAMPLE_SIZE = 8
_LIST_SPREAD_FACTOR = 1.15  # lists that hold several clusters have heavier tails
_MIN_SCORE = float(np.finfo(np.float32).tiny)


def convert_scores(similarity: str, scores: Scores) -> Float64Array:
    """Return the proximities that give `scores`."""
    values = scores.astype(np.float64)
    if similarity in ("cosine", "dot_product"):
        return 2 * values - 1
    inverses = 1 / np.maximum(values, _MIN_SCORE)
    return (
        -np.sqrt(inverses - 1)
        if similarity == "euclidean"
        else np.where(values < 1, 1 - inverses, values - 1)
    )


def convert_metrics(similarity: str, metrics: Float32Array) -> Float64Array:
    """Return the proximities of Faiss's products or squared distances."""
    values = metrics.astype(np.float64)
    return -np.sqrt(np.maximum(values, 0)) if similarity == "euclidean" else values


def estimate_miss_probability(
    similarity: str, errors: Float64Array, sample_errors: Float64Array, gap: float
) -> float:
    """Return the probability that a vector reaches a threshold that is `gap` above its approximate proximity.

    The errors are exact minus approximate proximities: of the candidates, and of a random sample. The first
    include the rounding in Faiss's scan, but understate the spread if the candidates are near duplicates.
    """
    mean, deviation = _measure_errors(errors)
    if similarity != "euclidean":  # a cluster of candidates can share an overestimate that others lack
        mean = max(mean, 0)
    deviation = max(deviation, _measure_errors(sample_errors)[1])
    return math.erfc((gap - mean) / deviation / math.sqrt(2)) / 2 if deviation else 1.0


def count_required_lists(
    errors: Float64Array, gaps: Float64Array, sizes: Int64Array, max_miss_count: float
) -> int:
    """Return how many first lists to scan, so that the others have at most `max_miss_count` neighbours.

    Args:
        errors: A sample of the proximities of vectors minus those of their centroids.
        gaps: For each list, the proximity that a neighbour needs minus that of the centroid.
        sizes: The number of vectors in each list.
        max_miss_count: A limit for the expected number.
    """
    mean, deviation = _measure_errors(errors)
    if not deviation:
        return len(gaps)
    z_scores = np.clip((gaps - mean) / (_LIST_SPREAD_FACTOR * deviation), 0, 30)
    # A closed form that is within 15% of the normal distribution's tail, as NumPy has no erfc.
    miss_counts = sizes * np.exp(-0.5 * z_scores * z_scores) / (2 + 2.3 * z_scores)
    return len(gaps) - int(miss_counts[::-1].cumsum().searchsorted(max_miss_count))


def _measure_errors(errors: Float64Array) -> tuple[float, float]:
    """Return the mean, and the standard deviation of the errors above it, which is 0 if it is unknown.

    Only those cause misses, and a few vectors that are far from all others give the rest a long tail.
    """
    if len(errors) < _MIN_SAMPLE_SIZE or not math.isfinite(mean := float(errors.sum()) / len(errors)):
        return 0.0, 0.0
    excesses = np.maximum(errors - mean, 0)
    return mean, math.sqrt(2 * np.einsum("i,i", excesses, excesses) / (len(errors) - 1))
