"""Char filters, tokenizers and pattern filters, compared with real Lucene."""

import random

import pytest

import lucenepy as lp
from lucenepy.analysis.java_regex import pattern as java_pattern
from lucenepy.analysis.unicode.tables import load_table
from lucenepy.testing.texts import random_texts
from tests.lucene.compare import ROUNDS, assert_same_tokens
from tests.support.analysis import replace_supplementary

pytestmark = pytest.mark.lucene


def generate_texts(fragments, count=300, max_fragments=14):
    """Concatenate random `fragments`, which reaches a grammar's edge cases far more often than prose."""
    rng = random.Random(count)
    return ["".join(rng.choices(fragments, k=rng.randint(0, max_fragments))) for _ in range(count * ROUNDS)]


def generate_prose(count=60):
    return random_texts(seed=5, count=count * ROUNDS)


def assert_same_batch_tokens(lucene, chain, texts):
    batch = lp.Analyzer.from_config(chain).analyze_batch(texts)
    for doc, lucene_tokens in enumerate(lucene.analyze(chain, texts)):
        actual = [
            (token.term, token.position, token.start, token.end, token.type) for token in batch.tokens(doc)
        ]
        expected = [
            (token.term, token.position, token.start, token.end, token.type) for token in lucene_tokens
        ]
        assert actual == expected, f"{chain} on {texts[doc]!r}"
        assert batch.position_counts[doc] == lucene_tokens.positions, f"{chain} on {texts[doc]!r}"


def assert_same_analysis(lucene, chain, texts):
    assert_same_tokens(lucene, chain, texts[:100])
    assert_same_batch_tokens(lucene, chain, texts)


def make_unigram_chain(*char_filters):
    """Return a chain that emits each character as a token, which exposes every corrected offset."""
    return {"char_filters": list(char_filters), "tokenizer": {"nGram": {"maxGramSize": 1}}}


MARKUP = [
    *"<<<>>>//\"\"''  ==\n\\!?&;#-é😀\u2003\u0301",
    *["a", "b", "p", "x1", "br", "BR", "span", "script", "Style", "<a ", "<p", "</", " x=", ' y="', " z='"],
    *["<b>", "</b>", "<p>", "<br/>", "<script>", "</script>", "<style>", "</style >", "<!--", "-->", "<!--#"],
    *["<![CDATA[", "]]>", "<?", "?>", "<!", "&amp;", "&amp", "&AMP;", "&nbsp;", "&apos;", "&notin;", "&no;"],
    *[
        "&#65",
        "&#x41",
        "&#x1F600;",
        "&#x01F600;",
        "&#1114112;",
        "&#xD83D;",
        "&#55357;",
        "&#xde00;",
        "&#56832;",
    ],
]
ADDRESSES = [
    *'....@@::///?#&=%-_ ,;"\\[]()!+~é\u00ad😀',
    *["a", "ab", "1", "25", "256", "00", "com", ".com", ".co", ".ORG", ".ma", ".xn--p1ai", "a.de", "%2f"],
    *[
        "http://",
        "HTTPS://",
        "ftp://",
        "file://",
        "mailto:",
        ";type=a",
        ":80",
        "1.2.3.",
        "1.2.3.4",
        "x@y.org",
    ],
    *["[::1]", "[1:2:3:4:5:6:7:8]", "[1::2::3]", "[::01.2.3.4]", "[1:2:3:4:5:6:7::]", '"a b"'],
]
CJK = [*"一二三𠮷あがアカハワヽｶﾊｳｦﾞﾞﾟｰ한국Ａａ１a1 、", "the "]
PATTERNS = [
    *[r"\W+", r"\w+", r"\s*,\s*", r"[^\p{L}\p{N}]+", r"\d{2,3}|[a-f]+", r"([^a-z])", r"\p{Punct}", r"a?b*c"],
    *[r"(\p{Ll})(\p{Lu})", r"(?<=\p{Ll})(?=\p{Lu})", r"\b", r"\B.", r"a*", r"|a", r"a*?", r"(a)|(b)", r"a+a"],
    *[r"(?i)[a-eé]+", r"(?iu)[a-eéσ]+", r"(?i)\p{Lu}", r"(?i)[^k]", r"(?U)\w+", r"(?U)\b\p{Alpha}", r"a|ab"],
    *[r"[a-z&&[^aeiou]]+", r"[^a-f[x-z]]", r"[\w&&\D&&[^_]]", r"[]a-]", r"[a-c&&b-d]", r"[\w-.]+", r"[|~&]"],
    *[r"\Q.\E|\Qa+", r"[\Q-]\E]", r"^.|.$", r"(?m)^.|.$", r"(?md)^.|.$", r"(?s).\Z", r".\z", r"\R", r"\h\V"],
    *[r"\p{IsLatin}+", r"\p{InCyrillic}", r"\p{sc=Han}", r"\P{IsAlphabetic}+", r"\p{javaWhitespace}", r"\pL"],
    *[
        r"\p{InCombiningDiacriticalMarks}+",
        r"\p{Sc}|\p{IsPunct}",
        r"\x41|\u00e9|\0141|\cJ|\x{1F600}|\ud835\udc00",
    ],
    *[
        "(?x) a [b c] # d\n | \\  e",
        r"(?<one>.)\k<one>",
        r"(?i)([a-h])\1",
        r"(.)\11",
        r"a(?i)b|c",
        r"(?>a+)b|c++d",
    ],
]


@pytest.mark.parametrize("escaped", [None, "b, P", "br script", "style,span"])
def test_html_strip(lucene, escaped):
    chain = make_unigram_chain({"htmlStrip": {"escapedTags": escaped}} if escaped else "htmlStrip")
    assert_same_analysis(lucene, chain, generate_texts(MARKUP, 1000) + generate_prose(20))


def test_mapping(lucene):
    rules = [
        '"a" => "xyz"',
        '"ab" => ""',
        '"abcd"=>"q"',
        r'"\n" => "\""',
        r'"\uD83D\uDE00" => "é"',
        '"c" => "d"',
    ]
    texts = generate_texts([*"aabbccd \n😀", "abc"])
    assert_same_analysis(lucene, make_unigram_chain({"mapping": {"mapping": rules}}), texts)
    assert_same_analysis(
        lucene, make_unigram_chain("htmlStrip", {"mapping": {"mapping": rules}}), generate_texts(MARKUP)
    )


def test_cjk_width(lucene):
    voiced_pairs = [
        chr(first) + mark for first in [*range(0x3040, 0x3100), *range(0xFF00, 0xFFF0)] for mark in "ﾞﾟ"
    ]
    texts = [*generate_texts(CJK), " ".join(voiced_pairs)]
    assert_same_analysis(lucene, make_unigram_chain("cjkWidth"), texts)
    assert_same_analysis(lucene, {"tokenizer": "whitespace", "filters": ["cjkWidth"]}, texts)


@pytest.mark.parametrize("kernel_threshold", [0, 10**9], ids=["kernel", "library"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_java_patterns(lucene, monkeypatch, pattern, kernel_threshold):
    monkeypatch.setattr(java_pattern, "KERNEL_THRESHOLD_CHARACTERS", kernel_threshold)
    # Lucene splits a surrogate pair after an empty match.
    texts = replace_supplementary(
        generate_prose(15) + generate_texts([*"aabbcdeABCK1 ,.+]-é\u0301\r\n\x85"], 60)
    )
    assert_same_batch_tokens(lucene, {"tokenizer": {"pattern": {"pattern": pattern}}}, texts)
    replace = {"patternReplace": {"pattern": pattern, "replacement": "<$0>"}}
    assert_same_batch_tokens(lucene, make_unigram_chain(replace), texts)


@pytest.mark.parametrize("replacement", ["", "-", "long", "$2$1", r"\$${x}$10"])
def test_replacements(lucene, replacement):
    replace = {"pattern": r"(?<x>a+)(b)?", "replacement": replacement}
    texts = generate_texts([*"aabc é"], 100)
    assert_same_analysis(lucene, make_unigram_chain({"patternReplace": replace}), texts)
    for replace_mode in ["all", "first"]:
        filters = [{"patternReplace": {**replace, "replace": replace_mode}}]
        assert_same_analysis(lucene, {"tokenizer": "whitespace", "filters": filters}, texts)


@pytest.mark.parametrize("preserve", [True, False])
@pytest.mark.parametrize("pattern", ["((a)(b*))|(c)", "(.+)", "a", "(?=(..))"])
def test_pattern_capture_group(lucene, pattern, preserve):
    filters = [{"patternCaptureGroup": {"pattern": pattern, "preserve_original": preserve}}]
    assert_same_analysis(
        lucene, {"tokenizer": "whitespace", "filters": filters}, generate_texts([*"aabc "], 60)
    )


@pytest.mark.parametrize("name", ["simplePattern", "simplePatternSplit"])
@pytest.mark.parametrize("pattern", ["[a-c]+", "ab*c|b", "(aa)*b|a", "a*", " ?, ?", "<1-12>", "😀+", "a@c"])
def test_simple_patterns(lucene, name, pattern):
    texts = generate_texts([*"aabbc ,12😀", "a" * 21, "b" * 30], 150)
    assert_same_analysis(lucene, {"tokenizer": {name: {"pattern": pattern}}}, texts)


@pytest.mark.parametrize("length", [255, 4])
def test_classic(lucene, length):
    chain = {"tokenizer": {"classic": {"maxTokenLength": length}}, "filters": ["classic"]}
    assert_same_analysis(
        lucene, chain, generate_prose() + generate_texts([*"aaas11....'&@-_/, ก๑ั一é", "'s"], 1000)
    )


@pytest.mark.parametrize("length", [255, 9, 2])
def test_uax29_url_email(lucene, length):
    domains = " ".join(
        f"a.{domain} a.{domain}q" for domain in load_table("url_email_classes")["top_level_domains"]
    )
    chain = {"tokenizer": {"uax29UrlEmail": {"maxTokenLength": length}}}
    assert_same_analysis(
        lucene, chain, [*generate_texts(ADDRESSES, 1500, max_fragments=9), *generate_prose(), domains]
    )


@pytest.mark.parametrize("name", ["nGram", "edgeNGram"])
@pytest.mark.parametrize(
    "sizes", [{}, {"minGramSize": 2, "maxGramSize": 5}, {"minGramSize": 3, "maxGramSize": 3}]
)
def test_ngrams(lucene, name, sizes):
    assert_same_analysis(
        lucene, {"tokenizer": {name: sizes}}, generate_texts([*"ab 😀"], 40) + generate_prose(10)
    )


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("options", [{}, {"skip": 1}, {"skip": 2, "delimiter": ".", "replace": "/"}])
def test_path_hierarchy(lucene, reverse, options):
    chain = {"tokenizer": {"pathHierarchy": {"reverse": reverse, **options}}}
    assert_same_analysis(lucene, chain, generate_texts([*"ab//..😀"], 100))


@pytest.mark.parametrize("unigrams", [False, True])
@pytest.mark.parametrize("options", [{}, {"hiragana": False, "hangul": False}])
@pytest.mark.parametrize("preceding_filters", [[], ["cjkWidth", "stop"], ["keywordRepeat"]])
def test_cjk_bigram(lucene, preceding_filters, options, unigrams):
    filters = [*preceding_filters, {"cjkBigram": {"outputUnigrams": unigrams, **options}}]
    assert_same_analysis(
        lucene, {"tokenizer": "standard", "filters": filters}, generate_texts(CJK, 100) + generate_prose(10)
    )


@pytest.mark.parametrize("preset", ["cjk", "classic"])
def test_presets(lucene, preset):
    texts = generate_prose() + generate_texts(CJK, 100)
    assert_same_analysis(lucene, preset, texts)
    assert list(map(lp.Analyzer.from_config(preset).normalize, texts)) == lucene.normalize(preset, texts)
