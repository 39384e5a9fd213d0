"""The filter beiderMorse against Lucene."""

import random

import pytest

from tests.lucene.compare import ROUNDS, assert_same_tokens

pytestmark = pytest.mark.lucene

SYLLABLES = """
a e i o u y b c ch cz d f g gh h j k l ll m n ng p ph qu r rz s sch sz t th tz v w x z eau ski witz
berg ão ç é è ñ ö ü ß ł ń ő š ž ţ ı İ ов ич ж щ ου ης μπ של ו بن ' - 3 😀
"""
PREFIXES = [""] * 12 + ["d'", "de ", "de la ", "van ", "ben ", "al ", "El'", "Jan  "]
SETTINGS = [
    {},
    {"ruleType": "EXACT", "concat": False},
    {"nameType": "ASHKENAZI"},
    {"nameType": "ASHKENAZI", "ruleType": "EXACT", "concat": False},
    {"nameType": "SEPHARDIC", "concat": False},
    {"nameType": "SEPHARDIC", "ruleType": "EXACT"},
    {"languageSet": "german"},
    {"languageSet": "italian,greek,spanish"},
]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_random_names_have_lucenes_codes(lucene, settings):
    rng = random.Random(str(settings))
    names = [
        "".join([*rng.choices(PREFIXES, k=2), *rng.choices(SYLLABLES.split(), k=rng.randint(1, 6))]).title()
        for _ in range(200 * ROUNDS)
    ]
    assert_same_tokens(lucene, {"tokenizer": "keyword", "filters": [{"beiderMorse": settings}]}, names)
