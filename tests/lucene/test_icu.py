"""The ICU, phonetic and Thai components, and collation, compared with Lucene."""

import pytest

import lucenepy as lp
from tests.lucene.compare import ROUNDS, assert_same_normalization, assert_same_tokens
from tests.support.analysis import draw_strings, replace_supplementary
from tests.support.icu_texts import (
    THAI_MARKS,
    UNSPACED_TEXTS,
    draw_names,
    draw_unicode_texts,
    list_decomposable_characters,
)
from tests.support.indexes import add_documents, search_ids

pytestmark = pytest.mark.lucene

NORMALIZERS = [
    {},
    {"form": "nfc"},
    {"form": "nfkc", "mode": "decompose"},
    {"form": "nfkc_scf"},
    {"form": "uts46"},
    {"filter": "[^a-zß[:Greek:]]"},
]
SET_PATTERNS = [
    "[^åäöÅÄÖ]",
    r"[[\p{L}-[:Lu:]] \u00c9]",
    r"[[:^Latin:]&[\x{100}-\U00001000]]",
    "[:Script=Greek:]",
    r"[-A-F\]É-]",
    "[]",
]


@pytest.mark.parametrize("entry", ["icuFolding", "icuNormalizer2"])
def test_every_code_point(lucene, entry):
    characters = [chr(code) for code in (*range(0xD800), *range(0xE000, 0x32000), *range(0xE0000, 0xE1001))]
    texts = ["|".join(characters[start : start + 2000]) for start in range(0, len(characters), 2000)]
    assert_same_tokens(lucene, {"tokenizer": "keyword", "filters": [entry]}, texts)


@pytest.mark.parametrize("parameters", NORMALIZERS, ids=str)
def test_normalizer(lucene, parameters):
    entry, texts = {"icuNormalizer2": parameters}, draw_unicode_texts(300 * ROUNDS)
    all_variants = " ".join(list_decomposable_characters())
    assert_same_tokens(lucene, {"tokenizer": "whitespace", "filters": [entry]}, [*texts, all_variants])
    # Inside the expansion of a supplementary character, Lucene's offsets can split a surrogate pair.
    texts = replace_supplementary(texts)
    assert_same_tokens(lucene, {"char_filters": [entry], "tokenizer": "standard"}, texts)


@pytest.mark.parametrize("pattern", SET_PATTERNS)
def test_folding_filter(lucene, pattern):
    chain = {"tokenizer": "whitespace", "filters": [{"icuFolding": {"filter": pattern}}]}
    assert_same_tokens(lucene, chain, ["ÅÄÖ åäö Résumé ÉCOLE ΆΣΠΡΟ Ёж ŁÓDŹ A-G", *draw_unicode_texts(50)])


@pytest.mark.parametrize("parameters", [{}, {"cjkAsWords": False, "myanmarAsWords": False}], ids=str)
def test_tokenizer(lucene, parameters):
    texts = [
        *UNSPACED_TEXTS,
        *draw_unicode_texts(500 * ROUNDS),
        "a" * 5000,
        "a ｰﾟｰ",
        "The cat's 3.5 hats. " * 500,
    ]
    for text in UNSPACED_TEXTS:
        texts += draw_strings([text[start : start + 3] for start in range(len(text))], 60 * ROUNDS, 8)
    assert_same_tokens(lucene, {"tokenizer": {"icu": parameters}}, texts)


@pytest.mark.parametrize(
    "parameters",
    [
        {"id": "Any-Latin"},
        {"id": "Traditional-Simplified"},
        {"id": "Katakana-Hiragana", "direction": "reverse"},
        {"id": "NFD; [:Nonspacing Mark:] Remove; NFC"},
        {"id": "Any-Name"},
    ],
    ids=str,
)
def test_transform(lucene, parameters):
    chain = {"tokenizer": "whitespace", "filters": [{"icuTransform": parameters}]}
    assert_same_tokens(lucene, chain, ["Достоевский Ἀθῆναι 簡化字 ひらがな café 😀 서울 नमस्ते"])


@pytest.mark.parametrize(
    "entry",
    [
        *(
            {"phonetic": {"encoder": encoder}}
            for encoder in (
                "Soundex",
                "RefinedSoundex",
                "Caverphone",
                "ColognePhonetic",
                "Nysiis",
                "Metaphone",
            )
        ),
        {"phonetic": {"encoder": "Metaphone", "maxCodeLength": 20, "inject": False}},
        {"phonetic": {"encoder": "DoubleMetaphone", "maxCodeLength": 6}},
        {"doubleMetaphone": {"maxCodeLength": 20}},
        {"doubleMetaphone": {"inject": False}},
        "daitchMokotoffSoundex",
        {"daitchMokotoffSoundex": {"inject": False}},
    ],
    ids=str,
)
def test_phonetic_filter(lucene, entry):
    chain = {"tokenizer": {"pattern": {"pattern": ","}}, "filters": [entry]}
    assert_same_tokens(lucene, chain, [",".join([*draw_names(3000 * ROUNDS), "kvanschch"])])
    assert_same_tokens(lucene, {"tokenizer": "keyword", "filters": [entry]}, ["", " "])


@pytest.mark.parametrize(
    "chain",
    [
        {"char_filters": ["thai"], "tokenizer": {"nGram": {"minGramSize": 1, "maxGramSize": 1}}},
        {"tokenizer": "whitespace", "filters": ["thaiNormalization"]},
        {"tokenizer": "whitespace", "filters": [{"length": {"min": 1, "max": 4}}, "thaiRepeat"]},
    ],
    ids=str,
)
def test_thai_filters(lucene, chain):
    texts = draw_strings(THAI_MARKS, 500 * ROUNDS, 12)
    assert_same_tokens(lucene, chain, texts)
    assert_same_normalization(lucene, chain, texts)


def test_thai_preset_where_the_dictionaries_agree(lucene):
    texts = ["การที่ได้ต้องแสดงว่างานดี", "เด็กๆ ไป ๆ", "เเมว ๑๒๓ e-mail $5 3.5% snake_case It's", "นายกฯ ฯลฯ"]
    for text, expected in zip(texts, lucene.analyze("th.ThaiAnalyzer", texts), strict=True):
        tokens = lp.Analyzer.from_config("thai").analyze(text)
        assert [(token.term, token.position, token.start, token.end) for token in tokens] == [
            (token.term, token.position, token.start, token.end) for token in expected
        ]


@pytest.mark.parametrize(
    ("collation", "tag"),
    [
        *((locale, locale) for locale in ("sv", "tr", "zh", "ja", "th", "de-u-co-phonebk")),
        ({}, "und"),
        ({"locale": "es", "strength": "primary"}, "es-u-ks-level1"),
        ({"locale": "fr_CA", "strength": "secondary", "decomposition": "canonical"}, "fr-CA-u-ks-level2-kk"),
        ({"strength": "primary", "caseLevel": True, "caseFirst": "upper"}, "und-u-ks-level1-kc-kf-upper"),
        (
            {"numeric": True, "alternate": "shifted", "strength": "quaternary"},
            "und-u-kn-ka-shifted-ks-level4",
        ),
        ({"rules": "&z < a <<< A"}, None),
    ],
    ids=str,
)
def test_collation_order(lucene, collation, tag):
    values = draw_strings([*"aAäÄåbcoöôzZıIiİñnß -.019あア東京中เกя", "ch", "ae", "e\u0301", "é"], 400, 4)
    keys = lucene.send_request("collation_keys", values=values, **({"tag": tag} if tag else collation))
    with lp.Index.temporary(
        {"fields": {"id": "integer", "name": {"type": "keyword", "collation": collation}}}
    ) as index:
        add_documents(index, [{"id": number, "name": value} for number, value in enumerate(values)])
        assert search_ids(index, sort="name") == sorted(range(400), key=keys.__getitem__)
        lower, upper = sorted([1, 2], key=keys.__getitem__)
        matches = search_ids(index, lp.TermRangeQuery("name", values[lower], values[upper], True, False))
        assert sorted(matches) == [
            number for number, key in enumerate(keys) if keys[lower] <= key < keys[upper]
        ]
