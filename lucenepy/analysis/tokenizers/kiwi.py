"""The kiwi tokenizer, for Korean."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from lucenepy.analysis.token import Token
from lucenepy.config.mappings import describe_unknown_name
from lucenepy.errors import ConfigError
from lucenepy.registry import tokenizer
from lucenepy.util.extras import import_optional

# The Sejong tag set, with Kiwi's additions.
_TAGS = """
    NNG NNP NNB NR NP VV VA VX VCP VCN MM MAG MAJ IC JKS JKC JKG JKO JKB JKV JKQ JX JC EP EF EC ETN ETM
    XPN XSN XSV XSA XSM XR SL SH SN SB SW UN W_URL W_EMAIL W_HASHTAG W_MENTION W_SERIAL Z_CODA Z_SIOT
"""


@tokenizer("kiwi")
def kiwi(*, stop_tags: list[str] | None = None) -> Callable[[str], Iterator[Token]]:
    """Split Korean into morphemes with Kiwi, which requires the `ko` extra. This is not Lucene's Nori.

    A token's type is its part of speech. Tokens whose type begins with one of `stopTags`, such as J for
    particles, are dropped and leave position gaps.
    """
    stop_prefixes = tuple(stop_tags or ())
    for prefix in stop_prefixes:
        if not (prefix and any(tag.startswith(prefix) for tag in _TAGS.split())):
            raise ConfigError(describe_unknown_name("part of speech", prefix, _TAGS.split()))
    analyzer = _load_analyzer()

    def tokenize(text: str) -> Iterator[Token]:
        words = (morpheme for morpheme in analyzer.tokenize(text) if any(map(str.isalnum, morpheme.form)))
        for position, morpheme in enumerate(words):
            tag = morpheme.tag.partition("-")[0]  # without the mark of an irregular conjugation
            if not tag.startswith(stop_prefixes):
                yield Token(morpheme.form, position, morpheme.start, morpheme.end, 1, tag)

    return tokenize


@cache
def _load_analyzer() -> Any:
    # The dictionary of multi-word names would make "a b" one token, which a search for "a" misses.
    return import_optional("kiwipiepy", "ko").Kiwi(num_workers=1, load_multi_dict=False)
