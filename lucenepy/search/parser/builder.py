"""Builds from a syntax tree the query that Lucene's QueryParser or MultiFieldQueryParser would."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest

from lucenepy.document.schema import Field, Schema
from lucenepy.errors import ArgumentError, LimitError, QueryError
from lucenepy.search.parser.analyzed_queries import join_queries
from lucenepy.search.parser.leaf_queries import create_leaf_query, is_valid_value
from lucenepy.search.parser.syntax import Clause, Group, Leaf, ParseError, Phrase, Wildcard, Word
from lucenepy.search.parser.word_alignment import Section, align_sections, list_sections
from lucenepy.search.queries.boolean import BooleanQuery, Occur
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.match_all import MatchAllDocsQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import MAX_CLAUSES, Query
from lucenepy.util.deadline import check_deadline

MAX_GROUP_DEPTH = 64

type _BooleanClause = tuple[Occur, Query]


class QueryBuilder:
    """Builds a single query, and counts its leaves against MAX_CLAUSES.

    A `field` of None means the default fields. A result of None means that analysis yielded no term.
    """

    def __init__(self, schema: Schema, default_fields: Mapping[str, float], default_occur: Occur) -> None:
        self._schema = schema
        self._default_fields = default_fields
        self._default_occur = default_occur
        self._leaf_count = 0

    def build_query(
        self, clauses: Sequence[Clause], field: str | None = None, depth: int = 0
    ) -> Query | None:
        if len(clauses) == 1 and not clauses[0].modifier:
            return self._build_clause(clauses[0], field, depth)
        boolean_clauses: list[_BooleanClause] = []
        first_query = None
        dropped_indices = []
        for index, clause in enumerate(self._merge_word_sequences(clauses, field)):
            query = self._build_clause(clause, field, depth)
            if index == 0 and not clause.modifier:
                first_query = query
            if query is not None and self._is_dropped_by_a_field(clause, field):
                dropped_indices.append(len(boolean_clauses))
            self._add_clause(boolean_clauses, clause, query)
        _make_optional(boolean_clauses, dropped_indices)
        if len(boolean_clauses) == 1 and first_query is not None:
            return first_query
        return BooleanQuery.from_clauses(boolean_clauses) if boolean_clauses else None

    def get_point_fields(self, field: str | None) -> list[Field]:
        """Return the numeric, date and boolean fields among those that `field` denotes."""
        names = self._default_fields if field is None else [field]
        fields = map(self._schema.fields.get, names)
        return [candidate for candidate in fields if candidate and not candidate.type.has_string_terms]

    def _generates_phrases(self, field: str | None) -> bool:
        """Return whether a field that `field` denotes has `auto_generate_phrase_queries`."""
        names = self._default_fields if field is None else [] if field == "*" else [field]
        return any(self._schema.resolve(name)[0].auto_generate_phrase_queries for name in names)

    def _is_dropped_by_a_field(self, clause: Clause, field: str | None) -> bool:
        """Return whether `clause` is a word for several default fields, one of which has no term for it."""
        if field or clause.field or len(self._default_fields) < 2 or not isinstance(clause.body, Word):
            return False
        analyzers = (self._schema.resolve(name)[0].query_analyzer for name in self._default_fields)
        return any(analyzer and not analyzer.terms(clause.body.text) for analyzer in analyzers)

    def _add_clause(self, boolean_clauses: list[_BooleanClause], clause: Clause, query: Query | None) -> None:
        """Append `query`. The conjunction of `clause` also changes the `Occur` of the preceding clause."""
        if clause.conjunction == "AND" or (clause.conjunction == "OR" and self._default_occur == "must"):
            occur: Occur = "must" if clause.conjunction == "AND" else "should"
            if boolean_clauses and boolean_clauses[-1][0] != "must_not":
                boolean_clauses[-1] = occur, boolean_clauses[-1][1]
        else:
            occur = "must" if clause.modifier == "+" else self._default_occur
        if query is not None:
            boolean_clauses.append(("must_not" if clause.modifier == "-" else occur, query))

    def _merge_word_sequences(self, clauses: Sequence[Clause], field: str | None) -> Iterator[Clause]:
        """Merge adjacent words without operators into one clause, so that multi-word synonyms apply."""
        if self._generates_phrases(field):  # as in Lucene, that requires splitting on whitespace
            yield from clauses
            return
        words = list(map(_get_mergeable_word, clauses, [*clauses[1:], None], strict=False))
        if point_fields := self.get_point_fields(field):  # a point value must remain a separate clause
            words = [word if word and not is_valid_value(word, point_fields) else "" for word in words]
        start = 0
        while start < len(clauses):
            end = start + 1
            while end < len(clauses) and words[end - 1] and words[end]:
                end += 1
            if end - start > 1:
                body = Word(" ".join(words[start:end]))
                yield Clause("", "", None, body, None, clauses[start].position)
            else:
                yield clauses[start]
            start = end

    def _build_clause(self, clause: Clause, field: str | None, depth: int) -> Query | None:
        body = clause.body
        try:
            if clause.field is not None:
                field = clause.field
                if field != "*":
                    self._schema.resolve(field)
            if not isinstance(body, Group):
                query = self._build_leaf(body, field)
            elif depth < MAX_GROUP_DEPTH:
                query = self.build_query(body.clauses, field, depth + 1)
            else:
                raise LimitError(f"the query nests groups more than {MAX_GROUP_DEPTH} levels deep")
            return query if query is None or clause.boost is None else BoostQuery(query, clause.boost)
        except (ArgumentError, QueryError) as error:
            raise ParseError(str(error), clause.position) from None

    def _build_leaf(self, leaf: Leaf, field: str | None) -> Query | None:
        if field is None:
            if not self._default_fields:
                raise QueryError("default_fields is empty, so each term requires a field, as in title:tea")
            if len(self._default_fields) > 1 or 1 not in self._default_fields.values():
                return self._build_multi_field_query(leaf)
            [field] = self._default_fields
        if field == "*" and _is_match_all(leaf):
            return MatchAllDocsQuery()
        query = self._build_field_query(leaf, field)
        # Lucene applies a default field's boost to patterns and ranges even if they name the field.
        return query if isinstance(leaf, Word | Phrase) else self._apply_field_boost(query, field)

    def _build_field_query(self, leaf: Leaf, field: str) -> Query | None:
        check_deadline()
        query = create_leaf_query(field, self._schema.resolve(field)[0], leaf, self._default_occur)
        self._leaf_count += query is not None
        if self._leaf_count > MAX_CLAUSES:
            raise LimitError(f"the query has more than {MAX_CLAUSES} clauses")
        return query

    def _build_multi_field_query(self, leaf: Leaf) -> Query | None:
        """Search for `leaf` in each default field for whose type it is valid.

        If a word is analyzed into several terms, the n-th terms of all fields form a disjunction, and the
        default operator joins these disjunctions. With AND, that is right only if the analyzers agree.
        """
        queries_by_field, errors = {}, []
        for field in self._default_fields:
            try:
                queries_by_field[field] = self._build_field_query(leaf, field)
            except (ArgumentError, QueryError) as error:
                errors.append(error)
        if not queries_by_field:
            raise errors[0]
        if isinstance(leaf, Word) and not self._generates_phrases(None):
            groups = list(zip_longest(*map(_get_subqueries, queries_by_field.values())))
            is_conjunction = len(groups) > 1 and self._default_occur == "must"
            if is_conjunction and not self._have_same_positions(leaf.text, queries_by_field):
                return self._build_aligned_conjunction(leaf.text)
        else:
            groups = [tuple(queries_by_field.values())]
        disjunctions = [
            join_queries("should", map(self._apply_field_boost, group, queries_by_field, strict=False))
            for group in groups
        ]
        return disjunctions[0] if len(disjunctions) == 1 else join_queries(self._default_occur, disjunctions)

    def _have_same_positions(self, text: str, names: Iterable[str]) -> bool:
        """Return whether all fields split `text` at the same positions. A keyword is one term."""
        analyzers = (self._schema.resolve(name)[0].query_analyzer for name in names)
        positions = {
            frozenset([term[1:] for term in analyzer.terms(text)] if analyzer else [(0, 1)])
            for analyzer in analyzers
        }
        return len(positions) == 1

    def _build_aligned_conjunction(self, text: str) -> Query | None:
        """Require each word of `text` in some default field, unless a field's analyzer drops it."""
        fields = {name: self._schema.resolve(name)[0] for name in self._default_fields}
        sections = list_sections(fields, text)
        for name, field in fields.items():
            if " " in text and field.type.has_string_terms and not field.query_analyzer:
                sections.append(Section(0, len(text), name, TermQuery(name, text)))
        clauses: list[_BooleanClause] = []
        for word in align_sections(fields, sections):
            alternatives = [
                self._apply_field_boost(section.query, section.field) for section in word.sections
            ]
            if disjunction := join_queries("should", alternatives):
                clauses.append(("should" if word.is_optional else "must", disjunction))
        return BooleanQuery.from_clauses(clauses)

    def _apply_field_boost(self, query: Query | None, field: str) -> Query | None:
        boost = self._default_fields.get(field, 1)
        return query if query is None or boost == 1 else BoostQuery(query, boost)


def _make_optional(clauses: list[_BooleanClause], indices: Sequence[int]) -> None:
    """Make the required clauses at `indices` optional, unless no other clause is required."""
    required_indices = (
        {index for index, (occur, _) in enumerate(clauses) if occur == "must"} if indices else set()
    )
    if required_indices.difference(indices):
        for index in required_indices.intersection(indices):
            clauses[index] = "should", clauses[index][1]


def _is_match_all(body: Leaf | Group) -> bool:
    return isinstance(body, Wildcard) and body.pattern == "*"


def _get_mergeable_word(clause: Clause, next_clause: Clause | None) -> str:
    """Return the text of `clause` if it is a word to which no operator applies, and "" otherwise."""
    conjunction, modifier, field, body, boost, _ = clause
    if (
        conjunction
        or modifier
        or field
        or boost is not None
        or not isinstance(body, Word)
        or body.is_operator
    ):
        return ""
    if next_clause is None:
        return body.text
    # Lucene also does not merge a word that precedes `*` or `*:*`.
    precedes_star = next_clause.field == "*" if next_clause.field else _is_match_all(next_clause.body)
    return "" if next_clause.conjunction or (precedes_star and not next_clause.modifier) else body.text


def _get_subqueries(query: Query | None) -> list[Query | None]:
    return [subquery for _, subquery in query.clauses] if isinstance(query, BooleanQuery) else [query]
