"""The queries that match any of many terms. Every match scores 1, regardless of how many it contains."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from lucenepy.automata.automaton import Automaton
from lucenepy.automata.ranges import compile_range
from lucenepy.automata.regexp import compile_regexp
from lucenepy.automata.wildcard import compile_wildcard
from lucenepy.errors import LimitError, QueryError
from lucenepy.reader import doc_id_sets
from lucenepy.reader.doc_id_sets import DocIdSet
from lucenepy.reader.field_reader import FieldReader
from lucenepy.reader.recomputed_doc_id_set import create_bounded_doc_id_set
from lucenepy.reader.restricted import RestrictedReader
from lucenepy.search.constant_score_weight import DocSetWeight
from lucenepy.search.context import SearchContext
from lucenepy.search.queries.point_range import PointRangeQuery
from lucenepy.search.query import Query, format_field_prefix
from lucenepy.search.weight import Occurrences, Weight, make_single_doc_array
from lucenepy.storage.codec.postings import DocTerms
from lucenepy.util.deadline import check_deadline
from lucenepy.util.validation import make_argument_error, validate_flag, validate_list, validate_string

MAX_BOUND_LENGTH = 1000


@dataclass(frozen=True)
class PrefixQuery(Query):
    """Matches documents that contain a term with a prefix, with a score of 1.

    Args:
        field: The name of the field.
        prefix: The start of the term.
    """

    field: str
    prefix: str

    def __post_init__(self) -> None:
        self.validate_attributes(field=validate_string, prefix=validate_string)

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _PatternWeight(
            self, context, boost, get_string_field_reader(context, self.field), prefix=self.prefix
        )

    def to_string(self, default_field: str = "") -> str:
        return f"{format_field_prefix(self.field, default_field)}{self.prefix}*"


@dataclass(frozen=True)
class _PatternQuery(Query):
    """Compiles `pattern` in the constructor, so that an invalid one fails early."""

    field: str
    pattern: str
    automaton: ClassVar[Automaton | None]  # set per instance; ClassVar excludes it from equality

    def __post_init__(self) -> None:
        self.validate_attributes(field=validate_string, pattern=validate_string)
        vars(self)["automaton"] = self._compile_pattern(self.pattern)

    @abstractmethod
    def _compile_pattern(self, pattern: str) -> Automaton | None:
        """Return the automaton of `pattern`, or None if it matches every term."""

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _PatternWeight(
            self, context, boost, get_string_field_reader(context, self.field), self.automaton
        )


@dataclass(frozen=True)
class WildcardQuery(_PatternQuery):
    """Matches documents that contain a term matching a wildcard pattern, with a score of 1.

    Args:
        field: The name of the field.
        pattern: `*` matches any string, `?` matches one character, and a backslash escapes.
    """

    def _compile_pattern(self, pattern: str) -> Automaton | None:
        return None if pattern == "*" else compile_wildcard(pattern)

    def to_string(self, default_field: str = "") -> str:
        return f"{format_field_prefix(self.field, default_field)}{self.pattern}"


@dataclass(frozen=True)
class RegexpQuery(_PatternQuery):
    """Matches documents that contain a term matching a regular expression, with a score of 1.

    Args:
        field: The name of the field.
        pattern: An expression in Lucene's syntax, which must match the entire term.
    """

    def _compile_pattern(self, pattern: str) -> Automaton:
        return compile_regexp(pattern)

    def to_string(self, default_field: str = "") -> str:
        return f"{format_field_prefix(self.field, default_field)}/{self.pattern}/"


@dataclass(frozen=True)
class TermRangeQuery(Query):
    """Matches documents that contain a term in a range, in code point order, with a score of 1.

    Args:
        field: The name of the field.
        lower: The lower bound, or None for no bound.
        upper: The upper bound, or None for no bound.
        include_lower: Whether `lower` itself matches.
        include_upper: Whether `upper` itself matches.
    """

    field: str
    lower: str | None = None
    upper: str | None = None
    include_lower: bool = True
    include_upper: bool = True

    def __post_init__(self) -> None:
        self.validate_attributes(
            field=validate_string, include_lower=validate_flag, include_upper=validate_flag
        )
        for name, bound in ("lower", self.lower), ("upper", self.upper):
            if bound is not None and len(validate_string(name, bound)) > MAX_BOUND_LENGTH:
                raise LimitError(f"{name} has {len(bound):,} characters; the limit is {MAX_BOUND_LENGTH:,}")

    def rewrite(self, context: SearchContext) -> Query:
        field = context.get_field_reader(self.field).field
        if field.type.is_tokenized or (field.type.has_string_terms and not field.collation):
            return self
        return PointRangeQuery(self.field, self.lower, self.upper, self.include_lower, self.include_upper)

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        is_unbounded = self.lower is None and self.upper is None
        bounds = self.lower, self.upper, self.include_lower, self.include_upper
        automaton = None if is_unbounded else compile_range(*bounds)
        return _PatternWeight(self, context, boost, context.get_field_reader(self.field), automaton)

    def to_string(self, default_field: str = "") -> str:
        lower, upper = ({None: "*", "*": "\\*"}.get(bound, bound) for bound in (self.lower, self.upper))
        opening, closing = "[" if self.include_lower else "{", "]" if self.include_upper else "}"
        return f"{format_field_prefix(self.field, default_field)}{opening}{lower} TO {upper}{closing}"


@dataclass(frozen=True, init=False)
class TermInSetQuery(Query):
    """Matches documents that contain any of a set of terms, with a score of 1.

    Args:
        field: The name of the field.
        terms: Terms, or values of the field's type. They count as one clause toward the clause limit.
    """

    field: str
    terms: tuple[Any, ...]

    def __init__(self, field: str, terms: Iterable[Any]) -> None:
        values = [terms] if isinstance(terms, str) else validate_list("terms", terms)
        try:
            vars(self).update(field=validate_string("field", field), terms=tuple(sorted({*values})))
        except TypeError:
            raise make_argument_error("terms", "terms or values of one type", values) from None

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _SetWeight(self, context, boost)

    def to_string(self, default_field: str = "") -> str:
        return f"{self.field}:({' '.join(map(str, self.terms))})"


def get_string_field_reader(context: SearchContext, name: str) -> FieldReader:
    reader = context.get_field_reader(name)
    if not reader.field.type.has_string_terms:
        raise QueryError(f"field {name!r} has type {reader.field.type}; this needs text or keywords")
    return reader


class _AnyTermWeight(DocSetWeight):
    def __init__(
        self, query: Query, context: SearchContext, boost: float, reader: FieldReader, doc_set: DocIdSet
    ) -> None:
        super().__init__(query, context, boost, doc_set)
        self._reader = reader

    @abstractmethod
    def read_doc_terms(self, doc_id: int) -> DocTerms:
        """Return the query's terms that the stored postings of the reader have in `doc_id`."""

    def find_occurrences(self, doc_id: int) -> Iterator[Occurrences]:
        terms, freqs, all_positions = self.read_doc_terms(doc_id)
        reader, start = self._reader, 0
        for term, end in zip(terms, freqs.cumsum().tolist(), strict=True):
            positions, start = all_positions[start:end], end
            if reader.is_derived:
                check_deadline()
                positions = reader.get_postings(term).read_positions(make_single_doc_array(doc_id))[1]
            yield Occurrences(reader.name, term, positions)


class _PatternWeight(_AnyTermWeight):
    def __init__(
        self,
        query: Query,
        context: SearchContext,
        boost: float,
        reader: FieldReader,
        automaton: Automaton | None = None,
        prefix: str = "",
    ) -> None:
        def create_set() -> DocIdSet:
            if automaton or prefix or isinstance(reader, RestrictedReader):  # its lengths are not restricted
                return reader.find_docs_with_any_term(automaton, prefix)
            return doc_id_sets.ArrayDocIdSet(np.flatnonzero(reader.token_counts).astype(np.int32))

        super().__init__(query, context, boost, reader, create_bounded_doc_id_set(create_set))
        self._automaton, self._prefix = automaton, prefix

    def read_doc_terms(self, doc_id: int) -> DocTerms:
        return self._reader.term_field.find_doc_terms(doc_id, self._automaton, self._prefix)


class _SetWeight(_AnyTermWeight):
    def __init__(self, query: TermInSetQuery, context: SearchContext, boost: float) -> None:
        reader = context.get_field_reader(query.field)
        self._terms = [reader.field.encode_term(value) for value in query.terms]
        terms = self._terms
        doc_set = create_bounded_doc_id_set(lambda: reader.find_docs_with_terms(terms))
        super().__init__(query, context, boost, reader, doc_set)

    def read_doc_terms(self, doc_id: int) -> DocTerms:
        term_field = self._reader.term_field
        return term_field.read_doc_terms(doc_id, term_field.find_terms(self._terms))
