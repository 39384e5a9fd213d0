"""The configuration and the values of a vector field."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import lucenepy as lp
from tests.support.indexes import add_documents
from tests.support.vectors import create_config, create_documents, draw_vectors, find_nearest, search_nearest

VECTOR = [1.0, 2.0, 3.0, 4.0, 0.5]
MATRIX = draw_vectors(40)
ROWS = [None if number % 7 == 6 else row for number, row in enumerate(MATRIX.tolist())]
IDS = [str(number) for number in range(40)]


@pytest.fixture
def index():
    with lp.Index.temporary(create_config()) as index:
        yield index


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("vector", "requires 'dimensions'"),
        ({"type": "vector", "dimensions": 0}, "v.dimensions"),
        ({"type": "vector", "dimensions": 16_385}, "v.dimensions"),
        ({"type": "vector", "dimensions": 2, "similarity": "bm25"}, "v.similarity.*cosine"),
        ({"type": "vector", "dimensions": 2, "default": [1, 2]}, "cannot have 'default'"),
        ({"type": "vector", "dimensions": 2, "copy_to": "embedding"}, "cannot have 'copy_to'"),
        ({"type": "keyword", "copy_to": "embedding"}, "takes no copies"),
        ({"type": "float", "dimensions": 2}, "only a vector field"),
    ],
)
def test_invalid_configuration_is_rejected(settings, message):
    with pytest.raises(lp.ConfigError, match=message):
        lp.Index.temporary({"fields": create_config()["fields"] | {"v": settings}})


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (VECTOR[:4], "4 dimensions, expected 5"),
        ([], "at least one number"),
        ([*VECTOR[:4], float("nan")], "nan at index 4"),
        (np.array([-np.inf, *VECTOR[1:]], np.float16), "-inf at index 0"),
        ([1e300] * 5, "norm of the vector exceeds"),
        ([0] * 5, "zero"),
        ([1e-30] * 5, "zero"),
        ([VECTOR, VECTOR], r"shape \(2, 5\)"),
        ([1, 2, 3, 4, None], "numbers"),
        ([1, [2, 3]], "numbers"),
        ([True] * 5, "numbers"),
        ("1 2 3 4 5", "numbers"),
        ({"x": 1}, "numbers"),
        (7, "numbers"),
    ],
)
def test_invalid_vector_rejects_only_its_document(index, value, message):
    with index.writer() as writer:
        writer.add({"id": "a", "embedding": VECTOR})
        with pytest.raises(lp.DocumentError, match=f"'a' is rejected: field 'embedding': .*{message}"):
            writer.update({"id": "a", "embedding": value})
    assert dict(index.get("a")) == {"id": "a", "embedding": VECTOR}


def test_zero_vector_is_valid_unless_the_similarity_is_cosine():
    index = add_documents(
        lp.Index.temporary(create_config(2, "euclidean")), [{"id": "a", "embedding": [0, 0]}]
    )
    assert index.search(lp.KnnFloatVectorQuery("embedding", [0, 0], 1))[0].score == 1


def test_vector_is_copied_when_it_is_added(index):
    buffer = np.zeros(10, ">f8")[::2]
    with index.writer() as writer:
        for number in range(1, 3):
            buffer[:] = number
            writer.add({"id": str(number), "embedding": buffer})
    assert [hit["embedding"] for hit in index.search("*:*")] == [[1] * 5, [2] * 5]
    assert index.get("1").get_short_fields() == {"id": "1"}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"id": IDS, "embedding": [np.nan if row is None else np.array(row) for row in ROWS]}),
        pd.DataFrame({"id": IDS, "embedding": pd.Series(ROWS, dtype=pd.ArrowDtype(pa.list_(pa.float32())))}),
        pl.DataFrame({"id": IDS, "embedding": ROWS}),
        pl.DataFrame({"id": IDS, "embedding": pl.Series(ROWS, dtype=pl.Array(pl.Float32, 5))}),
        pa.table({"id": IDS, "embedding": ROWS}),
        pa.table({"id": IDS, "embedding": pa.array(ROWS, pa.list_(pa.float32(), 5))}),
    ],
)
def test_vectors_are_read_from_a_table(index, table):
    assert [hit.get("embedding") for hit in add_documents(index, table).search("*:*", 50)] == ROWS


def test_matrix_is_a_column_and_hits_become_a_frame(index):
    with index.writer() as writer:
        writer.add_columns({"id": IDS, "embedding": MATRIX})
    frame = index.search("*:*", 50).to_polars(["embedding"])
    assert frame["embedding"].to_list() == MATRIX.tolist()


def test_vectors_are_read_from_json_lines(tmp_path):
    path = tmp_path / "rows.jsonl"
    lines = (json.dumps({"id": id, "embedding": row}) for id, row in zip(IDS, ROWS, strict=True))
    path.write_text("\n".join(lines))
    with lp.Index.create(tmp_path / "index", create_config()) as index:
        lp.index_files(index, [path])
        assert search_nearest(index, VECTOR, 5) == find_nearest(create_documents(MATRIX), VECTOR, 5)[0]


def test_nested_and_dynamic_vector_fields():
    vector = {"type": "vector", "dimensions": 5}
    config = {"fields": {"id": "keyword", "image.v": vector}, "dynamic_fields": {"*_v": vector}}
    documents = [{"id": "a", "image": {"v": VECTOR}}, {"id": "b", "image": [{"v": VECTOR}], "text_v": VECTOR}]
    index = add_documents(lp.Index.temporary(config), documents)
    assert [dict(hit) for hit in index.search(lp.KnnFloatVectorQuery("image.v", VECTOR, 5))] == documents
    assert [index.count(lp.KnnFloatVectorQuery(name, VECTOR, 5)) for name in ("text_v", "unused_v")] == [1, 0]
    with pytest.raises(lp.DocumentError, match="one vector for each document"):
        add_documents(index, [{"id": "c", "image": [{"v": VECTOR}, {"v": VECTOR}]}])


@pytest.mark.parametrize("stored", [True, False])
def test_patch_and_reindex_keep_vectors(stored):
    index = lp.Index.temporary(create_config(stored=stored))
    documents = create_documents(MATRIX)
    with index.writer() as writer:
        writer.add_all(documents[:30])
        writer.commit()
        writer.add_all(documents[30:39])
        writer.add(documents[39])
        for id in ("39", "30", "0"):  # buffered, flushed and committed
            writer.patch(id, {"size": 1000})
        writer.patch("1", {"embedding": None})
        writer.patch("6", {"embedding": VECTOR})
    documents[1]["embedding"], documents[6]["embedding"] = None, VECTOR
    expected = find_nearest(documents, VECTOR, 40)[0]
    assert search_nearest(index, VECTOR, 40) == expected
    assert ("embedding" in index.get("0")) == stored
    lp.reindex(index.path, create_config(similarity="euclidean"))
    assert search_nearest(index, VECTOR, 40) == find_nearest(documents, VECTOR, 40, "euclidean")[0]
    with pytest.raises(lp.DocumentError, match="5 dimensions, expected 6"):
        lp.reindex(index.path, create_config(6))
    with pytest.raises(lp.ConfigError, match="would lose the field 'embedding'"):
        lp.reindex(index.path, {"fields": dict.fromkeys(("id", "colour", "size", "body"), "keyword")})
