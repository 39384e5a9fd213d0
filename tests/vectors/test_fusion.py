"""The fusion queries, against fusing the results of separate searches."""

from collections import defaultdict

import pytest

import lucenepy as lp
from tests.support.vectors import build_index, create_config, create_documents, draw_vectors

DOCUMENTS = create_documents(draw_vectors(150))
NEAREST = lp.KnnFloatVectorQuery("embedding", draw_vectors(1, seed=1)[0], 30)
PART_LISTS = [
    ["oar", NEAREST],
    ["oar boat", "oars~ -colour:green", "absent", "size:[10 TO 40]", "-oar"],
    [lp.MultiMatchQuery("oar boat", ["body"]), lp.ReciprocalRankFusionQuery(['"oar oar"', NEAREST])],
]
HYBRID = lp.ReciprocalRankFusionQuery(["oar", NEAREST], window_size=20)


@pytest.fixture(scope="module")
def index():
    return build_index(create_config(), DOCUMENTS)


def get_scores(searcher, query, **options):
    return {hit.id: hit.score for hit in searcher.search(query, 1000, **options)}


def fuse_separate_searches(index, query, **options):
    totals = defaultdict(float)
    for number, part in enumerate(query.queries):
        hits = index.search(part, query.window_size, **options)
        for rank, hit in enumerate(hits, 1):
            if isinstance(query, lp.ReciprocalRankFusionQuery):
                totals[hit.id] += 1 / (query.rank_constant + rank)
            else:
                minimum = hits[-1].score if query.normalization == "min_max" else 0
                divisor = hits[0].score - minimum
                totals[hit.id] += query.weights[number] * ((hit.score - minimum) / divisor if divisor else 1)
    return dict(totals)


@pytest.mark.parametrize(
    "options",
    [{}, {"filter": "colour:red"}, {"filter": ["size:[0 TO 90]", "-colour:red"], "similarity": "legacy"}],
)
@pytest.mark.parametrize("parts", PART_LISTS)
def test_scores_counts_and_explanations(index, parts, options):
    for query in (
        lp.ReciprocalRankFusionQuery(parts, 5, 20),
        lp.WeightedSumFusionQuery(parts, window_size=45),
        lp.WeightedSumFusionQuery(parts, range(len(parts)), "max", 20),
    ):
        expected = fuse_separate_searches(index, query, **options)
        assert get_scores(index, query, **options) == pytest.approx(expected, rel=1e-6)
        assert index.count(query, **options) == len(expected)
        assert sum(index.facets(query, "colour", **options).values()) == len(expected)
        for hit in index.search(query, 3, **options):
            explanation = hit.explain()
            assert explanation.value == hit.score
            assert sum(part.value for part in explanation.details) == pytest.approx(hit.score)


def test_filter_reaches_a_nested_fusion(index):
    expected = get_scores(index, HYBRID, filter="colour:red")
    boosted = lp.BoostQuery(HYBRID, 2) | lp.TermQuery("body", "absent")
    assert get_scores(index, boosted, filter="colour:red") == {
        key: 2 * score for key, score in expected.items()
    }
    assert all(hit.explain().value == hit.score for hit in index.search(boosted))
    assert get_scores(index, "boat", filter=HYBRID).keys() == get_scores(index, HYBRID).keys()


def test_strings_are_parsed_with_the_search_options(index):
    query = lp.ReciprocalRankFusionQuery(["red (", lp.ReciprocalRankFusionQuery(["blue"])])
    assert index.facets(query, "colour", default_fields="colour", lenient=True) == {"blue": 50, "red": 50}
    with pytest.raises(lp.QuerySyntaxError):
        index.search(query)


def test_explanation_has_each_rank_and_the_explanation_of_its_query(index):
    [third] = index.search("oar", 1, 2)
    lexical, _ = index.explain(HYBRID, third.id).details
    constant, rank = lexical.details
    assert (constant.value, rank.value, rank.details) == (60, 3, (third.explain(),))
    assert not index.explain(HYBRID, "20").is_match  # it has neither the word nor a vector


def test_only_lexical_parts_are_highlighted(index):
    hits = index.search(HYBRID, 100, filter="boat")
    assert {hit["body"].count("oar") for hit in hits} == {0, 1, 2, 3}
    for hit in hits:
        assert len(hit.highlights("body")) == hit["body"].count("oar")
        assert bool(hit.snippets("body")) == ("oar" in hit["body"])


def test_within_applies_before_the_windows():
    config = {"fields": {"id": "keyword", "title": "text", "body": "text"}}
    documents = [{"id": "outside", "body": "tea"}] + [
        {"id": body, "title": "tea", "body": lp.AnnotatedText(body, {"speaker": [(0, 3, "Ada")]})}
        for body in ("tea and cake", "and tea")
    ]
    with lp.Index.temporary(config) as index:
        with index.writer() as writer:
            writer.add_all(documents)
        query = lp.ReciprocalRankFusionQuery(["tea", lp.TermQuery("body", "tea")], window_size=2)
        assert get_scores(index, query, within={"speaker": "Ada"}) == pytest.approx({"tea and cake": 2 / 61})
        assert index.count(query, within={"speaker": "Ada"}) == 1


def test_multi_searcher_has_global_ranks(index):
    shards = [build_index(create_config(), part, 1) for part in (DOCUMENTS[:40], DOCUMENTS[40:])]
    assert list(get_scores(lp.MultiSearcher(shards), HYBRID).items()) == list(
        get_scores(index, HYBRID).items()
    )
    assert get_scores(lp.Index.temporary(create_config()), HYBRID) == {}


def test_cursor_survives_commits_that_keep_the_windows():
    index = build_index(create_config(), DOCUMENTS, 1)
    expected, cursor = [hit.id for hit in index.search(HYBRID, offset=5)], index.search(HYBRID, 5).cursor
    with index.writer() as writer:
        writer.add({"id": "unrelated", "body": "mill"})
    assert [hit.id for hit in index.search(HYBRID, after=cursor)] == expected
    with index.writer() as writer:
        writer.add({"id": "best", "embedding": NEAREST.target})
    with pytest.raises(lp.ArgumentError, match="start at the first page"):
        index.search(HYBRID, after=cursor)
    tied = lp.ReciprocalRankFusionQuery([lp.MatchAllDocsQuery()])
    cursor = index.search(tied).cursor
    with index.writer() as writer:
        writer.delete("0")
    with pytest.raises(lp.ArgumentError, match="start at the first page"):
        index.search(tied, after=cursor)


@pytest.mark.parametrize(
    ("query_type", "arguments", "message"),
    [
        (lp.ReciprocalRankFusionQuery, ["oar"], "queries must be a list"),
        (lp.ReciprocalRankFusionQuery, [[]], "at least one query"),
        (lp.ReciprocalRankFusionQuery, [["oar", 1]], r"queries\[1\]"),
        (lp.ReciprocalRankFusionQuery, [["oar"], 0], "rank_constant"),
        (lp.ReciprocalRankFusionQuery, [["oar"], 60, 0], "window_size"),
        (lp.WeightedSumFusionQuery, [["oar"], [1, 2]], "one number for each"),
        (lp.WeightedSumFusionQuery, [["oar"], [float("nan")]], r"weights\[0\]"),
        (lp.WeightedSumFusionQuery, [["oar"], None, "z"], "normalization"),
    ],
)
def test_invalid_arguments_are_rejected(query_type, arguments, message):
    with pytest.raises(lp.ArgumentError, match=message):
        query_type(*arguments)
