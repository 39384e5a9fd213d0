import pytest

from lucenepy.search import nearest_vectors
from tests.support.vectors import set_min_indexed_count


@pytest.fixture
def small_threshold(monkeypatch):
    """Give segments of 1,000 vectors an approximate index."""
    pytest.importorskip("faiss")
    monkeypatch.setattr(nearest_vectors, "_MAX_EXACT_MATCHES", 50)
    set_min_indexed_count(1000, monkeypatch.setattr)
