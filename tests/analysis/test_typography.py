"""The default chain finds a word however it was typeset."""

import random

import pytest

import lucenepy as lp
from tests.support.indexes import add_documents

ANALYZER = lp.Analyzer.from_config("dialogue")


@pytest.mark.parametrize(
    ("text", "expected_terms", "expected_sources"),
    [
        ('"Do _you_ row?"', "do you row", "Do you row"),
        ("__you__ _two words_ ___", "you two words", "you two words"),
        ("snake_case _snake_case_ a_b_c utf_8", "snake_case snake_case a_b_c utf_8", None),
        ("_re_paid un_kind_ 6_d._ 500_l_", "repaid unkind 6d 500l", "re_paid un_kind 6_d 500_l"),
        ("_I_'m l’_amour_", "i'm l'amour", "I_'m l’_amour"),
        ("oar\u2060—and", "oar and", "oar and"),
        ("light\u00adhouse light\u200bhouse", "lighthouse lighthouse", "light\u00adhouse light\u200bhouse"),
        ("\u200eoar\u200f \ufeffoa\u200dr\u202c", "oar oar", "oar oa\u200dr"),
        ("Quoi\u202f? M.\u202fOrme\u00a0dit", "quoi m orme dit", "Quoi M Orme dit"),
        ("ﬂag Cæsar cœur ſea Ｗｉｄｅ 𝐁old", "flag caesar coeur sea wide bold", None),
        ("cafe\u0301 cafe\u00ad\u0301 за\u0301мок ΟΔΟΣ οδος", "café café замок οδοσ οδοσ", None),
        ("end.The Mr.Orme eight:thirty", "end the mr orme eight thirty", "end The Mr Orme eight thirty"),
        ("J.R.Orme _end_._Then_", "j.r orme end then", "J.R Orme end Then"),
        ("_p.m._ M.P.'s 3.14 1,000 U.S.A", "p.m m.p s 3.14 1,000 u.s.a", None),
        ("don’t don`t don´t donʼt ʼtis", "don't don't don't don't tis", None),
        ("col·legi oak·ash ภาษา\u200bไทย", "col·legi oak ash ภาษา ไทย", None),
    ],
)
def test_typeset_words_have_plain_terms(text, expected_terms, expected_sources):
    tokens = ANALYZER.analyze(text)
    assert [(token.position, token.term) for token in tokens] == list(enumerate(expected_terms.split(" ")))
    assert [(term.position, term.term) for term in ANALYZER.terms(text)] == [
        (token.position, token.term) for token in tokens
    ]
    if expected_sources:
        assert [text[token.start : token.end] for token in tokens] == expected_sources.split(" ")


def test_randomly_typeset_text_has_the_terms_of_the_plain_text():
    rng = random.Random(1)
    words = ["oar", "flag", "don't", "café", "snake_case", "Orme"]
    styles = ["{}", "_{}_", "__{}__", "{}\u2060", "\u200e{}\u200f", "*{}*"]
    substitutions = [("fl", "ﬂ"), ("'", "’"), ("é", "e\u0301"), ("a", "a\u00ad"), ("r", "r\u200b")]
    texts, expected = [], []
    for _ in range(300):
        sampled_words = rng.choices(words, k=rng.randint(0, 6))
        expected.append([word.lower() for word in sampled_words])
        texts.append(
            "".join(
                rng.choice(styles).format(word.replace(*rng.choice(substitutions)))
                + rng.choice([" ", ".", ":", "—", "\u202f", "\n"])
                for word in sampled_words
            )
        )
    batch = ANALYZER.analyze_batch(texts)
    assert batch.position_counts.tolist() == list(map(len, expected))
    for index, (text, terms) in enumerate(zip(texts, expected, strict=True)):
        tokens = batch.tokens(index)
        assert [(token.position, token.term) for token in tokens] == list(enumerate(terms)), ascii(text)
        assert [ANALYZER.normalize(text[token.start : token.end]) for token in tokens] == terms


def test_plain_text_has_the_tokens_of_the_standard_tokenizer():
    text = "It's 3.14, p.m. or 1,000 e-mails: 東京 カタカナ ひらがな 한국어 ภาษาไทย 😀 צה״ל किताबों"
    prose, standard = (lp.Analyzer.from_config({"tokenizer": name}) for name in ("prose", "standard"))
    assert prose.analyze(text) == standard.analyze(text)


def test_offsets_are_corrected_after_char_filters():
    text = "<p>&ldquo;_Go_.Now&rdquo;</p>"
    analyzer = lp.Analyzer.from_config({"char_filters": ["htmlStrip"], "tokenizer": "prose"})
    assert [text[token.start : token.end] for token in analyzer.analyze(text)] == ["Go", "Now"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('body.dialogue:"to tempt me"', ["to", "tempt", "me"]),
        ('"tempt _me_"', ["tempt", "me"]),
        ("fla*", ["ﬂag"]),
        ("ﬂa*", ["ﬂag"]),
        ("CAFE\u0301*", ["cafe\u0301s"]),
        ("c?fés", ["cafe\u0301s"]),
        ("flog~1", ["ﬂag"]),
    ],
)
def test_queries_highlight_the_stored_text(query, expected):
    text = '"Not enough to tempt _me_," said he. A ﬂag\u2060—two cafe\u0301s.'
    with add_documents(lp.Index.temporary(), [{"id": "a", "body": text}]) as index:
        assert [text[start:end] for start, end in index.search(query)[0].highlights("body")] == expected
