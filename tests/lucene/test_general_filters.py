"""The general token filters against Lucene's, and the completeness of the registered components."""

import os
import random
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

import lucenepy as lp
from lucenepy.config.parameters import fold_name
from lucenepy.registry import registry
from lucenepy.testing import random_texts
from tests.lucene.compare import ROUNDS, assert_same_search, assert_same_tokens
from tests.lucene.index import make_parsed_query
from tests.lucene.jvm import build_class_path, find_jdk
from tests.support.analysis import replace_supplementary
from tests.support.random_chains import list_built_in_components, make_random_entry

pytestmark = pytest.mark.lucene

UNIMPLEMENTED_FACTORIES = {
    ("filter", "daterecognizer"),
    ("filter", "word2vecsynonym"),
    ("tokenizer", "wikipedia"),
}
FACTORY_TYPES = {"char_filter": "CharFilter", "tokenizer": "Tokenizer", "filter": "TokenFilter"}
FILTERS = {
    component.name: component for component in list_built_in_components() if component.role == "filter"
}
FILTER_NAMES = """
    capitalization caseFolding codepointCount concatenateGraph dropIfFlagged fingerprint fixBrokenOffsets
    fixedShingle hyphenatedWords limitTokenOffset limitTokenPosition minHash numericPayload patternTyping
    protectedTerm synonym tokenOffsetPayload typeAsPayload typeAsSynonym wordDelimiter
""".split()  # noqa: SIM905
# These give a filter holes, graphs, stacked tokens, flags and empty terms.
UPSTREAM_NAMES = [
    "stop",
    "synonymGraph",
    "wordDelimiterGraph",
    "keywordRepeat",
    "patternTyping",
    "patternReplace",
]
WORDS = ["the", "a", "of", "out", "boats", "Running", "co-", "x-y", "12", "and", "Wi-Fi4's", "-", "a.b"]
WEIGHTED_SYNONYMS = ["tea => tea, chai|0.5", "mint => green|0.5 herb|0.8, mint|0.9", "cup => mug|0.25"]


def test_every_factory_of_the_jar_is_registered():
    jar_directory = Path(build_class_path("lucene10").removesuffix("*").rpartition(os.pathsep)[2])
    [jar] = jar_directory.glob("lucene-analysis-common-*.jar")
    expected = set()
    for role, factory_type in FACTORY_TYPES.items():
        service = zipfile.Path(jar, f"META-INF/services/org.apache.lucene.analysis.{factory_type}Factory")
        classes = re.findall(r"(?m)^org\S+", service.read_text(encoding="utf-8"))
        command = [find_jdk() / "javap", "-constants", "-cp", jar, *classes]
        names = re.findall(r' NAME = "(\w+)"', subprocess.check_output(command, text=True))
        assert len(names) == len(classes) > 0
        expected |= {(role, fold_name(name)) for name in names}
    registered = {(component.role, fold_name(component.name)) for component in registry.list_components()}
    assert sorted(expected - registered) == sorted(UNIMPLEMENTED_FACTORIES)


@pytest.mark.parametrize("name", FILTER_NAMES)
def test_filter_after_other_filters(lucene, name):
    rng = random.Random(name)
    for seed in range(12 * ROUNDS):
        filters = [
            make_random_entry(rng, FILTERS[upstream]) for upstream in rng.sample(UPSTREAM_NAMES, seed % 3)
        ]
        filters.append(make_random_entry(rng, FILTERS[name]))
        filters[-1][name].pop("maxGraphExpansions", None)  # Lucene also uses it as a work limit
        chain = {
            "tokenizer": rng.choice(["whitespace", "whitespace", "standard", "keyword"]),
            "filters": filters,
        }
        texts = random_texts(seed, 5, max_words=5)
        texts += [" ".join(rng.choices(WORDS, k=rng.randint(0, 8))) for _ in range(8)]
        if re.search("Offset|wordDelimiter", str(chain)):  # Lucene's offsets are in UTF-16 code units
            texts = replace_supplementary(texts, "x")
        assert_same_tokens(lucene, chain, texts)
        if not name.startswith("limitToken"):
            batch = lp.Analyzer.from_config(chain).analyze_batch(texts)
            expected = [tokens.positions for tokens in lucene.analyze(chain, texts)]
            assert batch.position_counts.tolist() == expected, chain


def test_case_folding_of_every_character(lucene):
    text = "".join(chr(code_point) for code_point in range(0x1F000) if code_point >> 11 != 0x1B)
    assert_same_tokens(lucene, {"tokenizer": "keyword", "filters": ["caseFolding"]}, [text])


def test_min_hash_of_repeated_tokens(lucene):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=40)) for _ in range(30)]
    parameters = {"hashCount": 2, "bucketCount": 2, "hashSetSize": 3}
    assert_same_tokens(lucene, {"tokenizer": "whitespace", "filters": [{"minHash": parameters}]}, texts)


@pytest.mark.parametrize(
    "parameters",
    [
        {
            "wrappedFilters": "truncate-a,reverseString,truncate-b",
            "truncate-a.prefixLength": 4,
            "TRUNCATE-b.prefixLength": 2,
        },
        {"wrappedFilters": "shingle"},
        {"wrappedFilters": "stop,typeAsPayload"},
        {"wrappedFilters": "wordDelimiterGraph", "wordDelimiterGraph.catenateAll": 1},
        {"wrappedFilters": "synonymGraph", "synonymGraph.synonyms": ["of, out of", "co- a => plus"]},
    ],
)
def test_protected_term_with_wrapped_filters(lucene, parameters):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(WORDS, k=rng.randint(0, 8))) for _ in range(60)]
    protection = {"protectedTerm": {"protected": ["the", "boats", "x-y"], **parameters}}
    assert_same_tokens(lucene, {"tokenizer": "whitespace", "filters": [protection]}, texts)


@pytest.mark.parametrize("filters", [[], [{"synonymGraph": {"synonyms": WEIGHTED_SYNONYMS}}]])
def test_boosts_reach_parsed_queries(lucene, filters):
    rng = random.Random(0)
    analyzers = {
        "plain": {"tokenizer": "whitespace"},
        "boosted": {"tokenizer": "whitespace", "filters": [*filters, "delimitedBoost"]},
    }
    fields = {
        "id": {"type": "keyword"},
        "body": {"type": "text", "analyzer": "plain", "search_analyzer": "boosted"},
    }
    config = {"analyzers": analyzers, "fields": fields, "id_field": "id", "default_fields": ["body"]}
    terms = ["tea", "chai", "mint", "green", "herb", "mug", "pot"]
    documents = [
        {"id": str(number), "body": " ".join(rng.choices(terms, k=rng.randint(1, 9)))} for number in range(40)
    ]
    lucene_index = lucene.create_index(config, documents)
    with lp.Index.temporary(config) as index:
        with index.writer() as writer:
            writer.add_all(documents)
        for _ in range(50):
            text = " ".join(
                rng.choices(["tea", "mint", "cup", "pot", "pot|2.5", "herb|0.3"], k=rng.randint(1, 3))
            )
            text = rng.choice([text, f'"{text}"'])
            assert index.parse(text).to_string("") == lucene_index.to_string(make_parsed_query(text, "body"))
            assert_same_search(index, lucene_index, text, explain=1, explain_miss=False)
