"""Running a MultiMatchQuery or CombinedFieldQuery in the tree kernel."""

from typing import cast

from lucenepy.search.context import SearchContext
from lucenepy.search.plan.encoding import PLAN_TERMINATOR, pack_header
from lucenepy.search.plan.tables import get_snapshot_tables
from lucenepy.search.queries.boolean import BooleanQuery, Clause, FilteredQuery
from lucenepy.search.queries.combined_field import CombinedFieldQuery
from lucenepy.search.query import Query
from lucenepy.search.search_box.bounds import choose_range_bits
from lucenepy.search.search_box.encoding import ensure_group_root
from lucenepy.search.search_box.kernel import run_tree
from lucenepy.search.search_box.multi_match import MultiMatchQuery
from lucenepy.search.search_box.tree_builder import TreeBuilder, UnsupportedQueryError
from lucenepy.search.search_box.word_encoder import get_multi_match_encoder
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.storage.codec.postings_union import to_bit_set
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.deadline import check_deadline, get_deadline


def collect_grouped_query(context: SearchContext, query: Query, k: int) -> TopDocs | None:
    """Return the `k` best matches of `query`, or None unless it is a search-box query that has a tree."""
    query, filters = _split_filters(query)
    if not (k and _is_search_box_query(query)) or context.scoring_model.normalizes_queries:
        return None
    builder, tree = TreeBuilder(context), None
    try:
        if type(query) is MultiMatchQuery and (encoder := get_multi_match_encoder(context, query)):
            tree = encoder.encode_query(context, query, builder)
        nodes, clauses = ensure_group_root(tree or builder.encode_query(cast(Query, context.rewrite(query))))
    except UnsupportedQueryError:
        return None
    tables, filter_address = get_snapshot_tables(context.snapshot), 0
    if filters:
        doc_ids = context.without_scores().create_weight(BooleanQuery.from_clauses(filters)).matches()
        bits = to_bit_set(doc_ids, context.max_doc)
        filter_address = get_array_address(bits)
    header = pack_header(
        0, False, 1.0, 0.0, get_array_address(tables.min_key_addresses), filter_address, 0, 0
    )
    top_docs = run_tree(
        header + clauses + PLAN_TERMINATOR,
        nodes,
        tables.segments_address,
        tables.segment_count,
        context.max_doc,
        choose_range_bits(context.max_doc),
        k,
        get_deadline(),
    )
    check_deadline()
    return top_docs


def _split_filters(query: Query) -> tuple[Query, list[Clause]]:
    """Return the only scoring clause of `query` and its other clauses, or else `query` and no clauses."""
    filters: list[Clause] = []
    while (type(query) is BooleanQuery or type(query) is FilteredQuery) and not query.minimum_should_match:
        if (
            len(query.clauses) < 2
            or query.clauses[0][0] != "must"
            or len(query.get_clauses("must", "should")) > 1
        ):
            break
        filters += query.clauses[1:]
        query = query.clauses[0][1]
    return query, filters


def _is_search_box_query(query: Query) -> bool:
    if type(query) is BooleanQuery and query.clauses:
        query = query.clauses[0][1]
    return type(query) is MultiMatchQuery or type(query) is CombinedFieldQuery
