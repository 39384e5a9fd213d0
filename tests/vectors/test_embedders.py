"""Fields that an embedder computes, and queries that it embeds."""

import numpy as np
import pytest

import lucenepy as lp
from tests.support.embedders import count_letters, create_embedder_config, register_letter_embedder

DOCUMENTS = [{"id": text, "body": text} for text in ("banana", "cocoon", "trusts")]


@pytest.fixture(autouse=True)
def model():
    with register_letter_embedder() as state:
        yield state


def create_index(directory, config=None, documents=DOCUMENTS):
    index = lp.Index.create(directory, config or create_embedder_config())
    with index.writer() as writer:
        writer.add_all(documents)
    return index


def find_nearest_id(searcher, text):
    return searcher.search(lp.KnnFloatVectorQuery("embedding", text, 1))[0].id


def test_documents_are_embedded_in_batches_and_a_query_once(tmp_path, model):
    documents = [{"id": str(number), "body": "tree"} for number in range(300)]
    index = create_index(tmp_path, documents=DOCUMENTS + documents)
    assert list(map(len, model.batches)) == [3, 256, 47]  # the first is the probe
    hits = index.search(lp.KnnFloatVectorQuery("embedding", "MOON", 2))
    assert (dict(hits[0]), hits.total, hits[0].explain().is_match) == (DOCUMENTS[1], 2, True)
    assert model.queries.count("MOON") == 1
    similar = lp.FloatVectorSimilarityQuery("embedding", "AHA", 0.99)
    assert [hit.id for hit in index.search(similar)] == ["banana"]
    assert "'AHA'" in str(similar)


def test_text_without_an_embedding_has_no_vector(tmp_path, model):
    bodies = [None, "", " \n", [], "xyz"]
    index = create_index(
        tmp_path, documents=[{"id": repr(body), "body": body} for body in bodies] + DOCUMENTS
    )
    assert (len(index), index.count(lp.FieldExistsQuery("embedding"))) == (8, 3)
    assert model.batches[-1] == ["xyz", "banana", "cocoon", "trusts"]
    for text in ("", "xyz"):
        assert index.count(lp.KnnFloatVectorQuery("embedding", text, 5)) == 0
        assert index.count(lp.FloatVectorSimilarityQuery("embedding", text, 0)) == 0


def test_source_includes_all_values_and_copies_of_a_nested_document(tmp_path):
    config = create_embedder_config(stored=True)
    config["fields"]["book.title"] = {"type": "text", "copy_to": "body"}
    index = create_index(tmp_path, config, [{"id": "a", "body": ["tea", "rose"], "book": {"title": "sun"}}])
    assert dict(index.get("a"))["embedding"] == count_letters("tea rose sun")


@pytest.mark.parametrize("stored", [False, True])
def test_patch_embeds_the_new_text_and_a_given_vector_is_rejected(tmp_path, stored):
    index = create_index(tmp_path, create_embedder_config(stored=stored))
    with index.writer() as writer:
        writer.patch("banana", {"body": "eel"})
        writer.patch("banana", {"size": 1})
        writer.patch("trusts", {"body": None})
        with pytest.raises(lp.DocumentError, match="'embedding' is computed from 'body'"):
            writer.patch("cocoon", {"embedding": count_letters("a")})
        with pytest.raises(lp.DocumentError, match="'embedding' is computed from 'body'"):
            writer.add({"id": "new", "embedding": count_letters("a")})
    hits = index.search(lp.KnnFloatVectorQuery("embedding", "e", 5))
    assert [(hit.id, hit.score) for hit in hits] == [("banana", 1), ("cocoon", 0.5)]


def test_model_is_not_loaded_without_embedding(tmp_path, model):
    create_index(tmp_path).close()
    with lp.Index.open(tmp_path) as index:
        assert index.search("banana")[0].id == "banana"
        assert lp.check_index(tmp_path).ok
        assert lp.config_for_files(index.config)["fields"]["embedding"]["embedder"] == "letters"
        with index.writer() as writer:
            writer.add_fields({"colour": "keyword"})
            writer.delete("banana")
            writer.merge()
        assert model.load_count == 1
        assert find_nearest_id(index, "o") == "cocoon"
        assert model.load_count == 2


@pytest.mark.parametrize(
    "change",
    [
        {"revision": "2"},
        {"transform": lambda texts, vectors: vectors[:, ::-1]},
        {"transform": lambda texts, vectors: vectors[:, 1:]},
    ],
)
def test_changed_model_is_detected(tmp_path, model, change):
    create_index(tmp_path).close()
    vars(model).update(change)
    with lp.Index.open(tmp_path) as index:
        with pytest.raises(lp.PluginError, match="has changed since the index was built"):
            find_nearest_id(index, "o")
        with pytest.raises(lp.PluginError, match="has changed"), index.writer() as writer:
            writer.add({"id": "new", "body": "tea"})
        assert index.count("*:*") == 3


def test_rounding_differences_are_not_a_change(tmp_path, model):
    create_index(tmp_path).close()
    model.transform = lambda texts, vectors: vectors * 1.001
    assert find_nearest_id(lp.Index.open(tmp_path), "o") == "cocoon"


def test_shards_with_different_models_are_rejected(tmp_path, model):
    shards = [create_index(tmp_path / "a", documents=DOCUMENTS[:1]), create_index(tmp_path / "b")]
    assert find_nearest_id(lp.MultiSearcher(shards), "o") == "cocoon"
    model.revision = "2"
    with pytest.raises(lp.ArgumentError, match="'embedder'"):
        lp.MultiSearcher([*shards, create_index(tmp_path / "c")])


@pytest.mark.parametrize("stored", [False, True])
def test_reindex_adds_updates_and_removes_embeddings(tmp_path, model, stored):
    config = create_embedder_config(stored=stored)
    lexical_config = {"fields": {"id": "keyword", "body": "text"}}
    index = create_index(tmp_path, lexical_config)
    lp.reindex(tmp_path, config)
    assert find_nearest_id(index, "o") == "cocoon"
    model.transform = lambda texts, vectors: vectors[:, ::-1]
    lp.reindex(tmp_path)
    assert find_nearest_id(index, "t") == "banana"
    lp.reindex(tmp_path, lexical_config)
    assert dict(index.get("banana")) == DOCUMENTS[0]


@pytest.mark.parametrize(
    ("fail", "message"),
    [
        (lambda vectors: vectors * np.nan, "nan at index 0"),
        (lambda vectors: vectors + 1e300, "inf at index 0"),
        (lambda vectors: vectors[1:], "returned the shape"),
        (lambda vectors: vectors[:, 1:], "returned the shape"),
        (lambda vectors: None, "returned None"),
        (lambda vectors: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_invalid_output_rejects_only_its_document(tmp_path, model, fail, message):
    model.transform = lambda texts, vectors: fail(vectors) if "cocoon" in texts else vectors
    index, errors = create_index(tmp_path, documents=[]), []
    with index.writer() as writer:
        assert writer.add_all(DOCUMENTS, on_error=errors.append) == 2
    [error] = errors
    assert (error.id, message in str(error), "'letters'" in str(error)) == ("cocoon", True, True)
    assert index.count(lp.FieldExistsQuery("embedding")) == 2


def test_unavailable_model_rejects_no_document(tmp_path, model):
    index = create_index(tmp_path, documents=[])
    working_transform, model.transform = model.transform, lambda texts, vectors: 1 / 0
    with index.writer() as writer:
        with pytest.raises(lp.PluginError, match="ZeroDivisionError"):
            writer.add_all(DOCUMENTS, on_error=pytest.fail)
        model.transform = working_transform
    assert index.count(lp.FieldExistsQuery("embedding")) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"source": None}, "embedding.embedder: an embedder requires 'source'"),
        ({"embedder": None}, "embedding.source: .* requires an 'embedder'"),
        ({"source": "bdy"}, "did you mean 'body'"),
        ({"source": "size"}, "has type integer"),
        ({"embedder": "leters"}, "did you mean 'letters'"),
        ({"embedder": "os.system"}, "unknown embedder"),
        ({"embedder": {"letters": {"scale": "x"}}}, "scale"),
        ({"dimensions": 3}, "returns vectors of 8 dimensions"),
    ],
)
def test_invalid_settings_are_rejected(tmp_path, settings, message):
    with pytest.raises(lp.ConfigError, match=message):
        lp.Index.create(tmp_path, create_embedder_config(**settings))
    assert len(create_index(tmp_path)) == 3


def test_failed_add_fields_keeps_pending_documents():
    with lp.Index.temporary({"fields": {"id": "keyword", "body": "text"}}) as index:
        with index.writer() as writer:
            writer.add(DOCUMENTS[0])
            with pytest.raises(lp.ConfigError, match="dimensions"):
                writer.add_fields(create_embedder_config(dimensions=3)["fields"])
        assert len(index) == 1


def test_function_embeds_documents_and_queries_and_is_required_for_opening(tmp_path):
    embed_texts = lp.register(lp.embedder("function")(lambda texts: list(map(count_letters, texts))))
    assert (
        find_nearest_id(create_index(tmp_path, create_embedder_config(embedder="function")), "o") == "cocoon"
    )
    lp.unregister(embed_texts)
    with pytest.raises(lp.PluginError, match="requires the embedder 'function'"):
        lp.Index.open(tmp_path)


def test_string_target_requires_an_embedder():
    index = lp.Index.temporary(create_embedder_config(embedder=None, source=None))
    with pytest.raises(lp.QueryError, match="has no embedder"):
        find_nearest_id(index, "tea")
