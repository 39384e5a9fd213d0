"""Installed Hunspell dictionaries, and seeded random dictionaries and hyphenation patterns."""

import random
from pathlib import Path

lazy import pytest  # the benchmarks import this module without it

from tests.support.analysis import draw_text

HUNSPELL_DIRECTORY = Path("/usr/share/hunspell")
_FLAGS_BY_TYPE = {
    None: "ABCDEXYZ",
    "UTF-8": "ABÇDÉXÝZ",
    "long": ["Aa", "Ab", "bA", "D!", "EE", "Xx", "Yy", "Zz"],
    "num": ["1", "2", "12", "300", "65000", "7", "8", "9"],
}


def get_installed_dictionary(name):
    """Return the `affix` and `dictionary` arguments of one of Debian's dictionaries, or skip the test."""
    affix = HUNSPELL_DIRECTORY / f"{name}.aff"
    if not affix.exists():
        pytest.skip(f"{affix} is not installed")
    return {"affix": affix, "dictionary": affix.with_suffix(".dic")}


def make_chain(name, arguments, *preceding_filters):
    return {"tokenizer": "whitespace", "filters": [*preceding_filters, {name: arguments}]}


def write_random_hunspell_files(seed, directory):
    """Return the arguments of `hunspellStem` for a random dictionary, and words to stem."""
    rng = random.Random(seed)
    encoding, alphabet = rng.choice(
        [("UTF-8", "abs"), ("UTF-8", "aiıİI"), ("UTF-8", "assß'"), ("UTF-8", "ab-😀"), ("ISO8859-1", "aéB"),
         ("KOI8-R", "яжa"), ("microsoft-cp1251", "яЖa")]
    )  # fmt: skip
    codec = encoding.removeprefix("microsoft-")
    flag_type = rng.choice([None, "long", "num", *(["UTF-8"] if encoding in ("UTF-8", "ISO8859-1") else [])])
    flags = _FLAGS_BY_TYPE[flag_type]
    if flag_type == "UTF-8":
        flags = [flag.encode().decode(codec) for flag in flags]
    has_complex_prefixes = rng.random() < 0.25
    options = [
        f"CIRCUMFIX {flags[5]}", f"NEEDAFFIX {flags[6]}", f"ONLYINCOMPOUND {flags[7]}", "FULLSTRIP",
        "CHECKSHARPS", "LANG tr_TR", f"OCONV 2\nOCONV a x\nOCONV a{alphabet[1]} yy",
    ]  # fmt: skip
    if not has_complex_prefixes:  # these can empty a prefix, on which Lucene overflows its stack
        options += ["IGNORE q", f"ICONV 2\nICONV x a\nICONV xy {alphabet[1]}"]
    lines = [f"SET {encoding}", *(option for option in options if rng.random() < 0.5)]
    lines += [f"FLAG {flag_type}"] * bool(flag_type) + ["COMPLEXPREFIXES"] * has_complex_prefixes

    def draw_flag_list():
        selected = [flag for index, flag in enumerate(flags) if rng.random() < (0.5 if index < 5 else 0.12)]
        return ("," if flag_type == "num" else "").join(selected or flags[:1])

    def draw_morphology():
        return " ".join(
            rng.sample(["st:root", "st:Root", "st:ab", "po:noun", "ph:x", "ts:y"], rng.randint(1, 2))
        )

    has_aliases = rng.random() < 0.3
    if has_aliases:
        lines += ["AF 9", *(f"AF {draw_flag_list()} # comment" for _ in range(9))]
        lines += ["AM 9", *(f"AM {draw_morphology()}" for _ in range(9))]

    def draw_flags():
        return "" if rng.random() < 0.3 else f"/{rng.randint(1, 9) if has_aliases else draw_flag_list()}"

    letters = alphabet.replace("😀", "")
    max_condition_length = 3 if letters == alphabet else 1  # Lucene miscounts a pair inside a condition
    elements = [*letters, ".", ".", f"[{letters[:2]}]", f"[^{letters[0]}]", f"[^{letters[1:]}]"]
    for flag in flags[:5]:
        for kind in rng.sample(["PFX", "SFX"], rng.randint(1, 2)):
            rule_count = rng.randint(1, 4)
            lines.append(f"{kind} {flag} {rng.choice('YYYN')} {rule_count}")
            for _ in range(rule_count):
                strip, affix = draw_text(rng, letters, 0, rng.randint(0, 2)), draw_text(rng, alphabet, 0, 2)
                if has_complex_prefixes and kind == "PFX":
                    affix = draw_text(rng, letters, len(strip) + 1, len(strip) + 2)
                condition = rng.choice([".", "", strip, draw_text(rng, elements, 1, max_condition_length)])
                lines.append(f"{kind} {flag} {strip or 0} {affix or 0}{draw_flags()} {condition}")

    def vary_case(word):
        variant = rng.choice(
            [word, word, word, word.upper(), word.capitalize(), word[:-1] + word[-1].upper()]
        )
        return variant if variant.encode(codec, "replace").decode(codec) == variant else word

    def draw_entry():
        morphology = f"\t{rng.randint(1, 9)}" if has_aliases else rng.choice(" \t") + draw_morphology()
        word = vary_case(draw_text(rng, [*alphabet * 5, "\\/", "q"], 1, 3))
        return word + draw_flags() + morphology * (rng.random() < 0.2)

    newline = rng.choice(["\n", "\r\n"])
    paths = [directory / f"{seed}{suffix}" for suffix in (".aff", ".dic", "-extra.dic")]
    contents = [lines, *(["20", "# comment", *(draw_entry() for _ in range(20))] for _ in paths[1:])]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes("\n".join(content).replace("\n", newline).encode(codec))
    arguments = {
        "affix": paths[0],
        "dictionary": paths[1 : rng.randint(2, 3)],
        "ignoreCase": rng.random() < 0.3,
        "longestOnly": rng.random() < 0.2,
    }
    return arguments, [vary_case(draw_text(rng, [*alphabet * 8, *"xyq/"], 1, 6)) for _ in range(300)]


def make_pattern_file(patterns, classes, exceptions="", encoding="utf-8"):
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n<!DOCTYPE hyphenation-info SYSTEM "hyphenation.dtd">\n'
        f"<hyphenation-info>\n<classes>{classes}</classes>\n<exceptions>{exceptions}</exceptions>\n"
        f"<patterns>\n{patterns}\n</patterns>\n</hyphenation-info>\n"
    )


def draw_pattern_file(rng, encoding):
    def draw_pattern():
        letters = rng.choice(["", "", "."]) + draw_text(rng, "abé", 1, 3) + rng.choice(["", "", "."])
        return "".join(rng.choice(["", "", *"11234"]) + letter for letter in [*letters, ""])

    separators = ["-", "-", "", '<hyphen pre="b" no="a"/>', '<hyphen pre="-"/>']
    exceptions = [
        rng.choice(separators).join(draw_text(rng, "ab", 1, 2) for _ in range(rng.randint(2, 3)))
        for _ in range(8)
    ]
    patterns = " ".join(draw_pattern() for _ in range(25))
    return make_pattern_file(patterns, "aA bB\néÉ", "\n".join(exceptions), encoding)
