"""The htmlStrip char filter."""

import re
from bisect import bisect_right
from functools import lru_cache
from html.entities import name2codepoint

lazy import regex

from lucenepy.analysis.lexing import html_grammar
from lucenepy.analysis.lexing.html_grammar import Markup
from lucenepy.analysis.lexing.lexer import LexerScan, Matches
from lucenepy.analysis.pipeline.offset_correction import Replacements, create_text_batch
from lucenepy.analysis.text_batch import CharFilterOutput
from lucenepy.analysis.unicode.case import to_lower_case
from lucenepy.analysis.unicode.utf16 import join_surrogate_pairs
from lucenepy.automata.automaton import MAX_CODE_POINT
from lucenepy.registry import char_filter

_ENTITIES = {name: chr(code) for name, code in name2codepoint.items()} | {"apos": "'", "nbsp": " "}
_ENTITIES |= {name.upper(): _ENTITIES[name] for name in ["amp", "copy", "gt", "lt", "quot", "reg"]}
_LINE_BREAKING = (Markup.SCRIPT, Markup.STYLE, Markup.BREAK, Markup.BLOCK_TAG)
_MARKUP_REPLACEMENTS = ["\n" if markup in _LINE_BREAKING else "" for markup in Markup]
_REMOVAL_RULE = Markup.DECLARATION


@char_filter("htmlStrip", batch=True)
class HtmlStrip:
    """Remove tags, comments, scripts and styles, and decode character references.

    A block-level tag becomes a newline. Tags named in `escapedTags` are preserved.
    """

    def __init__(self, *, escaped_tags: list[str] | None = None) -> None:
        self._escaped_tags = {
            to_lower_case(tag) for tags in escaped_tags or () for tag in tags.replace(",", " ").split()
        }
        self._escaped_names = self._escaped_tags - {"br", "script", "style"}
        self._tag_name_regex = regex.compile(r"</?\s*([-.:_\p{ID_Continue}]*)")
        self._declaration_regex = regex.compile(html_grammar.DECLARATION_BODY_PATTERN)
        self._code_regexes = {
            markup.value: regex.compile(html_grammar.make_code_body_pattern(markup.name.lower()))
            for markup in (Markup.SCRIPT, Markup.STYLE)
        }

    def __call__(self, texts: list[str]) -> list[CharFilterOutput]:
        batch = create_text_batch(texts)
        text = "\n".join(batch.strings)  # has the same offsets as `batch.code_points`
        if "<" not in text and "&" not in text:
            return list(map(CharFilterOutput, texts))
        scan = LexerScan(html_grammar.build_lexer(), batch)
        bounds = batch.starts.tolist()
        offset = 0
        while opening_match := scan.resume(offset):
            start, end, rule = opening_match
            limit = bounds[bisect_right(bounds, start)] - 1
            if rule == Markup.DECLARATION:
                offset = (
                    _skip_declaration(scan, start, self._declaration_regex.match(text, end, limit)) or limit
                )
            else:
                offset = self._skip_code(
                    scan, start, Markup(rule), self._code_regexes[rule].match(text, end, limit)
                )
        matches = (
            self._exclude_escaped_tags(text, scan.get_matches()) if self._escaped_tags else scan.get_matches()
        )
        return _decode_references(text, matches).apply(batch, matches)

    def _skip_code(self, scan: LexerScan, start: int, element: Markup, body: re.Match[str]) -> int:
        """Remove a script or style element, or only its body if it is escaped. Return its end offset."""
        if element.name.lower() in self._escaped_tags:
            scan.add(body.start(), body.start("end_tag") if body["end_tag"] else body.end(), _REMOVAL_RULE)
        else:
            scan.add(start, body.end(), element if body["end_tag"] else _REMOVAL_RULE)
        return body.end()

    def _exclude_escaped_tags(self, text: str, matches: Matches) -> Matches:
        is_escaped = (matches.rules == Markup.BREAK) & ("br" in self._escaped_tags)
        is_tag = (matches.rules >= Markup.INLINE_TAG) & (matches.rules <= Markup.UNFINISHED_TAG)
        names = (self._tag_name_regex.match(text, start)[1] for start in matches.starts[is_tag].tolist())
        is_escaped[is_tag] = [to_lower_case(name) in self._escaped_names for name in names]
        return Matches(*(column[~is_escaped] for column in matches))


def _skip_declaration(scan: LexerScan, start: int, body: re.Match[str] | None) -> int | None:
    """Remove a comment or declaration, or unwrap a CDATA section. Return its end, or None if unclosed."""
    if not body:
        return None
    if body["data"]:
        scan.add(start, body.start("data"), _REMOVAL_RULE)
        start = body.end("data")
    scan.add(start, body.end(), _REMOVAL_RULE)
    return body.end()


def _decode_references(text: str, matches: Matches) -> Replacements:
    """Assign each distinct character reference a new rule in `matches`; return all rules' replacements."""
    rows = (matches.rules == Markup.REFERENCE).nonzero()[0]
    spans = zip(matches.starts[rows].tolist(), matches.ends[rows].tolist(), strict=True)
    rules_by_reference: dict[str, int] = {}
    matches.rules[rows] = [
        rules_by_reference.setdefault(text[start:end], len(Markup) + len(rules_by_reference))
        for start, end in spans
    ]
    return Replacements.from_strings([*_MARKUP_REPLACEMENTS, *map(_decode_reference, rules_by_reference)])


@lru_cache(maxsize=4096)
def _decode_reference(reference: str) -> str:
    """Decode a character reference or a surrogate pair of references. Return an invalid one unchanged."""
    if reference[1] != "#":
        return _ENTITIES.get(reference.strip("&;"), reference)
    numbers = reference.lower().strip("&#;").split(";&#")
    codes = [int(number[1:], 16) if number[0] == "x" else int(number) for number in numbers]
    if codes[0] > MAX_CODE_POINT:
        return reference
    return join_surrogate_pairs("".join(map(chr, codes)))
