"""Lucene's analysis, queries, scores and explanations for Python, on a Tantivy index."""

# The imports are lazy because Numba is slow to import.
lazy from lucenepy.analysis.analyzer import Analyzer
lazy from lucenepy.analysis.annotated_text import AnnotatedText
lazy from lucenepy.analysis.dialogue.detector import dialogue_spans
lazy from lucenepy.analysis.dialogue.html_views import shade_dialogue
lazy from lucenepy.analysis.speakers.attribution import Quotation, find_quotations
lazy from lucenepy.analysis.text_batch import TextBatch
lazy from lucenepy.analysis.token import Token, type_id
lazy from lucenepy.analysis.token_batch import TokenBatch
lazy from lucenepy.cluster.searcher import ClusterSearcher
lazy from lucenepy.cluster.shard_builder import BuildReport, build_shards
lazy from lucenepy.convert.conversion import Conversion
lazy from lucenepy.convert.elasticsearch import convert_elasticsearch
lazy from lucenepy.convert.files import convert_file
lazy from lucenepy.convert.solr import convert_solr
lazy from lucenepy.corpus.corpus import Corpus
lazy from lucenepy.corpus.document_text import DocumentText
lazy from lucenepy.corpus.rows import Collocate, Keyword, Ngram, OccurrenceCount, TokenCount
lazy from lucenepy.corpus.sections import Section
lazy from lucenepy.corpus.table import StatisticsTable
lazy from lucenepy.corpus.term_matrix import TermMatrix
lazy from lucenepy.document.geo import GeoPoint
lazy from lucenepy.document.stored_document import StoredDocument
lazy from lucenepy.errors import (
    ArgumentError,
    ClosedError,
    ClusterError,
    ConfigError,
    CorruptIndexError,
    DocumentError,
    IndexExistsError,
    IndexFormatError,
    IndexNotFoundError,
    LimitError,
    LockError,
    LucenepyError,
    MissingExtraError,
    MissingShardError,
    NotFoundError,
    PluginError,
    QueryError,
    QuerySyntaxError,
    SearchTimeoutError,
    SourceError,
    StorageError,
)
lazy from lucenepy.index.index import Index
lazy from lucenepy.index.maintenance.backup import backup_index
lazy from lucenepy.index.maintenance.check import CheckReport, check_index
lazy from lucenepy.index.maintenance.info import IndexInfo, index_info
lazy from lucenepy.index.maintenance.reindex import reindex
lazy from lucenepy.index.multi_searcher import MultiSearcher
lazy from lucenepy.index.writing.writer import IndexWriter
lazy from lucenepy.matrix.delta import DeltaModel
lazy from lucenepy.matrix.heat_map import heat_map
lazy from lucenepy.matrix.models import BM25Model, TfIdfModel
lazy from lucenepy.matrix.vector_model import Neighbour
lazy from lucenepy.reader.field_reader import FieldReader, TermPostings
lazy from lucenepy.registry import (
    Lines,
    Range,
    RuleError,
    Words,
    annotator,
    char_filter,
    column_filter,
    hookimpl,
    register,
    similarity_model,
    stream_filter,
    term_filter,
    tokenizer,
    unregister,
)
lazy from lucenepy.registry.component import embedder, file_reader
lazy from lucenepy.search.annotations.speakers import Speaker, list_speakers
lazy from lucenepy.search.collectors import (
    Collector,
    Matches,
    PositiveScoresOnlyCollector,
    TopScoreDocCollector,
)
lazy from lucenepy.search.concordance import Concordance, ConcordanceLine
lazy from lucenepy.search.constant_score_weight import ConstantScoreWeight
lazy from lucenepy.search.context import SearchContext
lazy from lucenepy.search.facets.dimensions import PathFacet, RangeFacet
lazy from lucenepy.search.facets.drill_sideways import build_facet_filters
lazy from lucenepy.search.field_statistics import FieldStatistics
lazy from lucenepy.search.grouping.groups import Group, Groups
lazy from lucenepy.search.highlight.snippet import Snippet
lazy from lucenepy.search.hits import Hit, Hits
lazy from lucenepy.search.intervals.sources import Intervals, IntervalsSource
lazy from lucenepy.search.parser.escaping import escape
lazy from lucenepy.search.parser.parse import parse_query
lazy from lucenepy.search.parser.simple import SimpleQueryParser
lazy from lucenepy.search.positional.payload_functions import (
    AveragePayloadFunction,
    MaxPayloadFunction,
    MinPayloadFunction,
    PayloadFunction,
    SumPayloadFunction,
)
lazy from lucenepy.search.protocol import SupportsSearch
lazy from lucenepy.search.queries import Query
lazy from lucenepy.search.queries.annotation import AnnotationQuery
lazy from lucenepy.search.queries.boolean import BooleanQuery
lazy from lucenepy.search.queries.boost import BoostQuery
lazy from lucenepy.search.queries.combined_field import CombinedFieldQuery
lazy from lucenepy.search.queries.constant_score import ConstantScoreQuery
lazy from lucenepy.search.queries.decay import DecayQuery
lazy from lucenepy.search.queries.dismax import DisjunctionMaxQuery
lazy from lucenepy.search.queries.function_score import FunctionScoreQuery
lazy from lucenepy.search.queries.fusion import ReciprocalRankFusionQuery, WeightedSumFusionQuery
lazy from lucenepy.search.queries.fuzzy import FuzzyQuery
lazy from lucenepy.search.queries.geo import LatLonPointBoxQuery, LatLonPointDistanceQuery
lazy from lucenepy.search.queries.interval import IntervalQuery
lazy from lucenepy.search.queries.match_all import FieldExistsQuery, MatchAllDocsQuery, MatchNoDocsQuery
lazy from lucenepy.search.queries.more_like_this import MoreLikeThisQuery
lazy from lucenepy.search.queries.multi_term import (
    PrefixQuery,
    RegexpQuery,
    TermInSetQuery,
    TermRangeQuery,
    WildcardQuery,
)
lazy from lucenepy.search.queries.payloads import PayloadScoreQuery, PayloadTermQuery, SpanPayloadCheckQuery
lazy from lucenepy.search.queries.phrase import MultiPhraseQuery, PhraseQuery
lazy from lucenepy.search.queries.point_range import PointRangeQuery
lazy from lucenepy.search.queries.span_containment import SpanContainingQuery, SpanWithinQuery
lazy from lucenepy.search.queries.span_masking import FieldMaskingSpanQuery
lazy from lucenepy.search.queries.span_multi_term import SpanMultiTermQueryWrapper
lazy from lucenepy.search.queries.spans import (
    SpanFirstQuery,
    SpanNearQuery,
    SpanNotQuery,
    SpanOrQuery,
    SpanPositionRangeQuery,
    SpanQuery,
    SpanTermQuery,
)
lazy from lucenepy.search.queries.spoken_share import by_spoken_share
lazy from lucenepy.search.queries.synonym import SynonymQuery
lazy from lucenepy.search.queries.term import TermQuery
lazy from lucenepy.search.queries.vectors import FloatVectorSimilarityQuery, KnnFloatVectorQuery
lazy from lucenepy.search.queries.wildcard_phrase import WildcardPhraseQuery
lazy from lucenepy.search.search_box.multi_match import MultiMatchQuery
lazy from lucenepy.search.searcher import Posting, Searcher
lazy from lucenepy.search.suggest import Completion, Suggestion
lazy from lucenepy.search.weight import Weight
lazy from lucenepy.similarity.axiomatic import (
    AxiomaticF1EXP,
    AxiomaticF1LOG,
    AxiomaticF2EXP,
    AxiomaticF2LOG,
    AxiomaticF3EXP,
    AxiomaticF3LOG,
)
lazy from lucenepy.similarity.base import CollectionStatistics, Scorer, Similarity, TermStatistics
lazy from lucenepy.similarity.bm25 import BM25Similarity
lazy from lucenepy.similarity.classic import BooleanSimilarity, ClassicSimilarity
lazy from lucenepy.similarity.dfi import (
    DFISimilarity,
    IndependenceChiSquared,
    IndependenceSaturated,
    IndependenceStandardized,
)
lazy from lucenepy.similarity.dfr import (
    AfterEffectB,
    AfterEffectL,
    BasicModelG,
    BasicModelIF,
    BasicModelIn,
    BasicModelIne,
    DFRSimilarity,
)
lazy from lucenepy.similarity.explanation import Explanation
lazy from lucenepy.similarity.formula import BasicStats, SimilarityBase
lazy from lucenepy.similarity.function import FunctionSimilarity
lazy from lucenepy.similarity.ib import DistributionLL, DistributionSPL, IBSimilarity, LambdaDF, LambdaTTF
lazy from lucenepy.similarity.indri import IndriDirichletSimilarity
lazy from lucenepy.similarity.language_models import LMDirichletSimilarity, LMJelinekMercerSimilarity
lazy from lucenepy.similarity.legacy import DefaultSimilarity, DialogueAwareSimilarity
lazy from lucenepy.similarity.multi import MultiSimilarity
lazy from lucenepy.similarity.normalization import (
    NoNormalization,
    NormalizationH1,
    NormalizationH2,
    NormalizationH3,
    NormalizationZ,
)
lazy from lucenepy.similarity.per_field import PerFieldSimilarityWrapper
lazy from lucenepy.similarity.raw_tf import RawTFSimilarity
lazy from lucenepy.similarity.stable_tfl import StableTflSimilarity
lazy from lucenepy.sources.chunks import Chunk, split_chunks
lazy from lucenepy.sources.context import ReadContext
lazy from lucenepy.sources.document_reader import read_documents
lazy from lucenepy.sources.fields import config_for_files
lazy from lucenepy.sources.records import Book, Notice
lazy from lucenepy.sources.sync import index_files
lazy from lucenepy.sources.sync_report import SyncReport
lazy from lucenepy.sources.trec import read_queries, trec_run

__all__ = [
    "AfterEffectB",
    "AfterEffectL",
    "Analyzer",
    "AnnotatedText",
    "AnnotationQuery",
    "ArgumentError",
    "AveragePayloadFunction",
    "AxiomaticF1EXP",
    "AxiomaticF1LOG",
    "AxiomaticF2EXP",
    "AxiomaticF2LOG",
    "AxiomaticF3EXP",
    "AxiomaticF3LOG",
    "BM25Model",
    "BM25Similarity",
    "BasicModelG",
    "BasicModelIF",
    "BasicModelIn",
    "BasicModelIne",
    "BasicStats",
    "Book",
    "BooleanQuery",
    "BooleanSimilarity",
    "BoostQuery",
    "BuildReport",
    "CheckReport",
    "Chunk",
    "ClassicSimilarity",
    "ClosedError",
    "ClusterError",
    "ClusterSearcher",
    "CollectionStatistics",
    "Collector",
    "Collocate",
    "CombinedFieldQuery",
    "Completion",
    "Concordance",
    "ConcordanceLine",
    "ConfigError",
    "ConstantScoreQuery",
    "ConstantScoreWeight",
    "Conversion",
    "Corpus",
    "CorruptIndexError",
    "DFISimilarity",
    "DFRSimilarity",
    "DecayQuery",
    "DefaultSimilarity",
    "DeltaModel",
    "DialogueAwareSimilarity",
    "DisjunctionMaxQuery",
    "DistributionLL",
    "DistributionSPL",
    "DocumentError",
    "DocumentText",
    "Explanation",
    "FieldExistsQuery",
    "FieldMaskingSpanQuery",
    "FieldReader",
    "FieldStatistics",
    "FloatVectorSimilarityQuery",
    "FunctionScoreQuery",
    "FunctionSimilarity",
    "FuzzyQuery",
    "GeoPoint",
    "Group",
    "Groups",
    "Hit",
    "Hits",
    "IBSimilarity",
    "IndependenceChiSquared",
    "IndependenceSaturated",
    "IndependenceStandardized",
    "Index",
    "IndexExistsError",
    "IndexFormatError",
    "IndexInfo",
    "IndexNotFoundError",
    "IndexWriter",
    "IndriDirichletSimilarity",
    "IntervalQuery",
    "Intervals",
    "IntervalsSource",
    "Keyword",
    "KnnFloatVectorQuery",
    "LMDirichletSimilarity",
    "LMJelinekMercerSimilarity",
    "LambdaDF",
    "LambdaTTF",
    "LatLonPointBoxQuery",
    "LatLonPointDistanceQuery",
    "LimitError",
    "Lines",
    "LockError",
    "LucenepyError",
    "MatchAllDocsQuery",
    "MatchNoDocsQuery",
    "Matches",
    "MaxPayloadFunction",
    "MinPayloadFunction",
    "MissingExtraError",
    "MissingShardError",
    "MoreLikeThisQuery",
    "MultiMatchQuery",
    "MultiPhraseQuery",
    "MultiSearcher",
    "MultiSimilarity",
    "Neighbour",
    "Ngram",
    "NoNormalization",
    "NormalizationH1",
    "NormalizationH2",
    "NormalizationH3",
    "NormalizationZ",
    "NotFoundError",
    "Notice",
    "OccurrenceCount",
    "PathFacet",
    "PayloadFunction",
    "PayloadScoreQuery",
    "PayloadTermQuery",
    "PerFieldSimilarityWrapper",
    "PhraseQuery",
    "PluginError",
    "PointRangeQuery",
    "PositiveScoresOnlyCollector",
    "Posting",
    "PrefixQuery",
    "Query",
    "QueryError",
    "QuerySyntaxError",
    "Quotation",
    "Range",
    "RangeFacet",
    "RawTFSimilarity",
    "ReadContext",
    "ReciprocalRankFusionQuery",
    "RegexpQuery",
    "RuleError",
    "Scorer",
    "SearchContext",
    "SearchTimeoutError",
    "Searcher",
    "Section",
    "Similarity",
    "SimilarityBase",
    "SimpleQueryParser",
    "Snippet",
    "SourceError",
    "SpanContainingQuery",
    "SpanFirstQuery",
    "SpanMultiTermQueryWrapper",
    "SpanNearQuery",
    "SpanNotQuery",
    "SpanOrQuery",
    "SpanPayloadCheckQuery",
    "SpanPositionRangeQuery",
    "SpanQuery",
    "SpanTermQuery",
    "SpanWithinQuery",
    "Speaker",
    "StableTflSimilarity",
    "StatisticsTable",
    "StorageError",
    "StoredDocument",
    "Suggestion",
    "SumPayloadFunction",
    "SupportsSearch",
    "SyncReport",
    "SynonymQuery",
    "TermInSetQuery",
    "TermMatrix",
    "TermPostings",
    "TermQuery",
    "TermRangeQuery",
    "TermStatistics",
    "TextBatch",
    "TfIdfModel",
    "Token",
    "TokenBatch",
    "TokenCount",
    "TopScoreDocCollector",
    "Weight",
    "WeightedSumFusionQuery",
    "WildcardPhraseQuery",
    "WildcardQuery",
    "Words",
    "annotator",
    "backup_index",
    "build_facet_filters",
    "build_shards",
    "by_spoken_share",
    "char_filter",
    "check_index",
    "column_filter",
    "config_for_files",
    "convert_elasticsearch",
    "convert_file",
    "convert_solr",
    "dialogue_spans",
    "embedder",
    "escape",
    "file_reader",
    "find_quotations",
    "heat_map",
    "hookimpl",
    "index_files",
    "index_info",
    "list_speakers",
    "parse_query",
    "read_documents",
    "read_queries",
    "register",
    "reindex",
    "shade_dialogue",
    "similarity_model",
    "split_chunks",
    "stream_filter",
    "term_filter",
    "tokenizer",
    "trec_run",
    "type_id",
    "unregister",
]
