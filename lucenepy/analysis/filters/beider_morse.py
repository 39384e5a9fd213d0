"""Lucene's BeiderMorseFilter."""

from lucenepy.analysis.phonetic.beider_morse import BeiderMorseEncoder, NameType, RuleType
from lucenepy.analysis.phonetic.code_filter import CodeFilter
from lucenepy.registry import column_filter


@column_filter("beiderMorse", per_token=True)
def beider_morse(
    *,
    name_type: NameType = "GENERIC",
    rule_type: RuleType = "APPROX",
    concat: bool = True,
    language_set: tuple[str, ...] = ("auto",),
) -> CodeFilter:
    """Replace each name with the Beider-Morse codes of its pronunciations in the languages of `languageSet`.

    With `auto`, they are guessed from the spelling. With `concat`, a term of several words is one name.
    """
    languages = () if language_set == ("auto",) else language_set
    encoder = BeiderMorseEncoder(name_type, rule_type, concat, languages)
    return CodeFilter(lambda terms: [encoder.encode_name(term) or [term] for term in terms])
