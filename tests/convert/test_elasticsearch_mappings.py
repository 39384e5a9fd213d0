"""Elasticsearch's mappings, checked by indexing and searching."""

import pytest

import lucenepy as lp
from lucenepy.index.config import load_config


def convert_properties(properties, settings=None, **mappings):
    conversion = lp.convert_elasticsearch(
        {"settings": settings or {}, "mappings": {"properties": properties, **mappings}}
    )
    load_config(conversion.config)
    return conversion


def search_document(conversion, document, *queries):
    """Return the stored form of `document`, and those of `queries` that match it."""
    with lp.Index.temporary(conversion.config) as index:
        with index.writer() as writer:
            writer.add({"id": "1", **document})
        return dict(index.get("1")), [query for query in queries if index.count(query)]


def test_objects_multi_fields_and_copies_are_searchable():
    raw = {"raw": {"type": "keyword"}, "stem": {"type": "text", "analyzer": "english"}}
    conversion = convert_properties(
        {
            "seller": {"properties": {"name": {"type": "text", "fields": raw, "copy_to": ["all", "extra"]}}},
            "all": {"type": "text", "fields": raw},
        }
    )
    document = {"seller": {"name": "Rowing Club"}}
    queries = [
        'seller.name.raw:"Rowing Club"',
        "seller.name.stem:rows",
        "all:club",
        "all.stem:rows",
        "extra:club",
    ]
    stored, matches = search_document(conversion, document, *queries, "all:rows")
    assert (stored, matches, conversion.omissions) == ({"id": "1", **document}, queries, ())


@pytest.mark.parametrize(
    ("properties", "expected"),
    [({}, "id"), ({"id": {"type": "long"}}, "id"), ({"id": {"type": "text"}}, "_id")],
)
def test_mapping_gets_an_id_field(properties, expected):
    conversion = convert_properties({"body": {"type": "text"}, **properties})
    assert load_config(conversion.config).schema.id_field == expected


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"type": "text", "norms": False}, {"type": "text", "analyzer": "standard", "norms": False}),
        ({"type": "keyword", "index": False}, {"type": "keyword", "indexed": False}),
        ({"type": "long", "index": False, "doc_values": True}, {"type": "integer"}),
        ({"type": "string", "index": "not_analyzed"}, {"type": "keyword"}),
        ({"type": "constant_keyword", "value": "a"}, {"type": "keyword", "default": "a"}),
        ({"type": "date", "format": "yyyy-MM-dd||strict_date_optional_time"}, {"type": "date"}),
        ({"type": "geo_point"}, {"type": "geo_point"}),
        ({"enabled": False}, {"type": "json"}),
        (
            {"type": "icu_collation_keyword", "language": "de", "country": "DE", "index": False},
            {"type": "keyword", "collation": {"locale": "de_DE"}},
        ),
        ({"type": "dense_vector", "dims": 3}, {"type": "vector", "dimensions": 3, "similarity": "cosine"}),
        (
            {"type": "knn_vector", "dimension": 3, "method": {"space_type": "innerproduct"}},
            {"type": "vector", "dimensions": 3, "similarity": "maximum_inner_product"},
        ),
    ],
)
def test_field_is_converted(field, expected):
    conversion = convert_properties({"a": field})
    assert (conversion.config["fields"]["a"], conversion.omissions) == (expected, ())


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"type": "long", "null_value": 0}, "null_value becomes default"),
        ({"type": "date", "format": "epoch_millis"}, "ISO 8601"),
        ({"type": "nested", "properties": {"b": {"type": "long"}}}, "different objects"),
        ({"type": "geo_shape"}, "values are stored"),
        ({"type": "alias", "path": "b"}, "left out"),
        ({"type": "ip"}, "compared as strings"),
        ({"type": "dense_vector"}, "left out"),
        ({"type": "text", "analyzer": "ik_smart"}, "standard replaces it"),
        ({"type": "text", "position_increment_gap": -1}, "position_increment_gap is left out"),
    ],
)
def test_difference_is_reported(field, expected):
    [omission] = convert_properties({"a": field}).omissions
    assert expected in omission


def test_normalizer_applies_to_values_and_queries():
    conversion = convert_properties({"a": {"type": "keyword", "normalizer": "lowercase"}})
    assert search_document(conversion, {"a": "New York"}, 'a:"NEW york"', "a:new")[1] == ['a:"NEW york"']


def test_dynamic_templates_become_patterns():
    templates = [
        {"names": {"path_match": "name.*", "mapping": {"type": "text", "analyzer": "english"}}},
        {"codes": {"match": "code_*", "match_mapping_type": "string", "mapping": {"type": "keyword"}}},
        {"strings": {"match_mapping_type": "string", "mapping": {"type": "keyword"}}},
    ]
    conversion = convert_properties(
        {"name": {"dynamic": True}}, dynamic="strict", dynamic_templates=templates
    )
    document = {"name": {"en": "Boats"}, "code_a": "X 1", "item": {"code_b": "Y"}}
    queries = ["name.en:boat", 'code_a:"X 1"', "item.code_b:Y"]
    assert search_document(conversion, document, *queries)[1] == queries
    assert [omission.partition(":")[0] for omission in conversion.omissions] == ["template strings"]


def test_ignore_above_accepts_a_text_that_is_too_long_for_a_term():
    keyword = {"keyword": {"type": "keyword", "ignore_above": "5"}}
    conversion = convert_properties({"a": {"type": "text", "fields": keyword}})
    document = {"a": ["oar " * 20_000, "boat", "rowing"]}
    queries = "a:oar", "a.keyword:boat", "a.keyword:rowing"
    assert search_document(conversion, document, *queries)[1] == ["a:oar", "a.keyword:boat"]
    assert not conversion.omissions


def test_templates_have_properties_and_multi_fields():
    code = {"type": "text", "fields": {"raw": {"type": "keyword"}}}
    template = {
        "path_match": "ids.*",
        "match_mapping_type": "object",
        "mapping": {"properties": {"code": code}},
    }
    conversion = convert_properties({}, dynamic_templates=[{"ids": template}])
    document = {"ids": {"doi": {"code": "Red Oar"}}}
    queries = ["ids.doi.code:oar", 'ids.doi.code.raw:"Red Oar"']
    assert search_document(conversion, document, *queries) == ({"id": "1", **document}, queries)
    assert not conversion.omissions


def test_dynamic_object_does_not_hide_a_shorter_template():
    template = {"path_match": "*title.*", "mapping": {"type": "text"}}
    conversion = convert_properties(
        {"short_title": {"dynamic": True}}, dynamic=False, dynamic_templates=[{"titles": template}]
    )
    queries = ["short_title.en:oar"]
    assert search_document(conversion, {"short_title": {"en": "Red Oar"}}, *queries)[1] == queries


def test_dynamic_object_of_a_strict_mapping_is_searchable():
    conversion = convert_properties({"title": {"dynamic": True}, "raw": {"dynamic": False}}, dynamic="strict")
    document = {"title": {"en": "Red Oar"}, "raw": {"note": "hat"}}
    assert search_document(conversion, document, "title.en:oar", "hat")[1] == ["title.en:oar"]
    assert [omission.partition(":")[0] for omission in conversion.omissions] == ["field title"]


@pytest.mark.parametrize(
    ("dynamic", "expected"), [(True, ["analyzer default", "mappings date_detection"]), (False, [])]
)
def test_settings_for_unknown_fields_are_reported_only_if_they_apply(dynamic, expected):
    settings = {"analysis": {"analyzer": {"default": {"type": "english"}}}}
    conversion = convert_properties(
        {}, settings, dynamic=dynamic, date_detection=False, numeric_detection=False
    )
    assert [omission.partition(":")[0] for omission in conversion.omissions] == expected


@pytest.mark.parametrize("is_nested", [False, True])
def test_default_field_becomes_default_fields(is_nested):
    names = ["code^2", "name.*", "day"]
    settings = (
        {"index": {"query": {"default_field": names}}} if is_nested else {"index.query.default_field": names}
    )
    types = {"code": "keyword", "name.first": "text", "note": "text", "day": "date"}
    conversion = convert_properties({name: {"type": types[name]} for name in types}, settings)
    document = {"code": "X1", "name": {"first": "Ann"}, "note": "hat"}
    assert search_document(conversion, document, "X1", "ann", "hat")[1] == ["X1", "ann"]
    assert conversion.omissions == (
        "default_field day: left out; it is not an indexed text or keyword field",
    )


@pytest.mark.parametrize(("dynamic", "expected"), [(True, "infer"), ("false", "store"), ("strict", "reject")])
def test_dynamic_decides_on_unknown_fields(dynamic, expected):
    conversion = convert_properties({"a": {"type": "text"}}, dynamic=dynamic)
    assert load_config(conversion.config).schema.unknown_fields == expected


def test_fields_excluded_from_the_source_are_not_stored():
    properties = {"a": {"properties": {"b": {"type": "text"}}}, "c": {"type": "text"}}
    conversion = convert_properties(properties, _source={"excludes": ["a"]})
    stored, matches = search_document(conversion, {"a.b": "oar", "c": "hat"}, "a.b:oar")
    assert (stored, matches) == ({"id": "1", "c": "hat"}, ["a.b:oar"])


def test_similarities_are_converted():
    dfr = {"type": "DFR", "basic_model": "g", "after_effect": "l", "normalization": "h2"}
    similarities = {"default": {"type": "BM25", "b": "0.3"}, "custom": dfr | {"normalization.h2.c": "3.0"}}
    fields = {name: {"type": "text", "similarity": name} for name in ("custom", "boolean")}
    conversion = convert_properties(fields, {"index": {"similarity": similarities}})
    assert (conversion.config["similarity"], conversion.omissions) == ({"bm25": {"b": 0.3}}, ())
    assert conversion.config["fields"]["boolean"]["similarity"] == "boolean"
    assert conversion.config["fields"]["custom"]["similarity"] == {
        "dfr": {"basicModel": "G", "afterEffect": "L", "normalization": "H2", "c": 3}
    }


def test_type_name_of_old_versions_is_removed():
    conversion = lp.convert_elasticsearch({"mappings": {"book": {"properties": {"a": {"type": "long"}}}}})
    assert list(conversion.config["fields"]) == ["a", "id"]
