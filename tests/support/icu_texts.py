"""Seeded random texts for the ICU, phonetic and Thai components."""

import functools
import unicodedata

from tests.support.analysis import draw_strings

NAME_FRAGMENTS = """
    a e i o u y b c d f g h j k l m n p q r s t v w x z ch sch gh gn th ll cc cz zz van_ san_ mc anger jose
    alle ier ough ewski witz ia io mb ph kn ev sugar caesar or ar ee dg ç ñ ß ä é ţ ą 𝐀 - 1 _ A K
"""
THAI_MARKS = "กฤเเาๅำะๆๆ \u200b\u200c\u200d\u0e31\u0e34\u0e47\u0e48\u0e49\u0e4c\u0e4d\u0e4d\u0e4e"
UNSPACED_TEXTS = [
    "我购买了道具和服装。１２３４ Ｔｅｓｔｓ",
    "仮名遣い カタカナ、東京都に住んでいます。ｶﾞｽｺﾝﾛを買った㌔",
    "การที่ได้ต้องแสดงว่างานดี แล้วเธอจะไปไหน? ๑๒๓๔ กรุงเทพฯ เด็กๆ",
    "ພາສາລາວກວ່າດອກ",
    "ផ្ទះស្កឹមស្កៃបីបួនខ្នងនេះ",
    "သက်ဝင်လှုပ်ရှားစေပြီး",
]


def draw_names(count):
    return draw_strings([fragment.replace("_", " ") for fragment in NAME_FRAGMENTS.split()], count, 5)


@functools.cache
def list_decomposable_characters():
    return [chr(code_point) for code_point in range(0x30000) if unicodedata.decomposition(chr(code_point))]


def draw_unicode_texts(count, max_length=10):
    """Return texts of composed and decomposed characters, marks, joiners, emoji and punctuation.

    They omit kana marks of the Common script, which can permanently change how ICU4J segments ー.
    """
    composed = [character for character in list_decomposable_characters()[::3] if character not in "ｰ゛゜"]
    decomposed = [unicodedata.normalize("NFD", character) for character in composed]
    marks = [chr(code_point) for code_point in range(0x2000) if unicodedata.combining(chr(code_point))]
    others = list("aE1 .,'_:-\u200d\u00ad\ufe0f\u20e3\n각\u1100\u1161\u11a8😀🇩🏽ｶ東")
    return draw_strings(composed + decomposed + 2 * marks + 100 * others, count, max_length)
