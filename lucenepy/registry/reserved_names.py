"""The built-in names that a plugin cannot take."""

import functools

from lucenepy.config.parameters import fold_name
from lucenepy.registry.component import Role

# This list never grows. A plugin's component takes precedence over any other built-in one, so a release that
# adds a component changes no program or index that already uses its name.
_RESERVED_NAMES: dict[Role, str] = {
    "char_filter": """
        cjkWidth htmlStrip mapping patternReplace
    """,
    "filter": """
        apostrophe apostropheFolding asciiFolding cjkBigram cjkWidth classic commonGrams commonGramsQuery
        decimalDigit delimitedPayload dialogue dialoguePayload edgeNGram elision englishMinimalStem
        englishPossessive flattenGraph frenchLightStem germanLightStem germanNormalization
        italianLightStem keepWord keywordMarker keywordRepeat length limitTokenCount lowercase nGram
        patternCaptureGroup patternReplace porterStem portugueseLightStem quotation removeDuplicates
        reverseString shingle snowballPorter spanishLightStem stemmerOverride stop synonymGraph trim
        truncate turkishLowercase type uppercase wordDelimiterGraph
    """,
    "similarity": """
        bm25 boolean classic dfi dfr dialogueAware ib legacy lmDirichlet lmJelinekMercer perField
    """,
    "tokenizer": """
        classic edgeNGram keyword letter nGram pathHierarchy pattern quotation simplePattern
        simplePatternSplit standard sudachi uax29UrlEmail whitespace
    """,
}


def is_reserved_name(role: Role, name: str) -> bool:
    return fold_name(name) in _list_folded_names(role)


@functools.cache
def _list_folded_names(role: Role) -> frozenset[str]:
    return frozenset(map(fold_name, _RESERVED_NAMES.get(role, "").split()))
