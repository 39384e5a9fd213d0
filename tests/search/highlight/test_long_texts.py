"""The shortcuts for long texts give the highlights of analyzing all of the text."""

import random

import pytest

import lucenepy as lp
from lucenepy.search.highlight import dense_regions, reanalysis
from tests.support.indexes import add_documents

WORDS = [
    "the",
    "the",
    "the",
    "a",
    "sea",
    "_Tide_",
    "it's",
    '"Oh,',
    'no."',
    "x-ray",
    "é\u0301",
    "\u0301a",
    "本",
    "\n\n",
]
DELIMITED = {"tokenizer": "whitespace", "filters": ["wordDelimiterGraph", "lowercase"]}


def create_text(seed):
    generator = random.Random(seed)
    words = generator.choices(WORDS, k=30_000)
    for position in [0, -1, *generator.sample(range(len(words)), 20)]:
        words[position] = "lantern fog"
    words[generator.randrange(len(words))] = "lantern the lighthouse"
    return " ".join(words)


@pytest.mark.parametrize("analyzer", ["dialogue", "english", "whitespace", "cjk", DELIMITED], ids=str)
def test_blocks_give_the_same_highlights(analyzer, monkeypatch):
    monkeypatch.setattr(reanalysis, "BLOCKS_PER_BATCH", 4)
    with lp.Index.temporary({"fields": {"body": {"type": "text", "analyzer": analyzer}}}) as index:
        add_documents(index, [{"body": create_text(seed)} for seed in range(2)])
        # The first query leaves each table incomplete, and the second extends it.
        hits = [hit for query in ("lighthouse", '"lantern fog"', "fog") for hit in index.search(query)]
        highlights = [hit.highlights("body") for hit in hits]
        monkeypatch.setattr(reanalysis, "MIN_SPLIT_LENGTH", 1 << 30)
        assert len(hits) == 6 and highlights == [hit.highlights("body") for hit in hits]


def test_other_text_is_rejected():
    with add_documents(lp.Index.temporary(), [{"id": "a", "body": (text := create_text(0))}]) as index:
        [hit] = index.search("fog")
        assert hit.highlights("body")
        for other_text in text[::-1], text[: len(text) // 2]:
            with pytest.raises(lp.ArgumentError, match="text differs"):
                hit.highlights("body", other_text)


@pytest.mark.parametrize("length", [1, 40, 160, 10**6])
@pytest.mark.parametrize("query", ["the lantern lighthouse", '"the the" 本 lighthouse'])
def test_dense_regions_give_complete_passages(query, length, monkeypatch):
    with add_documents(lp.Index.temporary(), [{"id": "a", "body": create_text(1)}]) as index:
        [hit] = index.search(query)
        snippets, highlights = hit.snippets("body", length=length), hit.highlights("body")
        assert len(highlights) > dense_regions.MIN_OCCURRENCES
        for snippet in snippets:
            assert [(start + snippet.start, end + snippet.start) for start, end in snippet.highlights] == [
                (max(start, snippet.start), min(end, snippet.end))
                for start, end in highlights
                if start < snippet.end and end > snippet.start
            ]
        monkeypatch.setattr(dense_regions, "MIN_OCCURRENCES", 1 << 30)
        expected = hit.snippets("body", length=length)
    assert len(snippets) == len(expected)
    assert length == 1 or ("lighthouse" in snippets[0]) == ("lighthouse" in expected[0])
