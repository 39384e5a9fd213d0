"""The outer stage of the plan kernel: choosing candidates, and skipping those that are not competitive.

The algorithm is MaxScore (Turtle and Flood, 1995) with block maxima (Ding and Suel, 2011). One clause is the
lead: its documents are the candidates, one block at a time. The other clauses are probed for those candidates
only, and a candidate is dropped once its score cannot reach the minimum competitive score.

In a conjunction, the required clause with the lowest cost is the only lead. In a disjunction, the clauses
lead in descending order of weight, each over the documents that no earlier lead contains, until the sum of
the remaining weights is not competitive. If many clauses remain, the essential ones instead accumulate their
scores over windows of documents. Beside a more frequent required clause, optional clauses lead first, so that
their weights are no part of the bounds of the documents that lack them.

A count is the same traversal, in which each optional clause scores 1, and the minimum competitive score is
the number of them that must match.
"""

import numpy as np

from lucenepy.search.plan.dense_count import count_densely, prefers_dense_count
from lucenepy.search.plan.encoding import KEY_CHUNK_BITS, OPTIONAL, read_clause, read_field, read_header
from lucenepy.search.plan.impacts import compute_min_impact
from lucenepy.search.plan.loading import compute_doc_freq, compute_weights
from lucenepy.search.plan.probing import (
    apply_flag_function,
    collect_candidates,
    compute_score,
    get_norm_tables,
    match_phrase,
    read_inverse_norm,
    score_bm25,
)
from lucenepy.search.plan.state import WINDOW_SIZE, get_scorer, get_segment, get_term, read_term, sort_records
from lucenepy.search.top_k.hit_queue import get_min_competitive_score, get_worst_key, insert_hit
from lucenepy.storage.codec.intrinsics import (
    count_trailing_zeros,
    float_to_bits,
    read_f32,
    read_i64,
    to_int64,
    to_uint64,
    write_f32,
)
from lucenepy.storage.codec.posting_blocks import (
    BLOCK_RECORD_BYTES,
    CURSOR_BYTES,
    advance_shallow,
    find_doc_index,
    get_block,
    get_cursor,
    load_docs,
    load_freqs,
)
from lucenepy.util.arrays import Int64Array, Record
from lucenepy.util.deadline import has_expired
from lucenepy.util.jit import leaf

# Optional clauses lead one after another, without windows, if no more than this many remain,
_MAX_SEQUENTIAL_CLAUSES = 4
_MAX_SEQUENTIAL_PROBES = 3000  # or if the lead's cost times the remaining clause count is at most this
_SELECTIVITY_RATIO = 16  # a required clause with this many times fewer documents leads the optional ones
# A fraction of the maximum score. Bounds are summed in a different order and precision than scores.
_ROUNDING_MARGIN = 1e-6


@leaf
def is_stopped(state: Record) -> bool:
    return bool(state.required_capacity > state.positions_capacity or has_expired(state.deadline))


@leaf
def _rewind_pair(cursors: int, block_table: int) -> None:
    for address in (cursors, cursors + CURSOR_BYTES):
        cursor = get_cursor(address)
        cursor.block = block_table
        cursor.positions_address = cursor.freq_sums_block = 0  # positions are only read forwards


@leaf
def rewind_cursors(state: Record) -> None:
    """Return to the first block. Cursors keep their decoded block, so a rare term is decoded once."""
    for index in range(state.scorer_count):
        scorer = get_scorer(state, index)
        scorer.bound_block = get_term(scorer, to_int64(0)).block_table
        for term_index in range(scorer.term_count):
            term = get_term(scorer, term_index)
            _rewind_pair(term.cursors, term.block_table)
        if scorer.flag_term:
            _rewind_pair(read_term(scorer.flag_term).cursors, read_term(scorer.flag_term).block_table)
        if scorer.break_cursors:
            _rewind_pair(scorer.break_cursors, read_field(read_clause(scorer.clause).field).speech_breaks)


@leaf
def _convert_impact(scorer: Record, impact: np.float32) -> float:
    return np.float64(
        scorer.weight if scorer.is_constant else score_bm25(scorer.weight, impact, np.float32(1))
    )


@leaf
def compute_max_score(scorer: Record, is_required: bool, first_doc: int, last_doc: int) -> float:
    """Return an upper bound on the score from `first_doc` to `last_doc`, or -1 if `scorer` is absent there.

    Successive ranges must ascend.
    """
    address = scorer.bound_block
    while get_block(address).last_doc < first_doc:
        address += BLOCK_RECORD_BYTES
    scorer.bound_block = address
    if get_block(address).base_doc > last_doc:
        return -1.0
    if is_required and get_block(address).last_doc - last_doc > last_doc - first_doc:
        # The block is sparse, as where a filter's run of documents begins or ends.
        cursor = get_cursor(get_term(scorer, to_int64(0)).cursors)
        cursor.block = address
        load_docs(cursor)
        if cursor.docs[to_uint64(find_doc_index(cursor, first_doc))] > last_doc:
            return -1.0
    max_impact = np.float32(0)
    while not scorer.is_constant and get_block(address).base_doc <= last_doc:
        max_impact = max(max_impact, get_block(address).max_impact)
        scorer.bound_block = address
        address += BLOCK_RECORD_BYTES
    return _convert_impact(scorer, max_impact)


@leaf
def _compute_other_max_scores(
    state: Record, lead: int, first_unvisited: int, first_doc: int, last_doc: int
) -> float:
    """Set `max_score` of the required clauses except `lead`, and of the optional ones from `first_unvisited`.

    Return their sum plus the base score, or -inf if a required clause has no postings in the range.
    """
    total = state.base_score
    for index in range(state.prohibited_start):
        is_required = index < state.optional_start
        if index != lead and (is_required or index >= first_unvisited):
            scorer = get_scorer(state, index)
            max_score = compute_max_score(scorer, is_required, first_doc, last_doc)
            if max_score < 0 and is_required:
                return -np.inf
            scorer.max_score = max(max_score, 0.0)
            total += scorer.max_score
    return total  # type: ignore[no-any-return]


@leaf
def loses_all_ties(state: Record, first_doc: int, last_doc: int) -> bool:
    """Return whether all scores are equal, and the queue is full of documents added before a range."""
    min_keys = read_header(state.plan).min_keys
    if not min_keys or state.is_counting or state.queue.size < state.queue.capacity:
        return False
    segment, min_keys = get_segment(state, state.segment), read_i64(min_keys + 8 * state.segment)
    worst_key = get_worst_key(state.queue) - segment.min_key
    first_chunk = max(first_doc - segment.doc_base, 0) >> KEY_CHUNK_BITS
    for chunk in range(first_chunk, ((last_doc - segment.doc_base) >> KEY_CHUNK_BITS) + 1):
        if read_i64(min_keys + 8 * chunk) < worst_key:
            return False
    return True


@leaf
def _collect_block(state: Record, lead: int, address: int) -> None:
    """Collect the competitive documents in the block of `lead` at `address`."""
    scorer, block = get_scorer(state, lead), get_block(address)
    first_doc, last_doc, state.segment = to_int64(block.base_doc), to_int64(block.last_doc), block.segment
    if loses_all_ties(state, first_doc, last_doc):
        return
    bound = _compute_other_max_scores(state, lead, max(lead + 1, state.visited_end), first_doc, last_doc)
    scorer.max_score = _convert_impact(scorer, block.max_impact)
    if bound + scorer.max_score < state.min_competitive_score:
        return
    cursor, count = get_cursor(get_term(scorer, to_int64(0)).cursors), to_int64(block.count)
    cursor.block = address
    load_docs(cursor)
    min_impact = np.float32(compute_min_impact(state.min_competitive_score - bound, scorer.weight))
    # Unless the score can drop candidates, it is cheaper to compute it after the intersection.
    has_other_required = state.optional_start > (lead < state.optional_start)
    is_pending = (
        scorer.term_count > 1
        or scorer.flag_term != 0
        or (has_other_required and not (min_impact or scorer.is_constant))
    )
    if scorer.is_constant or (is_pending and not min_impact):
        score = 0.0 if is_pending else scorer.max_score
        for index in range(count):
            state.docs[index], state.scores[index] = cursor.docs[index], score
    else:
        load_freqs(cursor)
        tables, output_count = get_norm_tables(state, scorer), to_uint64(0)
        for index in range(count):
            doc_id = to_int64(cursor.docs[index])
            impact = np.float32(cursor.freqs[index]) * read_inverse_norm(tables, doc_id)
            state.docs[output_count], state.scores[output_count] = doc_id, impact
            output_count += to_uint64(impact >= min_impact)  # avoids a division per document
        count, weight = to_int64(output_count), np.float32(0) if is_pending else scorer.weight
        for row in range(count):
            state.scores[row] = score_bm25(weight, np.float32(state.scores[row]), np.float32(1))
    if count:
        collect_candidates(state, count, lead, lead + 1, is_pending, bound + scorer.max_score * is_pending)


@leaf
def _rank_blocks(state: Record, lead: int) -> np.float32:
    """Write a bound for each block of `lead` to `state.block_scores`. Return the lowest of the best few."""
    scorer, best_blocks, cutoff = get_scorer(state, lead), state.best_blocks, np.float32(-np.inf)
    address, output = get_term(scorer, to_int64(0)).block_table, state.block_scores
    best_blocks.size = 0
    rewind_cursors(state)
    while get_block(address).count:
        block = get_block(address)
        bound = _convert_impact(scorer, block.max_impact)
        if state.prohibited_start > 1 or state.base_score:
            bound += _compute_other_max_scores(
                state,
                lead,
                max(lead + 1, state.visited_end),
                to_int64(block.base_doc),
                to_int64(block.last_doc),
            )
        write_f32(output, np.float32(bound))
        if np.float32(bound) > cutoff and block.max_impact < np.inf:
            insert_hit(best_blocks, np.float32(bound), to_int64(0), to_int64(0))
            cutoff = get_min_competitive_score(best_blocks)
        address, output = address + BLOCK_RECORD_BYTES, output + 4
    return cutoff


@leaf
def _collect_single_lead(state: Record, lead: int) -> None:
    """Visit the blocks of `lead`. When pruning, the best ones go first, to raise the threshold early."""
    term = get_term(get_scorer(state, lead), to_int64(0))
    is_ranked = (
        not (state.is_counting or read_header(state.plan).min_keys)
        and term.cost > 128 * state.best_blocks.capacity
    )
    cutoff = _rank_blocks(state, lead) if is_ranked else np.float32(0)
    for pass_index in range(1 + is_ranked):
        rewind_cursors(state)
        address, bounds = term.block_table, state.block_scores
        while get_block(address).count:
            if not is_ranked or (
                read_f32(bounds) >= state.min_competitive_score and (read_f32(bounds) < cutoff) == pass_index
            ):
                if is_stopped(state):
                    return
                _collect_block(state, lead, address)
            address, bounds = address + BLOCK_RECORD_BYTES, bounds + 4


@leaf
def _add_to_window(state: Record, scorer: Record, first_doc: int, last_doc: int) -> None:
    cursor, tables = get_cursor(get_term(scorer, to_int64(0)).cursors), get_norm_tables(state, scorer)
    doc_id, is_phrase, has_flags = first_doc, scorer.term_count > 1, scorer.flag_term != 0
    while doc_id <= last_doc and advance_shallow(cursor, doc_id).base_doc <= last_doc:
        block = get_block(cursor.block)
        load_docs(cursor)
        if not scorer.is_constant:
            load_freqs(cursor)
        for index in range(find_doc_index(cursor, doc_id), to_int64(block.count)):
            block_doc = to_int64(cursor.docs[to_uint64(index)])
            if block_doc > last_doc:
                break
            slot, freq = to_uint64(block_doc - first_doc), to_int64(cursor.freqs[to_uint64(index)])
            if is_phrase:
                freq = match_phrase(state, scorer, to_int64(0), block_doc, 0.0)
                if not freq:
                    continue
            state.window_bits[slot >> to_uint64(6)] |= 1 << ((block_doc - first_doc) & 63)
            score = compute_score(scorer, tables, block_doc, freq)
            if has_flags:
                score = apply_flag_function(scorer, to_int64(0), block_doc, freq, score)
            state.window_scores[slot] += score
        doc_id = block.last_doc + 1


@leaf
def _collect_window(state: Record, lead: int, first_doc: int, last_doc: int) -> None:
    """Collect the optional clauses from `lead` on in one window. The essential ones supply candidates."""
    bound = _compute_other_max_scores(state, to_int64(-1), lead, first_doc, last_doc)
    essential_end = lead
    while essential_end < state.prohibited_start and bound >= state.min_competitive_score:
        if is_stopped(state):
            return
        _add_to_window(state, get_scorer(state, essential_end), first_doc, last_doc)
        bound -= get_scorer(state, essential_end).max_score
        essential_end += 1
    output_count = to_uint64(0)
    for word in range(WINDOW_SIZE // 64 if essential_end > lead else 0):
        bits, state.window_bits[word] = state.window_bits[word], 0
        while bits:
            slot = 64 * word + count_trailing_zeros(bits)
            bits &= bits - 1
            score, state.window_scores[to_uint64(slot)] = state.window_scores[to_uint64(slot)], 0.0
            state.docs[output_count], state.scores[output_count] = first_doc + slot, score
            output_count += to_uint64(score + bound >= state.min_competitive_score)
    if output_count:
        collect_candidates(state, to_int64(output_count), lead, essential_end, np.bool_(False), bound)


@leaf
def _collect_windows(state: Record, lead: int) -> None:
    for slot in range(WINDOW_SIZE):
        state.window_scores[slot] = 0.0
    for word in range(WINDOW_SIZE // 64):
        state.window_bits[word] = 0
    rewind_cursors(state)
    for index in range(state.segment_count):
        segment, state.segment = get_segment(state, index), index
        end_doc = segment.doc_base + segment.max_doc
        for first_doc in range(segment.doc_base, end_doc, WINDOW_SIZE):
            last_doc = min(first_doc + WINDOW_SIZE, end_doc) - 1
            if is_stopped(state):
                return
            if not loses_all_ties(state, first_doc, last_doc):
                _collect_window(state, lead, first_doc, last_doc)


@leaf
def _prefers_windows(state: Record, lead: int) -> bool:
    """Return whether windows are faster than further leads."""
    remaining_count, posting_count, probe_count = state.prohibited_start - lead, 0, 0
    for index in range(lead, state.prohibited_start):
        scorer = get_scorer(state, index)
        posting_count += scorer.cost
        probe_count += scorer.cost * (index - state.optional_start)
    if state.is_counting:
        return bool(probe_count > 2 * posting_count)
    return bool(
        remaining_count > _MAX_SEQUENTIAL_CLAUSES
        and get_scorer(state, lead).cost * remaining_count > _MAX_SEQUENTIAL_PROBES
    )


@leaf
def _sort_scorers(state: Record, scorers: Int64Array, by_weight: np.bool_) -> None:
    """Order required clauses by ascending cost, and the others by descending weight or cost."""
    for index in range(state.scorer_count):
        scorer = get_scorer(state, index)
        occur = to_int64(read_clause(scorer.clause).occur)
        key = float_to_bits(scorer.weight) if occur == OPTIONAL and by_weight else scorer.cost
        scorer.sort_key = (occur << 40) + (-key if occur else key)
    sort_records(scorers, to_int64(0), state.scorer_count)


@leaf
def _traverse(state: Record, first_lead: int, max_score_sum: float) -> None:
    """Collect all matches, except those of the optional clauses before `first_lead`."""
    optional_cost = 0
    for index in range(state.optional_start, state.prohibited_start):
        optional_cost += get_scorer(state, index).cost
    state.visited_end = state.optional_start
    if state.optional_start:
        required_cost = get_scorer(state, to_int64(0)).cost
        if state.is_counting:
            max_optional_cost = required_cost if state.min_should_match else 0
        else:
            max_optional_cost = required_cost * (_SELECTIVITY_RATIO if state.min_should_match else 2)
        if optional_cost > max_optional_cost:
            state.is_simple_sum &= state.min_should_match == 0
            _collect_single_lead(state, to_int64(0))
            return
    for lead in range(first_lead, state.prohibited_start - max(state.min_should_match - 1, 0)):
        if max_score_sum < state.min_competitive_score or is_stopped(state):
            return
        state.visited_end = lead
        if _prefers_windows(state, lead):
            _collect_windows(state, lead)
            break
        _collect_single_lead(state, lead)
        max_score_sum -= get_scorer(state, lead).weight
    if not state.min_should_match and max_score_sum >= state.min_competitive_score:
        state.visited_end, state.is_simple_sum = state.prohibited_start, True  # no optional clause matches
        _collect_single_lead(state, to_int64(0))


@leaf
def collect_top_hits(state: Record, scorers: Int64Array, needs_total: bool) -> int:
    """Fill `state.queue`. Return the number of matches if the traversal reveals it, and otherwise -1."""
    header = read_header(state.plan)
    compute_weights(state)
    _sort_scorers(state, scorers, np.bool_(True))
    required_weight = max_score_sum = state.base_score = header.base_score
    required_term_count, has_optional_weight = 0, False
    for index in range(state.prohibited_start):
        scorer = get_scorer(state, index)
        max_score_sum += scorer.weight
        if index < state.optional_start:
            required_weight += scorer.weight
            required_term_count += scorer.term_count
        elif scorer.weight:
            has_optional_weight = True
    # Lucene rounds the sums of the required and of the optional clauses separately.
    is_rounded_twice = required_weight != 0 and has_optional_weight
    state.is_simple_sum = state.min_should_match <= 1 and header.tie_breaker == 1 and not is_rounded_twice
    # Other queries are faster with pruning and a second traversal, which mostly reads doc freqs.
    state.is_counting = needs_total and required_term_count > 1 and not state.min_should_match
    state.rounding_margin = _ROUNDING_MARGIN * max_score_sum
    state.min_competitive_score, state.match_count = -1 - state.rounding_margin, 0
    _traverse(state, state.optional_start, max_score_sum)
    if state.is_counting:
        return to_int64(state.match_count)
    return to_int64(state.queue.size) if state.queue.size < state.queue.capacity else -1


@leaf
def count_matches(state: Record, scorers: Int64Array) -> int:
    header, capacity, first_lead = read_header(state.plan), state.queue.capacity, state.optional_start
    _sort_scorers(state, scorers, np.bool_(False))
    if not state.min_should_match:  # the optional clauses do not affect the count
        for index in range(state.prohibited_start, state.scorer_count):
            scorers[index - state.prohibited_start + state.optional_start] = scorers[index]
        state.scorer_count -= state.prohibited_start - state.optional_start
        state.prohibited_start = state.optional_start
    for index in range(state.scorer_count):
        scorer = get_scorer(state, index)
        scorer.weight, scorer.is_constant, scorer.flag_term = index >= state.optional_start, True, 0
    state.is_counting, state.base_score, state.match_count = True, 0.0, 0
    state.min_competitive_score = state.min_should_match - 0.5
    if state.scorer_count > 1 and prefers_dense_count(state):
        rewind_cursors(state)
        return count_densely(state)
    scorer = get_scorer(state, to_int64(0))
    if (
        scorer.term_count == 1
        and state.optional_start + state.min_should_match == 1
        and state.scorer_count == state.prohibited_start
        and not (header.filter_bits or header.filter_ranges)
    ):  # every document of the most frequent term matches
        state.match_count, first_lead = compute_doc_freq(state, scorer, get_term(scorer, to_int64(0))), 1
        if state.scorer_count == 1:
            return to_int64(state.match_count)
    state.queue.capacity = 0
    _traverse(state, first_lead, np.float64(state.prohibited_start - first_lead))
    state.queue.capacity = capacity
    return to_int64(state.match_count)
