"""Assertions that lucenepy's results equal real Lucene's."""

import math
import os
import re

import lucenepy as lp
from tests.lucene.client import Token
from tests.lucene.jvm import LuceneError

ROUNDS = int(os.environ.get("LUCENEPY_ROUNDS", "1"))  # multiplies the length of every random test
TOLERANCE = 1e-6

# We print a range of values as it was given; Lucene prints the inclusive bounds of its longs and doubles.
_VALUE_RANGE = re.compile(r"\b(year|price|printed|in_print):[\[{]\S+ TO \S+?[\]}]")
# Lucene keeps disjuncts, and clauses that it has merged, in hash order, which changes from run to run.
_UNORDERED = ("sum of", "max ", "No matching clause", "Failure to m")
_LABEL = re.compile(r"= \((?:NON-)?MATCH\)")  # which only Lucene 4 prints


def assert_same_tokens(lucene, chain, texts, attributes=Token._fields):
    analyzer = lp.Analyzer.from_config(chain)

    def to_rows(tokens):
        return [tuple(getattr(token, name) for name in attributes) for token in tokens]

    for text, expected in zip(texts, lucene.analyze(chain, texts), strict=True):
        actual_rows, expected_rows = to_rows(analyzer.analyze(text)), to_rows(expected)
        assert actual_rows == expected_rows, (
            f"{chain} on {text!r}\n  actual: {actual_rows}\n  Lucene: {expected_rows}"
        )


def assert_same_normalization(lucene, chain, texts):
    assert list(map(lp.Analyzer.from_config(chain).normalize, texts)) == lucene.normalize(chain, texts)


def is_close(actual, expected):
    return math.isclose(actual, expected, rel_tol=TOLERANCE)


def assert_same_hits(actual, expected, context=""):
    """Compare (id, score) pairs with all of Lucene's, of which `actual` may be a prefix.

    Hits may swap ranks only where rounding made the scores differ.
    """
    scores = dict(expected)
    for rank, ((id, score), (expected_id, expected_score)) in enumerate(zip(actual, expected, strict=False)):
        location = (
            f"{context}: at rank {rank} we have {id} ({score}), and Lucene {expected_id} ({expected_score})"
        )
        assert id in scores, f"{location}; Lucene does not find {id}"
        assert is_close(score, scores[id]), f"{location}; Lucene gives {id} {scores[id]}"
        assert is_close(score, expected_score), location
    ids = [id for id, _ in actual]
    assert len(set(ids)) == len(ids), f"{context}: a hit is repeated"
    if len(actual) == len(expected) and dict(actual) == scores:
        assert actual == expected, f"{context}: equal scores are in another order"


def _split_words(description):
    """Return the words sorted, because the queries in a description are printed in hash order too."""
    return sorted(re.split(r"([ (),])", _VALUE_RANGE.sub(r"\1", description)))


def _strip_query_strings(node):
    """Lucene 4 prints boosts in its own way, and does not say why a term failed if its segment lacks it."""
    if node.description.startswith("ConstantScore"):
        return lp.Explanation(node.value, node.description.rpartition(")")[2], node.details, node.is_match)
    failures = [
        detail for detail in node.details if not detail.is_match and " clause (" in detail.description
    ]
    details = [
        lp.Explanation.no_match(detail.description.partition("(")[0]) if detail in failures else detail
        for detail in node.details
    ]
    return lp.Explanation(node.value, node.description, details, node.is_match)


def _is_same_tree(actual, expected, scored=True):
    """Within a filter or a miss, Lucene's sums and maxima come from a scorer that was told not to score."""
    if _LABEL.findall(actual.summary) != _LABEL.findall(expected.summary):
        return False
    if _LABEL.search(expected.summary) and expected.description.startswith(
        ("ConstantScore", "Failure to meet")
    ):
        actual, expected = map(_strip_query_strings, (actual, expected))
    same_value = is_close(actual.value, expected.value) or (
        not scored and expected.description.startswith(_UNORDERED)
    )
    scored = scored and expected.is_match and not expected.description.startswith("match on required clause")
    same_node = actual.is_match == expected.is_match and _split_words(actual.description) == _split_words(
        expected.description
    )
    if not (same_value and same_node and len(actual.details) == len(expected.details)):
        return False
    unpaired = list(expected.details)
    for detail in actual.details:
        candidates = unpaired if expected.description.startswith(_UNORDERED) else unpaired[:1]
        pair = next((candidate for candidate in candidates if _is_same_tree(detail, candidate, scored)), None)
        if pair is None:
            return False
        unpaired.remove(pair)
    return True


def assert_same_explanation(actual, expected, context=""):
    assert _is_same_tree(actual, expected), f"{context}\nactual:\n{actual}Lucene's:\n{expected}"


def assert_same_search(index, lucene_index, query, similarity=None, explain=2, explain_miss=True):
    """The same count, hits, top ten and scores, and the same explanations of `explain` hits and one miss."""
    context = f"{query!r} under {similarity!r}"
    searcher = index.searcher(similarity=similarity)
    total, expected = lucene_index.search(query, similarity)
    assert (count := searcher.count(query)) == total, f"{context}: we count {count}, and Lucene {total}"
    all_hits, top_hits = (
        [(hit["id"], hit.score) for hit in searcher.search(query, limit)] for limit in (total + 1, 10)
    )
    assert len(all_hits) == total, f"{context}: we find {len(all_hits)}, and Lucene {total}"
    assert_same_hits(all_hits, expected, context)
    assert top_hits == all_hits[:10], (
        f"{context}: our top ten are {top_hits}, but all our hits begin {all_hits[:10]}"
    )
    if explain:
        expected_scores = dict(expected)
        misses = [id for id in lucene_index.ids if id not in expected_scores]
        for id in list(expected_scores)[:: total // explain + 1] + misses[:explain_miss]:
            actual_tree = searcher.explain(query, id)
            assert actual_tree.is_match == (id in expected_scores), (
                f"{context}, explaining {id}:\n{actual_tree}"
            )
            try:
                expected_tree = lucene_index.explain(query, id, similarity)
            except LuceneError as error:
                if (
                    error.class_name == "NullPointerException"
                ):  # it cannot explain some groups that are not scored
                    continue
                raise
            if (
                total or actual_tree.details or expected_tree.details
            ):  # of several reasons to match nothing, any will do
                assert_same_explanation(actual_tree, expected_tree, f"{context}, explaining {id}")


def assert_same_search_as_lucene_4(index, lucene_index, query, similarity):
    """We print a query inside an explanation as Lucene 10 does, and explain a fuzzy one as a maximum."""
    explain = 0 if "FuzzyQuery" in repr(query) else 2
    assert_same_search(index, lucene_index, query, similarity, explain)
