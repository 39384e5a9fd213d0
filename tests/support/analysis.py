"""Builds and runs small analysis chains, and draws random texts for them."""

import random

import lucenepy as lp
from lucenepy.analysis.unicode.utf16 import SUPPLEMENTARY_CHARACTER


def make_chain(*filters, tokenizer="whitespace"):
    return {"tokenizer": tokenizer, "filters": list(filters)}


def list_terms(chain, text):
    return [token.term for token in lp.Analyzer.from_config(chain).analyze(text)]


def analyze_terms(text, *filters, tokenizer="whitespace"):
    """Return the terms of `text` after `tokenizer` and `filters`."""
    return list_terms(make_chain(*filters, tokenizer=tokenizer), text)


def draw_text(rng, alphabet, min_length, max_length):
    return "".join(rng.choices(alphabet, k=rng.randint(min_length, max_length)))


def draw_strings(alphabet, count, max_length, seed=0):
    rng = random.Random(seed)
    return [draw_text(rng, alphabet, 0, max_length) for _ in range(count)]


def replace_supplementary(texts, replacement=""):
    """Replace each character above U+FFFF, which is two code units in Lucene and one code point here."""
    return [SUPPLEMENTARY_CHARACTER.sub(replacement, text) for text in texts]
