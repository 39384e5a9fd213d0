"""Converts Elasticsearch's char filters, tokenizers and token filters to lucenepy's components."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lucenepy.analysis.filter_support.word_sets import parse_word_list
from lucenepy.analysis.presets import list_preset_names
from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value
from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.elasticsearch_stemmers import find_stemmer
from lucenepy.convert.specs import ComponentSpec, list_preset_specs
from lucenepy.errors import ConfigError
from lucenepy.registry.component import Role

type Parameters = dict[str, Any]


class _Equivalent(NamedTuple):
    """lucenepy's names for a component and its parameters, and Elasticsearch's defaults for them."""

    name: str
    parameter_names: Mapping[str, str] = {}
    defaults: Mapping[str, Any] = {}


_NON_WORD_PATTERN = r"\W+"
_GRAM_SIZES = {"min_gram": "minGramSize", "max_gram": "maxGramSize"}, {"minGramSize": 1, "maxGramSize": 2}
_UNICODE_SET = {"unicode_set_filter": "filter", "unicodeSetFilter": "filter"}
_ICU_NORMALIZER = _Equivalent("icuNormalizer2", {"name": "form", **_UNICODE_SET})
_DELIMITER_LISTS = {"protected_words": "protected", "type_table": "types"}
# Other types and parameters differ from lucenepy's names only in case and underscores.
_EQUIVALENTS: dict[tuple[Role, str], _Equivalent] = {
    ("char_filter", "icu_normalizer"): _ICU_NORMALIZER,
    ("tokenizer", "icu_tokenizer"): _Equivalent("icu"),
    ("tokenizer", "letter"): _Equivalent("letter", {"max_token_length": "maxTokenLen"}),
    ("tokenizer", "uax_url_email"): _Equivalent("uax29UrlEmail"),
    ("tokenizer", "whitespace"): _Equivalent("whitespace", {"max_token_length": "maxTokenLen"}),
    ("tokenizer", "ngram"): _Equivalent("nGram", *_GRAM_SIZES),
    ("tokenizer", "edge_ngram"): _Equivalent("edgeNGram", *_GRAM_SIZES),
    ("tokenizer", "pattern"): _Equivalent("pattern", {}, {"pattern": _NON_WORD_PATTERN}),
    ("tokenizer", "path_hierarchy"): _Equivalent("pathHierarchy", {"replacement": "replace"}),
    ("filter", "ngram"): _Equivalent("nGram", *_GRAM_SIZES),
    ("filter", "edge_ngram"): _Equivalent("edgeNGram", *_GRAM_SIZES),
    ("filter", "stop"): _Equivalent("stop", {"stopwords": "words"}),
    ("filter", "keep"): _Equivalent("keepWord", {"keep_words": "words", "keep_words_case": "ignoreCase"}),
    ("filter", "length"): _Equivalent("length", {}, {"min": 0, "max": 2**31 - 1}),
    ("filter", "limit"): _Equivalent("limitTokenCount", {}, {"max_token_count": 1}),
    ("filter", "truncate"): _Equivalent("truncate", {"length": "prefixLength"}, {"prefixLength": 10}),
    ("filter", "reverse"): _Equivalent("reverseString"),
    ("filter", "dutch_stem"): _Equivalent("snowballPorter", {}, {"language": "Dutch"}),
    ("filter", "french_stem"): _Equivalent("snowballPorter", {}, {"language": "French"}),
    ("filter", "russian_stem"): _Equivalent("snowballPorter", {}, {"language": "Russian"}),
    ("filter", "fingerprint"): _Equivalent(
        "fingerprint", {"max_output_size": "maxOutputTokenSize"}, {"maxOutputTokenSize": 255}
    ),
    ("filter", "concatenate_graph"): _Equivalent(
        "concatenateGraph",
        {},
        {"token_separator": " ", "max_graph_expansions": 100, "preserve_position_increments": False},
    ),
    ("filter", "delimited_term_freq"): _Equivalent("delimitedTermFrequency"),
    ("filter", "dictionary_decompounder"): _Equivalent(
        "dictionaryCompoundWord",
        {"word_list": "dictionary"},
        {"only_longest_match": False, "onlyLongestMatchIgnoreSubwords": False},
    ),
    ("filter", "hyphenation_decompounder"): _Equivalent(
        "hyphenationCompoundWord", {"word_list": "dictionary", "hyphenation_patterns_path": "hyphenator"}
    ),
    ("filter", "icu_normalizer"): _ICU_NORMALIZER,
    ("filter", "icu_folding"): _Equivalent("icuFolding", _UNICODE_SET),
    ("filter", "icu_transform"): _Equivalent("icuTransform", {"dir": "direction"}, {"id": "Null"}),
    ("filter", "elision"): _Equivalent("elision", {"articles_case": "ignoreCase"}),
    ("filter", "keyword_marker"): _Equivalent(
        "keywordMarker", {"keywords": "protected", "keywords_pattern": "pattern"}
    ),
    ("filter", "common_grams"): _Equivalent("commonGrams", {"common_words": "words"}),
    ("filter", "word_delimiter"): _Equivalent("wordDelimiter", _DELIMITER_LISTS),
    ("filter", "word_delimiter_graph"): _Equivalent("wordDelimiterGraph", _DELIMITER_LISTS),
    ("filter", "delimited_payload"): _Equivalent(
        "delimitedPayload", {"encoding": "encoder"}, {"encoder": "float"}
    ),
}
_IGNORED_SETTINGS = {"type", "buffer_size", "updateable", "version"}
# Settings that lucenepy lacks, each with the value that is its behavior.
_FIXED_SETTINGS = {"side": "front", "remove_trailing": "true", "dedup": "true"}
_RENAMED_TYPES = {
    "edgengram": "edge_ngram",
    "pathhierarchy": "path_hierarchy",
    "delimited_payload_filter": "delimited_payload",
}
# Elasticsearch's predefined instances of these filters have other defaults than a custom definition.
_PREDEFINED_SETTINGS: dict[tuple[Role, str], Parameters] = {
    ("filter", "edge_ngram"): {"max_gram": 1},
    ("filter", "common_grams"): {"common_words": []},
}
_PHONETIC_ENCODERS = {
    "caverphone2": "Caverphone",
    "cologne": "ColognePhonetic",
}
_APPROXIMATE_ENCODERS = {
    "caverphone1": "Caverphone",
    "koelnerphonetik": "ColognePhonetic",
    "haasephonetik": "ColognePhonetic",
}
_WORD_LISTS = {
    "word_list",
    "stopwords",
    "keep_words",
    "keywords",
    "common_words",
    "articles",
    "protected_words",
}
_RULE_LISTS = {"mappings", "rules", "synonyms", "type_table"}
_REGEX_FLAGS = {
    "CASE_INSENSITIVE": "i",
    "MULTILINE": "m",
    "DOTALL": "s",
    "UNICODE_CASE": "u",
    "UNIX_LINES": "d",
    "COMMENTS": "x",
    "UNICODE_CHARACTER_CLASS": "U",
    "UNICODE_CHAR_CLASS": "U",
}
_CHARACTER_CLASSES = {
    "letter": r"\p{L}",
    "digit": r"\p{Nd}",
    "whitespace": r"\p{javaWhitespace}",
    "punctuation": r"\p{P}",
    "symbol": r"\p{S}",
}


class ComponentConverter:
    """Converts the components of one analyzer. An unsupported definition raises ConfigError."""

    def __init__(self, builder: ConfigBuilder, context: str, analysis: Mapping[str, Any]) -> None:
        self._builder = builder
        self._context = context
        self._analysis = analysis

    def convert_names(self, role: Role, names: object, is_branch: bool = False) -> list[ComponentSpec]:
        """Convert a list of defined or predefined components, and report those that are unsupported."""
        definitions, specs = require_mapping(self._analysis.get(role) or {}, role), []
        for name in parse_string_list(names):
            predefined = {"type": name, **_PREDEFINED_SETTINGS.get((role, name), {})}
            try:
                definition = require_mapping(definitions.get(name) or predefined, "its definition")
                if is_branch and str(definition.get("type")).lower() == "multiplexer":
                    raise ConfigError("a multiplexer cannot contain another")
                specs += self.convert_component(role, definition)
            except ConfigError as error:
                self._add_omission(f"the {role.replace('_', ' ')} {name} is left out: {error}")
        return specs

    def convert_component(self, role: Role, definition: Mapping[str, Any]) -> list[ComponentSpec]:
        type_name = str(definition.get("type")).lower()
        type_name = _RENAMED_TYPES.get(type_name, type_name)
        parameters = self._normalize_parameters(definition)
        match role, type_name:
            case "tokenizer", "ngram" | "edge_ngram" if "token_chars" in parameters:
                return _convert_ngram_with_token_chars(type_name, parameters)
            case "filter", "ngram" | "edge_ngram" if parameters.get("side") == "back":
                del parameters["side"]
                reverse = ComponentSpec("filter", "reverseString")
                return [reverse, _map_to_equivalent(role, type_name, parameters), reverse]
            case "filter", "synonym" | "synonym_graph":
                return _convert_synonyms(type_name, parameters)
            case "filter", "multiplexer":
                return self._convert_multiplexer(parameters)
            case "filter", "hunspell":
                return self._convert_hunspell(parameters)
            case "filter", "phonetic":
                return self._convert_phonetic(parameters)
            case "filter", "pattern_capture":
                return self._convert_pattern_capture(parameters)
            case "filter", "condition" | "predicate_token_filter":
                raise ConfigError("scripts are not run")
        if converter := _CUSTOM_CONVERTERS.get((role, type_name)):
            return converter(parameters)
        return [_map_to_equivalent(role, type_name, parameters)]

    def _add_omission(self, message: str) -> None:
        self._builder.omissions.add(self._context, message)

    def _convert_multiplexer(self, parameters: Parameters) -> list[ComponentSpec]:
        chains = parse_string_list(parameters.pop("filters", None))
        branches = tuple(tuple(self.convert_names("filter", chain, is_branch=True)) for chain in chains)
        return [ComponentSpec("filter", "multiplexer", parameters, branches=branches)] if branches else []

    def _convert_hunspell(self, parameters: Parameters) -> list[ComponentSpec]:
        locales = [parameters.pop(key) for key in ("locale", "language", "lang") if key in parameters]
        directory = f"hunspell/{next(iter(locales), '')}"
        dictionaries, affixes = (
            self._builder.directory.list_files(directory, suffix) for suffix in (".dic", ".aff")
        )
        if not (dictionaries and affixes):
            raise ConfigError(f"{directory}/*.dic and *.aff are not in {self._builder.directory.path}")
        parameters.pop("dictionary", None)  # Elasticsearch loads every dictionary in the directory
        files = {"dictionary": dictionaries, "affix": affixes}
        return [ComponentSpec("filter", "hunspellStem", parameters | files)]

    def _convert_phonetic(self, parameters: Parameters) -> list[ComponentSpec]:
        encoder = str(parameters.pop("encoder", "metaphone")).lower().replace("_", "")
        parameters["inject"] = not parse_boolean(parameters.pop("replace", True))
        if encoder == "beidermorse":
            del parameters["inject"]  # Elasticsearch ignores it too
            return [ComponentSpec("filter", "beiderMorse", parameters)]
        if "max_code_len" in parameters:
            parameters["maxCodeLength"] = parameters.pop("max_code_len")
        if encoder in ("doublemetaphone", "daitchmokotoff"):
            return [ComponentSpec("filter", encoder.replace("mokotoff", "MokotoffSoundex"), parameters)]
        if substitute := _APPROXIMATE_ENCODERS.get(encoder):
            self._add_omission(f"the encoder {encoder} becomes {substitute}, whose codes differ")
        encoder = substitute or _PHONETIC_ENCODERS.get(encoder, encoder)
        return [ComponentSpec("filter", "phonetic", {"encoder": encoder, **parameters})]

    def _convert_pattern_capture(self, parameters: Parameters) -> list[ComponentSpec]:
        patterns = parameters.pop("patterns", [])
        specs = [
            ComponentSpec("filter", "patternCaptureGroup", {"pattern": pattern, **parameters})
            for pattern in (patterns if isinstance(patterns, list) else [patterns])
        ]
        if len(specs) < 2:
            return specs
        self._add_omission(
            "the patterns of pattern_capture become branches of a multiplexer, "
            "which keeps a token that one of them does not match"
        )
        branches = tuple((spec,) for spec in specs)
        return [ComponentSpec("filter", "multiplexer", {"preserveOriginal": False}, branches=branches)]

    def _normalize_parameters(self, definition: Mapping[str, Any]) -> Parameters:
        """Drop ignored settings, inline files and named stop lists, and move `flags` into the pattern."""
        parameters = {
            key: value
            for key, value in definition.items()
            if key not in _IGNORED_SETTINGS and str(value).lower() != _FIXED_SETTINGS.get(key)
        }
        for key in sorted(_WORD_LISTS | _RULE_LISTS):
            if f"{key}_path" in parameters:
                parameters[key] = self._builder.directory.read_lines(str(parameters.pop(f"{key}_path")))
            elif key in _RULE_LISTS and isinstance(parameters.get(key), str):
                parameters[key] = [parameters[key]]
            elif key in parameters:
                parameters[key] = parse_string_list(parameters[key])
        if "stopwords" in parameters:
            parameters["stopwords"] = [
                word for item in parameters["stopwords"] for word in _expand_stop_words(item)
            ]
        flags = [flag.strip().upper() for flag in str(parameters.pop("flags", "")).split("|") if flag.strip()]
        if unknown_flags := set(flags).difference(_REGEX_FLAGS):
            raise ConfigError(f"the flag {min(unknown_flags)} is not supported")
        if flags:
            letters = "".join(_REGEX_FLAGS[flag] for flag in flags)
            parameters["pattern"] = f"(?{letters}){parameters.get('pattern', _NON_WORD_PATTERN)}"
        if not parse_string_list(parameters.get("token_chars")):
            parameters.pop("token_chars", None)
        return parameters


def parse_string_list(value: object) -> list[str]:
    """Parse a list setting, which may also be a comma-separated string."""
    items: list[str] = convert_value([] if value is None else value, list[str], ConfigLocation())
    return items


def require_mapping(value: object, description: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise ConfigError(f"{description} must be a mapping, not {value!r:.80}")
    return value


def get_definitions(parent: Mapping[str, Any], key: str) -> dict[str, Mapping[str, Any]]:
    """Return the mappings under `parent[key]`, by name."""
    return {
        str(name): require_mapping(value, f"{key} {name}")
        for name, value in require_mapping(parent.get(key, {}), key).items()
    }


def parse_boolean(value: object) -> bool:
    return bool(convert_value(value, bool, ConfigLocation()))


def _map_to_equivalent(role: Role, type_name: str, parameters: Parameters) -> ComponentSpec:
    name, parameter_names, defaults = _EQUIVALENTS.get((role, type_name), _Equivalent(type_name))
    arguments = {parameter_names.get(key, key): value for key, value in parameters.items()}
    return ComponentSpec(role, name, {**defaults, **arguments})


def _expand_stop_words(item: str) -> list[str]:
    """Return the words of a named list such as _french_, or else `item` itself."""
    if not re.fullmatch("_[a-z]+_", item):
        return [item]
    if item == "_none_":
        return []
    language = item.strip("_")
    specs = list_preset_specs(language) if language in list_preset_names() else []
    for spec in reversed(specs):  # the first stop filter of `irish` removes prefixes
        if spec.name == "stop":
            return parse_word_list(spec.parameters.get("words"), spec.parameters.get("format"))
    raise ConfigError(f"there is no list of stop words for {item}")


def _make_character_class(items: list[str]) -> str:
    def convert_item(item: str) -> str:
        return _CHARACTER_CLASSES.get(item) or (item if item[:1] == "\\" and item[1:] else rf"\Q{item}\E")

    return f"[{''.join(map(convert_item, items))}]+"


def _split_rule(rule: str) -> tuple[str, str]:
    left, arrow, right = rule.rpartition("=>")
    if not arrow:
        raise ConfigError(f"the rule {rule!r} has no =>")
    return left.strip(), right.strip()


def _convert_ngram_with_token_chars(type_name: str, parameters: Parameters) -> list[ComponentSpec]:
    class_names = [name.lower() for name in parse_string_list(parameters.pop("token_chars"))]
    custom_characters = str(parameters.pop("custom_token_chars", "")) if "custom" in class_names else ""
    if unknown_names := set(class_names) - {"custom", *_CHARACTER_CLASSES}:
        raise ConfigError(f"the character class {min(unknown_names)} is not supported")
    items = [name for name in class_names if name != "custom"] + list(custom_characters)
    return [
        _map_to_equivalent(
            "tokenizer", type_name, {**parameters, "wordPattern": _make_character_class(items)}
        )
    ]


def _convert_mapping(parameters: Parameters) -> list[ComponentSpec]:
    rules = ['"{}" => "{}"'.format(*_split_rule(rule)) for rule in parameters.pop("mappings", [])]
    return [ComponentSpec("char_filter", "mapping", {"mapping": rules, **parameters})]


def _convert_char_group(parameters: Parameters) -> list[ComponentSpec]:
    separators = _make_character_class(parse_string_list(parameters.pop("tokenize_on_chars", None)))
    return [ComponentSpec("tokenizer", "pattern", {"pattern": separators, **parameters})]


def _convert_lowercase_tokenizer(parameters: Parameters) -> list[ComponentSpec]:
    return [_map_to_equivalent("tokenizer", "letter", parameters), ComponentSpec("filter", "lowercase")]


def _convert_lowercase(parameters: Parameters) -> list[ComponentSpec]:
    language = parameters.pop("language", "")
    return [ComponentSpec("filter", f"{language}Lowercase", parameters)]


def _convert_stemmer(parameters: Parameters) -> list[ComponentSpec]:
    spec = find_stemmer(str(parameters.pop("language", parameters.pop("name", "english"))))
    return [spec._replace(parameters={**spec.parameters, **parameters})]


def _convert_snowball(parameters: Parameters) -> list[ComponentSpec]:
    language = str(parameters.pop("language", parameters.pop("name", "English"))).title()
    return [ComponentSpec("filter", "snowballPorter", {"language": language, **parameters})]


def _convert_stemmer_override(parameters: Parameters) -> list[ComponentSpec]:
    rules = map(_split_rule, parameters.pop("rules", []))
    lines = [f"{word.strip()}\t{stem}" for words, stem in rules for word in words.split(",")]
    return [ComponentSpec("filter", "stemmerOverride", {"dictionary": lines, **parameters})]


def _convert_keep_types(parameters: Parameters) -> list[ComponentSpec]:
    arguments = {
        "types": parse_string_list(parameters.pop("types", None)),
        "useWhitelist": parameters.pop("mode", "") != "exclude",
    }
    return [ComponentSpec("filter", "type", arguments | parameters)]


def _convert_unique(parameters: Parameters) -> list[ComponentSpec]:
    is_per_position = parse_boolean(parameters.pop("only_on_same_position", False))
    return [ComponentSpec("filter", "removeDuplicates" if is_per_position else "unique", parameters)]


def _convert_synonyms(type_name: str, parameters: Parameters) -> list[ComponentSpec]:
    if "synonyms_set" in parameters:
        raise ConfigError(f"the synonyms set {parameters['synonyms_set']} is stored in the cluster")
    if parameters.get("synonyms") == []:
        return []
    return [ComponentSpec("filter", type_name, parameters, uses_preceding_chain=True)]


def _convert_common_grams(parameters: Parameters) -> list[ComponentSpec]:
    name = "commonGramsQuery" if parse_boolean(parameters.pop("query_mode", False)) else "commonGrams"
    return [_map_to_equivalent("filter", "common_grams", parameters)._replace(name=name)]


def _convert_cjk_bigram(parameters: Parameters) -> list[ComponentSpec]:
    disabled_scripts = dict.fromkeys(parse_string_list(parameters.pop("ignored_scripts", None)), False)
    return [ComponentSpec("filter", "cjkBigram", disabled_scripts | parameters)]


def _convert_pattern_replace(parameters: Parameters) -> list[ComponentSpec]:
    replace_mode = "all" if parse_boolean(parameters.pop("all", True)) else "first"
    return [ComponentSpec("filter", "patternReplace", {**parameters, "replace": replace_mode})]


def _convert_delimited_payload(parameters: Parameters) -> list[ComponentSpec]:
    if parameters.get("encoding") == "int":
        parameters["encoding"] = "integer"
    return [_map_to_equivalent("filter", "delimited_payload", parameters)]


_CUSTOM_CONVERTERS: dict[tuple[Role, str], Callable[[Parameters], list[ComponentSpec]]] = {
    ("char_filter", "mapping"): _convert_mapping,
    ("tokenizer", "char_group"): _convert_char_group,
    ("tokenizer", "lowercase"): _convert_lowercase_tokenizer,
    ("filter", "lowercase"): _convert_lowercase,
    ("filter", "stemmer"): _convert_stemmer,
    ("filter", "stemmer_override"): _convert_stemmer_override,
    ("filter", "keep_types"): _convert_keep_types,
    ("filter", "snowball"): _convert_snowball,
    ("filter", "unique"): _convert_unique,
    ("filter", "common_grams"): _convert_common_grams,
    ("filter", "cjk_bigram"): _convert_cjk_bigram,
    ("filter", "pattern_replace"): _convert_pattern_replace,
    ("filter", "delimited_payload"): _convert_delimited_payload,
}
