"""Indexes that release 0.1 wrote, with its default chain and its dialogue detector."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import lucenepy as lp
from lucenepy.analysis.filters import dialogue
from lucenepy.analysis.stemming import snowball
from lucenepy.cli.app import app
from lucenepy.storage.directory import commits
from tests.index.formats.write_books_archive import CHAINS, TYPESET_TEXT, run_queries
from tests.support.indexes import add_documents

MODES = ["books", "paragraphs"]


def detect_no_speech(code_points, text_starts, conventions):
    return np.zeros(0, np.int32), np.zeros(len(text_starts), np.int64)


@pytest.fixture(params=["installed detector", "changed detector"])
def archive_directory(request, tmp_path, monkeypatch):
    if request.param == "changed detector":
        monkeypatch.setattr(dialogue, "find_speech_offsets", detect_no_speech)
    shutil.unpack_archive(Path(__file__).with_name("formats") / "books-1.zip", tmp_path / "archive")
    return tmp_path / "archive"


def run_command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, (result.output, result.exception)


@pytest.mark.parametrize("mode", MODES)
def test_hits_scores_and_highlights_are_unchanged(archive_directory, mode):
    assert lp.check_index(archive_directory / mode).problems == ()
    with lp.Index.open(archive_directory / mode) as index:
        assert run_queries(index) == json.loads((archive_directory / f"{mode}.json").read_text())


@pytest.mark.parametrize("options", [[], ["--config", "dialogue"]], ids=str)
@pytest.mark.parametrize("mode", MODES)
def test_index_command_keeps_the_chain_and_the_format(archive_directory, tmp_path, mode, options):
    directory, source = archive_directory / mode, tmp_path / "new.txt"
    for word in "heron", "egret":
        source.write_text(f"An _{word}_ flew by.\n\nIt was grey.")
        run_command("index", source, "-i", directory, *options)
    with lp.Index.open(directory) as index:
        assert [index.count(query) for query in ("_heron_", "_egret_", "egret", "ﬂag")] == [0, 1, 0, 1]
    assert lp.check_index(directory).problems == ()
    assert lp.index_info(directory).format == 1


@pytest.mark.parametrize("mode", MODES)
def test_reindex_command_adopts_the_default_chain(archive_directory, mode):
    directory = archive_directory / mode
    document_count = lp.index_info(directory).documents
    run_command("reindex", directory, "--config", "dialogue")
    with lp.Index.open(directory) as index:
        queries = ['"do you row"', '"flag hung"', '"café was shut"', 'body.dialogue:"are you I am"']
        assert [index.count(query) for query in queries] == [1, 1, 1, 0]
        assert len(index) == document_count
    assert lp.index_info(directory).format == commits.FORMAT_VERSION


def test_custom_chains_with_dialogue_are_accepted(archive_directory):
    assert lp.check_index(archive_directory / "chains").problems == ()
    with lp.Index.open(archive_directory / "chains") as index:
        add_documents(index, [dict.fromkeys(CHAINS, TYPESET_TEXT)])
        assert [index.count(lp.TermQuery(name, "keeper")) for name in CHAINS] == [2] * len(CHAINS)


@pytest.mark.parametrize(("word", "analyzer_name"), [("ponies", "stemmed"), ("How", "convention")])
def test_changed_stemmer_is_detected(archive_directory, monkeypatch, word, analyzer_name):
    load_stemmer = snowball._load_snowball_stemmer
    monkeypatch.setattr(
        snowball, "_load_snowball_stemmer", lambda name: change_stem(load_stemmer(name), word)
    )
    with pytest.raises(lp.PluginError, match=f"analyzer '{analyzer_name}' has changed"):
        lp.Index.open(archive_directory / "chains")


def change_stem(stem_words, changed_word):
    def stem_with_change(words):
        rows = np.flatnonzero([word == changed_word for word in words.to_strings()])
        return stem_words(words).replace_rows(rows, ["changed"] * len(rows))

    return stem_with_change


def test_new_index_is_independent_of_the_detector(tmp_path, monkeypatch):
    config = {"analyzers": CHAINS, "fields": {name: {"analyzer": name} for name in CHAINS}}
    add_documents(lp.Index.create(tmp_path, config), [dict.fromkeys(CHAINS, TYPESET_TEXT)]).close()
    monkeypatch.setattr(dialogue, "find_speech_offsets", detect_no_speech)
    assert lp.check_index(tmp_path).problems == ()
