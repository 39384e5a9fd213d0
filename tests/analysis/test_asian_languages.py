"""The Chinese, Korean and Thai presets."""

import pytest

import lucenepy as lp
from lucenepy.testing import assert_analyzes_to
from tests.support.indexes import add_documents, search_ids


def test_thai_preset_corrects_spelling_and_expands_repetitions():
    assert_analyzes_to(
        "thai",
        "เเมวดำ เด็กๆ ๑๒",
        ["แมว", "ดำ", "เด็ก", "เด็ก", "12"],
        start=[0, 4, 7, 11, 13],
        end=[4, 6, 11, 12, 15],
    )


def test_thai_repeat_does_not_cross_texts():
    batch = lp.Analyzer.from_config({"tokenizer": "whitespace", "filters": ["thaiRepeat"]}).analyze_batch(
        ["ไปๆๆ", "ๆ มา"]
    )
    assert [[token.term for token in batch.tokens(doc)] for doc in (0, 1)] == [["ไป"] * 3, ["มา"]]


def test_thai_user_dictionary_keeps_words_whole():
    assert_analyzes_to({"tokenizer": "thai"}, "ภาษาไทยดี", ["ภาษา", "ไทย", "ดี"])
    assert_analyzes_to({"tokenizer": {"thai": {"dictionary": ["ภาษาไทย"]}}}, "ภาษาไทยดี", ["ภาษาไทย", "ดี"])


def test_chinese_finds_words_in_dialogue():
    pytest.importorskip("rjieba")
    assert_analyzes_to(
        "chinese", "😀我在北京喝Café。", ["我", "在", "北京", "喝", "café"], start=[1, 2, 3, 5, 6]
    )
    with lp.Index.temporary("chinese") as index:
        add_documents(
            index, [{"id": "a", "body": "他说：“我喜欢北京。”"}, {"id": "b", "body": "他在北京说：“你好。”"}]
        )
        assert search_ids(index, "body.dialogue:北京") == ["a"]


def test_korean_finds_inflected_forms_in_dialogue():
    pytest.importorskip("kiwipiepy")
    assert_analyzes_to(
        "korean", "😀 학교에서 밥을 먹었다.", ["학교", "밥", "먹"], start=[2, 7, 10], position=[0, 2, 4]
    )
    with lp.Index.temporary("korean") as index:
        add_documents(
            index,
            [{"id": "a", "body": "“밥을 먹었어요.” 그가 말했다."}, {"id": "b", "body": "그는 밥을 먹는다."}],
        )
        assert search_ids(index, "body.dialogue:먹다") == ["a"]


def test_korean_unknown_stop_tag_is_rejected():
    with pytest.raises(lp.ConfigError, match="part of speech"):
        lp.Analyzer.from_config({"tokenizer": {"kiwi": {"stopTags": ["particle"]}}})
