"""The presets of Lucene's analyzers, on examples that Lucene has verified."""

import pytest

import lucenepy as lp
from tests.support.preset_examples import PRESET_EXAMPLES


@pytest.mark.parametrize("preset", PRESET_EXAMPLES)
def test_preset_terms(preset):
    text, expected_terms = PRESET_EXAMPLES[preset]
    assert [token.term for token in lp.Analyzer.from_config(preset).analyze(text)] == expected_terms.split()


def test_serbian_prefix_query_finds_cyrillic_text(tmp_path):
    with lp.Index.create(tmp_path, "serbian") as index:
        with index.writer() as writer:
            writer.add({"id": "a", "body": "Књиге и градови"})
        assert [index.count(query) for query in ("knjiga", "књи*", "knji*")] == [1, 1, 1]
