"""Records Lucene's terms for the language filters: `python -m tests.recorded.language_filters`."""

import json
from pathlib import Path

from tests.lucene.client import Lucene

RECORDING_PATH = Path(__file__).with_suffix(".jsonl")

_NORWEGIAN_TEXT = "hemmeligheten kjærleiken gutane bilens finaste"
_SCANDINAVIAN_TEXT = "blåbærsyltetøj blaabaersyltetoej räksmörgås raeksmoergaos book"
CASES = [
    ("arabicNormalization", "آجن أحمد بنى فاطمة روبرـــــت مَبنا"),
    ("arabicStem", "الحسن والحسن للاخر وحسن ساهدهات ساهدون ال"),
    ("bengaliNormalization", "চাঁদ বাড়ী ব্যাপার স্বাধীন বিশ্বাস দুঃখ"),
    ("bengaliStem", "মেয়েরা করেছিলাম বইগুলো ছেলেটি"),
    ("brazilianStem", "Boataria bobalhões quintessência químicas antropologias pague Já"),
    ("bulgarianStem", "градът градовете вестници пътища промени театър"),
    ("czechStem", "pánové hradech kuřatům čeští desek hůl"),
    ("finnishLightStem", "edeltäjien edeltäjiinsä talossakinko kukkia"),
    ("frenchMinimalStem", "chevaux baronnes peureuses 1234555"),
    ("galicianMinimalStem", "elefantes caracois mais barbarismos"),
    ("galicianStem", "correspondente corresponderá gatiños rapidamente"),
    ("germanMinimalStem", "bilder häuser studentinnen boote"),
    ("germanStem", "Häufig abschließenden Lehrerinnen gegessen Matrizen B52s"),
    ("greekLowercase", "ΜΆΪΟΣ Προϋποθέσεις"),
    ("greekStem", "ανθρωποσ γεγονοτα μαμαδεσ ομαδεσ αγαπησαμε οτερ"),
    ("hindiNormalization", "अँगरेज़ी अन्गरेजी हिन्दी"),
    ("hindiStem", "लडकियों किताबें खाएगा"),
    ("hungarianLightStem", "házakban kézzel könyveitek emberként"),
    ("indicNormalization", "\u0905\u093e\u0945 \u09a4\u09cd\u200d \u0cc6\u0cc2\u0cd5"),
    ("indonesianStem", "bukukah menyapu pembangunan belajar memperbaiki"),
    ({"indonesianStem": {"stemDerivational": False}}, "bukunyalah menyapu"),
    ("irishLowercase", "nAthair tUISCE hARD 𐐀"),
    ("latvianStem", "tēviem lāčiem zvaigžņu pirkšu zilajiem"),
    ("norwegianLightStem", _NORWEGIAN_TEXT),
    ({"norwegianLightStem": {"variant": "nn"}}, _NORWEGIAN_TEXT),
    ({"norwegianLightStem": {"variant": "no"}}, _NORWEGIAN_TEXT),
    ("norwegianMinimalStem", _NORWEGIAN_TEXT),
    ({"norwegianMinimalStem": {"variant": "nn"}}, _NORWEGIAN_TEXT),
    ("norwegianNormalization", _SCANDINAVIAN_TEXT),
    ("persianNormalization", "های کشاندن كتابۀ"),
    ("persianStem", "دوستان كتابها بزرگترين"),
    ("portugueseMinimalStem", "balões lápis barris casas"),
    ("portugueseStem", "quilométricas felizmente cantávamos gatinha"),
    ("romanianNormalization", "Ţară aceşti"),
    ("russianLightStem", "книгами старинного лошадь"),
    ("scandinavianFolding", _SCANDINAVIAN_TEXT),
    ("scandinavianNormalization", _SCANDINAVIAN_TEXT),
    ("serbianNormalization", "ђурђевак љубичица džep"),
    ({"serbianNormalization": {"haircut": "regular"}}, "ђурђевак љубичица џеп"),
    ("soraniNormalization", "ر\u064a \u0643ه\u200c \u200f"),
    ("soraniStem", "پیاوەکان پیاوێک دەرگایەک"),
    ("spanishMinimalStem", "actrices niños ingleses camión"),
    ("spanishPluralStem", "camiones Lunes relojes jerseis bosques luces"),
    ("swedishLightStem", "pojkarne flickornas frihetens"),
    ("swedishMinimalStem", "pojkarna flickornas frihetens"),
    ("teluguNormalization", "దుఃఖం ఈరోజు \u0c12\u0c55"),
    ("teluguStem", "వస్తువులు పండ్లు రాముడు"),
]


def format_recording(lucene):
    """Return one JSON line for each case: the filter, the text and Lucene's terms."""
    lines = []
    for entry, text in CASES:
        [tokens] = lucene.analyze({"tokenizer": "whitespace", "filters": [entry]}, [text])
        lines.append(json.dumps([entry, text, [token.term for token in tokens]], ensure_ascii=False) + "\n")
    return "".join(lines)


if __name__ == "__main__":
    with Lucene() as lucene:
        RECORDING_PATH.write_text(format_recording(lucene), encoding="utf-8")
