"""Sorts and ranges in the order of a language."""

import pickle

import pytest

import lucenepy as lp
from lucenepy.document.collation import Collation
from tests.support.indexes import add_documents, search_ids

NAMES = ["Öberg", "adler", "Zorn", "Åberg", "Berg", "Émile", "berg", ""]
SWEDISH_ORDER = ["", "adler", "Berg", "berg", "Émile", "Zorn", "Åberg", "Öberg"]  # ties in order of addition


class NameCollector(lp.Collector):
    def collect(self, matches):
        return matches.values("name")


def create_index(path, names=NAMES, locale="sv"):
    fields = {
        "id": "keyword",
        "name": {"type": "keyword", "collation": {"locale": locale, "strength": "primary"}},
    }
    return add_documents(
        lp.Index.create(path, {"fields": fields}), [{"id": f"#{name}", "name": name} for name in names]
    )


def search_names(searcher, query=None, **options):
    return [hit["name"] for hit in searcher.search(query or lp.MatchAllDocsQuery(), **options)]


@pytest.fixture
def index(tmp_path):
    create_index(tmp_path / "index", NAMES[:5]).close()
    with lp.Index.open(tmp_path / "index") as reopened_index:
        yield add_documents(reopened_index, [{"id": f"#{name}", "name": name} for name in NAMES[5:]])


def test_sort_and_paging(index):
    assert search_names(index, sort="name") == SWEDISH_ORDER
    assert search_names(index, sort=["name", "-id"])[2:4] == ["berg", "Berg"]
    assert search_names(index, sort="-name", limit=2) == ["Öberg", "Åberg"]
    cursor = index.search(lp.MatchAllDocsQuery(), sort="name", limit=3).cursor
    assert search_names(index, sort="name", after=cursor) == SWEDISH_ORDER[3:]
    assert lp.check_index(index.path).problems == ()


def test_ranges_use_the_collation(index):
    assert search_names(index, "name:[BERG TO f]", sort="name") == ["Berg", "berg", "Émile"]
    assert search_names(index, "name:{zorn TO *]", sort="name") == ["Åberg", "Öberg"]
    assert index.facets("name:*", "name", ranges=[("a", "f")]) == {("a", "f"): 4}


def test_values_are_unchanged(index):
    assert search_names(index, "name:Berg") == ["Berg"]
    assert search_names(index, "name:Å*") == ["Åberg"]
    assert index.facets("name:*", "name") == dict.fromkeys(NAMES, 1)
    assert sorted(index.collect("name:*", NameCollector())) == sorted(NAMES)


def test_shards_merge_in_order_and_must_agree(tmp_path):
    with create_index(tmp_path / "a", NAMES[:5]) as first, create_index(tmp_path / "b", NAMES[5:]) as second:
        assert search_names(lp.MultiSearcher([first, second]), sort="name") == SWEDISH_ORDER
        with (
            create_index(tmp_path / "c", locale="de") as german,
            pytest.raises(lp.ArgumentError, match="'collation'"),
        ):
            lp.MultiSearcher([first, german])


def test_field_survives_pickling(index):
    field = index.schema.fields["name"]
    key = field.collation_field.encode_term("Åberg")
    assert pickle.loads(pickle.dumps(field)).collation_field.encode_term("åBERG") == key


def test_text_dynamic_and_added_fields():
    collation = {"numeric": True}
    config = {
        "fields": {"id": "keyword"},
        "dynamic_fields": {"*_sort": {"type": "keyword", "collation": collation}},
    }
    with lp.Index.temporary(config) as index:
        add_documents(index, [{"id": "missing"}])
        with index.writer() as writer:
            writer.add_fields({"title": {"type": "text", "collation": collation}})
            for title in "Part 10", "part 9", "ﷺ" * 5000:
                writer.add({"id": title[:7], "title": title, "title_sort": [title[:7], "ﷺﷺ"]})
        for field in "title", "title_sort":
            assert search_ids(index, sort=field) == ["part 9", "Part 10", "ﷺ" * 7, "missing"]


def test_changed_collator_version_requires_reindexing(index, monkeypatch):
    monkeypatch.setattr(Collation, "read_version", lambda collation: "1.2.3.4")
    with pytest.raises(lp.PluginError, match=r"'name' had version .* now has 1\.2\.3\.4.*reindex"):
        lp.Index.open(index.path)
    lp.reindex(index.path)
    with lp.Index.open(index.path) as rebuilt_index:
        assert search_names(rebuilt_index, sort="name") == SWEDISH_ORDER


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"collation": "swedish"}, "locale must be a tag"),
        ({"collation": False}, "Norwegian"),
        ({"collation": {"strength": "weak"}}, "strength"),
        ({"collation": {"rules": "a <"}}, "ICU rejects rules"),
        ({"collation": {"rules": "&a < b", "locale": "de"}}, "either locale or rules"),
        ({"collation": {"variableTop": "abc"}}, "ICU rejects variable_top"),
        ({"collation": "de", "type": "integer"}, "keyword or text"),
    ],
)
def test_invalid_collation_is_rejected(settings, message):
    with pytest.raises(lp.ConfigError, match=f"(?s)collation.*{message}|{message}.*collation"):
        lp.Index.temporary({"fields": {"name": {"type": "keyword", **settings}}})
