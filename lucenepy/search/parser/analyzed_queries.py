"""Queries for analyzed text, equal to those of Lucene's QueryBuilder."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from operator import attrgetter

import numpy as np

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.token import QueryTerm
from lucenepy.search.parser.graph import TokenGraph
from lucenepy.search.queries.boolean import BooleanQuery, Occur
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.phrase import MultiPhraseQuery, PhraseQuery
from lucenepy.search.queries.synonym import SynonymQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import MAX_CLAUSES, Query


def create_terms_query(field: str, analyzer: Analyzer, text: str, occur: Occur) -> Query | None:
    """Return a query with an `occur` clause per position of `text`, or None if analysis yields no term."""
    terms = analyzer.terms(text)
    if len(terms) > 1 and _is_graph(terms):
        graph = TokenGraph(analyzer, text)
        sections = (_create_section_query(field, graph, *section) for section in graph.iterate_sections())
        return join_queries(occur, sections) or BooleanQuery()
    return _create_linear_terms_query(field, terms, occur)


def create_phrase_query(field: str, analyzer: Analyzer, text: str, slop: int) -> Query | None:
    """Return a query for `text` as a phrase, or None if analysis yields no term."""
    terms = analyzer.terms(text)
    if len(terms) > 1 and _is_graph(terms):
        graph = TokenGraph(analyzer, text)
        # Lucene ignores `slop` for the phrases of a graph.
        phrases = (_create_linear_phrase_query(field, path, 0) for path in graph.iterate_paths(0, graph.end))
        return join_queries("should", phrases) or BooleanQuery()
    return _create_linear_phrase_query(field, terms, slop)


def join_queries(occur: Occur, queries: Iterable[Query | None]) -> BooleanQuery | None:
    """Return a BooleanQuery with an `occur` clause per query that is not None, or None if there is none."""
    # `queries` can be exponentially long. One clause over the limit makes BooleanQuery raise LimitError.
    clauses = [(occur, query) for query in islice(queries, MAX_CLAUSES + 1) if query is not None]
    return BooleanQuery.from_clauses(clauses) if clauses else None


def _is_graph(terms: Sequence[QueryTerm]) -> bool:
    return any(term.position_length > 1 for term in terms)


def _group_by_position(terms: Sequence[QueryTerm]) -> dict[int, list[QueryTerm]]:
    return {position: list(group) for position, group in groupby(terms, attrgetter("position"))}


def create_synonym_query(field: str, terms: Sequence[QueryTerm]) -> Query:
    """Return the query for `terms`, which are alternatives at one position."""
    if len(terms) == 1:
        return _apply_boost(TermQuery(field, terms[0].term), terms[0].boost)
    return SynonymQuery(field, [term.term for term in terms], [term.boost for term in terms])


def _apply_boost(query: Query, boost: float) -> Query:
    return query if boost == 1 else BoostQuery(query, boost)


def _create_linear_terms_query(field: str, terms: Sequence[QueryTerm], occur: Occur) -> Query | None:
    if len(terms) == 1:
        return create_synonym_query(field, terms)
    terms_by_position = _group_by_position(terms)
    if len(terms_by_position) == 1 and 0 in terms_by_position:
        return create_synonym_query(field, terms_by_position[0])
    return join_queries(occur, (create_synonym_query(field, group) for group in terms_by_position.values()))


def _create_linear_phrase_query(field: str, terms: Sequence[QueryTerm], slop: int) -> Query | None:
    if len(terms) < 2 or terms[-1].position == 0:
        return _create_linear_terms_query(field, terms, "should")
    term_texts, positions, _ = zip(*terms, strict=True)
    if len(set(positions)) == len(positions):
        boosts = [np.float32(term.boost) for term in terms if term.boost != 1]
        return _apply_boost(PhraseQuery(field, term_texts, slop, positions), float(math.prod(boosts)))
    terms_by_position = _group_by_position(terms)
    # Lucene ignores the boosts of these terms.
    alternatives = [[term.term for term in group] for group in terms_by_position.values()]
    return MultiPhraseQuery(field, alternatives, slop, list(terms_by_position))


def _create_section_query(field: str, graph: TokenGraph, start: int, end: int) -> Query | None:
    if not graph.has_side_path(start) and (terms := graph.get_terms(start)):
        return create_synonym_query(field, terms)
    paths = graph.iterate_paths(start, end)
    query = join_queries("should", (_create_linear_terms_query(field, path, "must") for path in paths))
    return query.clauses[0][1] if query is not None and len(query.clauses) == 1 else query
