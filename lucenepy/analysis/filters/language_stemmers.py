"""The stemmers that are described by the rule files in `stemming/rules/`."""

from typing import Literal

from lucenepy.analysis.stemming.rule_program import BatchFilter, load_rules
from lucenepy.analysis.unicode.case import to_full_lower_case
from lucenepy.registry import term_filter

type NorwegianVariant = Literal["nb", "nn", "no"]

_NORWEGIAN_FLAGS = {"nb": ["nb"], "nn": ["nn"], "no": ["nb", "nn"]}


def _load_lower_case_rules(name: str) -> BatchFilter:
    apply_rules = load_rules(name)
    return lambda terms: apply_rules(list(map(to_full_lower_case, terms)))


@term_filter("arabicStem", skip_keywords=True, batch=True)
def arabic_stem() -> BatchFilter:
    """Remove articles, conjunctions and frequent suffixes from normalized Arabic words (Light10)."""
    return load_rules("arabic_stem")


@term_filter("bengaliStem", skip_keywords=True, batch=True)
def bengali_stem() -> BatchFilter:
    """Remove the suffixes of number, case and tense from Bengali words."""
    return load_rules("bengali_stem")


@term_filter("brazilianStem", skip_keywords=True, batch=True)
def brazilian_stem() -> BatchFilter:
    """Lowercase and stem Brazilian Portuguese words of 3 to 29 characters."""
    stem_terms = _load_lower_case_rules("brazilian_stem")
    return lambda terms: [stem or term for stem, term in zip(stem_terms(terms), terms, strict=True)]


@term_filter("bulgarianStem", skip_keywords=True, batch=True)
def bulgarian_stem() -> BatchFilter:
    """Remove articles and plural suffixes from Bulgarian words."""
    return load_rules("bulgarian_stem")


@term_filter("czechStem", skip_keywords=True, batch=True)
def czech_stem() -> BatchFilter:
    """Remove case and possessive suffixes from Czech words."""
    return load_rules("czech_stem")


@term_filter("englishMinimalStem", skip_keywords=True, batch=True)
def english_minimal_stem() -> BatchFilter:
    """Remove English plural suffixes only."""
    return load_rules("english_minimal_stem")


@term_filter("finnishLightStem", skip_keywords=True, batch=True)
def finnish_light_stem() -> BatchFilter:
    """Remove clitics, case suffixes and the dots of vowels from Finnish words."""
    return load_rules("finnish_light_stem")


@term_filter("frenchLightStem", skip_keywords=True, batch=True)
def french_light_stem() -> BatchFilter:
    """Remove accents, doubled letters and the most frequent suffixes from French words."""
    return load_rules("french_light_stem")


@term_filter("frenchMinimalStem", skip_keywords=True, batch=True)
def french_minimal_stem() -> BatchFilter:
    """Remove plural and feminine suffixes from French words."""
    return load_rules("french_minimal_stem")


@term_filter("galicianMinimalStem", skip_keywords=True, batch=True)
def galician_minimal_stem() -> BatchFilter:
    """Remove Galician plural suffixes only."""
    return load_rules("galician_stem", "minimal")


@term_filter("galicianStem", skip_keywords=True, batch=True)
def galician_stem() -> BatchFilter:
    """Stem Galician words with the RSLP algorithm, and remove accents."""
    return load_rules("galician_stem")


@term_filter("germanLightStem", skip_keywords=True, batch=True)
def german_light_stem() -> BatchFilter:
    """Remove umlauts and the suffixes of case, number and degree from German words."""
    return load_rules("german_light_stem")


@term_filter("germanMinimalStem", skip_keywords=True, batch=True)
def german_minimal_stem() -> BatchFilter:
    """Remove umlauts and plural suffixes from German words."""
    return load_rules("german_minimal_stem")


@term_filter("germanStem", skip_keywords=True, batch=True)
def german_stem() -> BatchFilter:
    """Lowercase German words, and stem them with Caumanns's algorithm."""
    return _load_lower_case_rules("german_stem")


@term_filter("greekStem", skip_keywords=True, batch=True)
def greek_stem() -> BatchFilter:
    """Stem Greek words with Ntais's algorithm. It must follow `greekLowercase`."""
    return load_rules("greek_stem")


@term_filter("hindiStem", skip_keywords=True, batch=True)
def hindi_stem() -> BatchFilter:
    """Remove the suffixes of number, gender, case and tense from Hindi words."""
    return load_rules("hindi_stem")


@term_filter("hungarianLightStem", skip_keywords=True, batch=True)
def hungarian_light_stem() -> BatchFilter:
    """Remove accents and the suffixes of case, possession and number from Hungarian words."""
    return load_rules("hungarian_light_stem")


@term_filter("indonesianStem", skip_keywords=True, batch=True)
def indonesian_stem(*, stem_derivational: bool = True) -> BatchFilter:
    """Remove particles and possessives from Indonesian words, and with `stemDerivational` other affixes."""
    return load_rules("indonesian_stem", *["derivational"] * stem_derivational)


@term_filter("italianLightStem", skip_keywords=True, batch=True)
def italian_light_stem() -> BatchFilter:
    """Remove accents and the suffixes of number and gender from Italian words."""
    return load_rules("italian_light_stem")


@term_filter("latvianStem", skip_keywords=True, batch=True)
def latvian_stem() -> BatchFilter:
    """Remove the inflections of Latvian nouns and adjectives, and undo palatalization."""
    return load_rules("latvian_stem")


@term_filter("norwegianLightStem", skip_keywords=True, batch=True)
def norwegian_light_stem(*, variant: NorwegianVariant = "nb") -> BatchFilter:
    """Remove the most frequent suffixes from Norwegian nouns and adjectives.

    `variant` is `nb` for Bokmål, `nn` for Nynorsk, or `no` for both.
    """
    return load_rules("norwegian_light_stem", *_NORWEGIAN_FLAGS[variant])


@term_filter("norwegianMinimalStem", skip_keywords=True, batch=True)
def norwegian_minimal_stem(*, variant: NorwegianVariant = "nb") -> BatchFilter:
    """Remove plural, definite and genitive suffixes from Norwegian nouns.

    `variant` is `nb` for Bokmål, `nn` for Nynorsk, or `no` for both.
    """
    return load_rules("norwegian_minimal_stem", *_NORWEGIAN_FLAGS[variant])


@term_filter("persianStem", skip_keywords=True, batch=True)
def persian_stem() -> BatchFilter:
    """Remove plural and comparative suffixes from normalized Persian words."""
    return load_rules("persian_stem")


@term_filter("portugueseLightStem", skip_keywords=True, batch=True)
def portuguese_light_stem() -> BatchFilter:
    """Remove accents and the suffixes of number, gender and adverbs from Portuguese words."""
    return load_rules("portuguese_light_stem")


@term_filter("portugueseMinimalStem", skip_keywords=True, batch=True)
def portuguese_minimal_stem() -> BatchFilter:
    """Remove Portuguese plural suffixes only."""
    return load_rules("portuguese_stem", "minimal")


@term_filter("portugueseStem", skip_keywords=True, batch=True)
def portuguese_stem() -> BatchFilter:
    """Stem Portuguese words with the RSLP algorithm, and remove accents."""
    return load_rules("portuguese_stem")


@term_filter("russianLightStem", skip_keywords=True, batch=True)
def russian_light_stem() -> BatchFilter:
    """Remove case suffixes from Russian nouns and adjectives."""
    return load_rules("russian_light_stem")


@term_filter("soraniStem", skip_keywords=True, batch=True)
def sorani_stem() -> BatchFilter:
    """Remove postpositions, possessives, articles and plural suffixes from normalized Sorani words."""
    return load_rules("sorani_stem")


@term_filter("spanishLightStem", skip_keywords=True, batch=True)
def spanish_light_stem() -> BatchFilter:
    """Remove accents and the suffixes of number and gender from Spanish words."""
    return load_rules("spanish_light_stem")


@term_filter("spanishMinimalStem", skip_keywords=True, batch=True)
def spanish_minimal_stem() -> BatchFilter:
    """Remove the suffix and accents of Spanish plurals. Lucene deprecates it for `spanishPluralStem`."""
    return load_rules("spanish_minimal_stem")


@term_filter("spanishPluralStem", skip_keywords=True, batch=True)
def spanish_plural_stem() -> BatchFilter:
    """Remove accents from Spanish words, and reduce plurals to the singular."""
    return load_rules("spanish_plural_stem")


@term_filter("swedishLightStem", skip_keywords=True, batch=True)
def swedish_light_stem() -> BatchFilter:
    """Remove the most frequent suffixes from Swedish nouns and adjectives."""
    return load_rules("swedish_light_stem")


@term_filter("swedishMinimalStem", skip_keywords=True, batch=True)
def swedish_minimal_stem() -> BatchFilter:
    """Remove plural, definite and genitive suffixes from Swedish nouns."""
    return load_rules("swedish_minimal_stem")


@term_filter("teluguStem", skip_keywords=True, batch=True)
def telugu_stem() -> BatchFilter:
    """Remove the suffixes of number and case from Telugu words."""
    return load_rules("telugu_stem")
