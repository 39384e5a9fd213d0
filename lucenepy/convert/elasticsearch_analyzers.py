"""Converts Elasticsearch's custom and built-in analyzers, and its normalizers."""

from collections.abc import Mapping
from typing import Any

from lucenepy.analysis.presets import list_preset_names
from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.elasticsearch_components import (
    ComponentConverter,
    get_definitions,
    parse_boolean,
    parse_string_list,
)
from lucenepy.convert.specs import ComponentSpec, list_preset_specs
from lucenepy.errors import ConfigError
from lucenepy.registry.component import Role

_ROLES: tuple[Role, ...] = ("char_filter", "tokenizer", "filter")
# The built-in analyzers that no preset equals. Elasticsearch's `chinese` is `standard` with stop words.
_TYPES_WITHOUT_PRESET = {"pattern", "fingerprint", "snowball", "chinese", "icu_analyzer"}
_SNOWBALL_STOP_WORDS = {"English", "Dutch", "German", "German2", "French"}
_LOWERCASE = ComponentSpec("filter", "lowercase")


def convert_analysis(analysis: Mapping[str, Any], builder: ConfigBuilder) -> dict[str, str]:
    """Add the analyzers and normalizers of `analysis`. Return the analyzer name of each normalizer."""
    for name, analyzer in get_definitions(analysis, "analyzer").items():
        convert_analyzer(name, analyzer, analysis, builder)
    analyzer_names = {}
    for name, normalizer in get_definitions(analysis, "normalizer").items():
        analyzer_names[name] = add_normalizer(name, normalizer, analysis, builder)
    return analyzer_names


def add_normalizer(
    name: str, normalizer: Mapping[str, Any], analysis: Mapping[str, Any], builder: ConfigBuilder
) -> str:
    """Add `normalizer` as an analyzer, and return its name, which hides no other analyzer."""
    while name in builder.analyzers.configs or is_preset(name) or name in _TYPES_WITHOUT_PRESET:
        name += "_normalizer"
    filters = {"filter": "lowercase"} if normalizer.get("type") == "lowercase" else {}
    convert_analyzer(
        name, {**filters, **normalizer, "type": "custom", "tokenizer": "keyword"}, analysis, builder
    )
    return name


def is_preset(type_name: str) -> bool:
    return type_name in list_preset_names() and type_name not in _TYPES_WITHOUT_PRESET


def convert_analyzer(
    name: str, analyzer: Mapping[str, Any], analysis: Mapping[str, Any], builder: ConfigBuilder
) -> None:
    context, raw_settings = f"analyzer {name}", dict(analyzer)
    if not (name and name.isprintable()):
        builder.omissions.add(context, "left out, because its name is empty or unprintable")
        return
    type_name = str(raw_settings.pop("type", "custom"))
    type_name = "standard" if type_name == "default" else type_name
    raw_settings.pop("version", None)
    converter = ComponentConverter(builder, context, analysis)
    try:
        if type_name == "custom":
            specs = [
                spec
                for role in _ROLES
                for spec in converter.convert_names(role, raw_settings.pop(role, None))
            ]
            builder.analyzers.add_chain(name, specs)
        elif type_name in _TYPES_WITHOUT_PRESET or (is_preset(type_name) and raw_settings):
            builder.analyzers.add_chain(name, _convert_built_in(type_name, raw_settings, converter))
        else:
            builder.analyzers.add_preset(name, type_name)
    except ConfigError as error:
        builder.omissions.add(context, f"its settings are left out: {error}")
        convert_analyzer(name, {"type": "standard" if type_name == "custom" else type_name}, {}, builder)
        return
    for key in raw_settings:
        builder.omissions.add(context, f"the setting {key} is left out")


def _convert_built_in(
    type_name: str, raw_settings: dict[str, Any], converter: ComponentConverter
) -> list[ComponentSpec]:
    """Return the components of a built-in analyzer. Remove the settings that it uses from `raw_settings`."""

    def convert_component(role: Role, name: str, *keys: str) -> list[ComponentSpec]:
        settings = {key: raw_settings.pop(key) for key in keys if key in raw_settings}
        return converter.convert_component(role, {"type": name, **settings})

    language = ""
    if type_name == "snowball":
        language = str(raw_settings.pop("language", raw_settings.pop("name", "English"))).title()
        if language in _SNOWBALL_STOP_WORDS:
            raw_settings.setdefault("stopwords", f"_{language.lower().removesuffix('2')}_")
    stop = []
    if type_name in ("stop", "chinese") or {"stopwords", "stopwords_path"} & raw_settings.keys():
        if "stopwords_case" in raw_settings:
            raw_settings["ignore_case"] = raw_settings.pop("stopwords_case")
        stop = convert_component("filter", "stop", "stopwords", "stopwords_path", "ignore_case")
    standard = ComponentSpec("tokenizer", "standard")
    match type_name:
        case "standard" | "chinese":
            return [*convert_component("tokenizer", "standard", "max_token_length"), _LOWERCASE, *stop]
        case "pattern":
            lowercase = [_LOWERCASE] if parse_boolean(raw_settings.pop("lowercase", True)) else []
            return convert_component("tokenizer", "pattern", "pattern", "flags") + lowercase + stop
        case "fingerprint":
            fingerprint = convert_component("filter", "fingerprint", "separator", "max_output_size")
            return [standard, _LOWERCASE, ComponentSpec("filter", "asciiFolding"), *stop, *fingerprint]
        case "snowball":
            names = ["englishPossessive"] if language in ("English", "Porter", "Lovins") else []
            names.append("turkishLowercase" if language == "Turkish" else "lowercase")
            stemmer = ComponentSpec("filter", "snowballPorter", {"language": language})
            return [standard, *(ComponentSpec("filter", name) for name in names), *stop, stemmer]
        case "icu_analyzer":
            form = {
                "form": raw_settings.pop("method", "nfkc_cf"),
                "mode": raw_settings.pop("mode", "compose"),
            }
            normalizer = ComponentSpec("char_filter", "icuNormalizer2", form)
            return [normalizer, ComponentSpec("tokenizer", "icu"), ComponentSpec("filter", "icuFolding")]
    return _customize_preset(type_name, stop, raw_settings)


def _customize_preset(
    preset: str, stop: list[ComponentSpec], raw_settings: dict[str, Any]
) -> list[ComponentSpec]:
    specs = list_preset_specs(preset)
    names = [spec.name for spec in specs]
    stop_index = max((index for index, name in enumerate(names) if name == "stop"), default=len(specs))
    if stop:
        specs[stop_index : stop_index + 1] = stop
    if words := parse_string_list(raw_settings.pop("stem_exclusion", None)):
        # Most of Lucene's analyzers mark these words right after `stop`.
        index = stop_index + (2 if preset in ("arabic", "romanian") else 1)
        index = names.index("indicNormalization") if "indicNormalization" in names else index
        specs.insert(index, ComponentSpec("filter", "keywordMarker", {"protected": words}))
    return specs
