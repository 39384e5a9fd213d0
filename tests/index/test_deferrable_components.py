"""`add` defers analysis only if it cannot reject the document."""

import pytest

import lucenepy as lp
from lucenepy.index.writing.deferrable_components import is_deferrable


@pytest.mark.parametrize("preset", ["standard", "english", "dialogue", "keyword", "dutch", "persian", "cjk"])
def test_preset_is_deferrable(preset):
    assert is_deferrable(lp.Analyzer.from_config(preset))


@pytest.mark.parametrize("name", ["fingerprint", "hyphenatedWords", "minHash"])
def test_unlisted_filter_is_not_deferrable(name):
    assert not is_deferrable(lp.Analyzer.from_config({"tokenizer": "standard", "filters": [name]}))


def test_add_rejects_term_that_normalization_makes_too_long(tmp_path):
    analyzer = {"tokenizer": "keyword", "filters": ["icuNormalizer2"]}
    config = {"analyzers": {"folded": analyzer}, "fields": {"id": "keyword", "body": {"analyzer": "folded"}}}
    with lp.Index.create(tmp_path / "index", config) as index:
        with index.writer() as writer:
            with pytest.raises(lp.DocumentError, match=r"32,?766"):
                writer.add({"id": "long", "body": "\ufdfa" * 1000})
            writer.add({"id": "short", "body": "Tea"})
        assert index.count("body:tea") == index.count("*:*") == 1
