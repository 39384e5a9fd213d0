"""SearchContext: the commit, schema, similarity and statistics that a query runs against."""

import copy
from collections.abc import Sequence
from typing import Any, Protocol, Self, cast

import numpy as np

from lucenepy.document.schema import Schema
from lucenepy.document.subfields import Subfield
from lucenepy.reader.complement import ComplementReader
from lucenepy.reader.field_reader import FieldReader, TermPostings
from lucenepy.search.lucene4.model import Lucene4ScoringModel
from lucenepy.search.scoring_model import DEFAULT_SCORING_MODEL, ScoringModel
from lucenepy.search.statistics import LOCAL_STATISTICS, StatisticsProvider, TopDocsCache
from lucenepy.search.weight import Weight, make_single_doc_array
from lucenepy.similarity.base import CollectionStatistics, Norms, Scorer, Similarity, TermStatistics
from lucenepy.similarity.checked import CheckedScorer
from lucenepy.similarity.explanation import Explanation
from lucenepy.similarity.legacy import DefaultSimilarity
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.arrays import DocIds, Float32Array
from lucenepy.util.deadline import check_deadline


class _ZeroScorer(Scorer):
    monotonic = True

    def score(self, freqs: Float32Array, norms: Norms) -> Float32Array:
        return np.zeros(len(freqs), np.float32)


_ZERO_SCORER = _ZeroScorer()


class SupportsWeight(Protocol):
    """The part of Query that a context calls. Query depends on the context, and not the reverse."""

    def rewrite(self, context: SearchContext) -> SupportsWeight: ...

    def create_weight(self, context: SearchContext, boost: float) -> Weight: ...


class SearchContext:
    """What a query runs against. Searchers create it, and pass it to `rewrite` and `create_weight`.

    Attributes:
        schema: The index's fields.
        similarity: The similarity of this search.
        max_doc: An exclusive upper bound on doc ids. Deleted documents have ids too.
        needs_scores: False if only the matches are used, as for a filter or a count.
    """

    prefilters: tuple[Any, ...] = ()  # the queries of the search's `filter`; see PrefilteredQuery

    def __init__(
        self,
        snapshot: Snapshot,
        schema: Schema,
        similarity: Similarity,
        statistics: StatisticsProvider = LOCAL_STATISTICS,
        needs_scores: bool = True,
    ) -> None:
        self.snapshot, self.schema, self.similarity = snapshot, schema, similarity
        self.statistics = statistics  # on a cluster, it covers all shards
        self.needs_scores = needs_scores
        self.scoring_model = (
            Lucene4ScoringModel(cast(DefaultSimilarity, similarity))
            if similarity.is_legacy
            else DEFAULT_SCORING_MODEL
        )
        self.max_doc = snapshot.max_doc
        self.identity = object()  # a cache key; the context itself would keep the files mapped
        self._unscored_context: SearchContext | None = None

    def __copy__(self) -> Self:
        context = object.__new__(type(self))  # several times faster than the default, which pickles
        vars(context).update(vars(self))
        return context

    def without_scores(self) -> SearchContext:
        """Return the context for clauses that only filter, in which `needs_scores` is False."""
        if not self.needs_scores:
            return self
        if self._unscored_context is None:
            self._unscored_context = SearchContext(
                self.snapshot, self.schema, self.similarity, self.statistics, False
            )
        return self._unscored_context

    def with_scores(self) -> SearchContext:
        """Return a context in which `needs_scores` is True. For built-in queries only."""
        if self.needs_scores:
            return self
        context = copy.copy(self)
        context.needs_scores, context.identity = True, object()
        return context

    def with_prefilters(self, prefilters: tuple[Any, ...]) -> SearchContext:
        """Return a copy that has these `prefilters`. For built-in queries only."""
        context = copy.copy(self)
        context.prefilters = prefilters
        return context

    def with_top_docs_cache(self) -> SearchContext:
        """Return a copy for one search that selects each top k once. A shard of a cluster already does."""
        if self.statistics is not LOCAL_STATISTICS:
            return self
        unscored_context = copy.copy(self.without_scores())
        context = copy.copy(self)
        context.statistics = unscored_context.statistics = TopDocsCache()
        context._unscored_context = unscored_context
        return context

    def get_field_reader(self, name: str) -> FieldReader:
        """Return the reader of a field or subfield, such as `body` or `body.dialogue`.

        Raises:
            QueryError: If the index has no field called `name`.
        """
        reader: FieldReader | None = self.snapshot.cache.get(name) if isinstance(name, str) else None
        if reader is None:
            field, subfield = self.schema.resolve(name)
            if field.pattern and field.pattern != field.name:  # unused names share one empty reader
                return self.get_field_reader(field.pattern + name.removeprefix(field.name))
            if subfield and subfield.is_complement:
                reader = ComplementReader(self.snapshot, name, field, subfield)
            else:
                reader = FieldReader(self.snapshot, name, field, subfield)
            self.snapshot.cache_value(name, reader)
        return reader

    def get_subfield_postings(
        self, reader: FieldReader, subfield: Subfield, term: str
    ) -> TermPostings | None:
        """Return the postings of `term` in `subfield` of `reader`, or None if there can be none."""
        if reader.subfield:
            return reader.get_postings(term) if reader.subfield == subfield else None
        name = f"{reader.name}.{subfield.name}"
        return self.get_field_reader(name).get_postings(term) if name in reader.field.subfields else None

    def rewrite(self, query: SupportsWeight) -> SupportsWeight:
        """Rewrite `query` until it no longer changes, and return the result."""
        while (rewritten := query.rewrite(self)) is not query:
            check_deadline()
            query = rewritten
        return query

    def create_weight(self, query: SupportsWeight) -> Weight:
        """Rewrite a top-level query and return its weight.

        For a nested query, call its own `create_weight(context, boost)` instead.
        """
        return self.create_rewritten_weight(self.rewrite(query))

    def create_rewritten_weight(self, rewritten: SupportsWeight) -> Weight:
        """Return the weight of a top-level query that is a result of `rewrite`."""
        if not (self.scoring_model.normalizes_queries and self.needs_scores):
            return rewritten.create_weight(self, 1.0)
        model = self.scoring_model.create_query_model()
        weight = rewritten.create_weight(self.with_scoring_model(model), 1.0)
        model.normalize_weights()
        return weight

    def with_scoring_model(self, model: ScoringModel) -> SearchContext:
        """Return a copy that uses `model`. For built-in weights only."""
        context = SearchContext(self.snapshot, self.schema, self.similarity, self.statistics)
        context.scoring_model = model
        return context

    def get_term_statistics(self, reader: FieldReader, term: str) -> TermStatistics:
        """Return the statistics of `term` in the field of `reader`, over all shards.

        The counts are 0 if `needs_scores` is False.
        """
        if not self.needs_scores:
            return TermStatistics(term, 0, 0)
        return self.statistics.get_term_statistics(
            reader, term, self.similarity.get_field_similarity(reader.name).needs_total_term_freq
        )

    def create_scorer(
        self,
        reader: FieldReader,
        boost: float,
        terms: Sequence[TermStatistics],
        collection: CollectionStatistics | None = None,
    ) -> Scorer:
        """Return the similarity's scorer for one term, or for the terms of a phrase together.

        Args:
            reader: The field being searched.
            boost: A factor for all scores.
            terms: Results of `get_term_statistics`. Terms that occur nowhere are ignored.
            collection: Statistics to use instead of the field's, such as those of several fields together.
        """
        if not self.scoring_model.normalizes_queries:
            terms = [term for term in terms if term.doc_freq]
        if not (self.needs_scores and terms):
            return _ZERO_SCORER
        collection = collection or self.statistics.get_collection_statistics(reader)
        similarity = self.similarity.get_field_similarity(collection.field)
        scorer = similarity.scorer(boost, collection, terms)
        if getattr(scorer, "bm25_parameters", None) or self.scoring_model.register_scorer(scorer):
            return scorer
        is_built_in = type(similarity).__module__.startswith("lucenepy.")
        return scorer if is_built_in else CheckedScorer(scorer, similarity.name)

    def get_norms(self, reader: FieldReader) -> Norms:
        """Return the norms of the field of `reader`, indexed by doc id, for `Scorer.score`."""
        return reader.get_norms(self.similarity.get_field_similarity(reader.name))

    def read_norms(self, reader: FieldReader, doc_ids: DocIds) -> Norms:
        """Return `get_norms(reader)[doc_ids]`, without building an array of all documents."""
        similarity = self.similarity.get_field_similarity(reader.name)
        return reader.get_norms_column(similarity).take(doc_ids, np.uint8)

    def get_doc_number(self, doc_id: int) -> int:
        """Return a document's number: the count of live documents that were added before it."""
        return self.statistics.doc_number_base + self.snapshot.insertion_order.get_doc_number(doc_id)

    def explain_score(
        self, query: object, reader: FieldReader, scorer: Scorer, doc_id: int, freq: Explanation
    ) -> Explanation:
        """Explain the score of a matching document, as Lucene does for a term, phrase or span.

        Args:
            query: The query to name in the description.
            reader: The field being searched.
            scorer: The result of `create_scorer`.
            doc_id: The matching document.
            freq: The frequency that was scored.
        """
        return self.scoring_model.explanation_format.explain_score(
            str(query),
            self.similarity.name,
            scorer,
            self.get_doc_number(doc_id),
            freq,
            self.read_norms(reader, make_single_doc_array(doc_id)).item(),
        )
