"""`index --embedder --chunk-size`, and `search --semantic` and `--hybrid`."""

import json

import pytest

from tests.support.embedders import register_letter_embedder


@pytest.fixture
def model():
    with register_letter_embedder() as state:
        yield state


@pytest.fixture
def index_option(run_cli, tmp_path, model):
    (tmp_path / "a.txt").write_text("Banana. Cocoon. Trusts.")
    option = ["--index", tmp_path / "index"]
    run_cli("index", tmp_path / "a.txt", *option, "--chunk-size", 8, "--embedder", "letters")
    return option


def search_bodies(run_cli, *arguments):
    return [json.loads(line)["body"] for line in run_cli("search", *arguments, "--json").stdout.splitlines()]


def test_semantic_and_hybrid_search(run_cli, index_option, tmp_path):
    assert search_bodies(run_cli, "moon", *index_option, "--semantic", "-n", 1) == ["Cocoon."]
    assert search_bodies(run_cli, "banana? ooooo", *index_option, "--hybrid")[:2] == ["Banana.", "Cocoon."]
    assert search_bodies(run_cli, "moon", *index_option, "--hybrid", "--filter", "chunk:3") == ["Trusts."]
    assert "    Cocoon.\n" in run_cli("search", "moon", *index_option, "--semantic").stdout
    (tmp_path / "queries.txt").write_text("moon\n")
    run = run_cli("search", *index_option, "--queries", tmp_path / "queries.txt", "--hybrid").stdout
    assert run.split()[2].endswith("a.txt#2")


def test_later_runs_embed_only_changed_files(run_cli, index_option, tmp_path, model):
    load_count = model.load_count
    for options in (["--embedder", "letters"], ["--config", "dialogue"]):
        assert "1 unchanged" in run_cli("index", tmp_path / "a.txt", *index_option, *options).stdout
    run_cli("info", *index_option)
    assert model.load_count == load_count
    (tmp_path / "a.txt").write_text("Eel. Spoon.")
    run_cli("index", tmp_path / "a.txt", *index_option)
    run_cli("reindex", *index_option, "--config", "english")
    assert search_bodies(run_cli, "moon", *index_option, "--semantic") == ["Spoon.", "Eel."]


def test_embedder_is_added_to_an_existing_index(run_cli, tmp_path, model):
    (tmp_path / "a.txt").write_text("Cocoon.")
    option = ["--index", tmp_path / "index"]
    run_cli("index", tmp_path / "a.txt", *option)
    assert "--embedder" in run_cli("search", "moon", *option, "--semantic", status=1).output
    assert (
        "did you mean"
        in run_cli("index", tmp_path / "a.txt", *option, "--embedder", "leters", status=1).output
    )
    run_cli("index", tmp_path / "a.txt", *option, "--embedder", "letters: {scale: 2}")
    assert search_bodies(run_cli, "moon", *option, "--semantic") == ["Cocoon."]
    assert model.batches.count(["Cocoon."]) == 1


@pytest.mark.parametrize(
    "options",
    [["--semantic", "--hybrid"], ["--semantic", "--in", "dialogue"], ["--vector-field", "embedding"]],
)
def test_conflicting_options_are_rejected(run_cli, tmp_path, options):
    assert "cannot be used" in run_cli("search", "moon", "--index", tmp_path, *options, status=2).output
