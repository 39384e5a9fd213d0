"""Writes the presets' stop lists from Lucene's jar: python -m tools.extract_stop_words JAR

JAR is lucene-analysis-common, which `pytest -m lucene` downloads to tests/lucene/java/lucene10/target.
"""

import argparse
import textwrap
import zipfile
from pathlib import Path

from lucenepy.analysis.filter_support.word_sets import parse_word_list

PRESET_DIRECTORY = Path(__file__).parents[1] / "lucenepy/analysis/presets"
RESOURCE_DIRECTORY = "org/apache/lucene/analysis"

LUCENE = "Apache Lucene (Apache License 2.0)"
SAVOY = "Jacques Savoy (BSD licence)"
SNOWBALL = "Snowball (Copyright 2001 Dr Martin Porter, 2002 Richard Boulton, BSD licence)"
# The lists of older presets are not written again: a preset's lines are part of its configuration.
SNOWBALL_LANGUAGES = ["danish", "finnish", "hungarian", "irish", "norwegian"]
PACKAGES_AND_CREDITS = {
    "arabic": ("ar", SAVOY),
    "armenian": ("hy", LUCENE),
    "basque": ("eu", LUCENE),
    "bengali": ("bn", SAVOY),
    "brazilian": ("br", LUCENE),
    "bulgarian": ("bg", SAVOY),
    "catalan": ("ca", "cue.language (Apache License 2.0)"),
    "czech": ("cz", LUCENE),
    "estonian": ("et", LUCENE),
    "galician": ("gl", LUCENE),
    "greek": ("el", LUCENE),
    "hindi": ("hi", SAVOY),
    "indonesian": ("id", LUCENE),
    "latvian": ("lv", f"Karlis Kreslins, through {LUCENE}"),
    "lithuanian": ("lt", LUCENE),
    "nepali": ("ne", f"NLTK's data, through {LUCENE}"),
    "persian": ("fa", SAVOY),
    "romanian": ("ro", SAVOY),
    "serbian": ("sr", LUCENE),
    "sorani": ("ckb", LUCENE),
    "tamil": ("ta", f"TamilNLP, through {LUCENE}"),
    "telugu": ("te", LUCENE),
    "turkish": ("tr", LUCENE),
}


def read_stop_words(jar: zipfile.ZipFile, language: str) -> list[str]:
    """Return the distinct stop words of `language`, except those with a space or `|`: no token has one."""
    if language in SNOWBALL_LANGUAGES:
        text = jar.read(f"{RESOURCE_DIRECTORY}/snowball/{language}_stop.txt").decode()
        words = parse_word_list(text.splitlines(), "snowball")
    else:
        text = jar.read(f"{RESOURCE_DIRECTORY}/{PACKAGES_AND_CREDITS[language][0]}/stopwords.txt").decode()
        words = [line.strip(" \t") for line in text.splitlines() if not line.startswith("#")]
    return list(dict.fromkeys(word for word in words if word and not set(word) & set(" |")))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.extract_stop_words", description=__doc__)
    parser.add_argument("jar", type=Path)
    jar_path = parser.parse_args().jar
    credits = dict.fromkeys(SNOWBALL_LANGUAGES, SNOWBALL)
    credits |= {language: credit for language, (_, credit) in PACKAGES_AND_CREDITS.items()}
    with zipfile.ZipFile(jar_path) as jar:
        for language, credit in credits.items():
            lines = [
                f"| The {language.title()} stop words of {jar_path.name}.",
                f"| Source: {credit}.",
                *textwrap.wrap(" ".join(read_stop_words(jar, language)), 110, break_on_hyphens=False),
            ]
            (PRESET_DIRECTORY / f"{language}_stop.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()
