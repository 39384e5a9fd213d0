"""Hits, scores and explanations equal those recorded from Lucene."""

import re

import pytest

import lucenepy as lp
from tests.recorded.cases import CASES, CONFIG, DOCUMENTS
from tests.recorded.record import ANSWERS_DIRECTORY, format_transcript

FLOAT = re.compile(r"\d+\.\d+(?:E-?\d+)?")


def extract_floats(text):
    return [float(literal) for literal in FLOAT.findall(text)]


@pytest.fixture(scope="module")
def index():
    with lp.Index.temporary(CONFIG) as index:
        with index.writer() as writer:
            writer.add_all(DOCUMENTS)
        yield index


@pytest.mark.parametrize(
    ("name", "case_index"), [(name, i) for name in CASES for i in range(len(CASES[name]))]
)
def test_results_match_recorded_lucene_results(index, name, case_index):
    query, similarity = CASES[name][case_index]
    expected = (
        (ANSWERS_DIRECTORY / f"{name}.txt").read_text(encoding="utf-8").rstrip().split("\n\n")[case_index]
    )
    hits = index.search(query, limit=len(DOCUMENTS), similarity=similarity)
    actual = format_transcript(query, [(hit["id"], hit.score) for hit in hits], hits[0].explain())
    assert FLOAT.sub("#", actual) == FLOAT.sub("#", expected)
    assert extract_floats(actual) == pytest.approx(extract_floats(expected), rel=1e-6)
