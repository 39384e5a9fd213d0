"""Collation: the order of a language, in which a keyword or text field can be sorted."""

import ctypes
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from lucenepy.document.field_types import KeywordType
from lucenepy.util.icu_library import IcuHandle, call_icu, encode_utf16, get_icu_function, open_icu_handle

MAX_KEY_BYTES = 16_000  # in hexadecimal, a key then fits in a term
MAX_RULES_LENGTH = 100_000

_LOCALE = re.compile(r"(|root|[A-Za-z]{2,3})([-_@][-\w@=;]{0,100})?", re.ASCII)

# ICU's UColAttribute for each setting, and its UColAttributeValue for each value.
_ATTRIBUTES = {
    "alternate": 1,
    "case_first": 2,
    "case_level": 3,
    "decomposition": 4,
    "strength": 5,
    "numeric": 7,
}
_ATTRIBUTE_VALUES: dict[object, int] = {
    "primary": 0,
    "secondary": 1,
    "tertiary": 2,
    "quaternary": 3,
    "identical": 15,
    "no": 16,
    "canonical": 17,
    "shifted": 20,
    "non-ignorable": 21,
    "lower": 24,
    "upper": 25,
    False: 16,
    True: 17,
}
_DEFAULT_VALUE = -1


@dataclass(frozen=True)
class Collation:
    """The settings of an ICU collator, as in Solr's ICUCollationField. None selects the locale's default."""

    locale: str = ""
    rules: str | None = None
    strength: Literal["primary", "secondary", "tertiary", "quaternary", "identical"] | None = None
    decomposition: Literal["no", "canonical"] | None = None
    alternate: Literal["shifted", "non-ignorable"] | None = None
    case_level: bool | None = None
    case_first: Literal["lower", "upper"] | None = None
    numeric: bool | None = None
    variable_top: str | None = None

    def read_version(self) -> str:
        """Return ICU's version of this collator. Keys are comparable only if it is the same.

        Raises:
            ValueError: The settings are invalid.
            MissingExtraError: The extra `icu` is not installed.
        """
        version = ctypes.create_string_buffer(4)
        get_icu_function("ucol_getVersion", None)(_open_collator(self), version)
        return ".".join(map(str, version.raw))


class CollationKeyType(KeywordType):
    """The type of a hidden field whose terms are the sort keys of strings, in hexadecimal."""

    has_string_terms = can_be_id = False

    def __init__(self, collation: Collation) -> None:
        self._collation = collation

    def __reduce__(self) -> tuple[Any, ...]:
        return CollationKeyType, (self._collation,)

    def encode_term(self, value: str) -> str:
        return self.encode_terms([value])[0]

    def encode_terms(self, values: Sequence[str]) -> list[str]:
        collator, write_key = _open_collator(self._collation), get_icu_function("ucol_getSortKey")
        buffer = ctypes.create_string_buffer(MAX_KEY_BYTES)
        view = memoryview(buffer)
        # A key includes its terminating zero byte, so it is never empty.
        keys = {
            value: view[: write_key(collator, *encode_utf16(value), buffer, MAX_KEY_BYTES)].hex()
            for value in set(values)
        }
        return list(map(keys.__getitem__, values))


@functools.lru_cache(maxsize=256)
def _open_collator(collation: Collation) -> IcuHandle:
    """Return a collator, which threads may share because it is not modified afterwards."""
    if not _LOCALE.fullmatch(collation.locale):
        raise ValueError(
            f"locale must be a tag such as 'sv' or 'de-u-co-phonebk', not {collation.locale!r:.80}"
        )
    if collation.rules is not None and collation.locale:
        raise ValueError("specify either locale or rules; rules can begin with [import LOCALE]")
    if len(collation.rules or "") > MAX_RULES_LENGTH:
        raise ValueError(f"rules has more than the limit of {MAX_RULES_LENGTH:,} characters")
    setting = "locale" if collation.rules is None else "rules"
    try:
        if collation.rules is None:
            collator = open_icu_handle("ucol_open", collation.locale.encode())
        else:
            rules = encode_utf16(collation.rules)
            collator = open_icu_handle("ucol_openRules", *rules, _DEFAULT_VALUE, _DEFAULT_VALUE, None)
        for setting, attribute in _ATTRIBUTES.items():
            if (value := getattr(collation, setting)) is not None:
                call_icu("ucol_setAttribute", collator, attribute, _ATTRIBUTE_VALUES[value])
        if collation.variable_top is not None:
            setting = "variable_top"
            call_icu("ucol_setVariableTop", collator, *encode_utf16(collation.variable_top))
    except ValueError as error:
        raise ValueError(f"ICU rejects {setting} {getattr(collation, setting)!r:.80}: {error}") from None
    return collator
