"""The selection of vector segments to merge. Only adjacent ones are merged, so their keys never overlap."""

from collections.abc import Sequence

from lucenepy.storage.directory.commits import VectorSegmentMeta
from lucenepy.storage.writing.vector_index_builder import needs_search_index

MAX_DELETED_FRACTION = 0.25
_MIN_MERGE_INPUTS = 4


def select_vector_merges(segments: Sequence[VectorSegmentMeta]) -> list[list[VectorSegmentMeta]]:
    """Return the inputs of each merge that is due among the adjacent `segments` of one field.

    The segments after the last approximate index merge only with each other until they are large enough for
    an index of their own, so that a small commit rebuilds none.
    """
    tail_start = max((index + 1 for index, item in enumerate(segments) if item["search_index"]), default=0)
    head, tail = segments[:tail_start], segments[tail_start:]
    return _select_merges(head) + ([list(tail)] if lacks_search_index(tail) else _select_merges(tail))


def select_merge_by_size(segments: Sequence[VectorSegmentMeta]) -> list[VectorSegmentMeta]:
    """Return the newest segments from the first that is no larger than all newer ones together, or none.

    Sizes therefore halve from one segment to the next, and a vector is rewritten when its segment doubles.
    """
    start, newer_count = len(segments), 0
    for index in reversed(range(len(segments))):
        if _count_live_vectors(segments[index]) <= newer_count:
            start = index
        newer_count += _count_live_vectors(segments[index])
    return list(segments[start:]) if len(segments) - start >= _MIN_MERGE_INPUTS else []


def lacks_search_index(segments: Sequence[VectorSegmentMeta]) -> bool:
    """Return whether none of `segments` has an approximate index, but their merger would have one."""
    if not segments or any(segment["search_index"] for segment in segments):
        return False
    return needs_search_index(sum(map(_count_live_vectors, segments)), segments[0]["dimensions"])


def _select_merges(segments: Sequence[VectorSegmentMeta]) -> list[list[VectorSegmentMeta]]:
    inputs = select_merge_by_size(segments)
    rewrites = [
        [segment]
        for segment in segments[: len(segments) - len(inputs)]
        if segment["deleted_count"] > MAX_DELETED_FRACTION * segment["count"] or lacks_search_index([segment])
    ]
    return [*rewrites, inputs] if inputs else rewrites


def _count_live_vectors(segment: VectorSegmentMeta) -> int:
    """Return the number of vectors that were live when deletions were last counted."""
    return int(segment["count"] - segment["deleted_count"])
