"""The language-specific token filters, and seeded words that exercise their rules."""

import random
import re

from lucenepy.analysis.stemming.rule_parser import RULES_DIRECTORY, read_rules

RULE_FILES = sorted(path.stem for path in RULES_DIRECTORY.glob("*.rules"))


def _to_filter_name(rule_file):
    return re.sub("_(.)", lambda match: match[1].upper(), rule_file)


_PHONETIC_ENCODERS = {"cologne": "ColognePhonetic", "metaphone": "Metaphone"}  # by rule file

# (filter, parameters, the rule file from which its words are generated)
FILTER_CASES = [
    *(
        (_to_filter_name(rule_file), {}, rule_file)
        for rule_file in RULE_FILES
        if rule_file not in _PHONETIC_ENCODERS
    ),
    *(
        ("phonetic", {"encoder": encoder, "inject": False}, rule_file)
        for rule_file, encoder in _PHONETIC_ENCODERS.items()
    ),
    ("galicianMinimalStem", {}, "galician_stem"),
    ("portugueseMinimalStem", {}, "portuguese_stem"),
    ("norwegianNormalization", {}, "scandinavian_normalization"),
    ("indonesianStem", {"stemDerivational": False}, "indonesian_stem"),
    ("serbianNormalization", {"haircut": "regular"}, "serbian_normalization"),
    *(
        (_to_filter_name(rule_file), {"variant": variant}, rule_file)
        for rule_file in ("norwegian_light_stem", "norwegian_minimal_stem")
        for variant in ("nn", "no")
    ),
]
_UNUSUAL_CHARACTERS = "𠀋𐐀İÉA'-1è\u200c"


def _generate_match(rng, elements):
    """Return a string that matches `elements`, or nearly does if they have a range or a negated class."""
    text = ""
    for element in elements:
        if element == "=":
            text += text[-1:]
        elif element == "." or element.startswith("[^") or len(element) > 100:
            text += rng.choice("lrstkб")
        elif element not in ("^", "$"):
            text += rng.choice(element.strip("[]"))
    return re.sub("[\ud800-\udfff]", "𐐀", text)


def generate_rule_words(rule_file, count, seed=0):
    """Return a word for each rule, context and exception in `rule_file`, and `count` random combinations."""
    rng = random.Random(f"{rule_file} {seed}")
    rules = [rule for step in read_rules(rule_file).steps for rule in step.rules]
    affixes = [_generate_match(rng, rule.elements) for rule in rules for _ in range(3)]
    listed_words = [
        _generate_match(rng, elements)
        for rule in rules
        for elements in (*rule.exceptions, *(context + rule.elements for context in rule.contexts))
    ]
    letters = "".join(affixes)

    def generate_word():
        alphabet = letters if rng.random() < 0.85 else _UNUSUAL_CHARACTERS + letters[:: len(letters) // 9 + 1]
        root = rng.choices(alphabet, k=rng.randint(0, 7))
        prefixes = rng.choices(affixes, k=rng.choice([0, 0, 0, 1, 2]))
        return "".join(prefixes + root + rng.choices(affixes, k=rng.choice([1, 1, 2, 3])))

    prefixed_words = [rng.choice(letters) + word for word in listed_words]
    words = [*affixes, *listed_words, *prefixed_words, *(generate_word() for _ in range(count))]
    return list(dict.fromkeys(filter(None, words)))
