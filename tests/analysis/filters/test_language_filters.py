"""The language filters against recorded Lucene terms, and the rule kernel against regular expressions."""

import functools
import json
import re
import subprocess
import sys

import pytest

import lucenepy as lp
from lucenepy.analysis.stemming.rule_parser import parse_rules, read_rules
from lucenepy.analysis.stemming.rule_program import RuleProgram, load_rules
from tests.recorded.language_filters import RECORDING_PATH
from tests.support.analysis import analyze_terms
from tests.support.language_filters import RULE_FILES, generate_rule_words

RECORDED_CASES = list(map(json.loads, RECORDING_PATH.read_text(encoding="utf-8").splitlines()))


@functools.cache
def compile_elements(elements, ignore_case):
    """Return a regex for `elements` in a word that has a line feed on both sides."""
    translations = {"^": "\n", "$": "\n", "=": r"(?<=(?P<previous>.))(?P=previous)"}
    pattern = "".join(translations.get(element, element.replace("[^", "[^\n")) for element in elements)
    return re.compile(pattern, re.IGNORECASE if ignore_case else 0)


class ReferenceInterpreter:
    """Applies a rule set to one word, by trying each rule at each position."""

    def __init__(self, rule_set, word, flags):
        self.rule_set, self.flags, self.regions = rule_set, set(flags), {}
        units = memoryview(word.encode("utf-16-le")).cast("H")
        self.text = f"\n{''.join(map(chr, units))}\n"

    def meets_conditions(self, conditions):
        weights = self.rule_set.weights
        total_weight = sum(
            max((weights[key] for key in weights if re.match(key, unit)), default=0) for unit in self.text
        )
        return (
            len(self.text) - 2 >= conditions.min_length
            and total_weight >= conditions.min_weight
            and self.flags.issuperset(conditions.required_flags)
            and self.flags.isdisjoint(conditions.forbidden_flags)
        )

    def apply_first_rule(self, rules, cursor):
        """Return the cursor after the replacement, or after one character if no rule applies."""

        def matches(elements, start):
            return start >= 0 and compile_elements(elements, rule.ignore_case).match(self.text, start)

        for rule in rules:
            start = cursor - rule.cursor
            if (
                matches(rule.elements, start)
                and self.meets_conditions(rule.conditions)
                and (not rule.region or start >= self.regions.get(rule.region, sys.maxsize))
                and any(matches(context, start - len(context)) for context in rule.contexts or [()])
                and not any(matches(exception, cursor - len(exception)) for exception in rule.exceptions)
            ):
                items = [
                    item if isinstance(item, str) else self.text[start + item] for item in rule.replacement
                ]
                output = self.text[: start + rule.target_start] + "".join(items)
                self.text = output + self.text[start + rule.target_end :]
                self.flags.update(rule.conditions.set_flags)
                self.regions.setdefault(rule.marked_region, len(output))
                return len(output)
        return cursor + 1

    def run_step(self, step):
        if not self.meets_conditions(step.conditions):
            self.flags.update(["stop"] if step.kind == "require" else [])
            return
        length, cursor = len(self.text), 1
        if step.kind != "rewrite":
            self.apply_first_rule(step.rules, length - 1 if step.kind == "suffix" else 1)
        while step.kind == "rewrite" and cursor < len(self.text) - 1:
            cursor = self.apply_first_rule(step.rules, cursor)
        if len(self.text) != length:
            self.flags.update(step.conditions.set_flags)
            if "repeat" in step.modes:
                self.run_step(step)

    def run_steps(self):
        for step in self.rule_set.steps:
            if "stop" not in self.flags:
                self.run_step(step)
        return self.text[1:-1].encode("utf-16-le", "surrogatepass").decode("utf-16-le")


@pytest.mark.parametrize("rule_file", RULE_FILES)
def test_kernel_agrees_with_reference_interpreter(rule_file):
    rule_set, flags = read_rules(rule_file), ("bald", "derivational", "nb")
    words = ["", "a\0s", *generate_rule_words(rule_file, 150)[-300:]]
    expected = [ReferenceInterpreter(rule_set, word, flags).run_steps() for word in words]
    assert load_rules(rule_file, *flags)(words) == expected


@pytest.mark.parametrize(
    ("entry", "text", "expected"), RECORDED_CASES, ids=[str(row[0]) for row in RECORDED_CASES]
)
def test_terms_equal_recorded_lucene_terms(entry, text, expected):
    assert analyze_terms(text, entry) == expected


def test_stemmers_skip_keywords_and_do_not_normalize():
    chain = {"tokenizer": "whitespace", "filters": ["keywordRepeat", "greekLowercase", "greekStem"]}
    analyzer = lp.Analyzer.from_config(chain)
    assert [token.term for token in analyzer.analyze("Άνθρωπος")] == ["ανθρωποσ", "ανθρωπ"]
    assert analyzer.normalize("Άνθρωπος") == "ανθρωποσ"


def test_persian_char_filter_splits_at_non_joiners():
    analyzer = lp.Analyzer.from_config({"char_filters": ["persian"], "tokenizer": "standard"})
    assert [(token.start, token.end) for token in analyzer.analyze("می\u200cخورد")] == [(0, 2), (3, 7)]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("serbianNormalization", "ђ" * 200_000, "dj" * 200_000),
        ("germanStem", "wo" + "nd" * 200_000, "wond"),
        ("arabicNormalization", "\u0640" * 200_000 + "𐐀", "𐐀"),
    ],
    ids=["growth", "repetition", "deletion"],
)
def test_long_terms(name, text, expected):
    assert analyze_terms(text, name, tokenizer="keyword") == [expected]


@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        ("norwegianLightStem", "variant"),
        ("serbianNormalization", "haircut"),
        ("indonesianStem", "stemDerivational"),
    ],
)
def test_invalid_parameter_is_rejected(name, parameter):
    with pytest.raises(lp.ConfigError, match=f"{parameter}.*'other'"):
        analyze_terms("", {name: {parameter: "other"}})


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("sufix\n  s", "expected a step"),
        ("suffix\n  (a)b", "text after its suffix"),
        ("suffix repeat\n  a -> aa", "may lengthen"),
        ("suffix\n  ab -> 21", "overwrites"),
        ("suffix\n" + "".join(f"  a mark=R{number}\n" for number in range(4)), "exceeds the limit"),
    ],
)
def test_invalid_rules_are_rejected(rules, message):
    with pytest.raises(ValueError, match=message):
        RuleProgram(parse_rules(rules))


def test_lookup_imports_only_the_family_modules():
    script = (
        "import sys, lucenepy as lp;"
        "lp.Analyzer.from_config({'tokenizer': 'keyword', 'filters': ['teluguNormalization']});"
        "print(*sorted(name.rpartition('.')[2] for name in sys.modules if 'analysis.filters.' in name))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["language_normalizers", "language_stemmers"]
