"""CombinedFieldQuery, and MultiMatchQuery against the same composition of Lucene's queries."""

import random

import pytest

import lucenepy as lp
from lucenepy.analysis.filter_support.word_sets import ENGLISH_STOP_WORDS
from tests.lucene.compare import ROUNDS, assert_same_search
from tests.lucene.corpora import TAGS, WORDS
from tests.lucene.random_queries import draw_similarity

pytestmark = pytest.mark.lucene

TEXT_FIELDS = ["title", "body", "notes", "body.dialogue", "body.narration"]


def test_combined_fields_have_the_same_scores_and_explanations(corpus):
    rng = random.Random(0)
    for _ in range(80 * ROUNDS):
        fields = {
            name: rng.choice([1, 1, 1.5, 2.3, 10]) for name in rng.sample(TEXT_FIELDS, rng.randint(1, 3))
        }
        clauses = [lp.CombinedFieldQuery(word, fields) for word in rng.sample([*WORDS, "absent"], 3)]
        query = rng.choice(
            [
                clauses[0],
                lp.BoostQuery(clauses[0], 2.5),
                lp.BooleanQuery(should=clauses, minimum_should_match=rng.randint(0, 3)),
                lp.BooleanQuery(must=clauses[:2]),
                lp.BooleanQuery(must=clauses[0], must_not=clauses[1]),
                lp.CombinedFieldQuery(rng.choice(TAGS), {"tag": 2, "id": 1}),
            ]
        )
        assert_same_search(corpus.index, corpus.lucene_index, query, rng.choice([None, draw_similarity(rng)]))


@pytest.mark.parametrize("mode", ["best_fields", "cross_fields", "combined_fields"])
def test_multi_match_has_the_same_scores_and_explanations(corpus, mode):
    rng = random.Random(mode)
    # Without stop words, and words so frequent that Lucene's blended idf is negative in the dialogue.
    words = [word for word in WORDS[2:] if word != "of"]
    for _ in range(50 * ROUNDS):
        query = lp.MultiMatchQuery(
            " ".join(rng.sample(words, rng.randint(1, 5))),
            {name: rng.choice([1, 2, 3.5]) for name in rng.sample(["title", "body", "body.dialogue"], 2)},
            mode=mode,
            minimum_should_match=rng.choice([1, 2, 3, "100%"]),
            tie_breaker=rng.choice([0, 0.1, 0.7]),
            phrase_boost=rng.choice([0, 0, 2]),
        )
        assert_same_search(corpus.index, corpus.lucene_index, query)


@pytest.mark.parametrize("mode", ["best_fields", "cross_fields", "combined_fields"])
def test_fuzziness_and_prefix_have_the_same_scores_and_explanations(corpus, mode):
    rng = random.Random(mode)
    words = [word for word in WORDS[2:] if len(word) > 2]
    for _ in range(50 * ROUNDS):
        typed_words = [
            rng.choice([word, word, word[:-1] + "x", word[1] + word[0] + word[2:]])
            for word in rng.sample(words, rng.randint(1, 4))
        ]
        options = rng.choice(
            [{"fuzziness": "auto"}, {"fuzziness": 1, "prefix_last": True}, {"prefix_last": True}]
        )
        if "prefix_last" in options:
            typed_words[-1] = typed_words[-1][: rng.randint(1, 4)]
        if len(set(typed_words) - set(ENGLISH_STOP_WORDS)) < len(typed_words):
            continue
        query = lp.MultiMatchQuery(
            " ".join(typed_words),
            {name: rng.choice([1, 2, 3.5]) for name in rng.sample(["title", "body", "body.dialogue"], 2)},
            mode=mode,
            minimum_should_match=rng.choice([1, 2, "100%"]),
            tie_breaker=rng.choice([0, 0.1]),
            phrase_boost=rng.choice([0, 0, 2]),
            **options,
        )
        assert_same_search(corpus.index, corpus.lucene_index, query)
