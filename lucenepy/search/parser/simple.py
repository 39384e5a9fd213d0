"""Lucene's simple query syntax, in which every string is valid."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from lucenepy.analysis.text_batch import replace_lone_surrogates
from lucenepy.document.schema import Schema
from lucenepy.errors import ArgumentError, LimitError, QueryError
from lucenepy.search.parser.analyzed_queries import join_queries
from lucenepy.search.parser.builder import MAX_GROUP_DEPTH
from lucenepy.search.parser.leaf_queries import create_leaf_query
from lucenepy.search.parser.options import FieldBoosts, parse_default_operator, resolve_default_fields
from lucenepy.search.parser.syntax import DEFAULT_MAX_EDITS, Fuzzy, Leaf, Phrase, Prefix, Word
from lucenepy.search.queries.boolean import BooleanQuery, Occur
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.fuzzy import MAX_TERM_LENGTH
from lucenepy.search.queries.match_all import MatchAllDocsQuery, MatchNoDocsQuery
from lucenepy.search.query import MAX_CLAUSES, MAX_DEPTH, Query
from lucenepy.util.validation import INT_MAX, make_argument_error, validate_list, validate_string

MAX_TEXT_LENGTH = 10_000
_MAX_CLAUSES = MAX_CLAUSES // 2  # leaves capacity for filters
_MAX_DEPTH = MAX_DEPTH - 2  # leaves two levels for a filter

_OPERATOR_CHARACTERS = {
    "AND": "+",
    "OR": "|",
    "NOT": "-",
    "PREFIX": "*",
    "PHRASE": '"',
    "PRECEDENCE": "()",
    "ESCAPE": "\\",
    "WHITESPACE": " \t\n\r",
    "FUZZY": "~",
    "NEAR": "",
}
_DELIMITERS = '+|"() \t\n\r'
_CONTROLS_AND_SPACE = "".join(map(chr, range(0x21)))
_INTEGER = re.compile(r"\+?0*(\d{1,10})")


class _Syntax(NamedTuple):
    operators: frozenset[str]  # the characters of the enabled ones
    escape: re.Pattern[str]
    parenthesis: re.Pattern[str]
    phrase: re.Pattern[str]
    token: re.Pattern[str]


def _validate_operators(operators: Iterable[str]) -> Iterable[str]:
    names = validate_list("operators", operators)
    for name in names:
        if validate_string("each item of operators", name) not in _OPERATOR_CHARACTERS:
            expected = f"one of {', '.join(_OPERATOR_CHARACTERS)}"
            raise make_argument_error("each item of operators", expected, name)
    return names


@cache
def _compile_syntax(operator_names: frozenset[str]) -> _Syntax:
    operators = frozenset("".join(_OPERATOR_CHARACTERS[name] for name in operator_names))
    # Each pattern matches escape sequences whole. A part that is disabled can never match.
    escape = r"\\.?" if "\\" in operators else "(?!)"
    delimiters = "".join(character for character in _DELIMITERS if character in operators)
    character = f"[^{delimiters}]" if delimiters else "."
    tilde = "~" if "~" in operators else "(?!)"
    slop = rf"(?:~(?P<number>{character}*+).?)?" if "NEAR" in operator_names else "(?P<number>(?!))?"
    compile_pattern = partial(re.compile, flags=re.DOTALL)
    return _Syntax(
        operators,
        compile_pattern(escape),
        compile_pattern(rf"(?:{escape}|[^()])*+([()])"),
        compile_pattern(rf'"(?P<text>(?:{escape}|[^"])*+)"{slop}'),
        compile_pattern(
            rf"(?P<text>(?:{escape}|.)(?P<last>{escape}|(?!{tilde}){character})*+)"
            rf"(?:{tilde}(?P<number>{character}*+))?"
        ),
    )


class SimpleQueryParser:
    """Parses Lucene's simple syntax, which is Elasticsearch's `simple_query_string`. It is thread-safe.

    The operators are `+` (AND), `|` (OR), `-` (NOT), `"a phrase"`, `prefix*`, `fuzzy~1`, `"near by"~2`,
    parentheses and the escape `\\`. An operator that is misplaced is ignored.

    Args:
        schema: The `schema` of the index to search.
        default_fields: A name, several names, or a mapping from name to boost. Defaults to those of `schema`.
        default_operator: "OR" or "AND", the operator between clauses that have none.
        operators: The operators to recognize, among AND, OR, NOT, PREFIX, PHRASE, PRECEDENCE, ESCAPE,
            WHITESPACE, FUZZY and NEAR. The characters of the others are text. The default is all.

    Raises:
        QueryError: If `default_fields` names an unknown field.
        ArgumentError: If another argument is invalid.
    """

    def __init__(
        self,
        schema: Schema,
        default_fields: FieldBoosts | None = None,
        default_operator: str = "OR",
        operators: Iterable[str] | None = None,
    ) -> None:
        boosts = resolve_default_fields(schema, default_fields)
        self._fields = [(name, schema.resolve(name)[0], boost) for name, boost in boosts.items()]
        self._default_occur = parse_default_operator(default_operator)
        names = _OPERATOR_CHARACTERS if operators is None else _validate_operators(operators)
        self._syntax = _compile_syntax(frozenset(names))

    def parse(self, text: str) -> Query:
        """Return the query for `text`, which is truncated to fit the limits on length, clauses and nesting.

        Raises:
            ArgumentError: If `text` is not a string.
        """
        text = replace_lone_surrogates(validate_string("text", text)[:MAX_TEXT_LENGTH])
        if text.strip(_CONTROLS_AND_SPACE) == "*":
            return MatchAllDocsQuery()
        while True:
            with suppress(LimitError):
                query = self._parse_group(text, 0) or MatchNoDocsQuery("empty string passed to query parser")
                if query._clause_count <= _MAX_CLAUSES and query._depth <= _MAX_DEPTH:
                    return query
            text = text[: len(text) // 2]

    def _parse_group(self, text: str, depth: int) -> Query | None:
        if depth > MAX_GROUP_DEPTH or text.count("(") > MAX_CLAUSES:
            raise LimitError("the query has too many groups")
        chain, position, is_negated = _ClauseChain(self._default_occur), 0, False
        while position < len(text):
            character, start = text[position], position
            operator = character if character in self._syntax.operators else ""
            query, position = None, position + 1
            if operator == "-":
                is_negated = not is_negated
                continue
            if operator in ("+", "|"):
                chain.set_operator("must" if operator == "+" else "should")
            elif operator == "(" and (end := self._find_group_end(text, position)):
                query, position = self._parse_group(text[position:end], depth + 1), end + 1
            elif operator == '"' and (match := self._syntax.phrase.match(text, start)):
                # A `~` that ends the text gives no slop.
                slop = 0 if text[match.end("text") + 1 :] == "~" else _parse_number(match["number"])
                query, position = self._build_leaf(Phrase(self._unescape(match["text"]), slop)), match.end()
            elif not (operator and operator in _DELIMITERS) and (
                match := self._syntax.token.match(text, start)
            ):
                query, position = self._build_token(match), match.end()
            if operator and text[start:position] in ("()", '""'):
                chain.next_occur = None
            elif query is not None:
                chain.add_query(_negate_query(query) if is_negated else query)
            is_negated = False
        return chain.build_query()

    def _find_group_end(self, text: str, position: int) -> int | None:
        """Return the offset of the parenthesis that closes the one before `position`, or None."""
        open_count = 1
        while open_count and (match := self._syntax.parenthesis.match(text, position)):
            open_count, position = open_count + (1 if match[1] == "(" else -1), match.end()
        return None if open_count else position - 1

    def _unescape(self, text: str) -> str:
        return self._syntax.escape.sub(lambda match: match[0][1:], text) if "\\" in text else text

    def _build_token(self, match: re.Match[str]) -> Query | None:
        text, max_edits = self._unescape(match["text"]), _parse_number(match["number"])
        if max_edits and len(text) <= MAX_TERM_LENGTH:
            return self._build_leaf(Fuzzy(text, max_edits))
        if match["number"] is None and match["last"] == "*" and "*" in self._syntax.operators:
            return self._build_leaf(Prefix(text[:-1]))
        return self._build_leaf(Word(text)) if text else None

    def _build_leaf(self, leaf: Leaf) -> Query | None:
        queries, is_rejected = [], False
        for name, field, boost in self._fields:
            try:
                query = create_leaf_query(name, field, leaf, self._default_occur)
            except ArgumentError, QueryError:  # the leaf is not a value of the field's type
                query, is_rejected = None, True
            if query is not None:
                queries.append(query if boost == 1 else BoostQuery(query, boost))
        if is_rejected and not any(field.type.has_string_terms for _, field, _ in self._fields):
            queries = queries or [MatchNoDocsQuery()]
        return join_queries("should", queries) if len(queries) > 1 else next(iter(queries), None)


class _ClauseChain:
    """Joins queries from left to right. When the operator changes, all before it becomes one clause."""

    def __init__(self, default_occur: Occur) -> None:
        self._default_occur = self._occur = default_occur
        self._queries: list[Query] = []
        self.next_occur: Occur | None = None

    def set_operator(self, occur: Occur) -> None:
        if self._queries:
            self.next_occur = self.next_occur or occur

    def add_query(self, query: Query) -> None:
        occur = self.next_occur or self._default_occur
        if occur != self._occur and (preceding_query := self.build_query()):
            self._queries = [preceding_query]
        self._occur, self.next_occur = occur, None
        self._queries.append(query)

    def build_query(self) -> Query | None:
        if len(self._queries) > 1:
            return BooleanQuery.from_clauses([(self._occur, query) for query in self._queries])
        return next(iter(self._queries), None)


def _negate_query(query: Query) -> Query:
    return BooleanQuery.from_clauses([("must_not", query), ("should", MatchAllDocsQuery())])


def _parse_number(text: str | None) -> int:
    """Return the number after a `~`, or 0 if there is no `~` or the number is invalid."""
    if not text:
        return 0 if text is None else DEFAULT_MAX_EDITS
    match = _INTEGER.fullmatch(text)
    return int(match[1]) if match and int(match[1]) <= INT_MAX else 0
