import json
import re

import pytest

import lucenepy as lp
from lucenepy.errors import ConfigError
from lucenepy.index.config import load_config

ANALYSIS = {"analyzer": {"lowercased": {"tokenizer": "standard", "filter": ["lowercase"]}}}
EXPECTED_CONFIG = {"analyzers": {"lowercased": {"tokenizer": "standard", "filters": ["lowercase"]}}}


def analyze_terms(conversion, text):
    return [
        token.term for token in lp.Analyzer.from_config(conversion.config["analyzers"]["a"]).analyze(text)
    ]


def convert_component(role, definition):
    analyzer = {"tokenizer": "whitespace", role: "component"}
    return lp.convert_elasticsearch({"analyzer": {"a": analyzer}, role: {"component": definition}})


@pytest.mark.parametrize(
    "settings",
    [
        ANALYSIS,
        {"settings": {"analysis": ANALYSIS}},
        {"books": {"settings": {"index": {"analysis": ANALYSIS}}}},
        {
            "index.analysis.analyzer.lowercased.tokenizer": "standard",
            "index.analysis.analyzer.lowercased.filter": "lowercase",
        },
    ],
)
def test_analysis_section_is_found_in_any_nesting(tmp_path, settings):
    (tmp_path / "index.json").write_text(
        "# books\nPUT /books\n/* all */ // of it\n" + json.dumps(settings, indent="\t"), "utf-8-sig"
    )
    assert lp.convert_file(tmp_path / "index.json") == lp.Conversion(EXPECTED_CONFIG, ())


@pytest.mark.parametrize(
    ("role", "definition", "text", "expected"),
    [
        ("char_filter", {"type": "mapping", "mappings": ["& => and", r"- => \u0020"]}, "a-b &", "a b and"),
        ("char_filter", {"type": "html_strip", "escaped_tags": ["b"]}, "<i>x</i><b>", "x<b>"),
        ("tokenizer", {"type": "pattern", "pattern": "x", "flags": "CASE_INSENSITIVE"}, "aXb", "a b"),
        (
            "tokenizer",
            {"type": "char_group", "tokenize_on_chars": ["digit", "-", "\\n"]},
            "a1b-c\nd",
            "a b c d",
        ),
        ("tokenizer", {"type": "edge_ngram", "token_chars": []}, "abc", "a ab"),
        ("tokenizer", {"type": "path_hierarchy", "delimiter": "-", "replacement": "/"}, "a-b", "a a/b"),
        ("tokenizer", {"type": "uax_url_email"}, "to a@b.org", "to a@b.org"),
        ("tokenizer", {"type": "lowercase"}, "A1b", "a b"),
        ("filter", {"type": "stop", "stopwords": ["_french_", "tea"]}, "le tea the", "the"),
        ("filter", {"type": "stop", "stopwords": "_none_"}, "the", "the"),
        ("filter", {"type": "stemmer", "language": "light_german"}, "Häuser", "Haus"),
        ("filter", {"type": "stemmer", "name": "porter2"}, "generously", "generous"),
        ("filter", {"type": "stemmer"}, "generously", "gener"),
        ("filter", {"type": "stemmer_override", "rules": ["ran, runs => run"]}, "ran runs", "run run"),
        ("filter", {"type": "keep", "keep_words": "a,b"}, "a c", "a"),
        ("filter", {"type": "keep_types", "types": ["word"], "mode": "exclude"}, "a", ""),
        ("filter", {"type": "length", "min": 2}, "a bc", "bc"),
        ("filter", {"type": "limit"}, "a b", "a"),
        ("filter", {"type": "truncate", "length": 2}, "abc", "ab"),
        ("filter", {"type": "pattern_replace", "pattern": "a", "all": False}, "aab", "ab"),
        ("filter", {"type": "pattern_capture", "patterns": ["(a,?)"]}, "ab", "ab a"),
        ("filter", {"type": "delimited_payload", "encoding": "int"}, "a|1", "a"),
        ("filter", {"type": "lowercase", "language": "turkish"}, "I", "ı"),
        ("filter", {"type": "asciifolding", "preserve_original": True}, "é", "e é"),
        ("filter", {"type": "synonym_graph", "synonyms": ["a, b => c"]}, "b", "c"),
        ("filter", {"type": "word_delimiter_graph", "split_on_numerics": False}, "a1-b", "a1 b"),
        ("filter", {"type": "unique"}, "a b a", "a b"),
        ("filter", {"type": "multiplexer", "filters": ["lowercase, porter_stem"]}, "Boats", "Boats boat"),
        ("filter", {"type": "edge_ngram", "side": "back"}, "abc", "c bc"),
        (
            "filter",
            {"type": "dictionary_decompounder", "word_list": ["row", "rowb"]},
            "rowbo",
            "rowbo row rowb",
        ),
        ("filter", {"type": "phonetic", "encoder": "soundex"}, "Smith", "S530"),
        ("filter", {"type": "phonetic", "encoder": "double_metaphone", "max_code_len": 2}, "boats", "PT"),
        ("filter", {"type": "snowball", "language": "german"}, "häuser", "haus"),
        ("char_filter", {"type": "icu_normalizer", "name": "nfkc"}, "Aﬁ", "Afi"),
    ],
)
def test_component_is_converted(role, definition, text, expected):
    conversion = convert_component(role, definition)
    assert conversion.omissions == ()
    assert analyze_terms(conversion, text) == expected.split()


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ({"type": "english"}, "row boat"),
        ({"type": "english", "stopwords": ["rowing"], "stem_exclusion": ["boats"]}, "the boats"),
        ({"type": "standard", "stopwords": "_english_"}, "rowing boats"),
        ({"type": "stop"}, "rowing boats"),
        ({"type": "pattern", "lowercase": False}, "The rowing boats"),
        ({"type": "snowball"}, "row boat"),
        ({"type": "fingerprint", "separator": "+"}, "boats+rowing+the"),
    ],
)
def test_built_in_analyzer_is_converted(definition, expected):
    conversion = lp.convert_elasticsearch({"analyzer": {"a": definition}})
    assert conversion.omissions == ()
    assert analyze_terms(conversion, "The rowing boats") == expected.split()


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ({"type": "hunspell"}, "hunspell"),
        ({"type": "condition", "filter": ["lowercase"]}, "scripts"),
        ({"type": "multiplexer", "filters": ["component"]}, "cannot contain another"),
        ({"type": "stemmer", "language": "lovins"}, "becomes Porter"),
        ({"type": "synonym", "synonyms": ["a, b", "c, , d"]}, "invalid synonyms"),
        ({"type": "stop", "stopwords_path": "../words.txt"}, "outside"),
        ({"type": "stop", "stopwords": "_klingon_"}, "_klingon_"),
        ({"type": "stop", "stopwords_path": "absent.txt"}, "absent.txt"),
        ({"type": "stop", "remove_trailing": False}, "remove_trailing"),
        ({"type": "length", "min": {}}, "min"),
    ],
)
def test_unsupported_filter_is_reported(definition, expected):
    [omission] = convert_component("filter", definition).omissions
    assert expected in omission


def test_synonym_rules_pass_through_the_filters_before_them():
    analyzer = {"tokenizer": "standard", "filter": ["lowercase", "porter_stem", "boats"]}
    boats = {"type": "synonym_graph", "synonyms": ["Rowing-Boats => skiffs"]}
    conversion = lp.convert_elasticsearch({"analyzer": {"a": analyzer}, "filter": {"boats": boats}})
    assert analyze_terms(conversion, "rowed boat") == ["skiff"]


def test_lenient_synonyms_drop_only_stop_words():
    analyzer = {"tokenizer": "standard", "filter": ["stop", "drinks"]}
    drinks = {"type": "synonym_graph", "lenient": True, "synonyms": ["the, char => tea", "tea => the"]}
    conversion = lp.convert_elasticsearch({"analyzer": {"a": analyzer}, "filter": {"drinks": drinks}})
    assert analyze_terms(conversion, "char tea") == ["tea", "tea"]


def test_special_words_round_trip_through_yaml(tmp_path):
    words = ["a\x85b", "null", "~", "\r", "😀", "#", " a"]
    conversion = convert_component("filter", {"type": "stop", "stopwords": words})
    (tmp_path / "converted.yaml").write_text(conversion.to_yaml(), "utf-8")
    assert lp.Analyzer.from_config(tmp_path / "converted.yaml").config["filters"] == [
        {"stop": {"words": words}}
    ]


@pytest.mark.parametrize("type_name", ["ngram", "edge_ngram"])
def test_token_chars_restrict_n_grams_to_words(type_name):
    definition = {"type": type_name, "token_chars": ["letter", "custom"], "custom_token_chars": "+"}
    conversion = convert_component("tokenizer", definition | {"min_gram": 2, "max_gram": 3})
    texts = ["abcd 1 e c++", "", "😀fé-gh"]
    batch = lp.Analyzer.from_config(conversion.config["analyzers"]["a"]).analyze_batch(texts)
    for doc, text in enumerate(texts):
        spans = [
            (start, start + size)
            for word in re.finditer("[a-zé+]+", text)
            for start in range(word.start(), word.end() if type_name == "ngram" else word.start() + 1)
            for size in (2, 3)
            if start + size <= word.end()
        ]
        expected = [(text[start:end], position, start, end) for position, (start, end) in enumerate(spans)]
        assert [token[:4] for token in batch.tokens(doc)] == expected
    assert conversion.omissions == ()


def test_several_analyzers_without_fields_are_a_valid_configuration(tmp_path):
    words = [f"word{number}" for number in range(1000)]
    analyzers = {name: {"type": "stop", "stopwords": words} for name in "ab"}
    yaml_text = lp.convert_elasticsearch({"analyzer": analyzers}).to_yaml()
    (tmp_path / "converted.yaml").write_text(yaml_text)
    assert yaml_text.count("word999") == 1
    assert load_config(tmp_path / "converted.yaml").analyzers["b"].config["filters"][1] == {
        "stop": {"words": words}
    }


def test_mappings_convert_to_a_complete_config(tmp_path):
    (tmp_path / "stop.txt").write_text("no\n")
    (tmp_path / "index.yml").write_text(
        "settings: {analysis: {analyzer: {default: {type: standard, stopwords_path: stop.txt}}}}\n"
        "mappings: {properties: {body: {type: text}, year: {type: short}, at: {type: geo_point}}}\n"
    )
    conversion = lp.convert_file(tmp_path / "index.yml")
    (tmp_path / "converted.yaml").write_text(conversion.to_yaml())
    config = load_config(tmp_path / "converted.yaml")
    assert list(config.schema.fields) == ["body", "year", "at", "id"]
    assert [token.term for token in config.analyzers["default"].analyze("No tea")] == ["tea"]
    assert conversion.omissions == (
        "analyzer default: fields that are not in the mapping use standard instead",
    )


def test_hunspell_dictionary_is_inlined(tmp_path):
    (tmp_path / "hunspell/en").mkdir(parents=True)
    (tmp_path / "hunspell/en/en.aff").write_text("SFX S Y 1\nSFX S 0 s .\n")
    (tmp_path / "hunspell/en/en.dic").write_text("1\nboat/S\n")
    analyzers = {"a": {"tokenizer": "letter", "filter": "stem"}}
    settings = {"analyzer": analyzers, "filter": {"stem": {"type": "hunspell", "locale": "en"}}}
    (tmp_path / "index.json").write_text(json.dumps(settings))
    assert analyze_terms(lp.convert_file(tmp_path / "index.json"), "boats") == ["boat"]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"analysis": ', "line 1"), ("{}", "neither"), ('{"analysis": {"analyzer": []}}', "must be a mapping")],
)
def test_invalid_file_is_rejected(tmp_path, text, message):
    (tmp_path / "index.json").write_text(text)
    with pytest.raises(ConfigError, match=message):
        lp.convert_file(tmp_path / "index.json")
