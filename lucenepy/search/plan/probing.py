"""The inner stage of the plan kernel: applying a plan's clauses to a batch of candidates of one segment."""

import numpy as np

from lucenepy.reader.doc_values_kernels import VALUES, has_value_in_range
from lucenepy.search.plan.encoding import (
    AVERAGE_FLAG,
    FLAG_FUNCTION_MASK,
    MIN_FLAG,
    OPTIONAL,
    PROHIBITED,
    REQUIRED,
    read_clause,
    read_field,
    read_header,
)
from lucenepy.search.plan.state import (
    SLOT_COUNT,
    get_field_segment,
    get_scorer,
    get_segment,
    get_term,
    read_term,
)
from lucenepy.search.positional.exact_phrase_kernel import POSITION_PADDING, retain_phrase_starts
from lucenepy.search.top_k.hit_queue import get_min_competitive_score, insert_hit
from lucenepy.similarity.bm25 import compute_bm25
from lucenepy.storage.codec.insertion_order import is_live, read_insertion_key
from lucenepy.storage.codec.intrinsics import (
    make_record_reader,
    read_f32,
    read_i64,
    read_u8,
    to_int64,
    to_uint64,
)
from lucenepy.storage.codec.posting_blocks import (
    CURSOR_BYTES,
    DOCS_PER_BLOCK,
    NO_MORE_DOCS,
    advance_exact,
    advance_shallow,
    copy_positions,
    find_doc_index,
    get_block,
    get_cursor,
    load_docs,
    load_freqs,
    read_freq,
)
from lucenepy.util.arrays import Record
from lucenepy.util.deadline import has_expired
from lucenepy.util.jit import leaf

type NormTables = tuple[int, int]  # the addresses of the norms by doc id, and of their inverses

_MIN_DENSE_CANDIDATES = 16  # with this many in a block, a table of its doc ids is faster than searching it
_MAX_RANDOM_FREQS = 8  # up to this many frequencies are read individually, instead of unpacking their block

_read_int32_array = make_record_reader(np.dtype([("values", np.int32, 1 << 28)]))  # of any length
_read_values, _VALUES_SIZE = make_record_reader(VALUES), VALUES.itemsize
score_bm25 = leaf(compute_bm25)


@leaf
def get_norm_tables(state: Record, scorer: Record) -> NormTables:
    return get_field_segment(scorer, state.segment).norms, read_field(
        read_clause(scorer.clause).field
    ).inverse_norms


@leaf
def read_inverse_norm(tables: NormTables, doc_id: int) -> np.float32:
    return read_f32(tables[1] + 4 * read_u8(tables[0] + doc_id))


@leaf
def compute_score(scorer: Record, tables: NormTables, doc_id: int, freq: int) -> float:
    if scorer.is_constant:
        return np.float64(scorer.weight)
    return np.float64(score_bm25(scorer.weight, np.float32(freq), read_inverse_norm(tables, doc_id)))


@leaf
def apply_flag_function(scorer: Record, cursor_offset: int, doc_id: int, freq: int, score: float) -> float:
    """Multiply `score` by the clause's function of the flags of its term's `freq` occurrences in `doc_id`."""
    cursor = get_cursor(read_term(scorer.flag_term).cursors + cursor_offset)
    index = advance_exact(cursor, doc_id)
    if index < 0:
        return 0.0
    function, flag_count = read_clause(scorer.clause).scoring & FLAG_FUNCTION_MASK, read_freq(cursor, index)
    if function == AVERAGE_FLAG:
        return np.float64(np.float32(flag_count) / np.float32(freq) * np.float32(score))
    return 0.0 if function == MIN_FLAG and flag_count < freq else score


@leaf
def _count_unbroken_matches(
    state: Record, cursor: Record, doc_id: int, match_count: int, offset: int, last_offset: int
) -> int:
    """Count the matches without a speech break. `state.positions` locates their term at `offset`."""
    index = advance_exact(cursor, doc_id)
    if index < 0:
        return match_count
    state.required_capacity = max(state.required_capacity, match_count + read_freq(cursor, index))
    if state.required_capacity > state.positions_capacity:
        return 0
    positions = _read_int32_array(state.positions).values
    row, end, unbroken_count = match_count, copy_positions(cursor, index, positions, match_count), 0
    for match in range(match_count):
        start = positions[match] - offset
        while row < end and positions[row] <= start:
            row += 1
        unbroken_count += row == end or positions[row] > start + last_offset
    return unbroken_count


@leaf
def match_phrase(state: Record, scorer: Record, cursor_offset: int, doc_id: int, min_score: float) -> int:
    """Return the frequency of a phrase in `doc_id`, or 0 if it cannot score `min_score`.

    A phrase is at most as frequent as any of its terms, which can exclude it before any position is decoded.
    """
    anchor_index, min_freq, max_freq = 0, 1 << 62, 0
    for index in range(scorer.term_count):
        term = get_term(scorer, index)
        cursor = get_cursor(term.cursors + cursor_offset)
        term.index = advance_exact(cursor, doc_id)
        if term.index < 0:
            return 0
        freq = read_freq(cursor, term.index)
        max_freq = max(max_freq, freq)
        if freq < min_freq:
            anchor_index, min_freq = index, freq
            if (
                min_score > 0
                and compute_score(scorer, get_norm_tables(state, scorer), doc_id, freq) < min_score
            ):
                return 0
    state.required_capacity = max(state.required_capacity, min_freq + max_freq + POSITION_PADDING)
    if state.required_capacity > state.positions_capacity or (max_freq > 64 and has_expired(state.deadline)):
        return 0
    positions, anchor = _read_int32_array(state.positions).values, get_term(scorer, anchor_index)
    match_count = copy_positions(
        get_cursor(anchor.cursors + cursor_offset), anchor.index, positions, to_int64(0)
    )
    for index in range(scorer.term_count):
        if index != anchor_index and match_count:
            term = get_term(scorer, index)
            cursor = get_cursor(term.cursors + cursor_offset)
            match_count = retain_phrase_starts(
                cursor, term.index, term.offset - anchor.offset, positions, match_count
            )
    if match_count and scorer.break_cursors:
        cursor = get_cursor(scorer.break_cursors + cursor_offset)
        return _count_unbroken_matches(state, cursor, doc_id, match_count, anchor.offset, scorer.last_offset)
    return match_count


@leaf
def find_hits(state: Record, cursor: Record, row: int, candidate_count: int) -> tuple[int, int]:
    """List in `state.hit_rows` the candidates from `row` on that the current block of `cursor` contains.

    Returns the first row after the block, and the number of hits. A miss is written too, and overwritten.
    """
    block, hit_count, current = get_block(cursor.block), to_uint64(0), to_uint64(row)
    last_doc = block.last_doc
    load_docs(cursor)
    if (
        state.docs[to_uint64(min(row + _MIN_DENSE_CANDIDATES, candidate_count))] <= last_doc
        and last_doc - block.base_doc < SLOT_COUNT
    ):
        for index in range(block.count):
            state.slots[to_uint64(cursor.docs[index] & (SLOT_COUNT - 1))] = index
        while state.docs[current] <= last_doc:
            doc_id = state.docs[current]
            slot = state.slots[to_uint64(doc_id & (SLOT_COUNT - 1))] & (DOCS_PER_BLOCK - 1)  # may be stale
            state.hit_rows[hit_count], state.hit_indices[hit_count] = current, slot
            hit_count += to_uint64(cursor.docs[to_uint64(slot)] == doc_id)
            current += to_uint64(1)
    else:
        while state.docs[current] <= last_doc:
            doc_id = state.docs[current]
            index = find_doc_index(cursor, to_int64(doc_id))
            state.hit_rows[hit_count], state.hit_indices[hit_count] = current, index
            hit_count += to_uint64(cursor.docs[to_uint64(index)] == doc_id)
            current += to_uint64(1)
    return to_int64(current), to_int64(hit_count)


@leaf
def read_hit_freqs(state: Record, scorer: Record, cursor: Record, hit_count: int, min_score: float) -> int:
    """Set `state.hit_freqs`, and drop the hits that lack the phrase. Return the number remaining."""
    if scorer.term_count == 1:
        if hit_count > _MAX_RANDOM_FREQS:
            load_freqs(cursor)
        for hit in range(hit_count):
            state.hit_freqs[hit] = read_freq(cursor, to_int64(state.hit_indices[hit]))
        return hit_count
    output_count = to_uint64(0)
    for hit in range(hit_count):
        row = to_uint64(state.hit_rows[hit])
        freq = match_phrase(
            state, scorer, to_int64(0), to_int64(state.docs[row]), min_score - state.scores[row]
        )
        state.hit_rows[output_count], state.hit_freqs[output_count] = row, freq
        output_count += to_uint64(freq > 0)
    return to_int64(output_count)


@leaf
def _probe_clause(
    state: Record, scorer: Record, term_index: int, occur: int, candidate_count: int, min_score: float
) -> int:
    """Apply `scorer` as an `occur` clause to the candidates, and return how many then score `min_score`.

    Its term `term_index` is intersected with the candidates by blocks, and any others by documents.
    """
    cursor, tables = get_cursor(get_term(scorer, term_index).cursors), get_norm_tables(state, scorer)
    needs_freqs = scorer.term_count > 1 or not (scorer.is_constant or occur == PROHIBITED)
    state.docs[candidate_count] = NO_MORE_DOCS
    row, output_count, has_flags = to_int64(0), to_uint64(0), scorer.flag_term != 0
    while row < candidate_count:
        doc_id = to_int64(state.docs[to_uint64(row)])
        block = advance_shallow(cursor, doc_id)
        if block.base_doc > doc_id:
            row = row + 1 if block.count and block.segment == state.segment else candidate_count
            continue
        row, hit_count = find_hits(state, cursor, row, candidate_count)
        if hit_count and needs_freqs:
            hit_count = read_hit_freqs(state, scorer, cursor, hit_count, min_score)
        for hit in range(hit_count):
            hit_row = to_uint64(state.hit_rows[hit])
            if occur == PROHIBITED:
                state.scores[hit_row] = -np.inf
                continue
            doc_id, freq = to_int64(state.docs[hit_row]), to_int64(state.hit_freqs[hit])
            score = compute_score(scorer, tables, doc_id, freq)
            if has_flags:
                score = apply_flag_function(scorer, to_int64(0), doc_id, freq, score)
            score += state.scores[hit_row]
            if occur == REQUIRED:
                state.docs[output_count], state.scores[output_count] = doc_id, score
                output_count += to_uint64(score >= min_score)
            else:
                state.scores[hit_row] = score
    for row in range(0 if occur == REQUIRED else candidate_count):
        score = state.scores[row]
        state.docs[output_count], state.scores[output_count] = state.docs[row], score
        output_count += to_uint64(score >= min_score)
    return to_int64(output_count)


@leaf
def _apply_filters(state: Record, candidate_count: int) -> int:
    """Drop the candidates that the filters in the plan's header reject, and return the number remaining."""
    header, output_count = read_header(state.plan), to_uint64(0)
    values = _read_values(header.filter_values + state.segment * _VALUES_SIZE)
    bounds = header.filter_ranges + 16 * state.segment
    for row in range(candidate_count):
        doc_id, is_accepted = to_int64(state.docs[row]), True
        if header.filter_ranges:
            is_accepted = has_value_in_range(
                values, doc_id - values.doc_base, read_i64(bounds), read_i64(bounds + 8)
            )
        if header.filter_bits:
            is_accepted &= read_i64(header.filter_bits + 8 * (doc_id >> 6)) >> (doc_id & 63) & 1 != 0
        state.docs[output_count], state.scores[output_count] = doc_id, state.scores[row]
        output_count += to_uint64(is_accepted)
    return to_int64(output_count)


@leaf
def _compute_exact_score(state: Record, doc_id: int) -> np.float32:
    """Return the score of `doc_id` when it is not a simple sum, or -1 if too few optional clauses match."""
    header = read_header(state.plan)
    required_sum, optional_sum, max_score, summed_freq, match_count = state.base_score, 0.0, 0.0, 0, 0
    for index in range(state.prohibited_start):
        scorer = get_scorer(state, index)
        if scorer.term_count > 1:
            freq = match_phrase(state, scorer, to_int64(CURSOR_BYTES), doc_id, 0.0)
        else:
            cursor = get_cursor(get_term(scorer, to_int64(0)).cursors + CURSOR_BYTES)
            doc_index = advance_exact(cursor, doc_id)
            freq = read_freq(cursor, doc_index) if doc_index >= 0 else 0
        if freq:
            summed_freq = freq + summed_freq * header.sums_freqs
            score = compute_score(scorer, get_norm_tables(state, scorer), doc_id, summed_freq)
            if scorer.flag_term:
                score = apply_flag_function(scorer, to_int64(CURSOR_BYTES), doc_id, to_int64(freq), score)
            if index < state.optional_start:
                required_sum += score
            else:
                optional_sum, max_score, match_count = (
                    optional_sum + score,
                    max(max_score, score),
                    match_count + 1,
                )
    if match_count < state.min_should_match:
        return np.float32(-1)
    return np.float32(required_sum) + np.float32(max_score + (optional_sum - max_score) * header.tie_breaker)


@leaf
def _collect_matches(state: Record, candidate_count: int) -> None:
    """Count the live candidates, and insert the competitive ones in the queue."""
    segment, queue = get_segment(state, state.segment), state.queue
    if segment.live_bits_address:
        output_count = to_uint64(0)
        for row in range(candidate_count):
            doc_id = to_int64(state.docs[row])
            state.docs[output_count], state.scores[output_count] = doc_id, state.scores[row]
            output_count += to_uint64(is_live(segment, doc_id - segment.doc_base))
        candidate_count = to_int64(output_count)
    state.match_count += candidate_count
    if not queue.capacity:
        return
    min_score = get_min_competitive_score(queue) - state.rounding_margin
    for row in range(candidate_count):
        total = state.scores[row] + state.base_score
        if total >= min_score:
            doc_id = to_int64(state.docs[row])
            score = np.float32(total) if state.is_simple_sum else _compute_exact_score(state, doc_id)
            if score >= 0:
                insert_hit(queue, score, doc_id, read_insertion_key(segment, doc_id - segment.doc_base))
                min_score = get_min_competitive_score(queue) - state.rounding_margin
    if not state.is_counting:
        state.min_competitive_score = max(state.min_competitive_score, min_score)


@leaf
def collect_candidates(
    state: Record,
    candidate_count: int,
    first_lead: int,
    end_lead: int,
    is_lead_pending: bool | np.bool_,
    bound: float,
) -> None:
    """Apply the other clauses to the candidates of the scorers from `first_lead` to `end_lead`.

    If `is_lead_pending`, the only lead has yet to score or verify them. `bound` is the base score plus the
    `max_score` of each scorer that is still to be applied.
    """
    header = read_header(state.plan)
    if header.filter_ranges or header.filter_bits:
        candidate_count = _apply_filters(state, candidate_count)
    # The order is: required clauses, the lead, later optional clauses, prohibited ones, and earlier leads.
    for step in range(state.scorer_count + 1):
        if not candidate_count:
            return
        index, occur, term_index = step - (step > state.optional_start), REQUIRED, 0
        if step == state.optional_start:
            if not is_lead_pending:
                continue
            index, term_index = first_lead, min(get_scorer(state, first_lead).term_count - 1, 1)
        elif first_lead <= index < end_lead or state.optional_start <= index < state.visited_end:
            continue
        elif index >= state.optional_start:
            occur = OPTIONAL if index < state.prohibited_start else PROHIBITED
        scorer, min_score = get_scorer(state, index), -1.0
        if occur != PROHIBITED:
            bound -= scorer.max_score
            min_score = state.min_competitive_score - bound
        candidate_count = _probe_clause(state, scorer, term_index, occur, candidate_count, min_score)
    for index in range(state.optional_start, state.visited_end):  # they have collected their own documents
        if candidate_count:
            scorer = get_scorer(state, index)
            candidate_count = _probe_clause(
                state, scorer, to_int64(0), to_int64(PROHIBITED), candidate_count, -1.0
            )
    _collect_matches(state, candidate_count)
