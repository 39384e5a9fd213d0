"""The soundex of Gary Mokotoff and Randy Daitch (1985), for Slavic and Yiddish names."""

import re

from lucenepy.analysis.unicode.case import to_lower_case

_CODE_LENGTH = 6

# The codes at the start of a word, before a vowel and elsewhere, and the spellings that have them.
# "|" separates alternatives.
_SPELLINGS_BY_CODES = {
    ",,|6": "ą ę",
    "0,,": "a e i o u",
    "0,1,": "ai aj ay ei ej ey oi oj oy ue ui uj uy",
    "0,7,": "au",
    "1,,": "ia ie io iu y",
    "1,1,": "eu",
    "1|4,|4,|4": "j",
    "2,4,4": "sc schtch schtsch schtsh shch shtch shtsh stch strs strz stsch stsh szcs szcz zdz zdzh zhdzh",
    "2,43,43": "schd scht sd shd sht st szd szt zd zhd",
    "3,3,3": "d dt t th",
    "3|4,3|4,3|4": "ţ ț",
    "4,4,4": (
        "cs csz cz czs drs drz ds dsh dsz dz dzh dzs s sch sh sz tc tch trs trz "
        "ts tsch tsh tsz ttch tts ttsch ttsz ttz tz tzs z zh zs zsch zsh"
    ),
    "4|5,4|5,4|5": "c ch",
    "4|94,4|94,4|94": "rs rz",
    "5,5,": "h",
    "5,5,5": "g k kh q",
    "5,54,54": "chs ks x",
    "5|45,5|45,5|45": "ck",
    "6,6,6": "m n",
    "66,66,66": "mn nm",
    "7,7,7": "b f fb p pf ph v w",
    "8,8,8": "l",
    "9,9,9": "r",
}
_CODES = {
    spelling: [alternatives.split("|") for alternatives in codes.split(",")]
    for codes, spellings in _SPELLINGS_BY_CODES.items()
    for spelling in spellings.split()
}
_SPELLING = re.compile("|".join(sorted(_CODES, key=len, reverse=True)))
_FOLDINGS = str.maketrans("ßśàáâãäåæçćèéêëìíîïðñòóôõöøùúûýýÿþłżź", "ssaaaaaaacceeeeiiiidnoooooouuuyyyblzz")
_WHITESPACE = re.compile(r"[^\S\x85\xa0\u2007\u202f]")  # as Java defines it


def encode_daitch_mokotoff(word: str) -> list[str]:
    """Return the code of each possible pronunciation of `word`."""
    word = to_lower_case(_WHITESPACE.sub("", word)).translate(_FOLDINGS)
    branches: dict[str, str | None] = {"": None}  # each code so far, and the digits of its last spelling
    previous_letter = ""
    for match in _SPELLING.finditer(word):
        letter, is_before_vowel = match[0][0], word.startswith(("a", "e", "i", "o", "u"), match.end())
        alternatives = _CODES[match[0]][(1 if is_before_vowel else 2) if previous_letter else 0]
        keeps_repetition = previous_letter + letter in ("mn", "nm")
        previous_branches, branches = branches, {}
        for code, previous_digits in previous_branches.items():
            for digits in alternatives:
                is_repeated = previous_digits and previous_digits.endswith(digits) and not keeps_repetition
                branches.setdefault(code if is_repeated else (code + digits)[:_CODE_LENGTH], digits)
        previous_letter = letter
    return [code.ljust(_CODE_LENGTH, "0") for code in branches]
