import random

import pytest

import lucenepy as lp
from lucenepy.analysis.java_regex import pattern as java_pattern
from lucenepy.analysis.java_regex.pattern import JavaPattern
from lucenepy.analysis.pipeline.offset_correction import create_text_batch
from lucenepy.errors import ConfigError
from lucenepy.testing import assert_analyzes_to


def find_spans(pattern, texts):
    return pattern.find_spans(create_text_batch(texts), range(pattern.group_count + 1)).tolist()


def generate_pattern(rng, depth=2):
    def generate_node():
        if rng.random() < 0.15:
            return rng.choice(["^", "$", r"\b", r"\B", "(?=a)", "(?<!b)", "(?!ab|c)", "(?<=a|bc)"])
        atom = rng.choice(["a", "b", "c", "[ab]", "[^a]", ".", " "])
        if depth and rng.random() < 0.3:
            atom = f"({rng.choice(['', '', '?:', '?>'])}{generate_pattern(rng, depth - 1)})"
        quantifier = rng.choice(["", "", "", "?", "*", "+", "{2}", "{1,2}", "{2,}"])
        return atom + quantifier + rng.choice(["", "", "?", "+"] if quantifier else [""])

    return "|".join(
        "".join(generate_node() for _ in range(rng.randint(1, 3))) for _ in range(rng.randint(1, 2))
    )


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"\w+", "café", ["caf"]),
        (r"(?U)\w+", "café", ["café"]),
        (r"(?i)[aé]", "AÉ", ["A"]),
        (r"(?iu)[aé]", "AÉ", ["A", "É"]),
        (r"[a-e&&[^bc]]", "abcd", ["a", "d"]),
        (r"\Q.*\E+", "a.**", [".**"]),
        (r"\p{IsGreek}\p{Punct}", "α! α。", ["α!"]),
        (r"a$", "a\r\n", ["a"]),
        (r"|a", "a", ["", ""]),
        ("(?x) a b # note", "ab", ["ab"]),
        (r"(?<twice>.)\k<twice>", "abb", ["bb"]),
    ],
)
def test_patterns_have_java_semantics(pattern, text, expected):
    assert [match[0] for match in JavaPattern(pattern).iterate_matches(text)] == expected


def test_kernel_agrees_with_regex_library(monkeypatch):
    rng = random.Random(3)
    for _ in range(300):
        pattern = JavaPattern(source := generate_pattern(rng))
        texts = ["".join(rng.choices("aabbc \n", k=rng.randint(0, 10))) for _ in range(10)]
        monkeypatch.setattr(java_pattern, "KERNEL_THRESHOLD_CHARACTERS", 10**9)
        expected = find_spans(pattern, texts)
        monkeypatch.setattr(java_pattern, "KERNEL_THRESHOLD_CHARACTERS", 0)
        assert find_spans(pattern, texts) == expected, (source, texts)


@pytest.mark.parametrize("pattern", ["(?:a+)+b", "(?:a|aa)*b", r"\w*,"])
def test_kernel_memoizes_loops(pattern):
    assert find_spans(JavaPattern(pattern), ["a" * 500_000]) == [[], []]


@pytest.mark.parametrize("name", ["patternReplace", "patternCaptureGroup", "keywordMarker"])
def test_catastrophic_backtracking_on_a_term_times_out(name, monkeypatch):
    monkeypatch.setattr(java_pattern, "BASE_TIMEOUT_SECONDS", 0.02)
    chain = {"tokenizer": "keyword", "filters": [{name: {"pattern": r"(a|aa)+\1$"}}]}
    with pytest.raises(lp.LucenepyError, match=r"\(a\|aa\)\+\\1\$' backtracked .* on 'aaaa"):
        lp.Analyzer.from_config(chain).analyze("a" * 70 + "!")


def test_timeout_falls_back_to_kernel_if_pattern_is_supported(monkeypatch):
    monkeypatch.setattr(java_pattern, "BASE_TIMEOUT_SECONDS", 0.02)
    assert find_spans(JavaPattern("(a|aa)+b"), ["a" * 70 + "!ab"])[:2] == [[71], [73]]
    with pytest.raises(lp.LimitError, match="backtracked"):
        find_spans(JavaPattern(r"(a|aa)+\1b"), ["a" * 70 + "!b"])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("(a", "not closed"),
        ("a)", "unmatched"),
        ("[a", "not closed"),
        ("*a", "has no operand"),
        ("[b-a]", "'b' to 'a' is out of order"),
        (r"\p{Han}", "scripts start with Is"),
        (r"\p{IsKlingon}", "unknown property"),
        (r"\y", "escape"),
        ("(?P<name>a)", "no such group"),
        ("(" * 60 + ")" * 60, "nesting depth"),
        ("((a{999}){999}){999}", "longer than"),
    ],
)
def test_invalid_patterns_raise_config_error(pattern, message):
    with pytest.raises(ConfigError, match=message):
        JavaPattern(pattern)


def make_chain(name, **parameters):
    return {"tokenizer": "whitespace", "filters": [{name: parameters}]}


def test_pattern_replace_expands_group_references():
    chain = make_chain(
        "patternReplace", pattern="(?<first>a)(x)?", replacement=r"\$${first}$2$10", replace="first"
    )
    assert_analyzes_to(chain, "baa", ["b$aa0a"])


@pytest.mark.parametrize(
    ("replacement", "message"), [("$2", "undefined group"), ("${x}", "undefined group"), ("5$", "unescaped")]
)
def test_invalid_replacements_raise_config_error(replacement, message):
    with pytest.raises(ConfigError, match=message):
        lp.Analyzer.from_config(make_chain("patternReplace", pattern="(a)", replacement=replacement))


def test_captures_share_the_token_position():
    chain = make_chain("patternCaptureGroup", pattern="([A-Z][a-z]+)")
    assert_analyzes_to(chain, "TeaPot Cup", ["TeaPot", "Tea", "Pot", "Cup"], position=[0, 0, 0, 1])
