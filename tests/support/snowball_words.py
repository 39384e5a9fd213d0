"""Random words that are built from the suffixes of Snowball's stemmers."""

import importlib
import random

ESTONIAN_SUFFIXES = """
    gi ki da b me n mata ksid nuksid sime dakse takse site sin daks taks akse aa ee ää üü õ ö š i lane lasse
    lasi last line lisi list mine misse mist ga ta le sse l s ks lt st t las lis mis d de sid ikkude ike te va
    du nu tu kk pp tt ma mai m a e o u joo näe või
"""
# Suffixes on which Lucene's Snowball differs from the releases before and after it.
PATCHED_SUFFIXES = {
    "German": "system ae oe ue qu",
    "English": "added ebbing offed",
    "Italian": "divano",
    "Swedish": "nöst löst röst öst",
    "Romanian": "ș ț ații ește",
    "Dutch": "è ø ß",
}


def generate_words(suffixes, seed, word_count):
    rng = random.Random(seed)
    letters = "".join(suffixes)

    def generate_word():
        root = rng.choices(
            rng.choice([letters, letters, letters, "𠀋'’1è" + letters[::50]]), k=rng.randint(0, 7)
        )
        return "".join(
            rng.choices(suffixes, k=rng.random() < 0.2) + root + rng.choices(suffixes, k=rng.randint(1, 3))
        )

    return [generate_word() for _ in range(word_count)]


def list_snowball_suffixes(language):
    if language == "Estonian":
        return ESTONIAN_SUFFIXES.split()
    name = language.removesuffix("2")
    stemmer = getattr(importlib.import_module(f"snowballstemmer.{name.lower()}_stemmer"), f"{name}Stemmer")
    tables = [table for attribute, table in vars(stemmer).items() if attribute.startswith("a_")]
    suffixes = [among.s for table in tables for among in table if among.s]
    return suffixes + PATCHED_SUFFIXES.get(name, "").split()
