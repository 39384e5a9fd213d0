"""The token filters' kernels against simple reference implementations."""

import itertools
import random
import re

import lucenepy as lp
from lucenepy.analysis.filter_support.phrase_matcher import PhraseMatcher


def make_analyzer(*filters):
    return lp.Analyzer.from_config({"tokenizer": "whitespace", "filters": list(filters)})


def generate_words(rng, letters, count, max_length=6):
    return ["".join(rng.choices(letters, k=rng.randint(1, max_length))) for _ in range(count)]


def test_phrase_matcher_finds_leftmost_longest_matches():
    rng = random.Random(2)
    for _ in range(50):
        phrases = sorted(set(generate_words(rng, "abcd", 8, 3)))
        [text] = generate_words(rng, "abcde", 1, 40)
        longest_first = "|".join(sorted(phrases, key=len, reverse=True))
        expected = [
            [match.start(), len(match[0]), phrases.index(match[0])]
            for match in re.finditer(longest_first, text)
        ]
        batch = make_analyzer().analyze_batch([" ".join(text)])
        assert PhraseMatcher(phrases, ignore_case=False).find_matches(batch).T.tolist() == expected


def test_remove_duplicates_keeps_first_occurrences():
    text = " ".join(generate_words(random.Random(3), "ab", 200))
    ngram_filter = {"nGram": {"minGramSize": 1, "maxGramSize": 2}}
    expected = dict.fromkeys(make_analyzer(ngram_filter).analyze(text))
    assert make_analyzer(ngram_filter, "removeDuplicates").analyze(text) == list(expected)


def test_shingles_join_adjacent_terms():
    words = generate_words(random.Random(4), "aé𐐀", 200)
    tokens = make_analyzer({"shingle": {"outputUnigrams": False, "tokenSeparator": "<>"}}).analyze(
        " ".join(words)
    )
    assert [token.term for token in tokens] == list(map("<>".join, itertools.pairwise(words)))


def test_word_delimiter_agrees_with_regex():
    text = " ".join(generate_words(random.Random(5), "aB1-", 300))
    expected = [(match[0], *match.span()) for match in re.finditer("B+a*|a+|1+", text)]
    tokens = make_analyzer("wordDelimiterGraph").analyze(text)
    assert [(token.term, token.start, token.end) for token in tokens] == expected


def test_flattened_position_is_longest_path_length():
    rules = {"synonymGraph": {"synonyms": ["a, b c, d e f", "b b, e"]}}
    text = " ".join(random.Random(6).choices("abcdef", k=300))
    graph = make_analyzer(rules).analyze(text)
    levels = {0: 0}
    for token in graph:
        target = token.position + token.position_length
        levels[target] = max(levels.get(target, 0), levels[token.position] + 1)
    expected = [
        (levels[token.position], levels[token.position + token.position_length], token.term)
        for token in graph
    ]
    flattened = make_analyzer(rules, "flattenGraph").analyze(text)
    assert sorted(
        (token.position, token.position + token.position_length, token.term) for token in flattened
    ) == sorted(expected)
