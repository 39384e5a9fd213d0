"""The nearest equivalents of Lucene components and analyzers that lucenepy does not have."""

from typing import NamedTuple

from lucenepy.config.parameters import fold_name
from lucenepy.convert.specs import ComponentSpec
from lucenepy.registry.component import Role


class Substitute(NamedTuple):
    """The components that replace another, and the omission that says what differs, if anything does."""

    specs: tuple[ComponentSpec, ...]
    difference: str = ""


# Each of these presets requires an extra. The values are the replaced library and the replacement.
SEGMENTERS = {
    "japanese": ("Kuromoji", "Sudachi"),
    "korean": ("Nori", "Kiwi"),
    "chinese": ("SmartChinese", "jieba"),
}
SEGMENTER_TOKENIZERS = {
    "japanese": ComponentSpec("tokenizer", "sudachi", {"stopTags": ["助詞", "助動詞"]}),
    "korean": ComponentSpec("tokenizer", "kiwi", {"stopTags": ["J", "E", "VCP", "XS"]}),
    "chinese": ComponentSpec("tokenizer", "jieba"),
}
_SNOWBALL_LANGUAGES = {"kp": "Dutch", "lovins": "Porter"}
_STANDARD, _LOWERCASE = ComponentSpec("tokenizer", "standard"), ComponentSpec("filter", "lowercase")
_HTML_STRIP = ComponentSpec("char_filter", "htmlStrip")
_SUBSTITUTES: dict[tuple[Role, str], Substitute] = {
    ("tokenizer", "htmlstripstandard"): Substitute((_HTML_STRIP, _STANDARD)),
    ("tokenizer", "htmlstripwhitespace"): Substitute((_HTML_STRIP, ComponentSpec("tokenizer", "whitespace"))),
    ("tokenizer", "cjk"): Substitute(
        (_STANDARD, ComponentSpec("filter", "cjkWidth"), _LOWERCASE, ComponentSpec("filter", "cjkBigram")),
        "the tokenizer CJK becomes standard with cjkBigram, which splits other scripts differently",
    ),
    ("tokenizer", "chinese"): Substitute(
        (_STANDARD, _LOWERCASE),
        "the tokenizer Chinese becomes standard, which splits other scripts differently",
    ),
    **{
        ("tokenizer", f"{language.lower()}letter"): Substitute(
            (_STANDARD,), f"the tokenizer {language}Letter becomes standard, which splits at less punctuation"
        )
        for language in ("Arabic", "Russian")
    },
    **{
        ("filter", f"{language.lower()}stem"): Substitute(
            (ComponentSpec("filter", "snowballPorter", {"language": language}),),
            f"the filter {language}Stem becomes Snowball's stemmer, which gives some other stems",
        )
        for language in ("Dutch", "French", "Russian")
    },
    ("filter", "russianlowercase"): Substitute((_LOWERCASE,)),
    ("filter", "standard"): Substitute(()),
    ("filter", "isolatin1accent"): Substitute(
        (ComponentSpec("filter", "asciiFolding"),),
        "the filter ISOLatin1Accent becomes asciiFolding, which folds more characters",
    ),
    ("filter", "reversedwildcard"): Substitute(
        (), "the filter ReversedWildcard is left out; leading wildcards work without it"
    ),
}


def find_substitute(spec: ComponentSpec) -> Substitute | None:
    """Return the replacement for `spec`, for use if no installed component has its name."""
    name = fold_name(spec.name)
    if (spec.role, name) == ("tokenizer", "lowercase"):
        return Substitute((spec._replace(name="letter"), _LOWERCASE))
    if (spec.role, name) == ("filter", "englishporter"):
        return Substitute((spec._replace(name="snowballPorter"),))
    return _SUBSTITUTES.get((spec.role, name))


def find_snowball_substitute(spec: ComponentSpec) -> Substitute | None:
    """Return the replacement for `spec` if it names a Snowball stemmer that Lucene has removed."""
    language = str(spec.parameters.get("language"))
    replacement = _SNOWBALL_LANGUAGES.get(language.lower())
    if fold_name(spec.name) != "snowballporter" or not replacement:
        return None
    return Substitute(
        (spec._replace(parameters={**spec.parameters, "language": replacement}),),
        f"the stemmer {language} becomes {replacement}, which gives other stems",
    )


def find_segmenter_language(name: str) -> str | None:
    """Return the key of SEGMENTERS for a component or analyzer of Kuromoji, Nori or SmartChinese."""
    prefixes = {
        "japanese": ("japanese", "kuromoji", "jastop"),
        "korean": ("korean", "nori"),
        "chinese": ("hmmchinese", "smartchinese", "smartcn"),
    }
    return next((language for language in prefixes if fold_name(name).startswith(prefixes[language])), None)
