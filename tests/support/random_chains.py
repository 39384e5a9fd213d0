"""Seeded random chains of the built-in components, with arguments generated from their annotations."""

import random
import typing

import lucenepy as lp
from lucenepy.config.parameters import parse_annotation
from lucenepy.registry import registry
from lucenepy.testing.texts import WORDS

# These require an extra, and are tested separately.
EXCLUDED = {"icuTransform", "jieba", "kiwi", "sudachi"}

_PATTERNS = ["a", "[a-e]+", "(o)(.)", "[ ,.]+", "([A-Z])[a-z]*", "[0-9]"]
_WORD_LISTS = [WORDS[:6], ["the", "l", "Running"], WORDS[6:20]]

# Values that cannot be generated from an annotation, keyed by `component.parameter` or by `parameter`.
SAMPLES = {
    "pattern": _PATTERNS,
    "replacement": ["", "x", "$0$0", " "],
    "delimiter": ["/", "-", "a"],
    "pathHierarchy.replace": ["|", "/"],
    "patternCaptureGroup.preserveOriginal": [None],  # Lucene reads it only as preserve_original
    "filter": ["[^a-eé]", "[[:Lu:]-[R]]"],
    "icu.rulefiles": [None],
    "thai.dictionary": [["the boat"]],
    "wordPattern": [None],  # Lucene's factories do not have it
    "multiplexer.filters": [["lowercase", ["stop", "porterStem"]], ["wordDelimiter"]],
    "languageSet": ["auto", "english", "french,spanish"],
    "group": [-1, 0, 1],
    "determinizeWorkLimit": [10000],
    "escapedTags": ["b", "p,b"],
    "mapping": [['"a" => "bb"', '"the" => ""'], ['"ß" => "ss"', '"oo" => "u"', '"&" => " 😀 "']],
    "convention": [["auto"], ["double", "single"]],
    "words": _WORD_LISTS,
    "protected": _WORD_LISTS,
    "articles": _WORD_LISTS,
    "dictionary": [["ponies\tpony", "Running\trun"]],
    "dictionaryCompoundWord.dictionary": _WORD_LISTS,
    "hunspellStem.affix": [
        ["SET UTF-8\nSFX S Y 2\nSFX S 0 s .\nSFX S 0 ing [^e]\nPFX U Y 1\nPFX U 0 un .\n"]
    ],
    "hunspellStem.dictionary": [["4\nboat/S\nrow/SU\nrowing\nthe\n"]],
    "hyphenationCompoundWord.dictionary": [["row", "ing", "bo", "ats"]],
    "hyphenationCompoundWord.encoding": ["UTF-8"],
    "hyphenator": [
        [
            "<hyphenation-info>\n<classes>aA b g i n o rR s t w</classes>\n"
            "<patterns>1in o1</patterns>\n</hyphenation-info>\n"
        ]
    ],
    "type.types": [["<NUM>"], ["word", "<ALPHANUM>"]],
    "types": [["- => ALPHA"], ["' => DIGIT", ". => ALPHANUM"]],
    "keep": ["the Running", "a,of"],
    "okPrefix": ["Ru", "t a"],
    "ignore": ["word", "<NUM> <ALPHANUM>"],
    "patternFile": [["2 ^([a-m]) ::: x_$1", "3 [0-9]+ ::: <NUM>"], ["1 o ::: 0"]],
    "payload": [0.5, -3.1],
    "prefix": ["", "_type_"],
    "separator": [" ", "_"],
    "typeMatch": ["word", "<NUM>"],
    "wrappedFilters": ["lowercase", "stop,reverseString", "keywordRepeat,porterStem"],
    "tokenSeparator": [" ", "", "_"],
    "fillerToken": ["_", ""],
    "synonyms": [
        ["the, a", "rowing => sailing"],
        ["of, out of", "boats, small sailing ships", "and the => plus"],
    ],
    "synonym.format": ["solr"],
    "synonym.lenient": [None],
    "synonymGraph.format": ["solr"],
    "synonymGraph.lenient": [None],  # Elasticsearch has it, and Lucene does not
    "tokenizerFactory": [None],
    "analyzer": [None],
}


# As in Lucene, these raise an error if the text after the delimiter is not a number.
NUMBER_PARSERS = {"delimitedBoost", "delimitedPayload", "delimitedTermFrequency"}


def list_built_in_components(excluded=()):
    return [
        component
        for component in registry.list_components()
        if component.plugin == "lucenepy"
        and component.role in ("char_filter", "tokenizer", "filter")
        and component.name not in {*EXCLUDED, *excluded}
    ]


def get_sample_values(component, parameter):
    for key in (f"{component.name}.{parameter.name}", parameter.name):
        if key in SAMPLES:
            return SAMPLES[key]
    shape = parse_annotation(parameter.annotation)
    for choice in shape.choices:
        if choice is bool:
            return [0, 1] if len(shape.choices) > 1 else [False, True]
        if choice is int:
            return [
                number for number in (0, 1, 2, 3, 5, 12) if shape.bounds is None or number in shape.bounds
            ]
        if typing.get_origin(choice) is typing.Literal:
            return typing.get_args(choice)
    raise AssertionError(f"add values for {component.name}.{parameter.name} to SAMPLES")


def make_random_entry(rng, component):
    """Return a configuration entry for `component` with valid random arguments."""
    for _ in range(100):
        parameters = [
            parameter for parameter in component.parameters if parameter.required or rng.random() < 0.4
        ]
        values = {
            parameter.name: rng.choice(get_sample_values(component, parameter)) for parameter in parameters
        }
        entry = {component.name: {name: value for name, value in values.items() if value is not None}}
        try:
            lp.Analyzer.from_config(make_chain_with(component, entry))
        except lp.ConfigError:
            continue
        return entry
    raise AssertionError(f"{component.name} rejects every set of random arguments")


def make_chain_with(component, entry, tokenizer="whitespace"):
    if component.role == "tokenizer":
        return {"tokenizer": entry}
    return {"tokenizer": tokenizer, f"{component.role}s": [entry]}


def make_random_chain(seed, components):
    """Return a chain of up to two char filters, a tokenizer and up to four token filters."""
    rng = random.Random(seed)

    def make_entries(role, count):
        candidates = [component for component in components if component.role == role]
        return [make_random_entry(rng, component) for component in rng.choices(candidates, k=count)]

    return {
        "char_filters": make_entries("char_filter", rng.choice([0, 0, 1, 2])),
        "tokenizer": make_entries("tokenizer", 1)[0],
        "filters": make_entries("filter", rng.randint(0, 4)),
    }


def get_filter_names(chain):
    return {name for entry in [*chain.get("char_filters", ()), *chain.get("filters", ())] for name in entry}
