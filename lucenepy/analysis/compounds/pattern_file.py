"""The parser of hyphenation patterns in Apache FOP's XML format."""

import re
from typing import NoReturn
lazy from xml.parsers import expat

from lucenepy.analysis.unicode.utf16 import split_surrogate_pairs
from lucenepy.config.parameters import ResourceFile
from lucenepy.registry.resources import make_line_error

_WHITESPACE = re.compile(r"[^\S\x85\xa0\u2007\u202f]+")  # as Java defines it
# XML cannot contain these two characters. They enclose the `no` attribute of a <hyphen> element.
_HYPHEN_START, _HYPHEN_END = "\x01", "\x02"
_EXCEPTION_FRAGMENT = re.compile("\x01([^\x02]*)\x02|([^\x01]+)")


class PatternFile:
    """The sections of a pattern file. No DTD or external entity is ever read.

    Attributes:
        classes: Groups of equivalent letters, such as "aA".
        patterns: Patterns in TeX's notation, such as ".hy3ph".
        exceptions: The offsets of the hyphens in the words to which the patterns do not apply.

    Raises:
        ValueError: The file is malformed. The message has the file name and line number.
    """

    def __init__(self, file: ResourceFile, encoding: str | None) -> None:
        self.classes: list[str] = []
        self.patterns: list[str] = []
        self.exceptions: dict[str, list[int]] = {}
        self._hyphen_character = "-"
        self._fragments: list[str] = []
        content = file.content
        if encoding and isinstance(content, bytes):
            try:
                content = content.decode(encoding)
            except LookupError:
                raise ValueError(f"encoding {encoding!r:.80} is unknown") from None
            except UnicodeDecodeError as error:
                line_number = error.object.count(b"\n", 0, error.start) + 1
                raise make_line_error(file, line_number, f"the text is not in {encoding}") from None
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self._fragments.append
        parser.ExternalEntityRefHandler = lambda _context, _base, system_id, _id: _reject_entity(system_id)
        parser.SkippedEntityHandler = lambda name, _is_parameter: _reject_entity(name)
        try:
            parser.Parse(content, True)
        except expat.ExpatError as error:
            raise make_line_error(file, error.lineno, expat.ErrorString(error.code)) from None
        except (LookupError, ValueError) as error:
            raise make_line_error(file, parser.CurrentLineNumber, str(error)) from None
        if not self.classes:
            raise ValueError(f"{file.name} has no letters in a <classes> element, so it hyphenates no word")

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        if name == "hyphen":
            self._fragments += _HYPHEN_START, _WHITESPACE.sub("", attributes.get("no", "")), _HYPHEN_END
            return
        if name == "hyphen-char" and len(attributes.get("value", "")) == 1:
            self._hyphen_character = attributes["value"]
        self._fragments.clear()

    def _end_element(self, name: str) -> None:
        if name == "hyphen":
            return
        words = filter(None, _WHITESPACE.split(split_surrogate_pairs("".join(self._fragments))))
        self._fragments.clear()
        if name == "classes":
            self.classes += words
        elif name == "patterns":
            self.patterns += words
        elif name == "exceptions":
            self.exceptions.update(map(self._parse_exception, words))

    def _parse_exception(self, text: str) -> tuple[str, list[int]]:
        """Return the unhyphenated word, and the end offset of each syllable. Offsets omit `no` texts."""
        word, offsets = "", [0]
        for unbroken_text, letters in _EXCEPTION_FRAGMENT.findall(text):
            word += unbroken_text + letters.replace(self._hyphen_character, "")
            if letters:
                for syllable in letters.removesuffix(self._hyphen_character).split(self._hyphen_character):
                    offsets.append(offsets[-1] + len(syllable))
        return word, offsets[1:]


def _reject_entity(name: str | None) -> NoReturn:
    raise ValueError(f"the entity {name!r:.80} is external or undefined; other files are not read")
