"""Encoding a MultiMatchQuery as a tree without rewriting it, if each word has at most one term in a field.

The results are exactly those of the rewritten query.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.search.context import SearchContext
from lucenepy.search.parser.leaf_queries import is_valid_value
from lucenepy.search.parser.word_alignment import is_word_by_word
from lucenepy.search.plan.encoding import BM25_BOOST, CLAUSE_TERMINATOR, OPTIONAL, pack_clause
from lucenepy.search.plan.tables import FieldTable, get_snapshot_tables
from lucenepy.search.queries.fuzzy import FuzzyQuery
from lucenepy.search.search_box.combined_fields import CombinedFields, get_combined_fields
from lucenepy.search.search_box.encoding import (
    BLENDED,
    Tree,
    add_optional_trees,
    create_clause_leaf,
    create_term_group,
    join_trees,
)
from lucenepy.search.search_box.minimum_should_match import count_required_words
from lucenepy.search.search_box.multi_match import (
    FUZZY_BOOST,
    MAX_FUZZY_TERMS,
    MultiMatchQuery,
    compute_combined_weights,
    has_keyword,
)
from lucenepy.search.search_box.prefixes import list_prefix_queries
from lucenepy.search.search_box.tree_builder import MAX_BOOST, TreeBuilder
from lucenepy.storage.codec.postings import encode_term
from lucenepy.util.cache import BoundedCache

_MAX_TERMS = 128  # so that no limit on the number of clauses can apply
_MAX_CACHED_BYTES = 1 << 21
_ENTRY_OVERHEAD_BYTES = 300


class _Word(NamedTuple):
    tree: Tree | None  # None if no field has a term for it
    is_dropped: bool  # by some text field's analyzer


def get_multi_match_encoder(context: SearchContext, query: MultiMatchQuery) -> MultiMatchEncoder | None:
    """Return the encoder for the options of `query`, or None if such queries have to be rewritten."""
    cache = get_snapshot_tables(context.snapshot).cache
    key = context.identity, query.fields, query.mode, query.tie_breaker, query.fuzziness
    encoder: MultiMatchEncoder | bool | None = cache.get(key)
    if encoder is None:
        encoder = cache.store(key, _create_encoder(context, query) or False)
    return encoder if type(encoder) is MultiMatchEncoder else None


def _create_encoder(context: SearchContext, query: MultiMatchQuery) -> MultiMatchEncoder | None:
    boosts, tables, combined_fields = query.get_field_boosts(context.schema), {}, None
    for name, boost in boosts.items():
        reader = context.get_field_reader(name)
        if reader.field.type.has_string_terms:
            table = get_snapshot_tables(context.snapshot).get_default_field_table(context, name)
            if table is None or reader.is_derived or boost > MAX_BOOST:
                return None
            tables[name] = table
    # A tie breaker of 1 makes the rewritten query flat, which changes its rounding.
    if not tables or query.tie_breaker == 1:
        return None
    if query.mode == "combined_fields":
        weights = compute_combined_weights(context.schema, boosts)
        if len(weights) < len(boosts) or (combined_fields := get_combined_fields(context, weights)) is None:
            return None
    field_groups = (
        [{name: table} for name, table in tables.items()] if query.mode == "best_fields" else [tables]
    )
    encoders = [_WordEncoder(group, boosts, combined_fields) for group in field_groups]
    return MultiMatchEncoder(context, boosts, encoders)


class MultiMatchEncoder:
    """Encodes the queries that have the same options. It owns the memory that their words point to."""

    def __init__(
        self, context: SearchContext, boosts: Mapping[str, float], encoders: list[_WordEncoder]
    ) -> None:
        self._encoders, self._field_count = encoders, len(boosts)
        fields = {name: context.schema.resolve(name)[0] for name in boosts}
        self._point_fields = [field for field in fields.values() if not field.type.has_string_terms]
        self._keyword_fields = [
            name for name, field in fields.items() if field.type.has_string_terms and not field.query_analyzer
        ]
        self._contextual_analyzers = {
            analyzer
            for field in fields.values()
            if (analyzer := field.query_analyzer) and not analyzer.query_analyzer.is_word_by_word
        }

    def encode_query(
        self, context: SearchContext, query: MultiMatchQuery, builder: TreeBuilder
    ) -> Tree | None:
        """Return the tree of `query`, or None if it has to be rewritten."""
        texts, last_word = query.split_words(), query.get_last_word()
        if not self._has_independent_words(
            context, texts, MAX_FUZZY_TERMS if query.fuzziness else _MAX_TERMS
        ):
            return None
        # The prefix must not be a part of a word, nor cover several as that of a keyword does.
        if last_word and (last_word != texts[-1] or (self._keyword_fields and len(texts) > 1)):
            return None
        trees = []
        for encoder in self._encoders:
            if (tree := encoder.encode_words(context, query, texts, last_word, builder)) is None:
                return None
            trees.append(tree)
        phrases = query.iterate_phrases(context.schema, " ".join(texts)) if query.phrase_boost else ()
        return add_optional_trees(
            join_trees(trees, query.tie_breaker),
            [builder.encode_query(context.rewrite(phrase)) for phrase in phrases],  # type: ignore[arg-type]
        )

    def _has_independent_words(self, context: SearchContext, texts: Sequence[str], max_terms: int) -> bool:
        """Return whether `texts` fit in `max_terms`, and each is searched alone and only as terms."""
        if len(texts) * self._field_count > max_terms:
            return False
        if self._point_fields and any(is_valid_value(text, self._point_fields) for text in texts):
            return False
        for analyzer in self._contextual_analyzers:
            if not is_word_by_word(analyzer, texts):
                return False
        for name in self._keyword_fields if len(texts) > 1 else ():
            if has_keyword(context, name, " ".join(texts)):
                return False
        return True


class _WordEncoder:
    """Encodes words that may each match in any of some fields. It caches their terms and fuzzy expansions."""

    def __init__(
        self,
        tables: Mapping[str, FieldTable],
        boosts: Mapping[str, float],
        combined_fields: CombinedFields | None,
    ) -> None:
        self._tables, self._combined_fields = tables, combined_fields
        self._boosts = {name: float(np.float32(boosts[name])) for name in tables}  # as BoostQuery rounds
        self._records = [
            combined_fields.records[name] if combined_fields else self._pack_record(name, 1)
            for name in tables
        ]
        self._analyzers = [table.reader.field.query_analyzer for table in tables.values()]
        self._words = BoundedCache[str, _Word](_MAX_CACHED_BYTES)

    def encode_words(
        self,
        context: SearchContext,
        query: MultiMatchQuery,
        texts: Sequence[str],
        last_word: str,
        builder: TreeBuilder,
    ) -> Tree | None:
        """Return the tree of the words `texts`, or None if the query has to be rewritten.

        `last_word` is empty, or the last of `texts`, which then also matches as a prefix.
        """
        words = []
        for text in texts:
            if (word := self._words.get(text) or self._encode_word(context, query, text)) is None:
                return None
            words.append(word)
        distinct_words = list(dict.fromkeys(words[:-1] if last_word else words))
        if last_word:
            prefixes = [
                builder.encode_query(prefix_query, self._boosts[name])
                for name in self._tables
                for prefix_query in list_prefix_queries(context, name, last_word)
            ]
            if not prefixes:
                return None
            tree, is_dropped = words[-1]
            distinct_words.append(_Word(join_trees([tree, *prefixes] if tree else prefixes, 0), is_dropped))
        counted = [tree for tree, is_dropped in distinct_words if tree and not is_dropped]
        optional = [tree for tree, is_dropped in distinct_words if tree and is_dropped]
        if not counted:
            counted, optional = optional, []
        min_count = count_required_words(query.minimum_should_match, len(counted))
        return add_optional_trees(join_trees(counted, 1, min_count), optional)

    def _encode_word(self, context: SearchContext, query: MultiMatchQuery, text: str) -> _Word | None:
        """Encode a word without whitespace, or return None unless each field has at most one term for it."""
        clauses, alternatives = [], []
        terms_by_analyzer: dict[Analyzer | None, list[str] | None] = {None: [text]}
        for name, record, analyzer in zip(self._tables, self._records, self._analyzers, strict=True):
            if analyzer and analyzer not in terms_by_analyzer:
                terms_by_analyzer[analyzer] = analyzer.query_analyzer.analyze_word(text)
            if (terms := terms_by_analyzer[analyzer]) is None:
                return None
            for term in terms:
                clauses.append(record + encode_term(term) + CLAUSE_TERMINATOR)
                if analyzer and (fuzzy_query := query.create_fuzzy_query(name, term)):
                    alternatives.append(self._encode_expansions(context, fuzzy_query))
        tree, size = None, len(text) + _ENTRY_OVERHEAD_BYTES
        if clauses:
            tree = join_trees([self._join_clauses(clauses, query.tie_breaker), *alternatives], 0)
            size += len(tree.nodes) + len(tree.clauses)
        return self._words.store(text, _Word(tree, len(clauses) < len(self._tables)), size)

    def _join_clauses(self, clauses: Sequence[bytes], tie_breaker: float) -> Tree:
        if self._combined_fields:
            return self._combined_fields.join_clauses(clauses, 1)
        if len(clauses) == 1:
            return create_clause_leaf(clauses[0])
        return create_term_group(BLENDED, clauses, tie_breaker)

    def _encode_expansions(self, context: SearchContext, query: FuzzyQuery) -> Tree:
        reader = self._tables[query.field].reader
        clauses = [
            self._pack_record(query.field, FUZZY_BOOST * max(similarity, 0))
            + encode_term(term)
            + CLAUSE_TERMINATOR
            for term, similarity in context.statistics.get_expansions(reader, query, query.max_expansions)
        ]
        return create_term_group(BLENDED, clauses, 1)

    def _pack_record(self, field: str, factor: float) -> bytes:
        return pack_clause(
            OPTIONAL, BM25_BOOST, self._boosts[field] * factor, self._tables[field].address, 0, 0
        )
