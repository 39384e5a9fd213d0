"""Nested objects, dynamic and unknown fields, copies, defaults, and fields that are only stored."""

import copy
import datetime as dt
import pickle

import pytest

import lucenepy as lp
from tests.support.indexes import add_documents, search_ids

CONFIG = {
    "fields": {
        "id": "keyword",
        "title": {"analyzer": "english", "copy_to": ["everything"]},
        "everything": {"analyzer": "standard", "stored": False},
        "seller.name": {"type": "keyword", "copy_to": "everything"},
        "seller.address.city": "text",
        "variants.sku": "keyword",
        "variants.size": {"type": "integer", "copy_to": "everything"},
        "variants.extra": "json",
        "location": "geo_point",
        "details": "json",
        "note": {"type": "keyword", "indexed": False},
    },
    "dynamic_fields": {"*_s": "keyword", "*_txt": {"analyzer": "english"}, "long_*_s": "integer"},
}
DOCUMENTS = [
    {
        "id": "flat",
        "title": "Rowing boats",
        "seller.name": "Orme",
        "details": [1, [2], None],
        "colour_s": "red",
    },
    {
        "id": "nested",
        "seller": {"name": "Vane", "address": {"city": "Old Harbour " * 200}, "motto_txt": "rowed fast"},
        "variants": [{"sku": "a", "size": [1, 2], "extra": [7]}, None, {"sku": "b", "size": None}, {}],
        "location": {"lat": 51.5, "lon": -0.1},
        "details": {"long": 0, "when": dt.date(1871, 1, 2), "big": 10**30, "text": "x" * 2000},
        "note": "y" * 70_000,
    },
    {
        "id": "both",
        "seller.name": "Orme",
        "seller": {"name": ["Ada", "Tom"]},
        "variants": [],
        "location": (1, 2),
    },
]


@pytest.fixture(scope="module")
def catalogue():
    with add_documents(lp.Index.temporary(CONFIG), DOCUMENTS) as index:
        yield index


def create_index(documents, **config):
    return add_documents(lp.Index.temporary({"fields": {"id": "keyword"}} | config), documents)


def test_documents_round_trip(catalogue):
    assert [dict(hit) for hit in catalogue.search("*:*")] == DOCUMENTS
    assert pickle.loads(pickle.dumps(catalogue.get("nested"))) == DOCUMENTS[1]
    assert catalogue.get("nested")["variants.size"] == [1, 2]
    assert set(catalogue.get("nested").get_short_fields()) == {"id", "variants", "location"}
    assert lp.check_index(catalogue.path).problems == ()
    assert {field.name: field.documents for field in lp.index_info(catalogue.path).fields}["note"] == 0


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("seller.name:Orme", ["flat", "both"]),
        ("seller.name:Tom", ["both"]),
        ("+variants.sku:b +variants.size:2 +seller.address.city:harbour", ["nested"]),
        ("seller.motto_txt:rowing", ["nested"]),
        ("colour_s:red", ["flat"]),
        ('unused_s:red unused_txt:"two words" long_unused_s:[1 TO 2]', []),
        ("everything:boats", ["flat"]),
        ("everything:boat", []),
        ("everything:vane AND everything:2", ["nested"]),
        ('everything:"ada tom"', []),
    ],
)
def test_queries(catalogue, query, expected):
    assert sorted(search_ids(catalogue, query)) == sorted(expected)


def test_unused_dynamic_names_share_one_reader(catalogue):
    context = catalogue.searcher().context
    assert context.get_field_reader("first_s") is context.get_field_reader("second_s")
    assert catalogue.facets("*:*", "first_s") == {}


def test_highlights_of_nested_and_copied_fields(catalogue):
    [hit] = catalogue.search("everything:boats")
    assert hit.highlights("everything") == [(12, 17)]  # in "Orme\nRowing boats"
    [hit] = catalogue.search("seller.motto_txt:row")
    assert hit.highlights("seller.motto_txt") == [(0, 5)]
    assert [line.match for line in catalogue.concordance("everything:tom")] == ["Tom"]


@pytest.mark.parametrize("name", ["note", "details"])
def test_unindexed_field_cannot_be_searched(catalogue, name):
    with pytest.raises(lp.QueryError, match="stored but not indexed"):
        catalogue.search(f"{name}:x")


def test_frames(catalogue):
    polars = pytest.importorskip("polars")
    frame = catalogue.search("*:*").to_polars(["variants.size", "location", "details"])
    assert frame["variants.size"].to_list() == [None, [1, 2], None]
    assert frame["location"].to_list() == [None, "51.5,-0.1", "1.0,2.0"]
    assert frame["details"][0] == "[1, [2], null]"
    rows = [{"id": "a", "seller": {"name": "Orme"}, "size_s": "L", "location": {"lat": 1.0, "lon": 2.0}}]
    with add_documents(lp.Index.temporary(CONFIG), polars.DataFrame(rows)) as index:
        assert dict(index.get("a")) == rows[0]


def make_cycle():
    cycle = {}
    cycle["next"] = cycle
    return cycle


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"seller": {"nmae": "Orme"}}, "unknown field 'seller.nmae'; did you mean 'seller.name'"),
        ({"seller": "Orme"}, "'seller' takes an object"),
        ({"variants": [{"sku": "a"}, "b"]}, "both objects and other values"),
        ({"title": {"en": "Boats"}}, "'title' takes a string"),
        ({"location": [2.35, 48.85]}, "'location' takes"),
        ({"location": (91, 0)}, "'location' takes"),
        ({"details": {1: 2}}, "'details': the keys of an object must be strings"),
        ({"details": {"set": {1}}}, "JSON cannot represent the set"),
        ({"details": make_cycle()}, "nested more than 100 deep"),
        ({"seller": make_cycle()}, "nested more than 20 deep"),
        ({"new_s": "x", "long_new_s": "soon"}, "'long_new_s' takes an integer"),
        ({"-new_s": "x"}, "cannot start with '-'"),
        ({f"{number}_s": "x" for number in range(1000)}, "limit of 1,000 fields"),
    ],
)
def test_rejected_document_adds_no_field(catalogue, fields, message):
    with catalogue.writer() as writer:
        with pytest.raises(lp.DocumentError, match=message):
            writer.add({"id": "invalid", **fields})
        assert writer.schema is catalogue.schema


UNKNOWN = {"id": "a", "seller": {"name": "Orme", "since": 1871}, "tags": ["oak", "ash"], "size": {"cm": 1.5}}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("store", UNKNOWN), ("infer", UNKNOWN), ("ignore", {"id": "a", "seller": {"name": "Orme"}})],
)
def test_unknown_fields(mode, expected):
    fields = {"id": "keyword", "seller.name": "keyword"}
    with create_index([UNKNOWN], fields=fields, unknown_fields=mode) as index:
        assert dict(index.get("a")) == expected
        assert len(index.schema.fields) == (5 if mode == "infer" else 2)
        lp.reindex(index.path)
        assert dict(index.get("a")) == expected


def test_inferred_types():
    document = {
        "id": "a",
        "name": "Oak oar",
        "count": 1,
        "sizes": [1, 1.5],
        "new": True,
        "sold": "1871-01-02",
    }
    document |= {"where": {"lat": 1, "lon": 2}, "mixed": [1, "a"], "empty": []}
    with create_index([document], unknown_fields="infer") as index:
        types = [field.type.name for field in index.schema.fields.values()]
        assert types == ["keyword", "text", "integer", "float", "boolean", "date", "geo_point", "json"]
        assert dict(index.get("a")) == document
        assert search_ids(index, "oak") == ["a"]
        assert index.facets("*:*", "name") == {"Oak oar": 1}


def test_default_values():
    fields = {
        "id": "keyword",
        "stock": {"type": "integer", "default": 0},
        "seller.land": {"type": "keyword", "default": ["UK"], "copy_to": "lands"},
        "lands": {"type": "text", "stored": False},
        "added": {"type": "date", "default": dt.date(1871, 1, 2), "stored": False},
    }
    documents = [{"id": "a", "stock": None}, {"id": "b", "stock": 3, "seller": {"land": "NL"}}]
    with create_index(documents, fields=fields) as index:
        assert dict(index.get("a")) == {"id": "a", "stock": 0, "seller.land": ["UK"]}
        assert dict(index.get("b")) == documents[1]
        assert search_ids(index, "+lands:uk +added:1871 +stock:0") == ["a"]


def test_reindex_keeps_documents_and_copies():
    with add_documents(lp.Index.temporary(CONFIG), DOCUMENTS) as index:
        lp.reindex(index.path, CONFIG)
        assert [dict(hit) for hit in index.search("*:*")] == DOCUMENTS
        assert search_ids(index, "everything:boats") == ["flat"]
        config = copy.deepcopy(CONFIG) | {"unknown_fields": "ignore"}
        del config["fields"]["note"], config["fields"]["seller.address.city"]
        with pytest.raises(lp.ConfigError, match="would lose the field 'note'"):
            lp.reindex(index.path, config, drop=["seller.address.city"])
        lp.reindex(index.path, config | {"unknown_fields": "reject"}, drop=["note", "seller.address.city"])
        assert index.get("nested")["seller"] == {"name": "Vane", "motto_txt": "rowed fast"}
        add_documents(index, [{"id": "direct", "everything": "not stored"}])
        with pytest.raises(lp.ConfigError, match="would lose the field 'everything'"):
            lp.reindex(index.path)


def test_target_copies_only_its_own_values():
    fields = {"id": "keyword", "a": {"type": "text", "copy_to": "b"}, "b": {"type": "text", "copy_to": "c"}}
    with lp.Index.temporary({"fields": fields | {"c": "text"}}) as index:
        with index.writer() as writer:
            writer.add({"id": "1", "a": "oar", "b": "hat"})
        assert [index.count(query) for query in ("b:oar", "c:hat", "c:oar")] == [1, 1, 0]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"a": {"type": "text", "copy_to": "b"}}, "fields.a.copy_to: unknown field 'b'"),
        ({"a": {"type": "text", "copy_to": "a"}}, "cannot be copied to itself"),
        ({"a": {"type": "date", "copy_to": "b"}, "b": "float"}, "cannot be copied"),
        ({"a": {"type": "integer", "default": "soon"}}, "fields.a.default: field 'a' takes an integer"),
        ({"a": {"type": "json", "stored": False}}, "must be stored or indexed"),
        ({"a": {"type": "json", "indexed": True}}, "cannot be indexed"),
        ({"a": {"type": "keyword", "norms": False}}, "only a text field has 'norms'"),
        ({"id": {"type": "keyword", "default": "a"}}, "id_field cannot have a default"),
    ],
)
def test_invalid_configuration(fields, message):
    with pytest.raises(lp.ConfigError, match=message):
        lp.Index.temporary({"fields": fields})


def test_shards_with_different_dynamic_fields():
    config = {
        "dynamic_fields": {"*_txt": {"analyzer": "dialogue", "similarity": "classic"}, "*_i": "integer"}
    }
    documents = [
        {"id": "a", "x_txt": '"Oak," said Tom of the oak oar', "n_i": 2},
        {"id": "b", "y_txt": "oak", "m_i": 5, "x_txt": "ash and oak"},
        {"id": "c", "z_txt": "oak oar", "n_i": 1},
    ]
    shards = [create_index([document], **config) for document in documents]
    with (
        create_index(documents, **config) as single_index,
        lp.MultiSearcher([shards[0], lp.MultiSearcher(shards[1:])]) as union,
    ):
        for query in ["oak", 'z_txt:"oak oar"', "x_txt.narration:oak", "y_txt:*", "m_i:5", "w_txt:oak"]:
            assert list(union.search(query)) == list(single_index.search(query)), query
        assert search_ids(union, sort="n_i") == ["c", "a", "b"]
        assert union.facets("oak", "m_i") == {5: 1}
