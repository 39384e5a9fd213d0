import asyncio
import operator
from datetime import UTC, date, datetime

import pytest
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_tests.integration_tests import VectorStoreIntegrationTests
from lucenepy_langchain import LucenepyVectorStore

import lucenepy as lp

EMBEDDING = DeterministicFakeEmbedding(size=6)
METADATA = {
    "a": {"year": 1850, "tags": ["sea", "war"], "seller": {"town": "Rye"}, "day": date(1850, 1, 2)},
    "b": {"year": 1900.0, "tags": [], "draft": True, "note": "x" * 40_000 + "1"},
    "c": {"year": "1900", "tags": "sea", "draft": 1, "note": "x" * 40_000 + "2"},
    "d": {"year": None, "day": datetime(1850, 1, 2, 12, tzinfo=UTC), "id": "\0"},
}


class TestStandardSuite(VectorStoreIntegrationTests):
    @pytest.fixture(params=["vector", "hybrid"])
    def vectorstore(self, request):
        store = LucenepyVectorStore(self.get_embeddings(), mode=request.param)
        yield store
        store.close()


def create_store(**settings):
    texts = [f"boat {name}" for name in METADATA]
    return LucenepyVectorStore.from_texts(texts, EMBEDDING, [*METADATA.values()], ids=[*METADATA], **settings)


@pytest.fixture(scope="module")
def store():
    return create_store()


def join_ids(documents):
    return "".join(sorted(document.id for document in documents))


@pytest.mark.parametrize("mode", ["vector", "lexical", "hybrid"])
@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({}, "abcd"),
        ({"year": 1900}, "b"),
        ({"year": "1900"}, "c"),
        ({"year": None}, "d"),
        ({"year": {"$gt": 1850}}, "b"),
        ({"year": {"$gte": 1850, "$lt": 1900}}, "a"),
        ({"year": {"$ne": 1850}}, "bcd"),
        ({"tags": "sea", "seller.town": "Rye"}, "a"),
        ({"tags": {"$in": []}}, ""),
        ({"tags": {"$nin": ["war", "fog"]}}, "bcd"),
        ({"tags": {"$exists": False}}, "d"),
        ({"draft": True}, "b"),
        ({"note": METADATA["c"]["note"]}, "c"),
        ({"day": {"$gt": date(1850, 1, 2)}}, "d"),
        ({"id": "\0"}, "d"),
        ({"absent": 1}, ""),
        ({"$or": [{"year": 1850}, {"$not": {"tags": {"$exists": True}}}]}, "ad"),
        ({"$and": [{"tags": "sea"}, {"tags": "war"}]}, "a"),
        (lp.TermQuery("id", "c"), "c"),
    ],
)
def test_filter_applies_before_the_top_k(store, mode, filter, expected):
    assert join_ids(store.similarity_search("boat", len(expected) or 4, filter=filter, mode=mode)) == expected


def test_number_comparisons_equal_those_of_python():
    numbers = [
        -float("inf"),
        -(2**60) - 1,
        -(2**60),
        -1.5,
        -0.0,
        0,
        2**53,
        2**53 + 1,
        2.0**60,
        2**60 + 1,
        2**99,
    ]
    numbers.append(float("nan"))
    metadatas = [{"number": number} for number in numbers]
    store = LucenepyVectorStore.from_texts(["boat"] * len(numbers), None, metadatas)
    for name, compare in {"$eq": operator.eq, "$lt": operator.lt, "$gte": operator.ge}.items():
        for bound in numbers[:-1]:
            documents = store.similarity_search("boat", 20, filter={"number": {name: bound}})
            expected = [number for number in numbers if compare(number, bound)]
            assert [document.metadata["number"] for document in documents] == expected


@pytest.mark.parametrize(
    "filter",
    ["year:1", {"$nor": []}, {"year": {}}, {"year": {"gt": 1}}, {"tags": {"$in": "sea"}}, {"tags": []}],
)
def test_invalid_filter_is_rejected(store, filter):
    with pytest.raises(lp.ArgumentError):
        store.similarity_search("boat", filter=filter)


def test_changes_persist_and_a_failed_call_changes_nothing(tmp_path):
    store = create_store(directory=tmp_path)
    store.delete(filter={"tags": "sea"})
    with pytest.raises(lp.DocumentError, match="NUL"):
        store.add_texts(["valid", "invalid\0"], ids=["b", "e"])
    with pytest.raises(lp.ArgumentError, match="one item for each"):
        store.add_texts(["one", "two"], ids=["e"])
    with pytest.raises(lp.ArgumentError, match="requires ids or filter"):
        store.delete()
    store.delete([])
    store.close()
    assert LucenepyVectorStore(EMBEDDING, tmp_path).get_by_ids([*"abcde"]) == [
        Document(f"boat {name}", id=name, metadata=METADATA[name]) for name in "bd"
    ]
    with pytest.raises(lp.DocumentError, match="3 dimensions, expected 6"):
        LucenepyVectorStore(DeterministicFakeEmbedding(size=3), tmp_path).add_texts(["boat"])
    with pytest.raises(lp.ArgumentError, match="requires its embedding"):
        LucenepyVectorStore(None, tmp_path).add_texts(["boat"])


def test_hybrid_search_finds_words_that_vectors_miss():
    texts = [f"text {number}" for number in range(50)] + ["rowing boats", ""]
    store = LucenepyVectorStore.from_texts(texts, EMBEDDING)
    assert store.similarity_search("boat?", 1)[0].page_content != "rowing boats"
    retriever = store.as_retriever(search_kwargs={"mode": "hybrid", "k": 1})
    assert retriever.invoke("boat?")[0].page_content == "rowing boats"
    assert retriever.invoke(" ") == []


@pytest.mark.parametrize("mode", ["vector", "hybrid"])
def test_best_relevance_score_is_one(store, mode):
    results = store.similarity_search_with_relevance_scores("boat c", mode=mode)
    assert (results[0][0].id, results[0][1]) == ("c", pytest.approx(1))
    assert asyncio.run(store.asimilarity_search_with_relevance_scores("boat c", mode=mode)) == results


def test_maximal_marginal_relevance_skips_duplicates():
    store = LucenepyVectorStore.from_texts(["boat", "boat", "mill"], EMBEDDING)
    documents = store.max_marginal_relevance_search("boat", 2, lambda_mult=0.1)
    assert [document.page_content for document in documents] == ["boat", "mill"]


def test_indexing_api_replaces_changed_documents():
    store, manager = LucenepyVectorStore(EMBEDDING), InMemoryRecordManager("test")
    for texts in (["boat", "mill"], ["boat", "fair"]):
        index(list(map(Document, texts)), manager, store, cleanup="full", key_encoder="sha256")
    assert sorted(document.page_content for document in store.similarity_search("boat")) == ["boat", "fair"]


async def test_concurrent_additions_are_all_kept():
    store = LucenepyVectorStore(EMBEDDING)
    await asyncio.gather(*(store.aadd_texts([f"text {number}"]) for number in range(6)))
    assert len(store.similarity_search("text", 10)) == 6
