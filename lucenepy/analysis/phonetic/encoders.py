"""The encoders that give one code for a word. An empty code means that the word has none."""

import functools
import re
import string

import numpy as np

from lucenepy.analysis.phonetic.rules import extract_upper_case_letters
from lucenepy.analysis.stemming.rule_program import load_rules

_SOUNDEX_DIGITS = bytes.maketrans(string.ascii_uppercase.encode(), b"01230120022455012623010202")
_REFINED_SOUNDEX_DIGITS = bytes.maketrans(string.ascii_uppercase.encode(), b"01360240043788015936020505")

# Substitutions of Caverphone 2.0, in order. Upper-case letters are final; 2 is silent and 3 is a vowel.
_CAVERPHONE_STEPS = r"""
    [^a-z]> e$> ^(c|r|t|en|tr)ough>\1ou2f ^gn>2n mb$>m2 cq>2q ci>si ce>se cy>sy tch>2ch c>k q>k x>k v>f dg>2g
    tio>sio tia>sia d>t ph>fh b>p sh>s2 z>s ^[aeiou]>A [aeiou]>3 j>y ^y3>Y3 ^y>A y>3 3gh3>3kh3 gh>22 g>k
    s+>S t+>T p+>P k+>K f+>F m+>M n+>N w3>W3 wh3>Wh3 w$>3 w>2 ^h>A h>2 r3>R3 r$>3 r>2 l3>L3 l$>3 l>2
    2> 3$>A 3>
"""

_COLOGNE_DIGITS = str.maketrans("abcdefghi", "012345678")  # a digit in a rule file is a back reference

_NYSIIS_PREFIXES = {"MAC": "MCC", "KN": "NN", "K": "C", "PH": "FF", "PF": "FF", "SCH": "SSS"}
_NYSIIS_PREFIX = re.compile(f"^(?:{'|'.join(_NYSIIS_PREFIXES)})")
_NYSIIS_SUFFIXES = {"EE": "Y", "IE": "Y"} | dict.fromkeys(["DT", "RT", "RD", "NT", "ND"], "D")
_NYSIIS_CODES = {"EV": "AF", "KN": "NN", "SCH": "SSS", "PH": "FF"} | dict(
    zip("EIOUQZMK", "AAAAGSNC", strict=True)
)
# H is silent unless it is between vowels.
_NYSIIS_LETTERS = re.compile(f"S(?:CH)+|{'|'.join(_NYSIIS_CODES)}|H(?![AEIOU])")


def encode_metaphone(words: list[str], max_length: int) -> list[str]:
    """Return the Metaphone code of each of `words`. A word of one UTF-16 code unit is its own code."""
    codes = load_rules("metaphone")(list(map(str.upper, words)))
    return [
        word.upper() if len(word) == 1 and word <= "\uffff" else code[:max_length]
        for word, code in zip(words, codes, strict=True)
    ]


def encode_soundex(words: list[str]) -> list[str]:
    """American Soundex. A letter outside A to Z is an error in Java, unless the code is already complete."""
    words = [
        letters[:1] + letters[1:].replace("H", "").replace("W", "")
        for letters in map(extract_upper_case_letters, words)
    ]
    codes = (
        word[:1] + digits[1:].replace("0", "")[:3].ljust(3, "0")
        for word, digits in zip(words, _convert_to_digits(words, _SOUNDEX_DIGITS), strict=True)
    )
    return [code if "A" <= code[0] <= "Z" and "?" not in code else "" for code in codes]


def encode_refined_soundex(words: list[str]) -> list[str]:
    words = list(map(extract_upper_case_letters, words))
    return [
        word[:1] + digits.replace("?", "")
        for word, digits in zip(words, _convert_to_digits(words, _REFINED_SOUNDEX_DIGITS), strict=True)
    ]


def _convert_to_digits(words: list[str], digit_table: bytes) -> list[str]:
    """Translate the letters of `words` by `digit_table`, non-ASCII ones to `?`, and collapse repetitions."""
    digits = np.frombuffer(" ".join([*words, ""]).encode("ascii", "replace").translate(digit_table), np.uint8)
    keep_mask = (digits != np.roll(digits, 1)) | (digits == ord(" "))
    return str(digits[keep_mask].data, "ascii").split(" ")[:-1]


def encode_caverphone(word: str) -> str:
    """David Hood's Caverphone 2.0 (Caversham Project, 2004)."""
    word = word.lower()
    for required_text, pattern, replacement in _compile_caverphone_steps():
        if required_text in word:
            word = pattern.sub(replacement, word) if pattern else word.replace(required_text, replacement)
    return word[:10].ljust(10, "1")


@functools.cache
def _compile_caverphone_steps() -> list[tuple[str, re.Pattern[str] | None, str]]:
    """Return a literal that each step's matches contain, its pattern if it needs one, and its replacement."""
    return [
        (
            re.split(r"[\])]", source)[-1].strip("^$+"),
            None if source.isalnum() else re.compile(source),
            target,
        )
        for source, target in (step.split(">") for step in _CAVERPHONE_STEPS.split())
    ]


def encode_cologne(words: list[str]) -> list[str]:
    """Return the code of each of `words` in Kölner Phonetik."""
    return [code.translate(_COLOGNE_DIGITS) for code in load_rules("cologne")(list(map(str.upper, words)))]


def encode_nysiis(word: str) -> str:
    """The New York State Identification and Intelligence System's code (Taft, 1970), cut to six letters."""
    word = _NYSIIS_PREFIX.sub(lambda prefix: _NYSIIS_PREFIXES[prefix[0]], extract_upper_case_letters(word))
    word = word[:-2] + _NYSIIS_SUFFIXES.get(word[-2:], word[-2:])
    code = word[:1]
    for letter in _NYSIIS_LETTERS.sub(lambda letters: _NYSIIS_CODES.get(letters[0][:3], "-"), word[1:]):
        follows_vowel = code[-1] in "AEIOU"
        if letter not in (code[-1], "-", "W" if follows_vowel else "H"):
            code += letter
    if len(code) > 1:
        code = code.removesuffix("S")
        code = code[:-2] + "Y" if len(code) > 2 and code.endswith("AY") else code.removesuffix("A")
    return code[:6]
