"""The kernels against reference implementations, and top-k search against exhaustive scoring."""

import contextlib
import pickle
import random
import statistics

import pytest

import lucenepy as lp
from lucenepy.search.positional import required_terms, term_sets, weight
from tests.lucene.corpora import build_fragmented_index
from tests.support import positional_reference
from tests.support.positional_queries import (
    CONFIG,
    TEXT_FIELDS,
    WORDS,
    generate_document,
    generate_payload_query,
    generate_phrase_query,
    generate_span_query,
)

REFERENCE_FUNCTIONS = {"Average": statistics.fmean, "Min": min, "Max": max, "Sum": sum}


class FrequencySimilarity(lp.Similarity, lp.Scorer):
    """Scores a match by its frequency alone."""

    def scorer(self, boost, collection, terms):
        return self

    def score(self, freqs, norms):
        return freqs


@pytest.fixture(scope="module")
def documents():
    rng = random.Random(11)
    generated = [generate_document(rng, f"d{number}") for number in range(700)]
    return [document for document in generated if isinstance(document["body"], str)]


@pytest.fixture(scope="module")
def index(documents):
    with build_fragmented_index(CONFIG, documents, commits=2) as index:
        yield index


@pytest.fixture(scope="module")
def tokens(documents):
    """For each field, the tokens of a sample of the documents."""
    chains = {"body": "tutorial", **CONFIG["analyzers"]}
    tokens_by_field = {}
    for field, chain in chains.items():
        analyzer = lp.Analyzer.from_config(chain)
        tokens_by_field[field] = {
            document["id"]: list(analyzer.analyze(document[field])) for document in documents[::9]
        }
    for subfield, flag in ("body.dialogue", 1), ("body.narration", 0):
        tokens_by_field[subfield] = {
            document_id: [token for token in document_tokens if token.payload == flag]
            for document_id, document_tokens in tokens_by_field["body"].items()
        }
    return tokens_by_field


def search_scores(index, query):
    return {hit.id: hit.score for hit in index.search(query, limit=1000, similarity=FrequencySimilarity())}


def test_phrase_frequencies_match_reference(index, tokens):
    rng = random.Random(0)
    for _ in range(100):
        query = generate_phrase_query(rng, rng.choice(TEXT_FIELDS))
        terms_by_position = [(terms,) if isinstance(terms, str) else terms for terms in query.terms]
        if query.slop and len(set().union(*terms_by_position)) < sum(map(len, terms_by_position)):
            query = lp.PhraseQuery(
                query.field, rng.sample(WORDS, len(terms_by_position)), query.slop, query.positions
            )
            terms_by_position = [(term,) for term in query.terms]
        scores = search_scores(index, query)
        for document_id, document_tokens in tokens[query.field].items():
            if query.slop:
                expected = positional_reference.compute_sloppy_freq(
                    document_tokens, terms_by_position, query.positions, query.slop
                )
            else:
                expected = positional_reference.compute_exact_freq(
                    document_tokens, terms_by_position, query.positions
                )
            assert scores.get(document_id, 0) == pytest.approx(expected, rel=1e-5), (query, document_id)


def test_span_frequencies_match_reference(index, tokens):
    rng = random.Random(1)
    for _ in range(100):
        query = generate_span_query(rng, rng.choice(TEXT_FIELDS))
        scores = search_scores(index, query)
        for document_id, document_tokens in tokens[query.field].items():
            with contextlib.suppress(positional_reference.HeapTieError):
                expected = sum(
                    1 / (1 + span[2]) for span in positional_reference.find_spans(document_tokens, query)
                )
                assert scores.get(document_id, 0) == pytest.approx(expected, rel=1e-5), (query, document_id)


def test_payload_factors_match_reference(index, tokens):
    rng = random.Random(2)
    for _ in range(100):
        field = rng.choice(["body", "body", "body.dialogue", "body.narration", "weighted"])
        name, span = rng.choice(list(REFERENCE_FUNCTIONS)), generate_span_query(rng, field, rng.randint(0, 1))
        scores = search_scores(
            index, lp.PayloadScoreQuery(span, getattr(lp, f"{name}PayloadFunction")(), False)
        )
        for document_id, document_tokens in tokens[field].items():
            with contextlib.suppress(positional_reference.HeapTieError):
                payloads = [
                    token.payload
                    for match in positional_reference.find_spans(document_tokens, span)
                    for token in match[3]
                ]
                factors = [1 if payload is None else payload for payload in payloads]
                expected = (
                    pytest.approx(max(REFERENCE_FUNCTIONS[name](factors), 0), abs=1e-5) if factors else None
                )
                assert scores.get(document_id) == expected, (span, name, document_id)


@pytest.mark.parametrize(
    "generate_query", [generate_phrase_query, generate_span_query, generate_payload_query]
)
def test_pruned_and_batched_search_matches_exhaustive_search(index, generate_query, monkeypatch):
    rng = random.Random(3)
    similarities = [None, None, lp.BM25Similarity(0, 1), "classic", "boolean", "lmDirichlet", "dialogueAware"]
    for _ in range(60):
        query, k = generate_query(rng, rng.choice(TEXT_FIELDS)), rng.choice([1, 3, 20])
        searcher = index.searcher(rng.choice(similarities))
        expected = searcher.collect(query, lp.TopScoreDocCollector(k))
        with monkeypatch.context() as patch:
            patch.setattr(weight, "_FIRST_ROUND_WORK", 1)
            patch.setattr(weight, "_MAX_EXHAUSTIVE_WORK", rng.choice([0, 1 << 30]))
            patch.setattr(weight, "_BATCH_WORK", 500)
            patch.setattr(term_sets, "_MAX_BATCH_POSTINGS", 20)
            hits = searcher.search(query, k)
            assert list(hits) == list(expected), query
            assert hits.total == expected.total
        ids = [hit.id for hit in hits]
        assert searcher.score(query, ids).tolist() == hits.scores.tolist()
        assert [hit.explain().value for hit in hits[:2]] == hits.scores[:2].tolist()
        assert pickle.loads(pickle.dumps(query)) in {query}


def generate_proximity_query(rng, field):
    words, distance = rng.choices(WORDS, k=rng.choice([3, 4])), rng.randint(0, 3)
    terms = [lp.SpanTermQuery(field, word) for word in words]
    big = lp.SpanNearQuery(terms[1:], distance, rng.random() < 0.5)
    source = rng.choice([lp.Intervals.ordered, lp.Intervals.unordered])(*words)
    return rng.choice(
        [
            lp.PhraseQuery(field, words, distance + 1, sorted(rng.sample(range(6), len(words)))),
            lp.SpanNearQuery(terms, distance, rng.random() < 0.5),
            lp.SpanContainingQuery(big, terms[0]),
            lp.SpanWithinQuery(big, terms[0]),
            lp.IntervalQuery(field, lp.Intervals.max_gaps(distance, source)),
            lp.IntervalQuery(field, lp.Intervals.max_width(distance + 3, source)),
        ]
    )


def test_proximity_filter_drops_no_match(index, monkeypatch):
    monkeypatch.setattr(required_terms, "_MAX_FILTERED_FREQ", 1 << 20)
    monkeypatch.setattr(required_terms, "_MIN_FILTERED_DOCS", 0)
    rng, searcher, match_count = random.Random(4), index.searcher(), 0
    for _ in range(200):
        query = generate_proximity_query(rng, rng.choice(TEXT_FIELDS))
        expected = list(searcher.collect(query, lp.TopScoreDocCollector(1000)))
        assert list(searcher.search(query, 1000)) == expected, query
        match_count += len(expected)
    assert match_count > 1000
