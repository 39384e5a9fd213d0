"""These tests use the real model, which they download unless it is cached."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from lucenepy_model2vec import DEFAULT_MODEL
from model2vec import StaticModel

import lucenepy as lp

TEXTS = ["The vessel sank in a gale.", "She baked a plum cake.", "The doctor treated his fever."]


@pytest.fixture(scope="module")
def model():
    return StaticModel.from_pretrained(DEFAULT_MODEL, force_download=False)


def create_index(directory, texts, embedder="model2vec"):
    embedding = {"type": "vector", "dimensions": 256, "embedder": embedder, "source": "body", "stored": True}
    index = lp.Index.create(directory, {"fields": {"id": "integer", "body": "text", "embedding": embedding}})
    with index.writer() as writer:
        writer.add_all({"id": number, "body": text} for number, text in enumerate(texts))
    return index


def run_python(*arguments):
    process = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_vectors_are_those_of_the_model_for_the_whole_text(model, tmp_path):
    texts = [*TEXTS, "cake " * 600 + "ship " * 600]
    with create_index(tmp_path, [*texts, " ", "\N{SNOWMAN}"]) as index:
        actual = [index.get(number)["embedding"] for number in range(len(texts))]
        np.testing.assert_allclose(actual, model.encode(texts, max_length=None), atol=1e-6)
        assert index.count(lp.FieldExistsQuery("embedding")) == len(texts)


def test_queries_match_by_meaning(tmp_path):
    with create_index(tmp_path, TEXTS) as index:
        for expected_id, text in enumerate(["shipwreck", "dessert", "illness"]):
            assert index.count(text) == 0
            assert index.search(lp.KnnFloatVectorQuery("embedding", text, 3))[0].id == expected_id


def test_one_changed_token_vector_is_detected(model, tmp_path):
    model.save_pretrained(tmp_path / "model")
    create_index(tmp_path / "index", TEXTS, {"model2vec": {"directory": tmp_path / "model"}}).close()
    vectors = model.embedding.copy()
    vectors[-1] += 1
    StaticModel(vectors, model.tokenizer, normalize=True).save_pretrained(tmp_path / "model")
    with lp.Index.open(tmp_path / "index") as index, pytest.raises(lp.PluginError, match="has changed"):
        index.search(lp.KnnFloatVectorQuery("embedding", "ship", 1))


def test_missing_directory_is_reported(tmp_path):
    with pytest.raises(lp.ConfigError, match="there is no directory"):
        create_index(tmp_path / "index", TEXTS, {"model2vec": {"directory": tmp_path / "absent"}})


def test_command_line_and_lexical_search_without_the_library(tmp_path):
    (tmp_path / "book.txt").write_text("\n\n".join(TEXTS))
    index_option = ["--index", tmp_path / "index"]
    options = ["--chunk-size", 40, "--embedder", "model2vec"]
    run_python("-m", "lucenepy", "index", tmp_path / "book.txt", *index_option, *options)
    output = run_python("-m", "lucenepy", "search", "illness?", *index_option, "--hybrid", "--json", "-n", 1)
    assert json.loads(output)["body"] == TEXTS[2]
    script = "import sys, lucenepy; index = lucenepy.Index.open(sys.argv[1]); "
    script += "print(index.count('cake'), 'model2vec' in sys.modules)"
    assert run_python("-c", script, tmp_path / "index") == "1 False\n"


def test_readme_example_runs():
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    [block] = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    exec(block, {})
