"""MultiMatchQuery, and AND over fields with different analyzers."""

import pickle
import random

import pytest

import lucenepy as lp
from lucenepy.search.search_box.minimum_should_match import count_required_words
from lucenepy.search.search_box.planner import collect_grouped_query
from tests.lucene import corpora
from tests.support.query_strings import ROUNDS, generate_syntax_fragments

MODES = ["best_fields", "cross_fields", "combined_fields"]


def find_ids(index, text, fields=None, **options):
    query = lp.MultiMatchQuery(text, fields, **{"minimum_should_match": "100%"} | options)
    ids = [hit["id"] for hit in index.search(query)]
    assert index.count(query) == len(ids)
    return ids


def get_ranking(hits):
    return [(hit["id"], hit.score) for hit in hits]


@pytest.mark.parametrize("mode", MODES[1:])
@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("the lord of the rings", None, ["rings"]),
        ("orme running shoe", None, ["shoes"]),
        ('lord AND -rings: ("unwin', None, ["rings"]),
        ("the", None, ["cell"]),
        ("batteries tv", ["title", "notes"], ["cell"]),
        ("lord 1954 faber", ["title", "brand", "year"], ["flies"]),
        ("rings 2020-03-01", ["title", "added"], ["rings"]),
        ("New York", ["title", "city"], ["flies"]),
        ("lord 1954", ["year"], []),
        ("shoes morning", ["title", "body.dialogue"], ["swap"]),
        ("shoes heron", ["title", "body.dialogue"], []),
        ("shoes heron", ["title", "body.narration"], ["swap"]),
    ],
)
def test_each_word_matches_in_some_field(index, mode, text, fields, expected):
    assert find_ids(index, text, fields, mode=mode) == expected


def test_best_fields_requires_the_words_in_one_field(index):
    assert find_ids(index, "orme running", mode="best_fields") == []
    assert find_ids(index, "the lord of the rings", mode="best_fields") == ["rings"]
    assert find_ids(index, "nothing 1954", ["title", "year"], mode="best_fields") == []


@pytest.mark.parametrize("mode", MODES)
def test_phrase_boost_fuzziness_and_prefix(index, mode):
    assert find_ids(index, "shoes for running", mode=mode) == ["shoes", "swap"]
    assert find_ids(index, "shoes for running", mode=mode, phrase_boost=2) == ["swap", "shoes"]
    assert find_ids(index, "lrod rings", mode=mode) == []
    assert find_ids(index, "lrod rings", mode=mode, fuzziness="auto") == ["rings"]
    assert find_ids(index, "lord of the RI", mode=mode, prefix_last=True) == ["rings"]
    assert find_ids(index, "lord of the ri ", mode=mode, prefix_last=True) == []
    assert find_ids(index, "New Y", ["title", "city"], mode=mode, prefix_last=True) == ["flies"]
    assert find_ids(index, "or", ["brand", "title"], mode=mode, prefix_last=True) == ["shoes"]


@pytest.mark.parametrize("mode", MODES)
def test_prefix_matches_the_stem_of_a_stored_word(index, mode):
    for typed in ["shoes for running"[:length] for length in range(len("shoes for r"), 18)]:
        assert find_ids(index, typed, ["title"], mode=mode, prefix_last=True) == ["shoes", "swap"], typed
    for fields in (["title"], ["title", "city"]):
        assert find_ids(index, "rechargeable Batterie", fields, mode=mode, prefix_last=True) == ["cell"]
    # `run` and `lord` are indexed, but no stored word for them starts like these.
    assert find_ids(index, "runw", mode=mode, prefix_last=True) == []
    assert find_ids(index, "lordi", mode=mode, prefix_last=True) == []
    [hit] = index.search(lp.MultiMatchQuery("rechargea", mode=mode, prefix_last=True))
    assert "Rechargeable</" in hit.snippets("title")[0].html()


@pytest.mark.parametrize("mode", MODES)
def test_matches_are_highlighted(index, mode):
    [hit] = index.search(lp.MultiMatchQuery("morning heron", ["title", "body.dialogue"], mode=mode))
    assert hit.snippets("body")[0].html().count("morning</") == 1
    assert "heron</" not in hit.snippets("body")[0].html()


@pytest.mark.parametrize("mode", MODES)
def test_no_text_fails(index, mode):
    rng, fields = random.Random(mode), list(index.schema.fields)
    texts = [
        "",
        " \n",
        "?!",
        "the of",
        "\ud800 lord\0",
        "9" * 5000,
        "nan inf -0 1e999",
        "é" * 10**6,
        "tv " * 700,
    ]
    texts += [
        " ".join(f"lord{letter}{number}" for number in range(80) for letter in "abcdefghijklmnop"),
        "lotr-" * 300,
    ]
    cases = [(text, fields) for text in texts]
    cases += [(generate_syntax_fragments(rng), rng.sample(fields, 2)) for _ in range(40 * ROUNDS)]
    for text, names in cases:
        options = rng.choice([{}, {"fuzziness": 2, "prefix_last": True, "phrase_boost": 1}])
        query = lp.MultiMatchQuery(text, names, mode=mode, **options)
        assert len(index.search(query, filter="*:* -id:x")) == index.count(query | query)
    assert find_ids(index, "rings " + texts[-2], mode=mode, minimum_should_match=1) == ["rings"]


@pytest.mark.parametrize(
    ("specification", "expected"),
    [
        ("3", [1, 2, 3, 3, 3]),
        ("0", [1, 1, 1, 1, 1]),
        ("-2", [1, 1, 1, 3, 8]),
        ("75%", [1, 1, 2, 3, 7]),
        ("-25%", [1, 2, 3, 4, 8]),
        ("3<90%", [1, 2, 3, 4, 9]),
        ("2<-25% 9 < -3", [1, 2, 3, 4, 7]),
    ],
)
def test_minimum_should_match_has_solr_forms(specification, expected):
    specification = lp.MultiMatchQuery("", minimum_should_match=specification).minimum_should_match
    assert [count_required_words(specification, count) for count in (1, 2, 3, 5, 10)] == expected


def test_invalid_arguments_are_named(index):
    for options in [{"minimum_should_match": "3<"}, {"mode": "x"}, {"fuzziness": 3}, {"fields": []}]:
        with pytest.raises(lp.ArgumentError, match=next(iter(options))):
            lp.MultiMatchQuery("tea", **options)
    with pytest.raises(lp.ArgumentError, match="weight of 'title'"):
        lp.CombinedFieldQuery("tea", {"title": 0.5})
    with pytest.raises(lp.QueryError, match="mixes text and keyword"):
        index.search(lp.CombinedFieldQuery("tea", ["title", "city"]))
    query = lp.MultiMatchQuery("tea", {"title": 2})
    assert pickle.loads(pickle.dumps(query)) == query


@pytest.mark.parametrize("mode", MODES)
def test_kernel_equals_exhaustive_scoring_and_pages_agree(mode):
    rng, planned_count = random.Random(mode), 0
    config = corpora.CONFIG | {"fields": corpora.CONFIG["fields"] | {"notes": {"analyzer": "english"}}}
    with corpora.build_fragmented_index(config, corpora.draw_documents(3, 1500)) as index:
        for _ in range(60 * ROUNDS):
            names = rng.sample(
                ["title", "body", "notes", "body.dialogue", rng.choice(["tag", "year"])], rng.randint(1, 3)
            )
            query = lp.MultiMatchQuery(
                " ".join(rng.choices([*corpora.WORDS, "the", "of", "poem", "absent"], k=rng.randint(1, 6))),
                {name: rng.choice([0.3, 1, 1, 2.7]) for name in names},
                mode=mode,
                minimum_should_match=rng.choice([1, 2, "75%", "100%"]),
                tie_breaker=rng.choice([0, 0.3]),
            )
            options, limit = rng.choice([{}, {"filter": "year:[1800 TO 1815]"}]), rng.choice([1, 5, 40])
            planned_count += collect_grouped_query(index.searcher().context, query, 1) is not None
            expected = get_ranking(index.collect(query, lp.TopScoreDocCollector(2 * limit), **options))
            hits = index.search(query, limit, **options)
            assert get_ranking(hits) == expected[:limit], query
            if hits:
                assert get_ranking(index.search(query, limit, after=hits[-1], **options)) == expected[limit:]
    assert planned_count > 25 * ROUNDS


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("the lord of the rings", ["title", "brand"], {"rings"}),
        ("the AND lord AND rings", ["title", "brand"], {"rings"}),
        ("the unwin rings -flies", ["title", "brand"], {"rings"}),
        ("the -flies", ["title", "brand"], {"cell"}),
        ("2020-03-01", ["title", "added"], {"rings"}),
        ("New York", ["title", "city"], {"flies"}),
        ("York shoes", ["title", "city"], {"shoes"}),
        ("batteries tv", ["title", "notes"], {"cell"}),
    ],
)
def test_classic_conjunction_aligns_the_fields(index, text, fields, expected):
    assert {
        hit["id"] for hit in index.search(text, default_fields=fields, default_operator="AND")
    } == expected


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000,
        "(" * 900 + "lord" + ")" * 900,
        "lord + a | " * 3000,
        "w " * 9000,
        "x" * 300 + "~",
        "\ud800*",
    ],
    ids=range(6),
)
def test_simple_parser_truncates_instead_of_failing(index, text):
    query = lp.SimpleQueryParser(index.schema, ["title", "brand", "year"]).parse(f"flies | {text}")
    assert "flies" in [hit["id"] for hit in index.search(query, filter="year:1954")]
