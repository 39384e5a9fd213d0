"""Vectors are committed, merged, verified and copied with the rest of an index.

`python -m tests.vectors.test_vector_storage` writes the archive of a new format. Never regenerate one.
"""

import itertools
import os
import random
import shutil
import threading

import numpy as np
import pytest

import lucenepy as lp
from lucenepy.storage.directory import commits
from lucenepy.storage.writing import merge_policy, staging_vectors
from tests.index.test_crashes import run_and_kill
from tests.index.test_formats import ARCHIVE_DIRECTORY, write_archive
from tests.support.indexes import ROUNDS, add_documents
from tests.support.processes import get_fork_server_context, needs_fork
from tests.support.vectors import (
    create_config,
    create_documents,
    draw_vectors,
    find_nearest,
    list_vector_segments,
    search_nearest,
    set_min_indexed_count,
)

TARGET = draw_vectors(1, seed=1)[0]
DOCUMENTS = create_documents(draw_vectors(1400))


@pytest.fixture
def index(tmp_path):
    with lp.Index.create(tmp_path / "index", create_config()) as index:
        yield index


def assert_same_vectors(searcher, documents):
    hits = searcher.search(lp.KnnFloatVectorQuery("embedding", TARGET, 10_000, exact=True), 10_000)
    assert [hit.id for hit in hits] == find_nearest(documents, TARGET, 10_000)[0]


def assert_no_unused_files(index):
    expected = commits.read_commit(index.path).files | {commits.META_FILE_NAME, commits.LOCK_FILE_NAME}
    assert set(os.listdir(index.path)) == expected


@pytest.mark.parametrize("min_large_segment_bytes", [1, 1 << 19])
@pytest.mark.parametrize("seed", range(ROUNDS))
def test_random_operations_match_a_dictionary(index, seed, min_large_segment_bytes, monkeypatch):
    monkeypatch.setattr(merge_policy, "_MIN_LARGE_SEGMENT_BYTES", min_large_segment_bytes)
    rng, vectors = random.Random(seed + min_large_segment_bytes), iter(draw_vectors(10_000, seed=seed + 2))
    committed, pending = {}, {}
    for _ in range(3):
        with index.writer() as writer:
            for _ in range(40):
                id = str(rng.randrange(60))
                match rng.choices(
                    ["update", "delete", "query", "patch", "commit", "rollback", "merge"],
                    [9, 3, 1, 3, 5, 1, 1],
                ):
                    case ["update"]:
                        for document in create_documents(
                            itertools.islice(vectors, rng.randrange(9)), int(id)
                        ):
                            writer.update(document)
                            pending[document["id"]] = document
                    case ["delete"]:
                        assert writer.delete(id) == bool(pending.pop(id, None))
                    case ["query"]:
                        assert writer.delete(lp.KnnFloatVectorQuery("embedding", TARGET, 3)) == len(
                            [pending.pop(id) for id in find_nearest(pending.values(), TARGET, 3)[0]]
                        )
                    case ["patch"] if id in pending:
                        writer.patch(id, {"size": 1})
                    case ["commit"]:
                        writer.commit()
                        committed = pending.copy()
                        assert_same_vectors(index, committed.values())
                    case ["rollback"]:
                        writer.rollback()
                        pending = committed.copy()
                    case ["merge"]:
                        writer.merge()
            assert_same_vectors(index, committed.values())
        committed = pending.copy()
        assert_same_vectors(index, committed.values())
        assert lp.check_index(index.path).problems == ()
        assert_no_unused_files(index)


def test_small_commits_leave_few_segments(index):
    with index.writer() as writer:
        for document in DOCUMENTS[:30]:
            writer.add(document)
            writer.commit()
    assert len(list_vector_segments(index)) <= 8
    assert_same_vectors(index, DOCUMENTS[:30])


def test_deleted_vectors_are_reclaimed(index):
    searcher = add_documents(index, DOCUMENTS).searcher()
    for max_size, expected in [(19, 1200), (29, 840)]:  # each in its own writer
        with index.writer() as writer:
            writer.delete(lp.PointRangeQuery("size", 0, max_size))
        assert list_vector_segments(index) == [(expected, False)]
    with index.writer() as writer:
        writer.delete("30")
        writer.merge()
    content = b"".join(path.read_bytes() for path in index.path.iterdir())
    assert [DOCUMENTS[number]["embedding"].tobytes() in content for number in (30, 31)] == [False, True]
    with index.writer() as writer:
        writer.delete(lp.FieldExistsQuery("embedding"))
    assert list_vector_segments(index) == []
    assert search_nearest(index, TARGET, 5) == []
    assert_same_vectors(searcher, DOCUMENTS)  # its files are deleted


def test_deletions_during_a_merge_are_kept(index, monkeypatch):
    may_merge, merge_segments = threading.Event(), staging_vectors.merge_vector_segments
    monkeypatch.setattr(
        staging_vectors,
        "merge_vector_segments",
        lambda *arguments: may_merge.wait(60) and merge_segments(*arguments),
    )
    with add_documents(index, DOCUMENTS).writer() as writer:
        for max_size in (29, 69):
            writer.delete(lp.PointRangeQuery("size", 0, max_size))
            writer.commit()
        may_merge.set()
    assert list_vector_segments(index) == [(360, False)]
    assert_same_vectors(index, [document for document in DOCUMENTS if document["size"] > 69])


def test_only_an_index_with_a_vector_field_has_format_3(tmp_path):
    fields = create_config()["fields"]
    vector_field = {"embedding": fields.pop("embedding")}
    index = add_documents(lp.Index.create(tmp_path, {"fields": fields}), [{"id": "old"}])
    assert lp.index_info(tmp_path).format == 2
    with index.writer() as writer:
        writer.add_fields(vector_field)
        writer.add_all(DOCUMENTS[:70])
    assert_same_vectors(index, DOCUMENTS[:70])
    info = lp.index_info(tmp_path)
    assert (info.format, info.fields[-1].documents, info.fields[-1].top_terms) == (3, 60, ())
    assert info.sizes["vectors"] == sum(path.stat().st_size for path in tmp_path.glob("*.vec"))
    lp.reindex(tmp_path, {"fields": fields}, drop=["embedding"])
    assert lp.index_info(tmp_path).format == 2
    assert not list(tmp_path.glob("*.vec"))


@pytest.mark.parametrize("name", ["1", "2"])
def test_older_format_takes_a_vector_field(name, tmp_path):
    shutil.unpack_archive(ARCHIVE_DIRECTORY / f"{name}.zip", tmp_path)
    with lp.Index.open(tmp_path) as index:
        with index.writer() as writer:
            writer.add_fields({"embedding": create_config()["fields"]["embedding"]})
            writer.patch("tide", {"embedding": TARGET})
        assert (search_nearest(index, TARGET, 5), len(index)) == (["tide"], 4)
    assert lp.check_index(tmp_path).problems == ()


def test_backup_is_searchable_in_a_read_only_directory(index, tmp_path, small_threshold):
    lp.backup_index(add_documents(index, DOCUMENTS).path, tmp_path / "copy")
    paths = sorted((tmp_path / "copy").iterdir())
    (tmp_path / "copy").chmod(0o555)
    with lp.Index.open(tmp_path / "copy") as copy:
        assert list_vector_segments(copy) == [(1200, True)]
        assert search_nearest(copy, TARGET, 10) == search_nearest(index, TARGET, 10)
    assert sorted((tmp_path / "copy").iterdir()) == paths


@pytest.mark.parametrize("damage", ["flip", "truncate", "delete"])
@pytest.mark.parametrize("extension", ["vec", "ann"])
def test_damaged_file_is_reported(extension, damage, tmp_path, small_threshold):
    shutil.unpack_archive(ARCHIVE_DIRECTORY / "vectors-3.zip", tmp_path / "index")
    [path] = [path for path in tmp_path.glob(f"index/*.{extension}") if path.with_suffix(".ann").exists()]
    content = bytearray(path.read_bytes())
    content[1000] ^= 1
    path.unlink()
    if damage != "delete":
        path.write_bytes(content if damage == "flip" else content[:-100])
    [problem] = lp.check_index(path.parent).problems
    assert path.name in problem
    with pytest.raises(lp.CorruptIndexError, match=path.name), lp.Index.open(path.parent) as index:
        search_nearest(index, TARGET, 3)
    with pytest.raises(lp.CorruptIndexError, match=path.name):
        lp.backup_index(path.parent, tmp_path / "copy")


def test_merge_does_not_give_damaged_vectors_a_valid_checksum(index):
    [path] = add_documents(index, DOCUMENTS[:50]).path.glob("*.vec")
    index.close()
    path.write_bytes(b"\1\1\1\1" + path.read_bytes()[4:])
    with pytest.raises(lp.CorruptIndexError), lp.Index.open(path.parent).writer() as writer:
        writer.add(DOCUMENTS[50])
        writer.merge()
    assert not lp.check_index(path.parent).ok


def list_step_documents(step):
    """Return the documents that `step` adds or replaces, with vectors that no other step has."""
    return create_documents(draw_vectors(40, seed=step + 2), step % 4 * 25)


def write_until_killed(directory, first_step, acknowledged_step):
    set_min_indexed_count(60)
    index, steps = lp.Index.open(directory), itertools.count(first_step)
    while True:
        with index.writer() as writer:
            for step in itertools.islice(steps, 3):
                writer.add_all([*list_step_documents(step), {"id": "counter", "size": step}], update=True)
                writer.commit()
                acknowledged_step.value = step


@needs_fork
def test_killed_writer_leaves_exactly_its_commits(index):
    rng, step = random.Random(0), 0
    acknowledged_step = get_fork_server_context().RawValue("q", 0)
    add_documents(index, [*list_step_documents(0), {"id": "counter", "size": 0}])
    for _ in range(8 * ROUNDS):
        run_and_kill(rng.uniform(0.1, 0.9), write_until_killed, index.path, step + 1, acknowledged_step)
        acknowledged_step.value = max(acknowledged_step.value, step)
        step = index.get("counter")["size"]
        assert step - acknowledged_step.value in (0, 1)
        documents = {item["id"]: item for number in range(step + 1) for item in list_step_documents(number)}
        assert_same_vectors(index, documents.values())
        assert lp.check_index(index.path).problems == ()
    index.writer().close()
    assert_no_unused_files(index)


def list_archived_documents():
    """Return documents that do not depend on NumPy's random generators."""
    return create_documents(np.sin(np.arange(1, 1411)[:, None] ** 2 * np.sqrt([2, 3, 5, 7, 11])).round(3))


def build_archived_index(directory):
    set_min_indexed_count(1000)
    documents = list_archived_documents()
    index = add_documents(lp.Index.create(directory, create_config()), documents[:1400])
    with add_documents(index, documents[1400:]).writer() as writer:
        writer.delete("0")
    return index


def test_archived_vectors_are_searchable_and_writable(tmp_path):
    shutil.unpack_archive(ARCHIVE_DIRECTORY / "vectors-3.zip", tmp_path)
    assert lp.check_index(tmp_path).problems == ()
    documents = list_archived_documents()[1:]
    with lp.Index.open(tmp_path) as index:
        assert list_vector_segments(index) == [(1200, True), (9, False)]
        assert search_nearest(index, TARGET, 3) == find_nearest(documents, TARGET, 3)[0]
        with index.writer() as writer:
            writer.delete("1")
            writer.merge()
        assert_same_vectors(index, documents[1:])


if __name__ == "__main__":
    write_archive(build_archived_index, f"vectors-{commits.VECTOR_FORMAT_VERSION}.zip")
