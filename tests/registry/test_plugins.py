"""Installed and registered plugins, and the errors that broken ones cause."""

import enum
import importlib
import json
import pickle
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import pytest

import lucenepy as lp
from lucenepy.registry import registry
from lucenepy.testing import check_analyzer, check_similarity

PLUGIN_SOURCE = """
import lucenepy as lp

@lp.term_filter("shout")
def shout(term):
    return term.upper()

@lp.hookimpl
def register_components(register):
    register(shout)
"""


def make_analyzer(*filters, tokenizer="whitespace", **chain_keys):
    return lp.Analyzer.from_config({"tokenizer": tokenizer, "filters": list(filters), **chain_keys})


def analyze_terms(text, *filters, **chain_keys):
    return [token.term for token in make_analyzer(*filters, **chain_keys).analyze(text)]


def test_installed_plugin_is_found_with_its_version(install):
    install("loud", PLUGIN_SOURCE)
    assert analyze_terms("hi there", "SHOUT") == ["HI", "THERE"]
    assert make_analyzer("shout").components[-1] == ("term_filter", "shout", "loud", "1.5")


@pytest.mark.parametrize(
    "source, cause",
    [
        ("import no_such_library", "no_such_library"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        (
            PLUGIN_SOURCE.replace("register_components", "register_component"),
            "did you mean 'register_components'",
        ),
        (PLUGIN_SOURCE.replace("@lp.hookimpl", ""), "marked with @hookimpl"),
        (PLUGIN_SOURCE.replace("(register)", "(add)"), "add"),
        (PLUGIN_SOURCE.replace('@lp.term_filter("shout")', ""), "no decorator"),
        (PLUGIN_SOURCE.replace('("shout")', ""), "requires a name"),
    ],
)
def test_broken_plugin_fails_only_configurations_that_use_it(install, source, cause):
    install("loud", source)
    assert analyze_terms("Hi", "lowercase") == ["hi"]
    with pytest.raises(lp.PluginError, match=f"(?s)plugin loud .*{cause}"):
        make_analyzer("shout")


def test_plugin_may_use_registry_during_its_import(install):
    install("loud", PLUGIN_SOURCE.replace("as lp\n", "as lp\nlp.Analyzer.from_config('simple')\n"))
    importlib.import_module("loud")
    assert analyze_terms("hi", "shout") == ["HI"]


def test_broken_plugin_does_not_stop_conversion(install):
    install("loud", "import no_such_library")
    conversion = lp.convert_elasticsearch({"analyzer": {"a": {"tokenizer": "letter", "filter": ["nosuch"]}}})
    assert conversion.config == {"analyzers": {"a": {"tokenizer": "letter"}}}
    assert "nosuch" in conversion.omissions[0]


def test_name_conflict_between_plugins_is_reported(install):
    install("loud", PLUGIN_SOURCE)
    install("louder", PLUGIN_SOURCE)
    assert analyze_terms("Hi", "lowercase") == ["hi"]
    with pytest.raises(lp.PluginError, match=r"(?=.*'loud')(?=.*'louder').*'shout'"):
        make_analyzer("shout")


def test_plugin_cannot_replace_built_in(install):
    install("loud", PLUGIN_SOURCE.replace('"shout"', '"LowerCase"'))
    with pytest.raises(lp.PluginError, match="'loud' and 'lucenepy'"):
        make_analyzer("lowercase")


def test_plugin_overrides_built_in_whose_name_is_not_reserved(install):
    install("loud", PLUGIN_SOURCE.replace('"shout"', '"kStem"'))
    assert analyze_terms("ponies", "kStem") == ["PONIES"]


def test_built_in_returns_when_its_override_is_removed():
    function = lp.register(lp.term_filter("kStem")(lambda term: term.upper()))
    try:
        assert analyze_terms("ponies", "kStem") == ["PONIES"]
    finally:
        registry.remove(function)
    assert analyze_terms("ponies", "kStem") == ["pony"]


def test_redefinition_replaces_but_other_function_conflicts(register):
    for ending in "ab":

        @register
        @lp.term_filter("append")
        def append(term, *, ending=ending):
            return term + ending

    assert analyze_terms("x", "append") == ["xb"]
    with pytest.raises(lp.PluginError, match=r"<lambda>.*append\) has that name"):
        register(lp.term_filter("Append")(lambda term: term))


def test_parameters_are_parsed_from_solr_strings(register):
    received = {}

    @register
    @lp.term_filter("probe")
    def probe(
        *,
        max_size: Annotated[int, lp.Range(1, 9)],
        loud: bool = False,
        side: Literal["left", "right"] = "left",
        tags: list[str] | None = None,
        weight=1.0,
    ):
        received.update(max_size=max_size, loud=loud, side=side, tags=tags, weight=weight)
        return str

    probe_analyzer = make_analyzer(
        {"name": "probe", "MAXSIZE": "3", "loud": "TRUE", "side": "Right", "tags": "a, b", "weight": "2"}
    )
    assert received == {"max_size": 3, "loud": True, "side": "right", "tags": ["a", "b"], "weight": 2.0}
    assert probe_analyzer.config["filters"][0]["probe"]["maxSize"] == 3
    for parameters, message in [
        ({}, "requires the parameter 'maxSize'"),
        ({"maxSise": 1}, "did you mean 'maxSize'"),
        ({"maxSize": 10}, r"filters\[0\].probe.maxSize: expected an integer from 1 to 9, not 10"),
        ({"maxSize": 1.5}, "an integer"),
        ({"maxSize": True}, "an integer"),
        ({"maxSize": 1, "max_size": 2}, "duplicate probe parameter 'maxSize'"),
        ({"maxSize": 1, "side": "up"}, "one of left, right"),
        ({"maxSize": 1, "weight": "nan"}, "a number"),
    ]:
        with pytest.raises(lp.ConfigError, match=message):
            make_analyzer({"probe": parameters})


class Side(enum.Enum):
    LEFT = "left"


@pytest.mark.parametrize(
    "annotation, raw_value, expected, invalid_value",
    [
        (Side, "Left", Side.LEFT, "up"),
        (dict[str, int], {"a": "1"}, {"a": 1}, {"a": "b"}),
        (tuple[int, str], ["1", "a"], (1, "a"), [1]),
        (Annotated[int | Literal["all"], lp.Range(1, 3)], "all", "all", 4),
        (Path, "model.bin", Path("model.bin").absolute(), 3),
    ],
)
def test_structured_parameters_are_validated_and_serialized(
    register, annotation, raw_value, expected, invalid_value
):
    received = []

    @register
    @lp.term_filter("probe")
    def probe(*, value: annotation):
        received.append(value)
        return str

    lp.Analyzer.from_config(json.loads(json.dumps(make_analyzer({"probe": {"value": raw_value}}).config)))
    assert received == [expected, expected]
    with pytest.raises(lp.ConfigError, match=r"probe\.value: expected"):
        make_analyzer({"probe": {"value": invalid_value}})


def test_unserializable_argument_is_rejected_by_index(register):
    register(lp.term_filter("apply")(lambda term, *, function: function(term)))
    chain = {"tokenizer": "letter", "filters": [{"apply": {"function": str.upper}}]}
    with pytest.raises(lp.ConfigError, match=r"apply\.function: only text"):
        lp.Index.temporary(chain)


@pytest.mark.parametrize("function", [str.upper, {"a": "A"}.get, "A".format])
def test_methods_and_built_in_functions_can_be_filters(register, function):
    register(lp.term_filter("wrapped")(function))
    assert analyze_terms("a", "wrapped") == ["A"]


def test_term_filter_runs_once_per_term_and_may_remove_or_expand(register):
    calls = []

    @register
    @lp.term_filter("vary")
    def vary(term):
        calls.append(term)
        return {"a": None, "b": ["B", "BB", "OF"], "c": []}.get(term, term)

    chain = make_analyzer("vary", "lowercase", "stop")
    for _ in range(2):
        tokens = chain.analyze("b a d c b")
        assert [(token.term, token.position) for token in tokens] == [
            ("b", 0),
            ("bb", 0),
            ("d", 2),
            ("b", 4),
            ("bb", 4),
        ]
    assert sorted(calls) == ["a", "b", "c", "d"]


def test_skip_keywords_and_normalizes_options_apply(register):
    @register
    @lp.column_filter("protectFirst")
    def protect_first(batch):
        return batch.replace(keywords=batch.positions == 0)

    register(lp.term_filter("double", skip_keywords=True, normalizes=True)(lambda term: [term * 2, term * 3]))
    assert analyze_terms("A A", "protectFirst", "double", "lowercase") == ["a", "aa", "aaa"]
    assert make_analyzer("double", "lowercase", "porterStem").normalize("Cats") == "catscats"


def test_new_stream_filter_tokens_inherit_dialogue_flag(register):
    @register
    @lp.stream_filter("echoFirstTwo")
    def echo(tokens):
        for _, token in zip(range(2), tokens, strict=False):
            yield token.replace(payload=0.5)
            yield lp.Token("echo", token.position, token.start, token.end)

    chain = make_analyzer("quotation", "dialoguePayload", "echoFirstTwo", tokenizer="quotation")
    batch = chain.analyze_batch(["unread words follow here", 'say "hi" now'])
    assert [(token.term, token.payload, token.spoken) for token in batch.tokens(1)] == [
        ("say", 0.5, False),
        ("echo", 0, False),
        ("hi", 0.5, True),
        ("echo", 1, True),
    ]
    assert batch.position_counts.tolist() == [4, 3]


def test_offsets_are_corrected_through_char_filters(register):
    register(lp.char_filter("cut")(lambda text: [(0, 3, "")]))
    register(lp.char_filter("grow")(lambda text: [(0, 1, "and")]))
    register(lp.tokenizer("halves")(lambda text: [(0, 3), (4, len(text))]))
    batch = make_analyzer(tokenizer="halves", char_filters=["cut", "grow"]).analyze_batch(
        ["<b>& tea", "<i>+ jam"]
    )
    assert [token[:4] for token in batch.tokens(1)] == [("and", 0, 3, 4), ("jam", 1, 5, 8)]


@pytest.mark.parametrize(
    "decorator, function, message",
    [
        (lp.term_filter, lambda term: {"one": term}[term], "on 'two': KeyError"),
        (lp.term_filter, lambda term: 3, "must return a string"),
        (lp.term_filter, lambda: 1 / 0, "during initialization"),
        (
            lp.stream_filter,
            lambda tokens: ({"one": token}[token.term] for token in tokens),
            "on 'two': KeyError",
        ),
        (lp.stream_filter, lambda tokens: ["one"], "must yield Tokens"),
        (lp.stream_filter, lambda tokens: reversed(list(tokens)), "never decrease"),
        (lp.column_filter, lambda batch: None, "must return a TokenBatch"),
        (
            lp.column_filter,
            lambda batch: batch.replace(term_ids=batch.term_ids + 99),
            "not in the vocabulary",
        ),
        (lp.column_filter, lambda batch: batch.replace(starts=np.zeros(5)), "5 entries for 2 tokens"),
        (lp.char_filter, lambda text: text + "!", "changed the length"),
        (lp.char_filter, lambda text: [(2, 99, "")], "not inside the text"),
        (lp.tokenizer, lambda text: [(0, 8)], "not inside the text"),
    ],
)
def test_failure_names_plugin(register, decorator, function, message):
    register(decorator("faulty")(function))
    chain = {lp.char_filter: {"char_filters": ["faulty"]}, lp.tokenizer: {"tokenizer": "faulty"}}
    config = {"tokenizer": "whitespace"} | chain.get(decorator, {"filters": ["faulty"]})
    with pytest.raises(lp.PluginError, match=f"'faulty' of plugin '{__name__}' failed.*{message}"):
        lp.Analyzer.from_config(config).analyze("one two")


def test_checkers_report_failing_input(register):
    register(lp.term_filter("partial")(lambda term: {"one": "1"}[term]))
    with pytest.raises(AssertionError, match=r"(?s)'partial'.*text: 'one two'"):
        check_analyzer(make_analyzer("partial"), "one two")
    register(lp.similarity_model("negative")(lambda freqs, lengths, stats: -freqs))
    with pytest.raises(AssertionError, match=r"not negative.*doc_count="):
        check_similarity("negative")


def test_analyzer_works_after_failure_and_pickling(register):
    register(lp.term_filter("partial")(lambda term: {"one": "1"}[term]))
    chain = make_analyzer("partial")
    with pytest.raises(lp.PluginError):
        chain.analyze("one two")
    assert (
        chain.analyze("one") == pickle.loads(pickle.dumps(chain)).analyze("one") == [lp.Token("1", 0, 0, 3)]
    )
