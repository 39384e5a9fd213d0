"""The parser of `.aff` files. Directives for compounds and suggestions do not affect stems."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lucenepy.analysis.hunspell.conditions import Condition, compile_condition
from lucenepy.analysis.hunspell.spelling import ConversionTable, Spelling
from lucenepy.analysis.unicode.utf16 import split_surrogate_pairs
from lucenepy.config.parameters import ResourceFile
from lucenepy.registry.resources import JAVA_TRIM_CHARACTERS, make_line_error

split_fields = re.compile(r"\S+", re.ASCII).findall

_DEFAULT_ENCODING = "iso8859-1"
_ENCODING_ALIASES = {"microsoft-cp1251": "cp1251", "TIS620-2533": "tis-620"}
_SPECIAL_FLAG_DIRECTIVES = {"CIRCUMFIX", "NEEDAFFIX", "ONLYINCOMPOUND", "PSEUDOROOT"}
_SURROGATE = re.compile("[\ud800-\udfff]")
_NON_DIGITS = re.compile("[^0-9,]+")


@dataclass(slots=True, eq=False)
class AffixRule:
    """A PFX or SFX line: `affix` replaces `strip` on a stem that has `flag`."""

    line_number: int
    flag: str
    strip: str
    affix: str
    condition: Condition
    continuation_flags: frozenset[str]
    is_cross_product: bool


class AffixFile:
    """The rules and options of an `.aff` file. Strings have one character for each UTF-16 code unit.

    Raises:
        ValueError: A line is malformed. The message has the file name and line number.
    """

    def __init__(self, file: ResourceFile, ignore_case: bool) -> None:
        self.spelling = Spelling(ignore_case)
        self.output_conversion: ConversionTable | None = None
        self.prefixes: list[AffixRule] = []
        self.suffixes: list[AffixRule] = []
        self.prefix_continuation_flags: set[str] = set()  # also of the rules that can never apply
        self.special_flags: dict[str, str] = {}
        self.options: set[str] = set()
        self.aliases: dict[str, list[str]] = {}  # by directive; item 0 is the header, since ids start at 1
        self._flag_sets: dict[str, frozenset[str]] = {}
        self._encoding = _DEFAULT_ENCODING
        self._line_number = 0
        latin_1_text = self.decode_file(file)
        try:
            # SET and FLAG apply to the lines before them too.
            self._encoding = self._read_encoding(latin_1_text)
            text = self.decode_file(file)
            self._flag_type = self._read_setting(text, "FLAG")
            if self._flag_type not in (None, "long", "num", "UTF-8"):
                raise ValueError(f"FLAG must be long, num or UTF-8, got {self._flag_type!r:.80}")
            self._has_encoded_flags = (
                self._flag_type == "UTF-8"
                and self._encoding == _DEFAULT_ENCODING
                and isinstance(file.content, bytes)
            )
            self._lines = self._iterate_lines(text)
            for fields in self._lines:
                self._read_directive(fields)
        except ValueError as error:
            raise make_line_error(file, self._line_number, str(error)) from None

    def decode_file(self, file: ResourceFile) -> str:
        """Return the text of this or a `.dic` file. Invalid bytes, which Hungarian has, become U+FFFD."""
        text = file.content
        if isinstance(text, bytes):
            text = text.removeprefix(codecs.BOM_UTF8).decode(self._encoding, "replace")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if (offset := text.find("\0")) >= 0:
            line_number = text.count("\n", 0, offset) + 1
            raise make_line_error(file, line_number, "a NUL byte; the file must be ASCII-compatible text")
        return split_surrogate_pairs(text)

    def parse_flag_set(self, text: str) -> frozenset[str]:
        """Return the flags that follow a slash, where `text` is an alias id if the file has AF lines."""
        if (flags := self._flag_sets.get(text)) is None:
            flag_text = self.resolve_alias("AF", text) if text and self.has_aliases("AF") else text
            flags = self._flag_sets[text] = frozenset(self._split_flags(flag_text)) - {""}
        return flags

    def has_aliases(self, directive: str) -> bool:
        return len(self.aliases.get(directive, ())) > 1

    def resolve_alias(self, directive: str, alias_id: str) -> str:
        aliases = self.aliases[directive]
        if not (alias_id.isdecimal() and 0 < int(alias_id) < len(aliases)):
            raise ValueError(
                f"expected an {directive} alias from 1 to {len(aliases) - 1}, got {alias_id!r:.80}"
            )
        return aliases[int(alias_id)]

    def _read_encoding(self, text: str) -> str:
        name = self._read_setting(text, "SET") or _DEFAULT_ENCODING
        try:
            encoding = codecs.lookup(_ENCODING_ALIASES.get(name, name)).name
            if b"SET \\u".decode(encoding, "replace") == "SET \\u":
                return encoding
        except LookupError, ValueError:
            pass
        raise ValueError(f"SET must name an ASCII-compatible encoding, got {name!r:.80}")

    def _read_setting(self, text: str, directive: str) -> str | None:
        """Return the argument of `directive`, and make its line the current one."""
        value = None
        for match in re.finditer(rf"\n[ \t]*{directive}(?!\S)[ \t]*(\S*)", "\n" + text, re.ASCII):
            if match[1] != value:
                self._line_number = text.count("\n", 0, match.start()) + 1
                if not match[1]:
                    raise ValueError(f"{directive} requires an argument")
                if value is not None:
                    raise ValueError(f"{directive} {match[1]:.80} conflicts with {directive} {value:.80}")
                value = match[1]
        return value

    def _iterate_lines(self, text: str) -> Iterator[list[str]]:
        for line_number, line in enumerate(text.split("\n"), 1):
            fields = split_fields(line.strip(JAVA_TRIM_CHARACTERS))
            if fields and not fields[0].startswith("#"):
                self._line_number = line_number
                yield fields

    def _read_directive(self, fields: list[str]) -> None:
        match fields:
            case ["PFX" | "SFX", _, _, count, *_]:
                self._read_affix_rules(fields, count)
            case ["ICONV" | "OCONV" as directive, count, *_]:
                table = ConversionTable({row[1]: row[2] for row in self._iterate_rows([directive], count, 3)})
                if directive == "ICONV":
                    self.spelling.input_conversion = table
                else:
                    self.output_conversion = table
            case ["AF", *arguments]:
                self.aliases.setdefault("AF", []).append("".join(arguments[:1]))
                self._flag_sets.clear()
            case ["AM", *arguments]:
                self.aliases.setdefault("AM", []).append(" ".join(arguments))
            case [directive, flag, *_] if directive in _SPECIAL_FLAG_DIRECTIVES:
                self.special_flags[directive.replace("PSEUDOROOT", "NEEDAFFIX")] = self._parse_flag(flag)
            case ["IGNORE", characters, *_]:
                self.spelling.ignored_characters = str.maketrans("", "", characters)
            case ["LANG", language, *_]:
                self.spelling.is_turkic = language.partition("_")[0] in ("tr", "az")
            case ["CHECKSHARPS", *_]:
                self.spelling.checks_sharp_s = True
            case ["COMPLEXPREFIXES"] | ["FULLSTRIP", *_]:
                self.options.add(fields[0])
            case ["PFX" | "SFX" as directive, *_]:
                raise ValueError(f"a {directive} header requires a flag, Y or N, and a rule count")
            case [directive] if directive in {"ICONV", "OCONV", "IGNORE", "LANG", *_SPECIAL_FLAG_DIRECTIVES}:
                raise ValueError(f"{directive} requires an argument")

    def _iterate_rows(self, key: list[str], count: str, min_field_count: int) -> Iterator[list[str]]:
        """Yield the `count` lines after a table's header. Each must start with the fields `key`."""
        name, header_line_number = " ".join(key), self._line_number
        if not count.isdecimal():
            raise ValueError(f"expected the line count of {name:.80}, got {count!r:.80}")
        for row_count in range(int(count)):
            if (fields := next(self._lines, None)) is None:
                self._line_number = header_line_number
                raise ValueError(f"{name:.80} declares {count} lines, but the file ends after {row_count}")
            if fields[: len(key)] != key or len(fields) < min_field_count:
                raise ValueError(
                    f"expected line {row_count + 1} of {count} of {name:.80}, with at least "
                    f"{min_field_count} fields, got {' '.join(fields)!r:.80}"
                )
            yield fields

    def _read_affix_rules(self, header: list[str], count: str) -> None:
        is_prefix, flag, is_cross_product = header[0] == "PFX", self._parse_flag(header[1]), header[2] == "Y"
        rules = self.prefixes if is_prefix else self.suffixes
        for _, _, strip, affix, *other_fields in self._iterate_rows(header[:2], count, 4):
            strip = "" if strip == "0" else strip
            affix, flag_text = affix.rsplit("/", 1) if "/" in affix else (affix, "")
            affix = "" if affix == "0" else self.spelling.normalize_text(affix)
            flags = self.parse_flag_set(flag_text)
            if is_prefix:
                self.prefix_continuation_flags |= flags
            condition = compile_condition(other_fields[0] if other_fields else ".", strip, is_prefix)
            # Lucene never matches an affix that has a supplementary character.
            if condition is not None and not _SURROGATE.search(affix):
                rules.append(
                    AffixRule(self._line_number, flag, strip, affix, condition, flags, is_cross_product)
                )

    def _parse_flag(self, text: str) -> str:
        if not (flags := self._split_flags(text)):
            raise ValueError(f"{text!r:.80} is not a flag of the type {self._flag_type}")
        return flags[0]

    def _split_flags(self, text: str) -> list[str]:
        """Return the flags in `text`. The number 0, which means no flag, gives an empty string."""
        if self._flag_type == "num":
            return [number.lstrip("0") for number in _NON_DIGITS.sub("", text).split(",") if number]
        if self._flag_type == "long":
            return [text[start : start + 2] for start in range(0, len(text) - 1, 2)]
        if self._has_encoded_flags:
            text = text.encode(_DEFAULT_ENCODING, "replace").decode("utf-8", "replace")
        return list(text)
