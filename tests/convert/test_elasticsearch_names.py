"""Every name that Elasticsearch's analysis-common module defines."""

import pytest

import lucenepy as lp

LANGUAGES = """
arabic armenian basque bengali brazilian bulgarian catalan cjk czech danish dutch english estonian
finnish french galician german greek hindi hungarian indonesian irish italian latvian lithuanian
norwegian persian portuguese romanian russian serbian sorani spanish swedish thai turkish
"""
ANALYZERS = """
standard simple whitespace keyword stop pattern fingerprint snowball chinese icu_analyzer
"""
STEMMERS = """
light_english kstem porter porter2 minimal_english possessive_english light_finnish light_french
minimal_french minimal_galician german2 light_german minimalGerman light_hungarian light_italian
light_norwegian minimal_norwegian light_nynorsk minimal_nynorsk light_portuguese minimal_portuguese
portuguese_rslp light_russian light_spanish spanish_plural light_swedish
"""
FILTERS = """
apostrophe arabic_normalization arabic_stem asciifolding bengali_normalization brazilian_stem
cjk_bigram cjk_width classic common_grams concatenate_graph czech_stem decimal_digit
delimited_payload delimited_term_freq dutch_stem edge_ngram edgeNGram elision fingerprint
flatten_graph french_stem german_normalization german_stem hindi_normalization icu_folding
icu_normalizer indic_normalization keyword_repeat kstem length limit lowercase min_hash ngram nGram
persian_normalization persian_stem phonetic porter_stem remove_duplicates reverse russian_stem
scandinavian_folding scandinavian_normalization serbian_normalization shingle snowball
sorani_normalization standard stemmer stop trim truncate type_as_payload unique uppercase
word_delimiter word_delimiter_graph
"""
TOKENIZERS = """
classic edge_ngram icu_tokenizer keyword letter lowercase ngram path_hierarchy PathHierarchy pattern
standard thai uax_url_email whitespace
"""


def convert_analyzer(definition, **sections):
    conversion = lp.convert_elasticsearch({"analyzer": {"a": definition}, **sections})
    assert conversion.omissions == ()
    return conversion.config["analyzers"]["a"]


def convert_stemmer(language):
    stemmer = {"type": "stemmer", "language": language}
    return convert_analyzer({"tokenizer": "letter", "filter": "s"}, filter={"s": stemmer})["filters"]


@pytest.mark.parametrize(
    "definition",
    [{"type": name} for name in ANALYZERS.split()]
    + [{"tokenizer": name} for name in TOKENIZERS.split()]
    + [{"tokenizer": "standard", "filter": name} for name in FILTERS.split()],
    ids=lambda definition: list(definition.values())[-1],
)
def test_predefined_name_is_converted(definition):
    assert lp.Analyzer.from_config(convert_analyzer(definition)).analyze("Boats")


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_language_analyzer_keeps_its_chain_when_customized(language):
    definition = {"type": language, "stopwords": f"_{language}_", "stem_exclusion": ["boats"]}
    customized, preset = map(lp.Analyzer.from_config, [convert_analyzer(definition), language])
    names = [component.name for component in customized.components if component.name != "keywordMarker"]
    assert names == [component.name for component in preset.components]
    assert "boats" in [token.term for token in customized.analyze("boats")]


@pytest.mark.parametrize("language", sorted({*LANGUAGES.split(), *STEMMERS.split()} - {"cjk", "thai"}))
def test_stemmer_language_is_converted(language):
    assert len(convert_stemmer(language)) == 1


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("arabic", "arabicStem"),
        ("greek", "greekStem"),
        ("turkish", {"snowballPorter": {"language": "Turkish"}}),
        ("light_nynorsk", {"norwegianLightStem": {"variant": "nn"}}),
    ],
)
def test_stemmer_is_the_one_that_elasticsearch_uses(language, expected):
    assert convert_stemmer(language) == [expected]


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("arabic", "arabicStem"),
        ("romanian", "snowballPorter"),
        ("german", "germanNormalization"),
        ("hindi", "indicNormalization"),
    ],
)
def test_stem_exclusion_precedes_the_same_filter_as_in_lucene(language, expected):
    analyzer = lp.Analyzer.from_config(convert_analyzer({"type": language, "stem_exclusion": ["a"]}))
    names = [component.name for component in analyzer.components]
    assert names[names.index("keywordMarker") + 1] == expected
