"""The field settings `ignore_above`, `default: NOW`, and `copy_to` between patterns."""

from datetime import UTC, datetime

import pytest

import lucenepy as lp
from lucenepy.errors import ConfigError
from lucenepy.index.config import load_config

PATTERNS = {"*_t": {"type": "text", "copy_to": "*_s"}, "*_s": "keyword"}


def test_values_above_ignore_above_are_stored_but_not_indexed():
    fields = {
        "id": "keyword",
        "tag": {"type": "keyword", "ignore_above": 3},
        "body": {"type": "text", "copy_to": "tag"},
    }
    tags = ["oar", "boat", "x" * 100_000]
    with lp.Index.temporary({"fields": fields}) as index:
        with index.writer() as writer:
            writer.add({"id": "1", "tag": tags})
            writer.add({"id": "2", "body": "long text " * 10_000})
            writer.add({"id": "3", "tag": "boat"})
            writer.add({"id": "4", "body": "été"})
        assert [index.count(query) for query in ("tag:oar", "tag:boat", "tag:été", "tag:*")] == [1, 0, 1, 2]
        assert list(index.get("1")["tag"]) == tags


def test_default_now_is_the_time_of_adding_for_dates_only(tmp_path):
    fields = {
        "id": "keyword",
        "added": {"type": "date", "default": "NOW"},
        "word": {"type": "keyword", "default": "NOW"},
    }
    lp.Index.create(tmp_path / "index", {"fields": fields}).close()
    with lp.Index.open(tmp_path / "index") as index:
        start = datetime.now(UTC)
        with index.writer() as writer:
            writer.add({"id": "1"})
        assert start <= index.get("1")["added"] <= datetime.now(UTC)
        assert index.get("1")["word"] == "NOW"


def test_pattern_is_copied_to_a_pattern(tmp_path):
    with lp.Index.create(tmp_path / "index", {"dynamic_fields": PATTERNS}) as index, index.writer() as writer:
        writer.add({"id": "1", "b_s": "own"})
        writer.add({"id": "2", "a_t": "Red Oar", "b_t": "Hat", "c_t": "Cap", "c_s": "own"})
    lp.reindex(tmp_path / "index")
    with lp.Index.open(tmp_path / "index") as index:
        queries = 'a_s:"Red Oar"', "b_s:Hat", "b_s:own", "c_s:Cap", "c_s:own", "a_s:Hat"
        assert [index.count(query) for query in queries] == [1, 1, 1, 1, 1, 0]


def test_patterns_may_copy_to_each_other():
    patterns = {"*_a": {"type": "text", "copy_to": "*_b"}, "*_b": {"type": "text", "copy_to": "*_a"}}
    with lp.Index.temporary({"dynamic_fields": patterns}) as index:
        with index.writer() as writer:
            writer.add({"id": "1", "x_a": "oar"})
            writer.add({"id": "2", "x_b": "oar"})
        assert [index.count(query) for query in ("x_a:oar", "x_b:oar")] == [2, 2]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"fields": {"a": {"type": "text", "ignore_above": 5}}}, "only a keyword field"),
        ({"fields": {"a": {"type": "keyword", "ignore_above": -1}}}, "ignore_above"),
        ({"fields": {"id": {"type": "keyword", "ignore_above": 5}}}, "id_field cannot"),
        ({"dynamic_fields": {"*_t": PATTERNS["*_t"]}}, "copy_to"),
        ({"dynamic_fields": PATTERNS | {"*_*_t": PATTERNS["*_t"]}}, "exactly one"),
    ],
)
def test_invalid_settings_are_rejected(config, message):
    with pytest.raises(ConfigError, match=message):
        load_config(config)
