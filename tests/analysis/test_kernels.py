"""The analysis kernels, compared with naive reference implementations."""

import random
import re

import numpy as np
import pytest
import snowballstemmer

import lucenepy as lp
from lucenepy.analysis.lexing.word_grammar import compile_grammar
from lucenepy.analysis.terms.packed_terms import to_code_points
from lucenepy.analysis.terms.term_cache import TermCache
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.unicode.tables import build_class_table, load_table
from lucenepy.testing import random_texts

AUTOMATON = load_table("word_automaton")
CLASSES = build_class_table(load_table("word_classes")["ranges"].values())


def scan_naively(text, max_length):
    start = 0
    while start < len(text):
        state, unit_count, match = 0, 0, None
        for end in range(start + 1, len(text) + 1):
            unit_count += len(text[end - 1].encode("utf-16-le")) // 2
            state = AUTOMATON["transitions"][state][CLASSES[ord(text[end - 1])]]
            if state < 0 or unit_count > max_length:
                break
            if AUTOMATON["types"][state]:
                match = text[start:end], start, end, AUTOMATON["types"][state]
        if match:
            yield match
        start = match[2] if match else start + 1


def test_stored_automaton_matches_compiled_grammar():
    assert compile_grammar() == AUTOMATON


@pytest.mark.parametrize("max_length", [1, 4, 255, 5000])
def test_scanner_matches_naive_scan(max_length):
    texts = [*random_texts(max_length, 40), *random_texts(0, 2, 2000), "東" * 3000, "a" * 6000 + ".b"]
    texts += [padding * size + "ab.cd e, f\u0301 g1" for size in range(40, 130) for padding in " x"]
    batch = lp.Analyzer.from_config(
        {"tokenizer": {"standard": {"maxTokenLength": max_length}}}
    ).analyze_batch(texts)
    for doc, text in enumerate(texts):
        tokens = [(token.term, token.start, token.end, token.type) for token in batch.tokens(doc)]
        assert tokens == list(scan_naively(text, max_length))


# Characters that differ only above bit 8 or 16, or that are at the limit of a packed key.
ALPHABETS = ["ab", "\0a", "aš\u0261", "\0\U00010000", "\U00010430\u0430", "\ufffd\ufffe\uffff", "a\uffff"]


def test_vocabulary_matches_dict():
    rng = random.Random(0)
    vocabulary, expected_ids = Vocabulary(), {}
    for _ in range(60):
        alphabet = rng.choice(ALPHABETS)
        terms = [
            "".join(rng.choices(alphabet, k=rng.randint(0, rng.choice([3, 18, 40]))))
            for _ in range(rng.choice([1, 1500]))
        ]
        term_ids = vocabulary.intern(terms)
        assert term_ids.tolist() == [expected_ids.setdefault(term, len(expected_ids)) for term in terms]
        assert vocabulary.strings(term_ids) == terms
        data, offsets = vocabulary.encode_utf8()
        assert [
            data[offsets[term_id] : offsets[term_id + 1]].tobytes().decode() for term_id in term_ids
        ] == terms


def test_term_cache_computes_each_key_once():
    rng = np.random.default_rng(0)
    cache, computed_keys = TermCache(), []

    def compute_values(keys):
        computed_keys.extend(keys.tolist())
        return 50 - keys

    for size in range(1, 300, 7):
        keys = rng.integers(size, size=40, dtype=np.int32)
        with pytest.raises(IndexError):
            cache(np.append(keys, np.int32(-1)), size, compute_values)
        assert cache(keys, size, compute_values).tolist() == (50 - keys).tolist()
    assert len(computed_keys) == len(set(computed_keys))


def test_per_character_filtering_matches_per_term_filtering():
    texts = list(random_texts(0, 60))
    filters = ["uppercase", "lowercase", "apostropheFolding"]
    analyzer = lp.Analyzer.from_config({"tokenizer": "keyword", "filters": filters})
    assert [analyzer.analyze(text)[0].term for text in texts] == list(map(analyzer.normalize, texts))


def test_per_character_filter_must_return_one_character():
    @lp.term_filter("sharpS", per_character=True)
    def sharp_s(term):
        return term.replace("ß", "ss")

    lp.register(sharp_s)
    try:
        with pytest.raises(lp.PluginError, match=r"sharpS.*to one character"):
            lp.Analyzer.from_config({"tokenizer": "standard", "filters": ["sharpS"]}).analyze("Straße")
    finally:
        lp.unregister(sharp_s)


def test_porter_stemmer_matches_snowball_on_shared_rules():
    stems = re.findall(r"\w+", "hop fil conflat troubl siz fall hiss agr sk happ relat decis control r yoy")
    suffixes = re.findall(
        r"\w+", "s es ies e ed ped eed ing y ational iveness ical ness ion ement ize ful ly l"
    )
    words = [stem + first + second for stem in stems for first in suffixes for second in ["", *suffixes]]
    words = [word for word in words if len(word) > 2 and "bl" not in word[-5:]]
    analyzer = lp.Analyzer.from_config({"tokenizer": "whitespace", "filters": ["porterStem"]})
    expected = snowballstemmer.stemmer("porter").stemWords(words)
    assert [token.term for token in analyzer.analyze(" ".join(words))] == expected


@pytest.mark.parametrize("start, end", [(-1, 2), (3, 2), (20, 41)])
def test_out_of_bounds_span_is_rejected(start, end):
    with pytest.raises(IndexError):
        Vocabulary().intern_spans(to_code_points("a" * 40), np.array([start]), np.array([end]))
