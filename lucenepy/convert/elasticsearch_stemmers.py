"""The filters that the languages of Elasticsearch's `stemmer` filter stand for."""

import re

from lucenepy.convert.specs import ComponentSpec

# For these languages, Elasticsearch uses Lucene's own stemmer even if Snowball has one.
_LUCENE_STEMMERS = {
    *("arabic", "bengali", "brazilian", "bulgarian", "czech", "galician", "greek", "hindi", "indonesian"),
    *("latvian", "persian", "sorani", "telugu"),
}
_FILTER_NAMES = {
    "english": "porterStem",
    "porter": "porterStem",
    "possessiveenglish": "englishPossessive",
    "lightenglish": "kStem",
    "kstem": "kStem",
    "lightfinish": "finnishLightStem",
    "portugueserslp": "portugueseStem",
}
_SNOWBALL_LANGUAGES = {"porter2": "English", "dutchkp": "Kp"}
_STRENGTH_AND_LANGUAGE = re.compile("(light|minimal|plural)(.+)")


def find_stemmer(language: str) -> ComponentSpec:
    """Return the filter for `language`, as in light_german or lightGerman."""
    key = language.lower().replace("_", "")
    if key in _FILTER_NAMES or key in _LUCENE_STEMMERS:
        return ComponentSpec("filter", _FILTER_NAMES.get(key, f"{key}Stem"))
    if key == "spanishplural":
        return ComponentSpec("filter", "spanishPluralStem")
    if not (match := _STRENGTH_AND_LANGUAGE.fullmatch(key)):
        return ComponentSpec(
            "filter", "snowballPorter", {"language": _SNOWBALL_LANGUAGES.get(key, key.title())}
        )
    if match[2] == "nynorsk":
        return ComponentSpec("filter", f"norwegian{match[1].title()}Stem", {"variant": "nn"})
    return ComponentSpec("filter", f"{match[2]}{match[1].title()}Stem")
