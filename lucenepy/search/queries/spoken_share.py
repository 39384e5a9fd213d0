"""Ranking by the fraction of a term's occurrences that are spoken, as the Lucene dialogue tutorial does."""

from lucenepy.document.schema import Schema
from lucenepy.errors import QueryError
from lucenepy.search.positional.payload_functions import AveragePayloadFunction
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.dismax import DisjunctionMaxQuery
from lucenepy.search.queries.payloads import PayloadScoreQuery, PayloadTermQuery
from lucenepy.search.queries.phrase import PhraseQuery
from lucenepy.search.queries.spans import SpanNearQuery, SpanTermQuery
from lucenepy.search.queries.synonym import SynonymQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.util.validation import make_argument_error


def by_spoken_share(query: Query, schema: Schema) -> Query:
    """Multiply the score of each term and phrase by the fraction of its occurrences that are spoken.

    Filters, and queries on fields that do not mark dialogue, are unchanged.

    Args:
        query: The query to convert.
        schema: The `schema` of the index to search.

    Returns:
        The converted query.

    Raises:
        QueryError: If a scoring clause on a field with dialogue is not a term, synonym or phrase query.
    """
    if not isinstance(schema, Schema):
        raise make_argument_error("schema", "an index's .schema", schema)
    match query:
        case BooleanQuery():
            clauses = [
                (occur, by_spoken_share(clause, schema) if occur in ("must", "should") else clause)
                for occur, clause in query.clauses
            ]
            return query.with_clauses(clauses)
        case BoostQuery():
            return BoostQuery(by_spoken_share(query.query, schema), query.boost)
        case DisjunctionMaxQuery():
            disjuncts = tuple(by_spoken_share(disjunct, schema) for disjunct in query.disjuncts)
            return DisjunctionMaxQuery(disjuncts, query.tie_breaker)
    field = getattr(query, "field", None)
    if field is None or not schema.resolve(field)[0].has_flag_payloads:
        return query
    match query:
        case TermQuery():
            return PayloadTermQuery(field, query.term, AveragePayloadFunction())
        case SynonymQuery():
            return BooleanQuery(
                should=[by_spoken_share(term_query, schema) for term_query in query.create_boosted_queries()]
            )
        case PhraseQuery(terms=() | (_,)):
            return by_spoken_share(SynonymQuery(field, query.terms), schema)
        case PhraseQuery():
            gap_count = query.positions[-1] - query.positions[0] + 1 - len(query.terms)  # from stop words
            span_terms = [SpanTermQuery(field, term) for term in query.terms]
            near = SpanNearQuery(span_terms, query.slop + gap_count, in_order=not query.slop)
            return BooleanQuery(must=[PayloadScoreQuery(near, AveragePayloadFunction())], filter=[query])
    raise QueryError(f"only words and phrases can be ranked by spoken share, got the query {query}")
