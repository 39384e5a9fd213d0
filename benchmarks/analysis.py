"""Times chains, and every registered component, beside Lucene's on one thread."""

import contextlib
import functools
import itertools
import re
import string
import time
from pathlib import Path
from typing import Any

import lucenepy as lp
from benchmarks.corpora import Workspace
from benchmarks.measure import Row, time_call
from lucenepy.registry import registry
from tests.lucene import chains
from tests.lucene.client import Lucene
from tests.lucene.compare import assert_same_tokens
from tests.lucene.jvm import BENCHMARK_FLAGS
from tests.support.dictionaries import make_pattern_file

Chain = str | dict[str, Any]

PRESETS = ["tutorial", "standard", "english", "dialogue"]
COMPONENT_CHARACTERS = 4_000_000
BOOK_STRIDE = 5  # every fifth book contributes an excerpt
PASSES = 3
CHECKED_CHARACTERS = 20_000
FILTERS_PER_JVM = 12

COMMON_WORDS = ["the", "of", "and", "to", "in", "he", "was", "that", "it", "his"]
SUBWORDS = ["any", "body", "every", "gentle", "man", "out", "over", "self", "some", "thing", "under", "with"]
SYLLABLE_PATTERNS = make_pattern_file(  # a hyphen before each consonant that precedes a vowel
    " ".join(f"1{consonant}{vowel}" for consonant in "bcdfghjklmnpqrstvwxz" for vowel in "aeiouy"),
    " ".join(letter + letter.upper() for letter in string.ascii_lowercase),
)
PARAMETERS: dict[tuple[str, str], dict[str, Any]] = {
    ("char_filter", "mapping"): {"mapping": ['"--" => " "', '"æ" => "ae"', '"_" => ""']},
    ("char_filter", "patternReplace"): {"pattern": r"\bMr\.", "replacement": "Mister"},
    ("tokenizer", "pattern"): {"pattern": r"\W+"},
    ("tokenizer", "simplePattern"): {"pattern": "[A-Za-z]+"},
    ("tokenizer", "simplePatternSplit"): {"pattern": "[ \n]+"},
    ("tokenizer", "edgeNGram"): {"minGramSize": 1, "maxGramSize": 10},
    ("filter", "codepointCount"): {"min": 3, "max": 10},
    ("filter", "commonGrams"): {"words": COMMON_WORDS},
    ("filter", "commonGramsQuery"): {"words": COMMON_WORDS},
    ("filter", "delimitedPayload"): {"encoder": "float"},
    ("filter", "dictionaryCompoundWord"): {"dictionary": SUBWORDS},
    ("filter", "edgeNGram"): {"minGramSize": 1, "maxGramSize": 4},
    ("filter", "hunspellStem"): {  # from Debian's hunspell-en-us
        "affix": Path("/usr/share/hunspell/en_US.aff"),
        "dictionary": Path("/usr/share/hunspell/en_US.dic"),
    },
    ("filter", "hyphenationCompoundWord"): {"hyphenator": [SYLLABLE_PATTERNS], "dictionary": SUBWORDS},
    ("filter", "icuTransform"): {"id": "Latin-ASCII"},
    ("filter", "keepWord"): {"words": COMMON_WORDS},
    ("filter", "keywordMarker"): {"protected": COMMON_WORDS},
    ("filter", "length"): {"min": 3, "max": 10},
    ("filter", "limitTokenCount"): {"maxTokenCount": 1000, "consumeAllTokens": True},
    ("filter", "limitTokenOffset"): {"maxStartOffset": 5000, "consumeAllTokens": True},
    ("filter", "limitTokenPosition"): {"maxTokenPosition": 1000, "consumeAllTokens": True},
    ("filter", "nGram"): {"minGramSize": 2, "maxGramSize": 3},
    ("filter", "multiplexer"): {"filters": ["lowercase", "porterStem"]},
    ("filter", "numericPayload"): {"payload": 2.5, "typeMatch": "<NUM>"},
    ("filter", "patternCaptureGroup"): {"pattern": "([A-Z][a-z]+)"},
    ("filter", "patternReplace"): {"pattern": "our$", "replacement": "or"},
    ("filter", "patternTyping"): {"patternFile": [r"2 ^(\d+)(st|nd|rd|th)$ ::: ordinal_$1"]},
    ("filter", "phonetic"): {"encoder": "Metaphone"},
    ("filter", "protectedTerm"): {"protected": COMMON_WORDS, "wrappedFilters": "lowercase,porterStem"},
    ("filter", "stemmerOverride"): {"dictionary": ["was\tbe", "men\tman"]},
    ("filter", "synonym"): {"synonyms": ["ship, vessel", "at once, immediately", "large => big"]},
    ("filter", "synonymGraph"): {"synonyms": ["ship, vessel", "at once, immediately", "large => big"]},
    ("filter", "truncate"): {"prefixLength": 5},
    ("filter", "type"): {"types": ["<NUM>"]},
}
# These expect a word or a path, so they get the text line by line.
LINE_INPUT_COMPONENTS = {("tokenizer", "keyword"), ("tokenizer", "edgeNGram"), ("tokenizer", "pathHierarchy")}
SLOW_COMPONENTS = {"beiderMorse", "kiwi", "sudachi"}  # timed on less text
# Lucene has no counterpart, or none in the jars that are fetched.
NOT_IN_LUCENE = {
    "apostropheFolding",
    "dialogue",
    "jieba",
    "kiwi",
    "multiplexer",
    "prose",
    "sudachi",
    "typographyFolding",
    "unique",
}


@lp.term_filter("benchmarkAmericanize")
def americanize_term(term: str) -> str:
    return term.removesuffix("our") + "or" if term.endswith("our") else term


def _time_lucenepy(chain: Chain, batches: list[list[str]]) -> float:
    """Time one pass with a new analyzer, which has no cached terms."""

    def analyze() -> None:
        analyzer = lp.Analyzer.from_config(chain)
        for batch in batches:
            analyzer.analyze_batch(batch)

    return time_call(analyze, time.thread_time)


def _measure_chain(lucene: Lucene | None, name: str, chain: Chain, batches: list[list[str]]) -> Row:
    """Return each engine's megabytes per CPU second in its fastest pass.

    The engines alternate, so that drift in the machine's speed affects both.
    """
    texts = [text for batch in batches for text in batch]
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    timers = {"lucenepy": functools.partial(_time_lucenepy, chain, batches)}
    if lucene:
        lucene_chain = chains.remove_dialogue_filter(chain)
        try:
            assert_same_tokens(lucene, lucene_chain, _sample_texts(texts))
        except AssertionError:
            return {"kind": name, "differs": True}
        lucene.prepare_analysis(lucene_chain, texts)
        timers["lucene"] = lucene.time_analysis
    timings = [[timer() for timer in timers.values()] for _ in range(PASSES)]
    rates = (round(megabytes / min(seconds), 1) for seconds in zip(*timings, strict=True))
    return {"kind": name, **dict(zip(timers, rates, strict=True))}


def measure_in_new_jvm(name: str, chain: Chain, batches: list[list[str]]) -> Row:
    """A JVM of its own compiles `chain` alone, which suits Lucene best."""
    with Lucene(BENCHMARK_FLAGS) as lucene:
        return _measure_chain(lucene, name, chain, batches)


def _sample_texts(texts: list[str]) -> list[str]:
    """Return the first `CHECKED_CHARACTERS` characters of `texts`."""
    samples, remaining_count = [], CHECKED_CHARACTERS
    for text in texts:
        samples.append(text[:remaining_count])
        if (remaining_count := remaining_count - len(text)) <= 0:
            break
    return samples


def _read_books(workspace: Workspace, step: int = 1) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in list(workspace.list_books())[::step]]


def run_chains(workspace: Workspace, name_pattern: str) -> list[Row]:
    batches = [[book] for book in _read_books(workspace)]
    rows = [
        measure_in_new_jvm(f"`{name}`", name, batches) for name in PRESETS if re.search(name_pattern, name)
    ]
    with contextlib.ExitStack() as stack:
        lp.register(americanize_term)
        stack.callback(lp.unregister, americanize_term)
        standard = lp.Analyzer.from_config("standard").config
        extended = {**standard, "filters": [*standard["filters"], "benchmarkAmericanize"]}
        timings = [
            (_time_lucenepy(extended, batches), _time_lucenepy(standard, batches)) for _ in range(PASSES)
        ]
    extended_seconds, standard_seconds = map(min, zip(*timings, strict=True))
    overhead = extended_seconds / standard_seconds - 1
    return [*rows, {"term_filter_overhead": round(overhead, 3)}]


def _build_chain(role: str, name: str) -> Chain:
    entry = {name: PARAMETERS.get((role, name), {})}
    if role == "tokenizer":
        return {"tokenizer": entry}
    if name in ("quotation", "dialoguePayload"):
        return {"tokenizer": "quotation", "filters": list(dict.fromkeys(["quotation", name]))}
    return {"tokenizer": "standard", f"{role}s": [entry]}


def run_components(workspace: Workspace, name_pattern: str) -> list[Row]:
    books = _read_books(workspace, BOOK_STRIDE)
    excerpts = [book[: COMPONENT_CHARACTERS // len(books)] for book in books]
    groups = [excerpts[start : start + 10] for start in range(0, len(excerpts), 10)]
    lines = ["\n".join(group).splitlines() for group in groups]

    def measure_component(lucene: Lucene | None, role: str, name: str) -> Row:
        batches = lines if (role, name) in LINE_INPUT_COMPONENTS else groups
        batches = batches[:1] if name in SLOW_COMPONENTS else batches
        return _measure_chain(lucene, _format_label(role, name), _build_chain(role, name), batches)

    components = [
        (component.role, component.name)
        for component in registry.list_components()
        if component.role in ("char_filter", "tokenizer", "filter")
        and component.plugin == "lucenepy"
        and re.search(name_pattern, _format_label(component.role, component.name))
    ]
    rows = {}
    for group in _group_by_jvm(components):
        with contextlib.nullcontext() if group[0][1] in NOT_IN_LUCENE else Lucene(BENCHMARK_FLAGS) as lucene:
            for component in group:
                with contextlib.suppress(lp.MissingExtraError):
                    rows[component] = measure_component(lucene, *component)
    return [rows[component] for component in components if component in rows]


def _format_label(role: str, name: str) -> str:
    return f"{role.replace('_', ' ')} `{name}`"


def _group_by_jvm(components: list[tuple[str, str]]) -> list[tuple[tuple[str, str], ...]]:
    """Group the token filters, which can share a JVM that has compiled the standard tokenizer.

    Each filter still gets its own copy of the loop that consumes the tokens. The call sites that read a
    text stay monomorphic because every tokenizer and char filter has a JVM of its own.
    """
    filters = [(role, name) for role, name in components if role == "filter" and name not in NOT_IN_LUCENE]
    return [
        *((component,) for component in components if component not in filters),
        *itertools.batched(filters, FILTERS_PER_JVM, strict=False),
    ]
