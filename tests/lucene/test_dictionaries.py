"""The filters that use a lexicon, a Hunspell dictionary, a word list or hyphenation patterns."""

import gzip
import operator
import random

import pytest

import lucenepy as lp
from lucenepy.analysis.hunspell.affix_file import AffixFile
from lucenepy.analysis.hunspell.word_table import WordTable
from lucenepy.analysis.stemming.krovetz import _LEXICON_PATH
from lucenepy.analysis.unicode.utf16 import join_surrogate_pairs
from lucenepy.config.parameters import ResourceFile
from tests.lucene.client import Token
from tests.lucene.compare import ROUNDS
from tests.support.analysis import draw_text
from tests.support.dictionaries import (
    draw_pattern_file,
    get_installed_dictionary,
    make_chain,
    write_random_hunspell_files,
)

pytestmark = pytest.mark.lucene

ENGLISH_SUFFIXES = """s es ies ed ied ing ity ility ivity ality ness iness ion ization ition ation ication
er or ier ior eer eor izer ly ily ably ally al ical ial ive ative ize ment able ible ism ic ency ancy ence
ance y yy e ous ss"""

get_attributes = operator.attrgetter(*Token._fields)


def assert_same_tokens_by_word(lucene, chain, words):
    text = " ".join(words)
    actual, [expected] = list(lp.Analyzer.from_config(chain).analyze(text)), lucene.analyze(chain, [text])
    for actual_token, expected_token in zip(actual, expected, strict=False):
        expected_attributes = get_attributes(
            expected_token._replace(term=join_surrogate_pairs(expected_token.term))
        )
        assert get_attributes(actual_token) == expected_attributes, (
            f"{words[expected_token.position]!r} or the word before it, with {chain}"
        )
    assert len(actual) == len(expected)


def test_k_stem(lucene):
    rng = random.Random(1)
    lexicon = [line.split()[0] for line in gzip.decompress(_LEXICON_PATH.read_bytes()).decode().splitlines()]
    words = [*lexicon, "Ponies", "cafés", "a" * 48 + "s", "a" * 49 + "s"]
    for _ in range(30_000 * ROUNDS):
        word = rng.choice(lexicon) if rng.random() < 0.7 else draw_text(rng, "aeiyyunstlbc", 0, 4)
        for _ in range(rng.choice([1, 1, 2, 3])):
            word = rng.choice([word, word, word[:-1], word + word[-1:]]) + rng.choice(
                ENGLISH_SUFFIXES.split()
            )
        words.append(word)
    assert_same_tokens_by_word(lucene, make_chain("kStem", {}), words)


@pytest.mark.parametrize("seed", range(120 * ROUNDS))
def test_random_hunspell_dictionary(lucene, tmp_path, seed):
    arguments, words = write_random_hunspell_files(seed, tmp_path)
    chain = make_chain("hunspellStem", arguments, *["keywordRepeat"] * (seed % 10 == 0))
    assert_same_tokens_by_word(lucene, chain, words)


def generate_inflected_words(arguments, count):
    """Apply random affixes to random dictionary words, mostly those that the word's flags allow."""
    rng = random.Random(1)
    affix_file = AffixFile(ResourceFile(arguments["affix"].read_bytes()), ignore_case=False)
    table = WordTable(affix_file, [ResourceFile(arguments["dictionary"].read_bytes())])
    rules_by_flag = {}
    for is_prefix, rules in enumerate([affix_file.suffixes, affix_file.prefixes]):
        for rule in rules:
            rules_by_flag.setdefault(rule.flag, []).append((is_prefix, rule))
    words = []
    for word in rng.choices(list(table.annotations), k=count):
        flags = {flag for entry in table.parse_entries(table.annotations[word]) for flag in entry.flags}
        for _ in range(rng.randint(0, 3)):
            if affix_flags := sorted(flags & rules_by_flag.keys()):
                for is_prefix, rule in rng.choices(rules_by_flag[rng.choice(affix_flags)], k=10):
                    if word.startswith(rule.strip) if is_prefix else word.endswith(rule.strip):
                        base = word.removeprefix(rule.strip) if is_prefix else word.removesuffix(rule.strip)
                        word = rule.affix + base if is_prefix else base + rule.affix
                        flags |= rule.continuation_flags
                        break
        words += rng.choice([word, word, word, word.upper(), word.capitalize()]).split()
    return words


@pytest.mark.parametrize(("name", "ignore_case"), [("en_US", True), ("fr", False), ("pl_PL", False)])
def test_installed_hunspell_dictionary(lucene, name, ignore_case):
    arguments = get_installed_dictionary(name)
    words = generate_inflected_words(arguments, 5000 * ROUNDS)
    chain = make_chain("hunspellStem", {**arguments, "ignoreCase": ignore_case})
    assert_same_tokens_by_word(lucene, chain, words)


def draw_compound_arguments(rng, options):
    arguments = {name: rng.randint(0, 6) for name in ("minWordSize", "minSubwordSize", "maxSubwordSize")}
    arguments |= {name: rng.random() < 0.4 for name in options}
    return {name: value for name, value in arguments.items() if rng.random() < 0.6}


@pytest.mark.parametrize("seed", range(40 * ROUNDS))
def test_dictionary_compound_word(lucene, seed):
    rng = random.Random(seed)
    alphabet = rng.choice(["ab", "abB", "aé😀"])
    arguments = draw_compound_arguments(rng, ["onlyLongestMatch", "onlyLongestMatchIgnoreSubwords"])
    arguments["dictionary"] = [draw_text(rng, alphabet, 1, 6) for _ in range(rng.randint(0, 30))]
    chain = make_chain("dictionaryCompoundWord", arguments, *["keywordRepeat"] * (seed % 10 == 0))
    assert_same_tokens_by_word(lucene, chain, [draw_text(rng, alphabet, 1, 20) for _ in range(100)])


@pytest.mark.parametrize("seed", range(60 * ROUNDS))
def test_hyphenation_compound_word(lucene, tmp_path, seed):
    rng = random.Random(seed)
    arguments = draw_compound_arguments(rng, ["onlyLongestMatch", "noSubMatches", "noOverlappingMatches"])
    arguments["hyphenator"] = tmp_path / "patterns.xml"
    encoding = declared_encoding = rng.choice(["UTF-8", "ISO-8859-1", "UTF-16"])
    if encoding == "ISO-8859-1" and rng.random() < 0.5:
        arguments["encoding"], declared_encoding = encoding, "UTF-8"
    arguments["hyphenator"].write_text(draw_pattern_file(rng, declared_encoding), encoding=encoding)
    if rng.random() < 0.6:
        arguments["dictionary"] = [draw_text(rng, "aabbé", 1, 5) for _ in range(40)]
    words = [
        rng.choice(["", "", "", "1", "(12"])
        + draw_text(rng, "aaaaabbbbbéA" * 3 + "-", 1, rng.choice([6, 20]))
        + rng.choice(["", "", "", "."])
        for _ in range(150)
    ]
    assert_same_tokens_by_word(lucene, make_chain("hyphenationCompoundWord", arguments), words)
