"""Converts an analyzer configuration to the definition that Lucene's CustomAnalyzer is built from."""

import struct
from collections.abc import Mapping
from pathlib import Path

ANALYZER_CLASSES = {
    "standard": "standard.StandardAnalyzer",
    "simple": "core.SimpleAnalyzer",
    "whitespace": "core.WhitespaceAnalyzer",
    "keyword": "core.KeywordAnalyzer",
    "classic": "classic.ClassicAnalyzer",
    "stop": "core.StopAnalyzer",
    "unicodewhitespace": "core.UnicodeWhitespaceAnalyzer",
    "uax29urlemail": "email.UAX29URLEmailAnalyzer",
    "arabic": "ar.ArabicAnalyzer",
    "armenian": "hy.ArmenianAnalyzer",
    "basque": "eu.BasqueAnalyzer",
    "bengali": "bn.BengaliAnalyzer",
    "brazilian": "br.BrazilianAnalyzer",
    "bulgarian": "bg.BulgarianAnalyzer",
    "catalan": "ca.CatalanAnalyzer",
    "czech": "cz.CzechAnalyzer",
    "danish": "da.DanishAnalyzer",
    "estonian": "et.EstonianAnalyzer",
    "finnish": "fi.FinnishAnalyzer",
    "galician": "gl.GalicianAnalyzer",
    "greek": "el.GreekAnalyzer",
    "hindi": "hi.HindiAnalyzer",
    "hungarian": "hu.HungarianAnalyzer",
    "indonesian": "id.IndonesianAnalyzer",
    "irish": "ga.IrishAnalyzer",
    "latvian": "lv.LatvianAnalyzer",
    "lithuanian": "lt.LithuanianAnalyzer",
    "nepali": "ne.NepaliAnalyzer",
    "norwegian": "no.NorwegianAnalyzer",
    "persian": "fa.PersianAnalyzer",
    "romanian": "ro.RomanianAnalyzer",
    "serbian": "sr.SerbianAnalyzer",
    "sorani": "ckb.SoraniAnalyzer",
    "tamil": "ta.TamilAnalyzer",
    "telugu": "te.TeluguAnalyzer",
    "turkish": "tr.TurkishAnalyzer",
    "english": "en.EnglishAnalyzer",
    "french": "fr.FrenchAnalyzer",
    "german": "de.GermanAnalyzer",
    "spanish": "es.SpanishAnalyzer",
    "italian": "it.ItalianAnalyzer",
    "portuguese": "pt.PortugueseAnalyzer",
    "dutch": "nl.DutchAnalyzer",
    "russian": "ru.RussianAnalyzer",
    "swedish": "sv.SwedishAnalyzer",
    "cjk": "cjk.CJKAnalyzer",
}
TUTORIAL = {"tokenizer": "quotation", "filters": ["quotation", "lowercase", "stop", "dialoguePayload"]}

# The `dialogue` preset without the dialogue filter, which Lucene does not have.
UNMARKED_DIALOGUE = {
    "tokenizer": "standard",
    "filters": ["lowercase", {"patternReplace": {"pattern": "[’‘ʼ]", "replacement": "'"}}],
}


def get_filter_names(chain):
    if chain == "dialogue":
        return ["dialogue"]
    return [name.lower() for name, _ in _list_filters(chain)]


def remove_dialogue_filter(chain):
    if "dialogue" not in get_filter_names(chain):
        return chain
    if chain == "dialogue":
        return UNMARKED_DIALOGUE
    return {
        **chain,
        "filters": [
            {name: parameters} for name, parameters in _list_filters(chain) if name.lower() != "dialogue"
        ],
    }


def _list_filters(chain):
    if chain == "tutorial":
        chain = TUTORIAL
    return [] if isinstance(chain, str) else [split_component(entry) for entry in chain.get("filters", ())]


def to_java_definition(chain):
    """Convert `chain`: a mapping, a preset name, or an analyzer class such as `fi.FinnishAnalyzer`."""
    if chain == "tutorial":
        chain = TUTORIAL
    if isinstance(chain, str):
        return {"class": ANALYZER_CLASSES.get(chain, chain)}
    files = {}

    def serialize_value(value):
        if isinstance(value, Path):  # a file in its own encoding
            name = f"file{len(files)}.bin"
            files[name] = value.read_bytes().decode("latin-1")
            return name
        if isinstance(value, list) and value and isinstance(value[0], Path):
            return ",".join(map(serialize_value, value))
        if isinstance(value, list | tuple):  # the lines of a word list or rule file
            name = f"file{len(files)}.txt"
            files[name] = "\n".join(value)
            return name
        return str(value).lower() if isinstance(value, bool) else str(value)

    def convert_component(definition):
        name, parameters = split_component(definition)
        serialized = {key: serialize_value(value) for key, value in parameters.items() if value is not None}
        return {"name": name, "parameters": serialized}

    return {
        "char_filters": [convert_component(entry) for entry in chain.get("char_filters", ())],
        "tokenizer": convert_component(chain["tokenizer"]),
        "filters": [convert_component(entry) for entry in chain.get("filters", ())],
        "files": files,
    }


def split_component(definition):
    if isinstance(definition, Mapping):
        [(name, parameters)] = definition.items()
        return name, parameters or {}
    return definition, {}


def get_payload_decoder(chain):
    """Return the function that decodes Lucene's payload bytes to lucenepy's payload value for `chain`."""
    for name, parameters in reversed(_list_filters(chain)):
        if name in ("typeAsPayload", "tokenOffsetPayload"):
            break
        if name.lower() == "dialoguepayload" or parameters.get("encoder") == "integer":
            return lambda payload: int.from_bytes(payload, signed=True)
        if parameters.get("encoder") == "float" or name == "numericPayload":
            return lambda payload: struct.unpack(">f", payload)[0]
    return bytes
