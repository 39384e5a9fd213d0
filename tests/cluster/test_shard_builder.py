"""Building shards from files on worker processes."""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import lucenepy as lp
from tests.lucene.corpora import draw_words
from tests.support.cluster import create_index_directory, get_ranking


@pytest.fixture
def books(tmp_path):
    rng = random.Random(3)
    (directory := tmp_path / "books").mkdir()
    for number in range(12):
        lines = [" ".join(draw_words(rng, rng.randint(2, 5))) for _ in range(5)]
        (directory / f"{number:02}.txt").write_text(
            "\n\n".join(f'"{line}," said Ada.' for line in lines), "utf-8"
        )
    return directory


def collect_rankings(searcher):
    return [get_ranking(searcher.search(query, 999)) for query in ("*:*", "body.dialogue:tea rain~1")]


def compute_expected_rankings(books, config="dialogue", paragraphs=False):
    with lp.Index.temporary(lp.config_for_files(config, paragraphs=paragraphs)) as index:
        lp.index_files(index, books, paragraphs=paragraphs)
        return collect_rankings(index)


def test_shards_equal_one_index_after_build_and_updates(client, books, tmp_path):
    expected, directory = compute_expected_rankings(books, paragraphs=True), tmp_path / "shards"
    (books / "broken.zip").write_bytes(b"PK")
    report = lp.build_shards(client, books, directory, shards=3, paragraphs=True)
    assert (report.added, report.documents, len(report.errors)) == (12, 60, 1)
    assert "broken.zip" in str(report.errors[0])
    assert sorted(directory.iterdir()) == report.folders
    assert all(15 <= len(lp.Index.open(shard)) <= 25 for shard in report.folders)
    with lp.ClusterSearcher(client, directory) as searcher:
        assert collect_rankings(searcher) == collect_rankings(lp.MultiSearcher(report.folders)) == expected

    (books / "broken.zip").unlink()
    (books / "03.txt").unlink()
    (books / "11.txt").write_text("Only tea.")
    (books / "0.txt").write_text("Rain.\n\nMore rain.")
    report = lp.build_shards(client, books, directory)
    assert (report.added, report.replaced, report.unchanged, report.documents) == (1, 1, 10, 3)
    assert lp.build_shards(client, books / "00.txt", directory).removed == 0
    with lp.ClusterSearcher(client, directory) as searcher:
        for actual_hits, expected_hits in zip(
            collect_rankings(searcher), compute_expected_rankings(books, paragraphs=True), strict=True
        ):
            assert sorted(hit[::2] for hit in actual_hits) == sorted(hit[::2] for hit in expected_hits)

    shutil.rmtree(report.folders[1])
    with pytest.raises(lp.MissingShardError, match="shard-0002-of-0003"):
        lp.ClusterSearcher(client, directory)
    lp.build_shards(client, books, directory)
    assert len(lp.MultiSearcher(report.folders)) == 53

    with pytest.raises(lp.IndexExistsError, match="3 shards"):
        lp.build_shards(client, books, directory, shards=2)
    with pytest.raises(lp.ArgumentError, match="another configuration"):
        lp.build_shards(client, books, directory, "english")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": "absent"}, "absent"),
        ({"sources": 3}, "path"),
        ({"shards": 0}, "shards"),
        ({"encoding": "morse"}, "morse"),
        ({"config": "englsh"}, "english"),
    ],
)
def test_invalid_argument_is_rejected_before_writing(client, books, tmp_path, arguments, message):
    with pytest.raises(lp.LucenepyError, match=message):
        lp.build_shards(client, **{"sources": books, "folder": tmp_path / "shards", **arguments})
    with pytest.raises(lp.MissingShardError):
        lp.ClusterSearcher(client, tmp_path / "shards")


def test_killed_worker_neither_loses_nor_duplicates_documents(client, books, tmp_path):
    trigger_file = str(tmp_path / "trigger_file")

    @lp.term_filter("killOnce")
    def kill_once(term):
        if term == "finis" and os.path.exists(trigger_file):
            os.remove(trigger_file)
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return term

    # The last book exceeds one batch, so that the worker dies with its shard partly written.
    (books / "99.txt").write_text(("tea and rain " * 9000 + "\n\n") * 12 + "Finis.")
    config = {"tokenizer": "standard", "filters": ["dialogue", "lowercase", "killOnce"]}
    lp.register(kill_once)
    try:
        expected = compute_expected_rankings(books, config, paragraphs=True)
        worker_pids = set(client.run(os.getpid).values())
        Path(trigger_file).touch()
        report = lp.build_shards(client, books, tmp_path / "shards", config, paragraphs=True)
        assert (
            not os.path.exists(trigger_file) and len(worker_pids - set(client.run(os.getpid).values())) == 1
        )
        assert (report.added, report.documents, report.errors) == (13, 73, [])
        assert sorted((tmp_path / "shards").iterdir()) == report.folders
        assert all(lp.check_index(shard).ok for shard in report.folders)
        with lp.ClusterSearcher(client, tmp_path / "shards") as searcher:
            assert collect_rankings(searcher) == expected
    finally:
        lp.unregister(kill_once)


@pytest.mark.skipif(not os.path.isdir("/proc/self/cwd"), reason="needs a path that differs for each process")
def test_shards_on_worker_local_disks(client, books, tmp_path):
    directory, original_cwd = Path("/proc/self/cwd/private"), os.getcwd()
    disks = {worker: tmp_path / f"disk{number}" for number, worker in enumerate(client.nthreads())}
    try:
        for worker, disk in disks.items():
            disk.mkdir()
            client.run(os.chdir, disk, workers=[worker])
        lp.build_shards(client, books, directory, shards=4)
        assert not directory.exists()
        with lp.ClusterSearcher(client, directory) as searcher:
            assert collect_rankings(searcher) == compute_expected_rankings(books)
            assert searcher.search("ada")[0].snippets("body")

        for number, disk in enumerate(disks.values()):
            create_index_directory(disk / "same_path", [{"id": str(number)}])
        with pytest.raises(lp.ClusterError, match="see different indexes"):
            lp.ClusterSearcher(client, [directory.with_name("same_path")])
    finally:
        client.run(os.chdir, original_cwd)


SCRIPT = """
import sys
from distributed import Client, LocalCluster
import lucenepy as lp

@lp.register  # each worker also runs this when it imports the script
@lp.term_filter("americanize")
def americanize(term):
    return term.replace("our", "or")

if __name__ == "__main__":
    options = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        chain = {"tokenizer": "standard", "filters": ["americanize", "toUpper"]}
        lp.build_shards(client, "book.txt", "shards", chain)
        with lp.ClusterSearcher(client, "shards") as searcher:
            lp.register(lp.similarity_model("triple")(lambda freqs, lengths, stats: 3 * freqs))
            hit = searcher.search("body:HARBOR", similarity="triple")[0]
            print(hit.score, hit.highlights("body"))
"""
PLUGIN = """
import lucenepy as lp

@lp.hookimpl
def register_components(register):
    register(lp.term_filter("toUpper")(lambda term: term.upper()))
"""


def test_workers_use_installed_and_script_plugins(tmp_path):
    (dist_info := tmp_path / "site" / "uppercasing-1.0.dist-info").mkdir(parents=True)
    (dist_info / "METADATA").write_text("Metadata-Version: 2.1\nName: uppercasing\nVersion: 1.0\n")
    (dist_info / "entry_points.txt").write_text("[lucenepy]\nuppercasing = uppercasing\n")
    (dist_info.parent / "uppercasing.py").write_text(PLUGIN)
    (tmp_path / "script.py").write_text(SCRIPT)
    (tmp_path / "book.txt").write_text("harbour to harbor")
    environment = os.environ | {"PYTHONPATH": str(dist_info.parent)}
    process = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert process.stdout == "6.0 [(0, 7), (11, 17)]\n", process.stderr


def test_unpicklable_plugin_is_an_error_only_when_used(client, books, tmp_path):
    generator = (number for number in [1])  # a generator cannot be pickled
    unpicklable = lp.register(lp.term_filter("unpicklable")(lambda term: term if generator else None))
    try:
        assert lp.build_shards(client, books, tmp_path / "standard", "standard", shards=1).added == 12
        with pytest.raises(lp.PluginError, match="could not be sent to the workers: it cannot be pickled"):
            lp.build_shards(
                client, books, tmp_path / "shards", {"tokenizer": "standard", "filters": ["unpicklable"]}
            )
    finally:
        lp.unregister(unpicklable)


def test_shards_follow_moves_and_keep_metadata(client, books, tmp_path):
    directory, table = tmp_path / "shards", tmp_path / "table.csv"
    table.write_text("file,year\n00.txt,1815\n11.txt,1901\nlost.txt,1\n", "utf-8")
    report = lp.build_shards(client, books, directory, "standard", shards=2, metadata=table)
    assert (report.unmatched_rows, len(report.unmatched_files)) == (["lost.txt"], 10)
    moved = books.rename(tmp_path / "moved")
    assert lp.build_shards(client, moved, directory, "standard").moved == 12
    shutil.rmtree(moved)
    moved.mkdir()
    assert len(lp.build_shards(client, moved, directory).errors) == 1
    with lp.MultiSearcher(report.folders) as searcher:
        assert (len(searcher), searcher.facets("*:*", "year")) == (12, {1815: 1, 1901: 1})
    assert lp.build_shards(client, moved, directory, prune=True).removed == 12


def test_new_shard_inherits_strip_boilerplate_from_the_other_shards(client, tmp_path):
    (books := tmp_path / "books").mkdir()
    marker = "*** {} OF THE PROJECT GUTENBERG EBOOK TEA ***"
    text = "\n\n".join(["The Project Gutenberg eBook", marker.format("START"), "Tea.", marker.format("END")])
    (books / "first.txt").write_text(text, "utf-8")
    lp.build_shards(client, books, tmp_path / "shards", shards=2, strip_boilerplate=False)
    (books / "second.txt").write_text(text.replace("Tea.", "More tea."), "utf-8")
    report = lp.build_shards(client, books, tmp_path / "shards")
    for directory in report.folders:
        with lp.Index.open(directory) as shard:
            assert shard.count("gutenberg") == len(shard) == 1
