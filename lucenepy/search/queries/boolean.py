"""BooleanQuery and its rewrite rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from lucenepy.search.context import SearchContext
from lucenepy.search.queries.boolean_weight import BooleanWeight
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.constant_score import ConstantScoreQuery
from lucenepy.search.queries.match_all import FieldExistsQuery, MatchAllDocsQuery, MatchNoDocsQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.weight import Weight
from lucenepy.util.deadline import check_deadline, poll_deadline
from lucenepy.util.validation import make_argument_error, validate_integer, validate_list

type Occur = Literal["must", "should", "must_not", "filter"]
type Clause = tuple[Occur, Query]

_OCCUR_PREFIXES: dict[Occur, str] = {"must": "+", "should": "", "must_not": "-", "filter": "#"}


@dataclass(frozen=True, init=False, eq=False)
class BooleanQuery(Query):
    """Matches documents that satisfy a boolean combination of queries.

    The score is the sum over the matching `must` and `should` clauses. Without `must` and `filter` clauses,
    at least one `should` clause has to match.

    Args:
        must: Queries that must match, and that contribute to the score.
        should: Queries that may match, and that contribute to the score.
        must_not: Queries that must not match.
        filter: Queries that must match, and that do not contribute to the score.
        minimum_should_match: The number of `should` clauses that must match.
        clauses: Additional (occur, query) pairs, where occur is "must", "should", "must_not" or "filter".

    Raises:
        LimitError: If there are more than 1,024 clauses in total, or more than 80 levels.
    """

    clauses: tuple[Clause, ...]
    minimum_should_match: int

    def __init__(
        self,
        must: Iterable[Query] | Query | None = None,
        should: Iterable[Query] | Query | None = None,
        must_not: Iterable[Query] | Query | None = None,
        filter: Iterable[Query] | Query | None = None,
        minimum_should_match: int = 0,
        clauses: Iterable[Clause] | None = None,
    ) -> None:
        pairs = [] if clauses is None else list(map(_validate_clause, validate_list("clauses", clauses)))
        for occur, queries in zip(_OCCUR_PREFIXES, (must, should, must_not, filter), strict=True):
            if isinstance(queries, Query):
                pairs.append((occur, queries))
            elif queries is not None:
                pairs += [(occur, query) for query in validate_list(occur, queries)]
        self._set_clauses(pairs, validate_integer("minimum_should_match", minimum_should_match))

    @staticmethod
    def from_clauses(clauses: Sequence[Clause], minimum_should_match: int = 0) -> BooleanQuery:
        """Create a query from (occur, query) pairs. It is faster than the constructor, and validates less."""
        query = object.__new__(BooleanQuery)
        query._set_clauses(clauses, minimum_should_match)
        return query

    def _set_clauses(self, clauses: Sequence[Clause], minimum_should_match: int) -> None:
        vars(self).update(clauses=tuple(clauses), minimum_should_match=minimum_should_match)
        self.register_children([query for _, query in clauses])

    @property
    def must(self) -> list[Query]:
        """The queries of the `must` clauses."""
        return self.get_clauses("must")

    @property
    def should(self) -> list[Query]:
        """The queries of the `should` clauses."""
        return self.get_clauses("should")

    @property
    def must_not(self) -> list[Query]:
        """The queries of the `must_not` clauses."""
        return self.get_clauses("must_not")

    @property
    def filter(self) -> list[Query]:
        """The queries of the `filter` clauses."""
        return self.get_clauses("filter")

    def get_clauses(self, *occurs: Occur) -> list[Query]:
        """Return the queries of the clauses whose occur is one of `occurs`."""
        return [query for occur, query in self.clauses if occur in occurs]

    def with_clauses(self, clauses: Sequence[Clause]) -> BooleanQuery:
        """Return a query with these `clauses` and the same `minimum_should_match`."""
        return BooleanQuery.from_clauses(clauses, self.minimum_should_match)

    def rewrite(self, context: SearchContext) -> Query:
        return _rewrite_boolean(self, context)

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return BooleanWeight(self.clauses, self.minimum_should_match, context, boost)

    def without_scores(self) -> Query:
        should_affects_matches = self.minimum_should_match > 0 or not self.get_clauses("must", "filter")
        clauses: list[Clause] = [
            ("filter" if occur == "must" else occur, query.without_scores())
            for occur, query in self.clauses
            if occur != "should" or should_affects_matches
        ]
        return self if _are_identical(clauses, self.clauses) else self.with_clauses(clauses)

    def to_string(self, default_field: str = "") -> str:
        text = " ".join(
            _OCCUR_PREFIXES[occur] + format_clause(query, default_field) for occur, query in self.clauses
        )
        return f"({text})~{self.minimum_should_match}" if self.minimum_should_match else text

    @cached_property
    def _identity(self) -> Hashable:
        return frozenset(Counter(self.clauses).items()), self.minimum_should_match

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BooleanQuery) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)


class FilteredQuery(BooleanQuery):
    """A search's query as the only `must` clause, with the clauses of its `filter` argument."""

    def without_search_filter(self) -> Query:
        return self.must[0]


def _validate_clause(clause: Clause) -> Clause:
    match clause:
        case (str(occur), query) if occur in _OCCUR_PREFIXES:
            return occur, query
    raise make_argument_error(
        "an element of clauses", f"a pair of {' or '.join(_OCCUR_PREFIXES)} and a query", clause
    )


def _are_identical(new_clauses: list[Clause], old_clauses: tuple[Clause, ...]) -> bool:
    """Compare clauses by object identity, which is faster than by equality."""
    return len(new_clauses) == len(old_clauses) and all(
        a[0] == b[0] and a[1] is b[1] for a, b in zip(new_clauses, old_clauses, strict=True)
    )


def format_clause(query: Query, default_field: str) -> str:
    text = query.to_string(default_field)
    return f"({text})" if isinstance(query, BooleanQuery) else text


def combine_queries(occur: Occur, *queries: Query) -> BooleanQuery:
    """Join `queries` in one flat list of clauses, so that a chain of `&` or `|` does not nest."""
    clauses: list[Clause] = []
    for query in queries:
        if (
            isinstance(query, BooleanQuery)
            and {clause_occur for clause_occur, _ in query.clauses} == {occur}
            and not query.minimum_should_match
        ):
            clauses += query.clauses
        else:
            clauses.append((occur, query))
    return BooleanQuery.from_clauses(clauses)


# Rewrite rules. Lucene's simplifications are visible in its explanations and in the last bit of its scores,
# so these have the same effects and the same order. A rule returns None if it does not apply.

_MATCH_ALL = MatchAllDocsQuery()


def _rewrite_boolean(query: BooleanQuery, context: SearchContext) -> Query:
    if _has_only_distinct_terms(query, context):
        return query
    if context.scoring_model.normalizes_queries:
        return _rewrite_preserving_clauses(query, context)
    if simplified := (
        _simplify_filtered_query(query, context)
        or _flatten_term_disjunctions(query, context)
        or _simplify_trivial_query(query)
        or _rewrite_clauses(query, context)
    ):
        return simplified
    distinct = {_unwrap_boost(clause)[0] for _, clause in query.clauses}
    has_duplicates = len(distinct) < len(query.clauses) or _MATCH_ALL in distinct
    for rule in _DUPLICATE_RULES + _STRUCTURE_RULES if has_duplicates else _STRUCTURE_RULES:
        if simplified := rule(query):
            return simplified
    return query


def _simplify_filtered_query(query: BooleanQuery, context: SearchContext) -> Query | None:
    """Apply in one step the only rule that a search with one filter commonly needs."""
    if len(query.clauses) != 2 or query.minimum_should_match:
        return None
    (occur, inner), filter_clause = query.clauses
    if occur != "must" or filter_clause[0] != "filter":
        return None
    if type(inner) is BooleanQuery and type(filter_clause[1]) is TermQuery:
        if not inner.clauses or len(inner.should) < len(inner.clauses):
            return None
        inlined = BooleanQuery.from_clauses(
            [filter_clause, *inner.clauses], max(1, inner.minimum_should_match)
        )
        return inlined if _has_only_distinct_terms(inlined, context) else None
    is_redundant = (
        type(filter_clause[1]) is FieldExistsQuery and filter_clause[1].rewrite(context) == _MATCH_ALL
    )
    return inner if is_redundant else None


def _flatten_term_disjunctions(query: BooleanQuery, context: SearchContext) -> Query | None:
    """Apply in one step the only rule that words in several fields commonly need."""
    clauses: list[Clause] = []
    for occur, inner in query.clauses:
        if occur != "should" or type(inner) is not BooleanQuery or inner.minimum_should_match:
            return None
        clauses += inner.clauses
    if query.minimum_should_match or any(occur != "should" for occur, _ in clauses):
        return None
    flattened = BooleanQuery.from_clauses(clauses)
    return flattened if _has_only_distinct_terms(flattened, context) else None


def _rewrite_preserving_clauses(query: BooleanQuery, context: SearchContext) -> Query:
    """Every clause affects Lucene 4's query norm and coord, so none may be merged, moved or dropped."""
    if (not query.minimum_should_match or query.must_not) and (simplified := _simplify_trivial_query(query)):
        return simplified
    clauses = [(occur, clause.rewrite(context)) for occur, clause in poll_deadline(query.clauses)]
    return query if _are_identical(clauses, query.clauses) else query.with_clauses(clauses)


def _has_only_distinct_terms(query: BooleanQuery, context: SearchContext) -> bool:
    """Detect the common case of distinct, optionally boosted terms, to which no rule applies."""
    terms, should_count, must_not_count, checked_field = set(), 0, 0, None
    for occur, clause in query.clauses:
        if type(clause) is BoostQuery and clause.boost not in (0, 1) and occur in ("must", "should"):
            clause = clause.query
        if isinstance(clause, TermQuery):
            # A built-in subclass qualifies too. Query wraps the `rewrite` of any other.
            if type(clause).rewrite is not TermQuery.rewrite or type(clause.term) is not str:
                return False
            if clause.field != checked_field and clause.rewrite(context) is not clause:
                return False
            terms.add((checked_field := clause.field, clause.term))
        elif field_term := clause._get_field_term():
            terms.add(field_term)
        else:
            return False
        should_count += occur == "should"
        must_not_count += occur == "must_not"
    is_nontrivial = len(terms) == len(query.clauses) > max(1, must_not_count)
    return is_nontrivial and query.minimum_should_match < max(1, should_count)


def _simplify_trivial_query(query: BooleanQuery) -> Query | None:
    match query.clauses, query.minimum_should_match:
        case (), _:
            return MatchNoDocsQuery("empty BooleanQuery")
        case clauses, _ if len(query.must_not) == len(clauses):  # Lucene would match nothing
            return query.with_clauses([*query.clauses, ("filter", _MATCH_ALL)])
        case ([("should", clause)], 0 | 1) | ([("must", clause)], 0):
            return clause
        case [("filter", clause)], 0:
            return BoostQuery(ConstantScoreQuery(clause), 0)
    return None


def _rewrite_clauses(query: BooleanQuery, context: SearchContext) -> Query | None:
    clauses: list[Clause] = []
    for occur, clause in query.clauses:
        check_deadline()
        rewritten = clause.rewrite(context)
        if occur in ("filter", "must_not"):
            rewritten = rewritten.without_scores()
        if not isinstance(rewritten, MatchNoDocsQuery):
            clauses.append((occur, rewritten))
        elif occur in ("must", "filter"):
            return rewritten
    if _are_identical(clauses, query.clauses):
        return None
    if clauses and all(occur == "must_not" for occur, _ in clauses):  # the original had positive clauses
        return MatchNoDocsQuery("pure negative BooleanQuery")
    return query.with_clauses(clauses)


def _remove_duplicate_filters(query: BooleanQuery) -> Query | None:
    non_scoring = [clause for clause in query.clauses if clause[0] in ("filter", "must_not")]
    if len(set(non_scoring)) == len(non_scoring):
        return None
    distinct = [clause for clause in query.clauses if clause not in non_scoring] + list(
        dict.fromkeys(non_scoring)
    )
    order = ["must", "filter", "should", "must_not"]
    return query.with_clauses(sorted(distinct, key=lambda clause: order.index(clause[0])))


def _find_contradiction(query: BooleanQuery) -> Query | None:
    prohibited = set(query.must_not)
    if prohibited and not prohibited.isdisjoint(query.get_clauses("must", "filter")):
        return MatchNoDocsQuery("FILTER or MUST clause also in MUST_NOT")
    return MatchNoDocsQuery("MUST_NOT clause is MatchAllDocsQuery") if _MATCH_ALL in prohibited else None


def _remove_redundant_filters(query: BooleanQuery) -> Query | None:
    if not (filters := query.filter):
        return None
    redundant = set(query.must)
    if redundant or len(filters) > 1:
        redundant.add(_MATCH_ALL)
    if redundant.isdisjoint(filters):
        return None
    remaining_filters: list[Clause] = [("filter", clause) for clause in filters if clause not in redundant]
    return query.with_clauses(
        [clause for clause in query.clauses if clause[0] != "filter"] + remaining_filters
    )


def _promote_filtered_should_clauses(query: BooleanQuery) -> Query | None:
    if not (filters := set(query.filter)) or not (shared_queries := filters.intersection(query.should)):
        return None
    promoted_count = sum(clause in shared_queries for clause in query.should)
    return BooleanQuery.from_clauses(
        [
            ("must" if clause in shared_queries else occur, clause)
            for occur, clause in query.clauses
            if clause not in shared_queries or occur == "should"
        ],
        minimum_should_match=max(0, query.minimum_should_match - promoted_count),
    )


def _merge_duplicates(query: BooleanQuery, occur: Occur) -> Query | None:
    boosts: dict[Query, float] = defaultdict(float)
    clauses = query.get_clauses(occur)
    for clause in clauses:
        inner, boost = _unwrap_boost(clause)
        boosts[inner] += boost
    if len(boosts) == len(clauses):
        return None
    merged = [(occur, inner if boost == 1 else BoostQuery(inner, boost)) for inner, boost in boosts.items()]
    return query.with_clauses(merged + [clause for clause in query.clauses if clause[0] != occur])


def _unwrap_boost(query: Query) -> tuple[Query, float]:
    return (query.query, query.boost) if isinstance(query, BoostQuery) else (query, 1.0)


def _merge_duplicate_should_clauses(query: BooleanQuery) -> Query | None:
    return _merge_duplicates(query, "should") if query.minimum_should_match <= 1 else None


def _merge_duplicate_must_clauses(query: BooleanQuery) -> Query | None:
    return _merge_duplicates(query, "must")


def _convert_filters_to_constant_score(query: BooleanQuery) -> Query | None:
    if len(query.must) != 1 or not query.filter:
        return None
    inner, boost = _unwrap_boost(query.must[0])
    if inner != _MATCH_ALL:
        return None
    non_scoring = [clause for clause in query.clauses if clause[0] in ("filter", "must_not")]
    constant = BoostQuery(ConstantScoreQuery(BooleanQuery.from_clauses(non_scoring)), boost)
    return BooleanQuery([constant], query.should, minimum_should_match=query.minimum_should_match)


def _inline_nested_clauses(
    query: BooleanQuery, get_inner_clauses: Callable[[Occur, BooleanQuery], list[Clause]]
) -> Query | None:
    """Replace each nested boolean query with the result of `get_inner_clauses`, unless that is empty."""
    clauses: list[Clause] = []
    for occur, clause in query.clauses:
        inner = get_inner_clauses(occur, clause) if isinstance(clause, BooleanQuery) else None
        clauses += inner or [(occur, clause)]
    return None if _are_identical(clauses, query.clauses) else query.with_clauses(clauses)


def _flatten_disjunctions(query: BooleanQuery) -> Query | None:
    def get_inner_clauses(occur: Occur, inner: BooleanQuery) -> list[Clause]:
        is_disjunction = len(inner.should) == len(inner.clauses) and inner.minimum_should_match <= 1
        return list(inner.clauses) if occur == "should" and is_disjunction else []

    return _inline_nested_clauses(query, get_inner_clauses) if query.minimum_should_match <= 1 else None


def _flatten_conjunctions(query: BooleanQuery) -> Query | None:
    def get_inner_clauses(occur: Occur, inner: BooleanQuery) -> list[Clause]:
        if occur not in ("must", "filter") or inner.should or inner.minimum_should_match:
            return []
        return [
            (occur if inner_occur == "must" else inner_occur, clause) for inner_occur, clause in inner.clauses
        ]

    return _inline_nested_clauses(query, get_inner_clauses)


def _resolve_minimum_should_match(query: BooleanQuery) -> Query | None:
    should_count = len(query.should)
    if should_count < query.minimum_should_match:
        return MatchNoDocsQuery("SHOULD clause count less than minimumNumberShouldMatch")
    if not should_count or should_count > query.minimum_should_match:
        return None
    return BooleanQuery.from_clauses(
        [("must" if occur == "should" else occur, clause) for occur, clause in query.clauses]
    )


def _inline_single_must_disjunction(query: BooleanQuery) -> BooleanQuery | None:
    match query.get_clauses("must", "should"):
        case [BooleanQuery() as inner] if query.must and len(inner.should) == len(inner.clauses):
            return BooleanQuery.from_clauses(
                [*(clause for clause in query.clauses if clause[0] != "must"), *inner.clauses],
                minimum_should_match=max(1, inner.minimum_should_match),
            )
    return None


_DUPLICATE_RULES = (
    _remove_duplicate_filters,
    _find_contradiction,
    _remove_redundant_filters,
    _promote_filtered_should_clauses,
    _merge_duplicate_should_clauses,
    _merge_duplicate_must_clauses,
    _convert_filters_to_constant_score,
)
_STRUCTURE_RULES = (
    _flatten_disjunctions,
    _flatten_conjunctions,
    _resolve_minimum_should_match,
    _inline_single_must_disjunction,
)
