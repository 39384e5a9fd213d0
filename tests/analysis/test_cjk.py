import importlib.util
import random

import pytest

import lucenepy as lp
from lucenepy.errors import ConfigError
from lucenepy.testing import assert_analyzes_to

requires_sudachi = pytest.mark.skipif(not importlib.util.find_spec("sudachipy"), reason="needs the extra ja")


def test_cjk_preset():
    assert_analyzes_to(
        "cjk", "東京都 ｶﾞｽ ＴＥＡ 本", ["東京", "京都", "ガス", "tea", "本"], end=[2, 3, 7, 11, 13]
    )


@pytest.mark.parametrize("filters", [[], ["cjkWidth", "lowercase"], ["lowercase", "cjkWidth"]])
@pytest.mark.parametrize("voiced_sound_marks", ["", "ﾞﾟ"])
@pytest.mark.parametrize("max_token_length", [1, 3, 255])
def test_fused_bigram_tokenizer_matches_separate_filters(filters, voiced_sound_marks, max_token_length):
    rng = random.Random(0)
    alphabet = "東京𠀀のはガーｶｽ한글aZＡİ1_、 \u3099\u200d😀" + voiced_sound_marks
    tokenizer = {"standard": {"maxTokenLength": max_token_length}}
    fused, unfused = (
        lp.Analyzer.from_config({"tokenizer": tokenizer, "filters": [*filters, bigram_filter, "stop"]})
        for bigram_filter in ("cjkBigram", {"cjkBigram": {"han": True}})  # an argument prevents fusion
    )
    texts = ["".join(rng.choices(rng.sample(alphabet, 6), k=rng.randint(0, 12))) for _ in range(500)]
    actual, expected = fused.analyze_batch(texts), unfused.analyze_batch(texts)
    assert actual.position_counts.tolist() == expected.position_counts.tolist()
    for doc, text in enumerate(texts):
        assert list(actual.tokens(doc)) == list(expected.tokens(doc)), text


def test_bigrams_with_unigrams():
    chain = {"tokenizer": "standard", "filters": [{"cjkBigram": {"outputUnigrams": True}}]}
    assert_analyzes_to(chain, "東京", ["東", "東京", "京"], position=[0, 0, 1], position_length=[1, 2, 1])


def test_bigrams_keep_the_dialogue_flag():
    analyzer = lp.Analyzer.from_config({"tokenizer": "standard", "filters": ["dialogue", "cjkBigram"]})
    assert [token.term for token in analyzer.analyze("他说：「你好吗」") if token.spoken] == ["你好", "好吗"]


@requires_sudachi
def test_japanese_finds_inflected_forms_in_dialogue():
    with lp.Index.temporary("japanese") as index:
        with index.writer() as writer:
            writer.add({"id": "dialogue", "body": "「昨日は走りました」と彼は言った。"})
            writer.add({"id": "narration", "body": "彼は走った。「寒い」"})
        assert [hit["id"] for hit in index.search("body.dialogue:走る")] == ["dialogue"]
        assert [hit["id"] for hit in index.search("body.narration:走らない")] == ["narration"]


@requires_sudachi
def test_japanese_offsets():
    assert_analyzes_to("japanese", "😀ｶﾞｽをＴｅａ", ["ガス", "tea"], start=[1, 5], end=[4, 8], position=[0, 2])


@requires_sudachi
def test_text_above_sudachi_input_limit_is_chunked():
    text = "猫が走った。" * 5000 + "ﷺ" * 4000
    tokens = lp.Analyzer.from_config("japanese").analyze(text)
    assert [text[token.start : token.end] for token in tokens if token.term == "走る"] == ["走っ"] * 5000


@requires_sudachi
def test_unknown_stop_tag_is_rejected():
    with pytest.raises(ConfigError, match="助詞"):
        lp.Analyzer.from_config({"tokenizer": {"sudachi": {"stopTags": ["particle"]}}})
