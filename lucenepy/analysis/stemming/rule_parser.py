"""The parser of the rule files in `rules/`, whose syntax `rules/README.md` describes."""

import dataclasses
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lucenepy.analysis.unicode.tables import load_table

RULES_DIRECTORY = Path(__file__).parent / "rules"

_STEP_KINDS = ("suffix", "prefix", "rewrite", "require")
_STEP_MODES = ("repeat", "each")
_SECTIONS = ("->", "=>", "after:", "except:")
_OPTION = re.compile(r"(min|stem|weight|if|unless|set|in|mark|case)=(\w[\w,]*)")
_ELEMENT = re.compile(r"\[[^]]+]|.")
_PATTERN = re.compile(r"(?P<left>.*)\((?:(?P<before>.*)\|)?(?P<target>.*)\)(?P<right>.*)")

type Elements = tuple[str, ...]  # each is a character, a class in brackets, or one of . = ^ $


@dataclass(frozen=True)
class Conditions:
    """What a step or rule requires of a word, and the flags that it then sets."""

    min_length: int = 0
    min_weight: int = 0
    required_flags: tuple[str, ...] = ()
    forbidden_flags: tuple[str, ...] = ()
    set_flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rule:
    """Replaces `elements[target_start:target_end]`. The first `cursor` elements precede the cursor."""

    elements: Elements
    target_start: int
    target_end: int
    cursor: int
    replacement: tuple[str | int, ...]  # an int copies the code unit that matched `elements[int]`
    conditions: Conditions
    contexts: tuple[Elements, ...] = ()
    exceptions: tuple[Elements, ...] = ()
    region: str = ""
    marked_region: str = ""
    ignore_case: bool = False


@dataclass(frozen=True)
class Step:
    kind: str
    conditions: Conditions
    modes: tuple[str, ...] = ()
    rules: list[Rule] = field(default_factory=list)


@dataclass(frozen=True)
class RuleSet:
    steps: list[Step] = field(default_factory=list)
    weights: dict[str, int] = field(default_factory=dict)  # by element


def read_rules(name: str) -> RuleSet:
    return parse_rules((RULES_DIRECTORY / f"{name}.rules").read_text(encoding="utf-8"))


def parse_rules(text: str) -> RuleSet:
    rule_set = RuleSet()
    for line in _iterate_lines(text):
        tokens = [
            re.sub(r"\\u(\w{4})", lambda match: chr(int(match[1], 16)), token) for token in line.split()
        ]
        options = {match[1]: match[2] for token in tokens if (match := _OPTION.fullmatch(token))}
        tokens = [token for token in tokens if not _OPTION.fullmatch(token)]
        if line.startswith(" "):
            step = rule_set.steps[-1]
            step.rules.extend(_parse_rule_line(tokens, options, step.kind))
        elif tokens[0] == "weigh":
            rule_set.weights.update(dict.fromkeys(tokens[1:], int(options["weight"])))
        elif tokens[0] in _STEP_KINDS and set(tokens[1:]) <= set(_STEP_MODES):
            rule_set.steps.append(Step(tokens[0], _parse_conditions(options), tuple(tokens[1:])))
        else:
            raise ValueError(f"expected a step, one of {_STEP_KINDS}, got {line!r}")
    rule_set.steps[:] = [
        dataclasses.replace(step, rules=rules)
        for step in rule_set.steps
        for rules in ([[rule] for rule in step.rules] if "each" in step.modes else [step.rules])
    ]
    return rule_set


def _iterate_lines(text: str) -> Iterator[str]:
    """Yield the lines without comments and definitions, with continuations joined and `{name}` expanded."""
    definitions = {}
    if "{letter}" in text:
        # Lucene tests UTF-16 code units, so no surrogate is a letter.
        letter_ranges = [pair for pair in load_table("java_characters")["letters"] if pair[1] <= 0xFFFF]
        definitions["letter"] = "".join(f"{first:c}-{last:c}" for first, last in letter_ranges)
    for raw_line in re.sub(r"(?m)^ *#.*", "", text).replace("\n    ", " ").splitlines():
        line = raw_line.format_map(definitions)
        if line.startswith("define "):
            _, name, definitions[name] = line.split(maxsplit=2)
        elif line:
            yield line


def _parse_conditions(options: dict[str, str], target_length: int = 0) -> Conditions:
    min_length = int(options["stem"]) + target_length if "stem" in options else int(options.get("min", 0))
    flags = [tuple(options[key].split(",")) if key in options else () for key in ("if", "unless", "set")]
    return Conditions(min_length, int(options.get("weight", 0)), *flags)


def _split_elements(text: str | None) -> Elements:
    return tuple(_ELEMENT.findall(text or ""))


def _parse_rule_line(tokens: list[str], options: dict[str, str], kind: str) -> Iterator[Rule]:
    patterns: list[str] = []
    sections: dict[str, list[str]] = {}
    section = patterns
    for token in tokens:
        if token in _SECTIONS:
            section = sections[token] = []
        else:
            section.append(token)
    if "=>" in sections:
        pairs = list(zip("".join(patterns), "".join(sections["=>"]), strict=True))
    else:
        [replacement] = sections.get("->", [""])
        pairs = [(pattern, replacement) for pattern in patterns]
    contexts, exceptions = (tuple(map(_split_elements, sections.get(key, []))) for key in _SECTIONS[2:])
    for pattern, replacement in pairs:
        match = _PATTERN.fullmatch(pattern)
        left, before, target, right = map(_split_elements, match.groups() if match else ("", "", pattern, ""))
        elements = left + before + target + right
        target_start, target_end = len(left), len(elements) - len(right)
        if not target or (right and kind == "suffix"):
            raise ValueError(f"the pattern {pattern!r} has an empty target, or text after its suffix")
        yield Rule(
            elements,
            target_start,
            target_end,
            cursor=len(elements) if kind == "suffix" else len(left + before),
            replacement=(
                tuple(range(target_start, target_end))
                if replacement == "*"
                else tuple(int(item) - 1 if "1" <= item <= "9" else item for item in replacement)
            ),
            conditions=_parse_conditions(options, target_end - target_start),
            contexts=contexts,
            exceptions=exceptions,
            region=options.get("in", ""),
            marked_region=options.get("mark", ""),
            ignore_case=options.get("case") == "ignore",
        )
