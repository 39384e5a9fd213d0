"""Lawrence Philips's Double Metaphone (C/C++ Users Journal, June 2000)."""

import functools
import re
from typing import Annotated

from lucenepy.analysis.phonetic.rules import Rule, RuleTable, mask_supplementary_characters
from lucenepy.registry import Range
from lucenepy.registry.resources import JAVA_TRIM_CHARACTERS

type CodeLength = Annotated[int, Range(1, 2**31 - 1)]

_PREFIX = re.compile("V[AO]N |SCH|MC|SAN |[DRM]ANGER")
_VOWEL, _CONSONANT = "[AEIOUY]", "[^AEIOUY]"


def encode_double_metaphone(word: str, max_length: int) -> tuple[str, str]:
    """Return the primary and the alternate code of `word`."""
    word = mask_supplementary_characters(word).strip(JAVA_TRIM_CHARACTERS).upper()
    table = _build_table(
        prefix[0] if (prefix := _PREFIX.match(word)) else "",
        "W" in word or "K" in word or "CZ" in word,
        "ALLE" in word and word.endswith(("A", "O", "AS", "OS")),
    )
    return table.encode_word(word, max_length)


def _when(condition: bool, *rules: Rule) -> tuple[Rule, ...]:
    return rules if condition else ()


@functools.cache
def _build_table(prefix: str, is_slavo_germanic: bool, has_spanish_ending: bool) -> RuleTable:
    """Return the rules for words with these traits. A rule's second code, if any, is the alternate."""
    is_germanic = prefix in ("VAN ", "VON ", "SCH")
    soft_g, theta = "G[EIY]|(?<=[AO])GG(?=I)", "TH|TT(?=H)"
    return RuleTable({
        "AEIOUY": [("^.", "A")],
        "B": [("BB?", "P")],
        "C": [
            (f"CH(?=IA)|(?<={_CONSONANT}A)CH(?![IE])|(?<=[BM]A)CH(?=ER)", "K"),
            ("^CA(?=ESAR)", "S"),
            ("(?<=.)CH(?=AE)", "K", "X"),
            *_when(is_germanic or prefix == "MC", ("CH", "K")),
            ("^CH(?=ARAC|ARIS|OR(?!E)|YM|IA|EM)|(?<=OR)CH(?=ES|ID)|(?<=AR)CH(?=IT)", "K"),
            (r"CH(?=[TS])|(?<![^AOUE])CH(?=[LRNMBHFVW ]|\Z)", "K"),
            ("^CH", "X"),
            ("CH", "X", "K"),
            ("(?<!WI)CZ", "S", "X"),
            ("CCI(?=A)", "X"),
            ("(?<=^A)CC(?:[IE]|H(?!U))|(?<=U)CCE(?=[ES])", "KS"),
            ("(?<!^M)CC(?:[IE]|H(?!U))", "X"),
            ("(?<!^M)CC|C[KGQ]", "K"),
            ("CI(?=[OEA])", "S", "X"),
            ("C[IEY]", "S"),
            ("C(?: [CQG]|C(?![EI]))?", "K"),
        ],
        "Ç": [("Ç", "S")],
        "D": [("DG[IEY]", "J"), ("DG", "TK"), ("D[TD]?", "T")],
        "FV": [("FF?|VV?", "F")],
        "G": [
            ("^G(?=N)", ""),
            ("^GH(?=I)", "J"),
            (f"(?<!{_VOWEL})GH", "K"),
            ("(?<=[BHD].)GH|(?<=[BHD]..)GH|(?<=[BH]...)GH|(?<=I)GH", ""),
            ("(?<=[CGLRT].U)GH", "F"),
            ("GH", "K"),
            *_when(
                not is_slavo_germanic,
                (f"(?<=^{_VOWEL})GN", "KN", "N"), ("GN(?!EY)", "N", "KN"), ("GL(?=I)", "KL", "L"),
            ),
            ("GN", "KN"),
            ("^G(?:Y|E(?=[SPBLYIR])|I(?=[BLNE]))", "K", "J"),
            *_when(not prefix.endswith("ANGER"), ("(?<![EI])(?:GE(?=R)|(?<![RO])GY)", "K", "J")),
            (soft_g if is_germanic else "GE(?=T)", "K"),
            ("GI(?=ER)", "J"),
            (soft_g, "J", "K"),
            ("GG?", "K"),
        ],
        "H": [(f"(?<!{_CONSONANT})H{_VOWEL}", "H")],
        "J": [
            ("J" if prefix == "SAN " else r"^J(?=OSE(?: |\Z))", "H"),
            ("J(?=OSE)", "J", "H"),
            ("^JJ?", "J", "A"),
            *_when(not is_slavo_germanic, (f"(?<={_VOWEL})J(?=[AO])", "J", "H")),
            (r"J\Z", "J", " "),
            ("(?<![SKL])J(?![LTKSNMBZ])J?", "J"),
            ("JJ?", ""),
        ],
        "KQ": [("^K(?=N)", ""), ("KK?|QQ?", "K")],
        "L": [
            (r"(?<=I)LL(?=[OA]\Z)|(?<=A)LL(?=E\Z)", "L", ""),
            *_when(has_spanish_ending, ("(?<=A)LL(?=E)", "L", "")),
            ("LL?", "L"),
        ],
        "M": [(r"(?<=U)MB(?=ER|\Z)|MM?", "M")],
        "NÑ": [("NN?|Ñ", "N")],
        "P": [("^P(?=[NS])", ""), ("PH", "F"), ("P[PB]?", "P")],
        "R": [*_when(not is_slavo_germanic, (r"(?<=IE)(?<!M[EA]IE)R\Z", "", "R")), ("RR?", "R")],
        "S": [
            ("(?<=[IY])S(?=L)", ""),
            ("^S(?=UGAR)", "X", "S"),
            ("SH(?=EIM|OEK|OLM|OLZ)", "S"),
            ("SH", "X"),
            ("SI[OA]", "S", "S" if is_slavo_germanic else "X"),
            ("^S(?=[MNLW])|SZ", "S", "X"),
            ("SCH(?=E[RN])", "X", "SK"),
            ("SCH(?=OO|UY|E[DM])", "SK"),
            ("^SCH(?![AEIOUYW])", "X", "S"),
            ("SCH", "X"),
            ("SC[IEY]", "S"),
            ("SC.?", "SK"),
            (r"(?<=[AO]I)S\Z", "", "S"),
            ("SS?", "S"),
        ],
        "T": [
            ("TIO(?=N)|TIA|TCH", "X"),
            (theta if is_germanic else "TH(?=[OA]M)", "T"),
            (theta, "0", "T"),
            ("T[TD]?", "T"),
        ],
        "W": [
            ("^W(?=R)", ""),
            ("WR", "R"),
            (f"^W(?={_VOWEL})", "A", "F"),
            ("^W(?=H)", "A"),
            ("W" if prefix == "SCH" else rf"(?<={_VOWEL})W\Z|(?<=[EO])W(?=SK[IY])", "", "F"),
            ("WI[CT]Z", "TS", "FX"),
        ],
        "X": [("^X", "S"), (r"(?<=[AO]U)X\Z", ""), ("X[CX]?", "KS")],
        "Z": [
            ("ZH", "J"),
            ("ZZ(?=[OIA])", "S", "TS"),
            *_when(is_slavo_germanic, ("(?<=[^T])ZZ?", "S", "TS")),
            ("ZZ?", "S"),
        ],
    })  # fmt: skip
