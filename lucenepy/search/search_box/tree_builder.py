"""Encoding a rewritten query as a tree."""

from collections.abc import Sequence

import numpy as np

from lucenepy.reader.doc_id_sets import NO_DOCS
from lucenepy.search.plan.encoding import CLAUSE_TERMINATOR, CONSTANT, OPTIONAL, pack_clause
from lucenepy.search.plan.query_planner import PlanBuilder
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.combined_field import CombinedFieldQuery, CombinedTermsQuery, FieldWeights
from lucenepy.search.queries.constant_score import ConstantScoreQuery
from lucenepy.search.queries.dismax import DisjunctionMaxQuery
from lucenepy.search.queries.fuzzy import BlendedTermQuery
from lucenepy.search.queries.match_all import MatchNoDocsQuery
from lucenepy.search.queries.multi_term import PrefixQuery
from lucenepy.search.queries.phrase import PhraseQuery
from lucenepy.search.queries.point_range import PointRangeQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.search_box.combined_fields import get_combined_fields
from lucenepy.search.search_box.encoding import (
    GROUP,
    Tree,
    add_optional_trees,
    create_bit_set_leaf,
    create_clause_leaf,
    create_term_group,
    join_trees,
)
from lucenepy.storage.codec.postings import Postings, encode_term
from lucenepy.storage.codec.postings_union import BitSet, collect_docs, to_bit_set
from lucenepy.storage.codec.term_dictionary import read_doc_freqs
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.deadline import check_deadline

MAX_BOOST = 1e20  # below it, no score overflows

_MAX_TERMS = 4096  # each takes about 5 KB while the kernel runs
_MAX_BIT_SETS = 64  # each takes a bit for each document
# A prefix's most frequent terms are clauses, whose blocks can be skipped. The others share a bit set.
_MAX_PREFIX_CLAUSES = 16
_FREQUENT_TERM_RATIO = 128  # a frequent term is in more than one of this many documents of a segment


class UnsupportedQueryError(Exception):
    """A tree cannot express the query."""


class TreeBuilder(PlanBuilder):
    """Encodes queries as trees. It owns the memory that they point to, so it must outlive the kernel call."""

    _bit_set_count = 0

    def encode_query(self, query: Query, boost: float = 1) -> Tree:
        """Return the tree of the rewritten `query`. Types are compared exactly, as in `add_query`."""
        check_deadline()
        if boost > MAX_BOOST or self._term_count > _MAX_TERMS or self._bit_set_count > _MAX_BIT_SETS:
            raise UnsupportedQueryError
        if type(query) is BoostQuery:
            return self.encode_query(query.query, float(np.float32(min(boost * query.boost, 2 * MAX_BOOST))))
        if type(query) is BooleanQuery:
            return self._encode_boolean(query, boost)
        if type(query) is DisjunctionMaxQuery:
            return join_trees(
                [self.encode_query(child, boost) for child in query.disjuncts], query.tie_breaker
            )
        if type(query) is CombinedFieldQuery:
            return self._encode_combined(
                query.fields, [(name, query.term) for name, _ in query.fields], boost
            )
        if type(query) is CombinedTermsQuery:
            return self._encode_combined(
                query.fields, [(term.field, term.term) for term in query.terms], boost
            )
        if type(query) is PrefixQuery and (tree := self._encode_prefix(query, boost)):
            return tree
        if type(query) is MatchNoDocsQuery:
            return join_trees([])
        is_clause = type(query) in (TermQuery, BlendedTermQuery, PhraseQuery, ConstantScoreQuery)
        if is_clause and self._add_clause(self._context, OPTIONAL, query, boost):
            return create_clause_leaf(self._clauses.pop())
        if type(query) in (PrefixQuery, PointRangeQuery, ConstantScoreQuery):
            doc_ids = query.create_weight(self._context, boost).matches()
            return self._encode_bit_set(to_bit_set(doc_ids, self._context.max_doc), boost)
        raise UnsupportedQueryError

    def _encode_boolean(self, query: BooleanQuery, boost: float) -> Tree:
        if query.get_clauses("must_not", "filter"):
            raise UnsupportedQueryError
        required = [self.encode_query(clause, boost) for clause in query.must]
        optional = [self.encode_query(clause, boost) for clause in query.should]
        if not required:
            return join_trees(optional, 1, max(query.minimum_should_match, 1))
        conjunction = join_trees(required, 1, len(required))
        if query.minimum_should_match:
            return join_trees([conjunction, join_trees(optional, 1, query.minimum_should_match)], 1, 2)
        return add_optional_trees(conjunction, optional)

    def _encode_combined(self, weights: FieldWeights, terms: Sequence[tuple[str, str]], boost: float) -> Tree:
        if (fields := get_combined_fields(self._context, weights)) is None:
            raise UnsupportedQueryError
        self._buffers.append(fields)
        self._term_count += len(terms)
        clauses = [fields.records[name] + encode_term(term) + CLAUSE_TERMINATOR for name, term in terms]
        return fields.join_clauses(clauses, boost)

    def _encode_prefix(self, query: PrefixQuery, boost: float) -> Tree | None:
        """Return None unless the field's postings are stored."""
        context = self._context
        reader = context.get_field_reader(query.field)
        if reader.is_derived or not (query.prefix and reader.field.type.has_string_terms):
            return None
        field = reader.term_field
        entries = field.find_entries(encode_term(query.prefix))
        if not len(entries):
            return join_trees([])
        segment_sizes = field.segment_terms["last_doc"] - field.segment_terms["first_doc"] + 1
        doc_freqs = read_doc_freqs(field.segment_terms, entries)
        rows = np.flatnonzero(doc_freqs * _FREQUENT_TERM_RATIO > segment_sizes[entries[:, 0]])
        children = []
        if len(rows):
            rows = rows[np.argsort(-doc_freqs[rows])[:_MAX_PREFIX_CLAUSES]]
            table = self._tables.get_field_table(context, reader, None)
            record = pack_clause(OPTIONAL, CONSTANT, boost, table.address, 0, 0)
            terms = dict.fromkeys(field.read_escaped_terms(entries[rows]))
            children.append(
                create_term_group(GROUP, [record + term.encode() + CLAUSE_TERMINATOR for term in terms], 0)
            )
            self._buffers.append(table)
            self._term_count += len(terms)
            doc_freqs[rows] = 0
            entries = entries.compress(doc_freqs, axis=0)
        if len(entries):
            postings = Postings(field, entries)
            bits, _ = collect_docs(
                np.array([postings.block_table_address]), context.max_doc, NO_DOCS, NO_DOCS
            )
            children.append(self._encode_bit_set(bits, boost))
        return join_trees(children, 0)

    def _encode_bit_set(self, bits: BitSet, score: float) -> Tree:
        self._buffers.append(bits)
        self._bit_set_count += 1
        return create_bit_set_leaf(get_array_address(bits), score)
