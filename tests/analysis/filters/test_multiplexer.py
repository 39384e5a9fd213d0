"""The filters multiplexer and unique, beside token-by-token implementations."""

import random

import pytest

import lucenepy as lp

WORDS = ["The", "the", "rowing", "Boats", "boats", "wi-fi", "st", "é"]
BRANCHES = [
    ["lowercase"],
    ["lowercase", "stop", "porterStem"],
    ["wordDelimiter"],
    [{"synonym": {"synonyms": ["st, street, saint"]}}],
    [{"edgeNGram": {"minGramSize": 2, "maxGramSize": 3}}],
]


def make_analyzer(*filters):
    return lp.Analyzer.from_config({"tokenizer": "whitespace", "filters": list(filters)})


def analyze_texts(analyzer, texts):
    batch = analyzer.analyze_batch(texts)
    return [[(token.term, token.position) for token in batch.tokens(doc)] for doc in range(len(texts))]


def draw_texts(rng):
    return [" ".join(rng.choices(WORDS, k=rng.randrange(6))) for _ in range(8)]


def multiplex_slowly(text, analyzers):
    tokens, position = [], 0
    for word in text.split():
        for analyzer in analyzers:
            results = list(analyzer.analyze(word))
            tokens += [(token.term, position + token.position - results[0].position) for token in results]
            position = tokens[-1][1] if results else position
        position += 1
    return list(dict.fromkeys(tokens))


@pytest.mark.parametrize("seed", range(12))
def test_multiplexer_equals_its_branches_on_each_word(seed):
    rng = random.Random(seed)
    branches, preserves_original = rng.sample(BRANCHES, rng.randint(1, 3)), rng.random() < 0.5
    analyzer = make_analyzer({"multiplexer": {"filters": branches, "preserveOriginal": preserves_original}})
    analyzers = [make_analyzer(*branch) for branch in [[]] * preserves_original + branches]
    texts = draw_texts(rng)
    assert analyze_texts(analyzer, texts) == [multiplex_slowly(text, analyzers) for text in texts]


def test_multiplexer_accepts_a_text_without_tokens():
    assert not make_analyzer({"multiplexer": {"filters": ["lowercase"]}}).analyze("")


def test_invalid_branch_is_located():
    with pytest.raises(lp.ConfigError, match=r"filters\[1\].*lowercas"):
        make_analyzer({"multiplexer": {"filters": ["stop", "lowercas"]}})


def test_unique_keeps_first_occurrences_at_consecutive_positions():
    texts = draw_texts(random.Random(1))
    expected = [[(word, index) for index, word in enumerate(dict.fromkeys(text.split()))] for text in texts]
    assert analyze_texts(make_analyzer("unique"), texts) == expected


def test_unique_keeps_stacked_tokens_after_the_preceding_position():
    analyzer = make_analyzer({"synonym": {"synonyms": ["b => a, c"]}}, "unique")
    assert analyze_texts(analyzer, ["a b"]) == [[("a", 0), ("c", 1)]]
