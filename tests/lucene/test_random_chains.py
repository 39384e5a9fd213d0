"""Seeded random chains of every component that Lucene has, over random Unicode."""

import re

import pytest

from lucenepy.testing import random_texts
from tests.lucene.compare import ROUNDS, assert_same_normalization, assert_same_tokens
from tests.lucene.jvm import LuceneError
from tests.support.analysis import replace_supplementary
from tests.support.random_chains import NUMBER_PARSERS, list_built_in_components, make_random_chain

pytestmark = pytest.mark.lucene

NOT_IN_LUCENE = {
    "dialogue",
    "apostropheFolding",
    "multiplexer",
    "prose",
    "unique",
    "typographyFolding",
    "quotation",
    "dialoguePayload",
}
# Lucene's `phonetic` has no default encoder, and its `thai` tokenizer has another dictionary.
COMPARED_SEPARATELY = {*NUMBER_PARSERS, "phonetic", "thai"}
COMPONENTS = list_built_in_components(excluded=NOT_IN_LUCENE | COMPARED_SEPARATELY)

# With these parameters Lucene splits surrogate pairs: a token gets a lone surrogate or, if a pair does not
# fit in the scanner's buffer, the rest of the text is dropped.
SPLITS_SURROGATE_PAIRS = re.compile(r"truncateAfterChars|prefixLength|'maxTokenLength': 1\b")
# These read offsets, which are in UTF-16 code units in Lucene and in code points here.
READS_OFFSETS = re.compile("limitTokenOffset|tokenOffsetPayload|wordDelimiter'")
INCOMPARABLE_FILTERS = re.compile(
    "|".join(
        [
            # The final offset of a stream that is not consumed depends on the tokenizer's state in Lucene.
            "limitToken.*(concatenateGraph|fingerprint)",
            # Lucene's index ignores changes to the terms after concatenateGraph, and so does a second one.
            "concatenateGraph.*concatenateGraph",
            "minHash ",  # most filters have no defined result for lone surrogates
            "Payload.*Payload",  # the client decodes all payloads of a chain in one way
        ]
    )
)
# Lucene fails on these streams, and lucenepy does not.
LUCENE_LIMITS = re.compile("Too many cached tokens|Determinizing automaton|endOffset must be >= startOffset")


@pytest.mark.parametrize("seed", range(150 * ROUNDS))
def test_random_chain(lucene, seed):
    chain = make_random_chain(seed, COMPONENTS)
    while INCOMPARABLE_FILTERS.search(" ".join(name for entry in chain["filters"] for name in entry)):
        chain["filters"].pop()
    texts = random_texts(seed, 12, max_words=10)
    if SPLITS_SURROGATE_PAIRS.search(str(chain)) or READS_OFFSETS.search(str(chain)):
        texts = replace_supplementary(texts, "x")
    try:
        assert_same_tokens(lucene, chain, texts)
    except LuceneError as error:
        if not LUCENE_LIMITS.search(str(error)):
            raise
    assert_same_normalization(lucene, chain, texts)
