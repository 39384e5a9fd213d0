"""The built-in analysis components that cannot make the writer reject a short document.

`add` defers the analysis of a document only if every component is listed here, so that an unlisted one
raises from the call that added the document.
"""

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.registry.plugins import PROJECT_NAME

# With their default parameters, these emit tokens of at most 255 UTF-16 code units.
_LENGTH_LIMITED_TOKENIZERS = "classic letter prose quotation standard uax29UrlEmail whitespace"

# These emit at most 8 bytes for each input character, or terms from their configuration.
_BOUNDED_COMPONENTS = """
    apostrophe apostropheFolding arabicNormalization arabicStem asciiFolding bengaliNormalization bengaliStem
    brazilianStem bulgarianStem capitalization caseFolding cjkBigram cjkWidth classic codepointCount
    commonGrams commonGramsQuery czechStem daitchMokotoffSoundex decimalDigit dialogue dialoguePayload
    dictionaryCompoundWord doubleMetaphone dropIfFlagged edgeNGram elision englishMinimalStem
    englishPossessive finnishLightStem fixBrokenOffsets flattenGraph frenchLightStem frenchMinimalStem
    galicianMinimalStem galicianStem germanLightStem germanMinimalStem germanNormalization germanStem
    greekLowercase greekStem hindiNormalization hindiStem htmlStrip hungarianLightStem hunspellStem
    hyphenationCompoundWord icu indicNormalization indonesianStem irishLowercase italianLightStem keepWord
    keyword keywordRepeat kStem latvianStem length letter limitTokenCount limitTokenOffset limitTokenPosition
    lowercase nGram norwegianLightStem norwegianMinimalStem norwegianNormalization numericPayload
    pathHierarchy persian persianNormalization persianStem phonetic porterStem portugueseLightStem
    portugueseMinimalStem portugueseStem prose quotation removeDuplicates reverseString romanianNormalization
    russianLightStem scandinavianFolding scandinavianNormalization serbianNormalization simplePattern
    simplePatternSplit snowballPorter soraniNormalization soraniStem spanishLightStem spanishMinimalStem
    spanishPluralStem standard stemmerOverride stop sudachi swedishLightStem swedishMinimalStem synonym
    synonymGraph teluguNormalization teluguStem thai thaiNormalization thaiRepeat tokenOffsetPayload trim
    truncate turkishLowercase type typeAsPayload typographyFolding uax29UrlEmail unique uppercase
    whitespace wordDelimiter wordDelimiterGraph
"""
# These can multiply a term's length, as NFKC does with the 18 letters of U+FDFA, so tokens must be short.
_EXPANDING_COMPONENTS = "icuFolding icuNormalizer2 mapping shingle"


def has_length_limited_tokenizer(analyzer: Analyzer) -> bool:
    return analyzer.config["tokenizer"] in _LENGTH_LIMITED_TOKENIZERS.split()


def is_deferrable(analyzer: Analyzer) -> bool:
    """Return whether `analyzer` accepts every short text, and emits no term that is too long for it."""
    names = set(_BOUNDED_COMPONENTS.split())
    if has_length_limited_tokenizer(analyzer):
        names.update(_EXPANDING_COMPONENTS.split())
    return all(
        component.plugin == PROJECT_NAME and component.name in names for component in analyzer.components
    )
