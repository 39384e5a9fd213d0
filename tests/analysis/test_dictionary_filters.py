"""kStem, hunspellStem and the compound word filters, without Java."""

import pickle
import random
import re

import pytest

import lucenepy as lp
from lucenepy.analysis.hunspell.stemmer import load_stemmer
from tests.support.analysis import draw_text
from tests.support.dictionaries import get_installed_dictionary, make_chain, make_pattern_file

PLURAL_RULES = "SFX S Y 2\nSFX S 0 s [^f]\nSFX S f ves f\n"


def analyze_terms(name, arguments, text, *preceding_filters):
    analyzer = lp.Analyzer.from_config(make_chain(name, arguments, *preceding_filters))
    return " ".join(token.term for token in analyzer.analyze(text))


def test_k_stem():
    text = "ponies hoping hopping italians happiness fled Ponies cafés is"
    assert analyze_terms("kStem", {}, text) == "pony hope hop italy happiness flee Ponies cafés is"
    assert analyze_terms("kStem", {}, "ponies", "keywordRepeat") == "ponies pony"


@pytest.mark.parametrize(
    ("affix", "entries", "options", "text", "expected"),
    [
        (PLURAL_RULES, "leaf/S\nleave/S", {}, "leaves leafs LEAVES", "leave leaf leafs leave leaf"),
        (PLURAL_RULES, "leaf/S\nleave/S", {"longestOnly": True}, "leaves", "leave"),
        (PLURAL_RULES, "Roman/S\niPod/S", {}, "romans ROMANS IPODS", "romans Roman Ipod"),
        (PLURAL_RULES, "Roman/S", {"ignoreCase": True}, "romans", "roman"),
        ("SFX A Y 1\nSFX A 0 able/S\n" + PLURAL_RULES, "drink/A", {}, "drinkables drinks", "drink drinks"),
        ("CIRCUMFIX X\nPFX G Y 1\nPFX G 0 ge/X\nSFX T Y 1\nSFX T 0 t/GX\n", "sag/T", {},
         "gesagt sagt", "sag sagt"),
        ("COMPLEXPREFIXES\nPFX A Y 1\nPFX A 0 a/B\nPFX B Y 1\nPFX B 0 b\n", "x/A", {}, "bax abx", "x abx"),
        ("FLAG num\nAF 1\nAF 7,300\nSFX 300 Y 1\nSFX 300 0 s\n", "cat/1", {}, "cats", "cat"),
        ("ICONV 1\nICONV ij ĳ\nOCONV 1\nOCONV ĳ y\nIGNORE -\n", "ijs", {}, "ij-s", "ys"),
        ("CHECKSHARPS\n", "Straße", {}, "STRASSE", "Straße"),
        ("AM 1\nAM st:mouse\n", "mice\t1\nand\\/or st:or", {}, "mice and/or", "mouse or"),
        # The two defects of Lucene that docs/stemming.md lists.
        ("PFX D Y 1\nPFX D 0 dis\n" + PLURAL_RULES, "cover/DS\ndiscover/S", {},
         "discovers", "cover coverver"),
        ("\n", "mice po:noun st:mouse", {}, "mice", ":mouse"),
    ],
)  # fmt: skip
def test_hunspell_stems(affix, entries, options, text, expected):
    arguments = {"affix": affix, "dictionary": f"1\n{entries}\n", **options}
    assert analyze_terms("hunspellStem", arguments, text) == expected


def test_complex_prefixes_that_lengthen_a_word_terminate():
    affix = "COMPLEXPREFIXES\nPFX A Y 3\nPFX A a 0/A\nPFX A b 0/A\nPFX A c 0/A\n"
    assert analyze_terms("hunspellStem", {"affix": affix, "dictionary": "1\nax/A\n"}, "x") == "ax"


def test_index_stores_files_in_their_encodings(tmp_path):
    contents = {
        "ru.aff": "SET KOI8-R\nSFX S Y 1\nSFX S а и а\n".encode("koi8-r"),
        "ru.dic": "1\nкнига/S\n".encode("koi8-r"),
        "extra.dic": "1\nрека/S\n".encode("koi8-r"),
        "ru.xml": make_pattern_file("и1г", "к н и г а", encoding="windows-1251").encode("cp1251"),
        "index.yaml": b"""
analyzers:
  stemmed:
    tokenizer: standard
    filters:
      - hunspellStem: {affix: ru.aff, dictionary: "ru.dic, extra.dic"}
      - hyphenationCompoundWord: {hyphenator: ru.xml}
fields:
  body: {analyzer: stemmed}
""",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    with lp.Index.create(tmp_path / "index", tmp_path / "index.yaml") as index, index.writer() as writer:
        writer.add({"body": "книги реки"})
    for name in contents:
        (tmp_path / name).unlink()
    load_stemmer.cache_clear()
    with lp.Index.open(tmp_path / "index") as index:
        assert [index.count(f"body:{word}") for word in ("книги", "река", "кни", "рек")] == [1, 1, 1, 0]


def test_installed_dictionary_is_parsed_once():
    chain = make_chain("hunspellStem", get_installed_dictionary("pl_PL"))
    load_stemmer.cache_clear()
    analyzer = pickle.loads(pickle.dumps(lp.Analyzer.from_config(chain)))
    assert [token.term for token in analyzer.analyze("książkami")] == ["książka"]
    assert load_stemmer.cache_info().misses == 1


@pytest.mark.parametrize(
    ("affix", "dictionary", "message"),
    [
        ("# comment\nSET KLINGON\n", "", "x.aff, line 2: SET must name an ASCII-compatible encoding"),
        ("SET UTF-16\n", "", "x.aff, line 1: SET must name"),
        ("SET UTF-8\nSET KOI8-R\n", "", "x.aff, line 2: SET KOI8-R conflicts"),
        ("\nFLAG short\n", "", "x.aff, line 2: FLAG must be long, num or UTF-8"),
        ("SFX A Y\n", "", "x.aff, line 1: a SFX header requires"),
        ("SFX A Y 1\nSFX A 0 s\nSFX A 0 es\n", "", "x.aff, line 3: expected the line count of SFX A"),
        ("\nSFX A Y 2\nSFX A 0 s\n", "", "x.aff, line 2: SFX A declares 2 lines, but the file ends after 1"),
        ("SFX A Y 1\r\nSFX B 0 s\r\n", "", "x.aff, line 2: expected line 1 of 1 of SFX A"),
        ("FLAG long\nNEEDAFFIX A\n", "", "x.aff, line 2: 'A' is not a flag of the type long"),
        ("AF 1\nAF A\n", "2\ncat/1\ndog/2\n", "x.dic, line 3: expected an AF alias from 1 to 1, got '2'"),
        ("AM 1\nAM st:a\n", "1\ncat\t0\n", "x.dic, line 2: expected an AM alias"),
        ("", "1\nc\0a\0t\0", "x.dic, line 2: a NUL byte"),
        ("\n\0", "", "x.aff, line 2: a NUL byte"),
    ],
)
def test_malformed_hunspell_file(tmp_path, affix, dictionary, message):
    arguments = {"affix": tmp_path / "x.aff", "dictionary": tmp_path / "x.dic"}
    arguments["affix"].write_bytes(affix.encode())
    arguments["dictionary"].write_bytes(dictionary.encode())
    with pytest.raises(lp.ConfigError, match=re.escape(message)):
        analyze_terms("hunspellStem", arguments, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"affix": "missing.aff"}, "affix: cannot read missing.aff"),
        ({"affix": ["\n", "\n"]}, "affix must be exactly one file, got 2"),
        ({"affix": 3}, "expected a file name or multi-line text, not 3"),
        ({"affix": {"base64": "?"}}, "invalid base64"),
        ({"dictionary": []}, "dictionary must be at least one file"),
    ],
)
def test_invalid_file_argument(arguments, message):
    with pytest.raises(lp.ConfigError, match=message):
        analyze_terms("hunspellStem", {"affix": "\n", "dictionary": "\n", **arguments}, "")


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        (b"<a>\n<classes>a</patterns>", None, "x.xml, line 2: mismatched tag"),
        (b"<a>\n\xff</a>", "UTF-8", "x.xml, line 2: the text is not in UTF-8"),
        (b"<a/>", "KLINGON", "encoding 'KLINGON' is unknown"),
        (b'<?xml version="1.0" encoding="KLINGON"?><a/>', None, "x.xml, line 1: unknown encoding"),
        (b"<a/>", None, "x.xml has no letters"),
        (
            b'<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]>\n<a>&e;</a>',
            None,
            "line 2: the entity 'other.txt'",
        ),
        (b'<!DOCTYPE a SYSTEM "other.dtd">\n<a>&e;</a>', None, "line 2: the entity 'e' is external"),
    ],
)
def test_malformed_pattern_file(tmp_path, monkeypatch, content, encoding, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.txt").write_text("<classes>a</classes>")
    (tmp_path / "other.dtd").write_text('<!ENTITY e "<classes>a</classes>">')
    (tmp_path / "x.xml").write_bytes(content)
    with pytest.raises(lp.ConfigError, match=re.escape(message)):
        analyze_terms("hyphenationCompoundWord", {"hyphenator": "x.xml", "encoding": encoding}, "")


def test_subwords_have_the_position_and_offsets_of_their_token():
    chain = make_chain("dictionaryCompoundWord", {"dictionary": ["foot", "ball", "😀"]})
    tokens = lp.Analyzer.from_config(chain).analyze("ball football😀")
    assert [(token.term, token.position, token.start, token.end, token.type) for token in tokens] == [
        ("ball", 0, 0, 4, "word"),
        ("football😀", 1, 5, 14, "word"),
        *((subword, 1, 5, 14, "subword") for subword in ("foot", "ball", "😀")),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_dictionary_subwords_equal_brute_force(seed):
    rng = random.Random(seed)
    dictionary = [draw_text(rng, "ab", 1, 12) for _ in range(300)]
    word = draw_text(rng, "ab", 60, 60)
    substrings = [word[start:end] for start in range(60) for end in range(start + 2, min(start + 9, 60) + 1)]
    options = {"maxSubwordSize": 9, "onlyLongestMatch": False, "onlyLongestMatchIgnoreSubwords": False}
    actual = analyze_terms("dictionaryCompoundWord", {"dictionary": dictionary, **options}, word)
    assert actual.split() == [word, *(substring for substring in substrings if substring in dictionary)]


@pytest.mark.parametrize("seed", range(5))
def test_syllable_runs_equal_brute_force(seed):
    rng = random.Random(seed)
    keys = sorted({draw_text(rng, "ab", 1, 4) + rng.choice(["", "", "."]) for _ in range(12)})
    levels_by_key = {key: rng.choices("0001123", k=len(key)) for key in keys}
    patterns = " ".join(
        "".join(map(str.__add__, levels, key, strict=True)) for key, levels in levels_by_key.items()
    )
    word = draw_text(rng, "ab", 30, 30)
    levels = [0] * 32
    for key, key_levels in levels_by_key.items():
        for match in re.finditer(f"(?={re.escape(key)})", word + "."):
            for offset, level in enumerate(key_levels, match.start()):
                levels[offset] = max(levels[offset], int(level))
    points = [0, *(offset for offset in range(1, 30) if levels[offset] % 2), 30]
    runs = [word[start:end] for start in points for end in reversed(points) if 2 <= end - start <= 15]
    actual = analyze_terms(
        "hyphenationCompoundWord", {"hyphenator": make_pattern_file(patterns, "a b")}, word
    )
    assert actual.split() == [word, *runs]


def test_hyphenation_exceptions_replace_patterns():
    hyphenator = make_pattern_file("1b", "aA b", 'aaa-bab aa<hyphen pre="-"/>abb')
    actual = analyze_terms("hyphenationCompoundWord", {"hyphenator": hyphenator}, "Aaabab aaabb aabaaba")
    assert actual == "Aaabab Aaa bab aaabb aa abb aabaaba aabaa aa baaba baa ba"
