"""Search through the approximate index, against exact search."""

import multiprocessing
import sys

import numpy as np
import pytest

import lucenepy as lp
from lucenepy.search.vector_misses import convert_metrics, convert_scores
from lucenepy.storage.codec.vector_search_index import QuantizedVectors, VectorSearchIndex, import_faiss
from lucenepy.storage.writing import staging_vectors
from tests.support.indexes import add_documents
from tests.support.processes import needs_fork, run_in_subprocess
from tests.support.vectors import (
    SIMILARITIES,
    compute_scores,
    create_config,
    create_documents,
    draw_vectors,
    find_nearest,
    list_vector_segments,
    search_nearest,
    set_min_indexed_count,
)

pytestmark = pytest.mark.usefixtures("small_threshold")


def draw_clustered_vectors(count, dimensions, seed=0):
    """Return vectors of different norms around 100 centres. Vector `n` is near centre `n % 100`."""
    centres = draw_vectors(100, dimensions, seed=99) + 1
    return (centres[np.arange(count) % 100] + draw_vectors(count, dimensions, seed) / 2) / dimensions**0.5


def compute_recall(index, targets, k=10, **options):
    shared_count = expected_count = 0
    for target in targets:
        actual, expected = (
            index.search(lp.KnnFloatVectorQuery("embedding", target, k, exact=exact), k + 1, **options)
            for exact in (False, True)
        )
        assert len({hit.doc_id for hit in actual}) == len(actual) == len(expected)
        shared_count += len(set(actual) & set(expected))  # which compares the scores too
        expected_count += len(expected)
    return shared_count / expected_count


def build_columnar_index(vectors, similarity):
    """Return an index in which the `size` of each vector is its row number."""
    index, numbers = lp.Index.temporary(create_config(vectors.shape[1], similarity)), range(len(vectors))
    with index.writer() as writer:
        writer.add_columns({"id": list(map(str, numbers)), "size": list(numbers), "embedding": vectors})
    return index


def compute_score_recall(index, targets, **options):
    """Return the recall at 10, for which any duplicate of a neighbour counts."""
    actual, expected = (
        np.array(
            [
                index.search(lp.KnnFloatVectorQuery("embedding", target, 10, exact=exact), **options).scores
                for target in targets
            ]
        )
        for exact in (False, True)
    )
    assert actual.shape == (len(targets), 10)
    return (actual >= expected[:, -1:]).mean()


@pytest.fixture
def searches(monkeypatch):
    """For each use of an approximate index, whether it had a pre-filter."""
    calls, scan_lists, compute_metrics = [], VectorSearchIndex.scan_lists, VectorSearchIndex.compute_metrics

    def record_scan(self, *arguments):
        calls.append(False)
        return scan_lists(self, *arguments)

    def record_pre_filter(self, ranking, rows):
        if rows is not self.sample_rows:
            calls.append(True)
        return compute_metrics(self, ranking, rows)

    monkeypatch.setattr(VectorSearchIndex, "scan_lists", record_scan)
    monkeypatch.setattr(VectorSearchIndex, "compute_metrics", record_pre_filter)
    return calls


@pytest.mark.parametrize("similarity", ["euclidean", "maximum_inner_product"])
@pytest.mark.parametrize("code_size", [2, 7, 16])
def test_metrics_of_rows_equal_those_of_the_decoded_vectors(similarity, code_size):
    rng, width = np.random.default_rng(0), 4 * code_size
    centroids, codebook = draw_vectors(3, width), draw_vectors(16 * 2 * code_size, 2, seed=1)
    list_numbers, codes = (
        rng.integers(3, size=200, dtype=np.int32),
        rng.integers(256, size=(200, code_size), dtype=np.uint8),
    )
    codes.flags.writeable = False  # as in a mapped file
    index = VectorSearchIndex(
        QuantizedVectors(centroids, codebook.ravel(), list_numbers, codes), similarity, ()
    )
    target, rows, expected = draw_vectors(1, width, seed=2)[0], np.arange(1, 200, 3, dtype=np.int32), []
    for row in rows:
        nibbles = [nibble for byte in codes[row].tolist() for nibble in (byte % 16, byte // 16)]
        vector = np.concatenate([codebook[16 * number + nibble] for number, nibble in enumerate(nibbles)])
        if similarity == "euclidean":
            expected.append(((vector - target) ** 2).sum())
        else:
            expected.append((vector + centroids[list_numbers[row]]) @ target)
    assert index.compute_metrics(index.rank_lists(target), rows) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("similarity", "dimensions"), list(zip(SIMILARITIES, [70, 16, 66, 9], strict=True)))
def test_recall_is_high_under_each_similarity(similarity, dimensions, searches):
    documents = create_documents(draw_clustered_vectors(8000, dimensions))
    index = add_documents(lp.Index.temporary(create_config(dimensions, similarity)), documents)
    targets = draw_clustered_vectors(30, dimensions, seed=1)
    searches.clear()
    assert compute_recall(index, targets) >= 0.95
    assert len(targets) <= len(searches) <= 2 * len(targets)
    assert compute_recall(index, targets, filter="-colour:red") >= 0.95
    assert compute_recall(index, targets[:3], k=700) >= 0.95


@pytest.mark.parametrize("similarity", SIMILARITIES)
@pytest.mark.parametrize("spread", [0, 0.5], ids=["duplicates", "clusters"])
def test_recall_is_high_for_targets_that_are_unlike_the_documents(similarity, spread, searches):
    vectors = draw_vectors(250, 96)[np.arange(8000) % 250] + spread * draw_vectors(8000, 96, seed=2)
    index = build_columnar_index(vectors / 10, similarity)
    searches.clear()
    assert compute_score_recall(index, draw_vectors(40, 96, seed=1) / 10) >= 0.95
    assert searches


@pytest.mark.parametrize("similarity", ["cosine", "euclidean"])
def test_recall_is_high_if_the_neighbourhood_is_filtered_out_or_deleted(similarity):
    vectors, targets = draw_vectors(12_000, 68), draw_vectors(10, 68, seed=1) / 20 + 1
    index = build_columnar_index(vectors[vectors.sum(axis=1).argsort()], similarity)
    assert compute_score_recall(index, targets, filter="size:[0 TO 9599]") >= 0.95
    assert compute_score_recall(index, targets, filter="size:[6000 TO *]") >= 0.95
    with index.writer() as writer:
        writer.delete(lp.PointRangeQuery("size", 9600, 12_000))
    assert list_vector_segments(index) == [(12_000, True)]
    assert compute_score_recall(index, targets) >= 0.95


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_scores_and_metrics_convert_to_the_same_proximities(similarity):
    vectors, target = draw_vectors(50) / 4, draw_vectors(1, seed=1)[0] / 4
    if similarity == "cosine":
        vectors, target = vectors / np.linalg.norm(vectors, axis=1)[:, None], target / np.linalg.norm(target)
    metrics = ((vectors - target) ** 2).sum(axis=1) if similarity == "euclidean" else vectors @ target
    actual = convert_scores(similarity, compute_scores(similarity, vectors, target))
    assert actual == pytest.approx(convert_metrics(similarity, metrics), abs=1e-5)


def test_k_hits_qualify_under_filters_and_deletions(searches):
    documents = create_documents(draw_clustered_vectors(9000, 16))
    index = lp.Index.temporary(create_config(16))
    for part in (documents[:7000], documents[7000:8900], documents[8900:]):
        add_documents(index, part)
    assert [is_indexed for _, is_indexed in list_vector_segments(index)] == [True, True, False]
    targets = draw_clustered_vectors(20, 16, seed=1)
    assert compute_recall(index, targets) >= 0.95
    assert not any(searches)
    assert compute_recall(index, targets, filter="size:[20 TO 99]") >= 0.95  # far from every target
    assert any(searches)
    assert compute_recall(index, targets, filter="size:50") == 1
    assert compute_recall(index, targets, filter="id:1 id:7500 id:8950 id:6") == 1
    with index.writer() as writer:
        writer.delete(lp.PointRangeQuery("size", 0, 19))  # the neighbourhood of every target
    assert list_vector_segments(index)[0] == (6000, True)
    assert compute_recall(index, targets) >= 0.95
    assert compute_recall(lp.MultiSearcher([index, index]), targets[:1], k=1) == 1


@pytest.mark.parametrize("similarity", ["euclidean", "maximum_inner_product"])
@pytest.mark.parametrize("scale", [0, 1e-20, 1e16])
def test_degenerate_vectors_are_searchable(similarity, scale):
    vectors = draw_vectors(3, 4)[np.arange(1500) % 3] * np.float32(scale)
    index = add_documents(lp.Index.temporary(create_config(4, similarity)), create_documents(vectors))
    for target in (vectors[1], [0] * 4, [1e17] * 4):
        actual, expected = (
            index.search(lp.KnnFloatVectorQuery("embedding", target, 10, exact=exact)).scores.tolist()
            for exact in (False, True)
        )
        assert actual == expected


def test_small_commits_keep_the_index_until_they_need_their_own():
    documents = create_documents(draw_vectors(4200))
    index = lp.Index.temporary(create_config())
    add_documents(add_documents(index, documents[:1400]), documents[1400:2800])
    index_files = set(index.path.glob("*.ann"))
    for start in range(2800, 4200, 100):
        add_documents(index, documents[start : start + 100])
        assert index_files <= set(index.path.glob("*.ann"))
    assert [is_indexed for _, is_indexed in list_vector_segments(index)] == [True] * 3 + [False] * 2
    with index.writer() as writer:
        writer.merge()
    assert list_vector_segments(index) == [(3600, True)]


def test_index_works_exactly_without_faiss(monkeypatch):
    documents, target = create_documents(draw_vectors(2800)), draw_vectors(1, seed=1)[0]
    index = add_documents(lp.Index.temporary(create_config()), documents[:1400])
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "faiss", None)
        import_faiss.cache_clear()
        try:
            add_documents(index, documents[1400:])
            assert search_nearest(index, target, 50) == find_nearest(documents, target, 50)[0]
            assert lp.check_index(index.path).ok
        finally:
            import_faiss.cache_clear()
    assert list_vector_segments(index) == [(1200, True), (1200, False)]
    add_documents(index, [{"id": "new"}])
    assert list_vector_segments(index) == [(1200, True), (1200, True)]


def test_failed_build_loses_no_document(monkeypatch, caplog):
    def raise_memory_error(*_):
        raise MemoryError

    monkeypatch.setattr(staging_vectors, "build_search_index", raise_memory_error)
    index = add_documents(lp.Index.temporary(create_config()), create_documents(draw_vectors(1400)))
    assert list_vector_segments(index) == [(1200, False)]
    assert "searches are exact" in caplog.text


def build_and_fork():
    def build_and_search():
        index = add_documents(lp.Index.temporary(create_config()), create_documents(draw_vectors(13_000)))
        assert compute_recall(index, draw_vectors(2, seed=1)) > 0.5

    set_min_indexed_count(1000)
    build_and_search()
    child = multiprocessing.get_context("fork").Process(target=build_and_search)
    child.start()
    child.join(100)
    child.kill()
    return child.exitcode


@needs_fork
def test_forked_process_builds_and_searches():
    assert run_in_subprocess(build_and_fork) == 0
