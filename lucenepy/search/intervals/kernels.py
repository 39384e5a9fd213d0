"""Kernels that compute minimal intervals for a batch of documents.

The algorithms are those of Boldi and Vigna ("Efficient optimally lazy algorithms for minimal-interval
semantics", 2016), with the results of Lucene's variants. `match_sequences` and `match_windows` have the
common parameters of `positional.matchers`, and store an interval's gaps in the row WIDTH. `inner_gaps` is
empty, or has for each row the number of its positions that count as gaps of the enclosing interval.
"""

from lucenepy.search.positional.matchers import (
    LAST,
    START,
    WIDTH,
    record_match_rows,
    reset_cursors,
    should_stop,
)
from lucenepy.storage.codec.intrinsics import to_int64, to_uint64
from lucenepy.util.arrays import Int32Array, Int64Array
from lucenepy.util.jit import kernel, leaf

CONTAINS, CONTAINED_BY, OVERLAPS, REACHES_UNPASSED = range(4)
_KEY, _CLAUSE = range(2)  # the columns of a heap
_MAX_POSITION = 2**31 - 1


@leaf
def _make_key(ascending: int, descending: int) -> int:
    return to_int64(ascending) << 32 | _MAX_POSITION - descending


@leaf
def _push_entry(heap: Int64Array, size: int, key: int, clause: int) -> int:
    """Add an entry to a binary min-heap, and return the new size. It passes equal keys, as in Lucene."""
    node = size
    while node and key <= heap[to_uint64((node - 1) >> 1), _KEY]:
        parent = to_uint64((node - 1) >> 1)
        heap[to_uint64(node), _KEY], heap[to_uint64(node), _CLAUSE] = (
            heap[parent, _KEY],
            heap[parent, _CLAUSE],
        )
        node = (node - 1) >> 1
    heap[to_uint64(node), _KEY], heap[to_uint64(node), _CLAUSE] = key, clause
    return size + 1


@leaf
def _remove_root(heap: Int64Array, size: int) -> int:
    """Remove the minimum of a binary min-heap, and return the new size."""
    size -= 1
    key, clause, node = heap[to_uint64(size), _KEY], heap[to_uint64(size), _CLAUSE], to_int64(0)
    while 2 * node + 1 < size:
        child = 2 * node + 1
        if child + 1 < size and heap[to_uint64(child + 1), _KEY] <= heap[to_uint64(child), _KEY]:
            child += 1
        if heap[to_uint64(child), _KEY] > key:
            break
        heap[to_uint64(node), _KEY] = heap[to_uint64(child), _KEY]
        heap[to_uint64(node), _CLAUSE] = heap[to_uint64(child), _CLAUSE]
        node = child
    heap[to_uint64(node), _KEY], heap[to_uint64(node), _CLAUSE] = key, clause
    return size


@leaf
def _count_covered(starts: Int32Array, last_positions: Int32Array, inner_gaps: Int32Array, row: int) -> int:
    length = to_int64(last_positions[to_uint64(row)]) - to_int64(starts[to_uint64(row)]) + 1
    return length - to_int64(inner_gaps[to_uint64(row)]) if len(inner_gaps) else length


@kernel
def match_sequences(
    clause_offsets: Int64Array,
    starts: Int32Array,
    cursors: Int64Array,
    match_offsets: Int64Array,
    matches: Int32Array,
    match_rows: Int64Array,
    deadline: int,
    last_positions: Int32Array,
    inner_gaps: Int32Array,
    is_phrase: bool,
) -> None:
    """Extend each interval of clause 0 by the next interval of each later clause.

    With `is_phrase`, they must be adjacent. Otherwise a match replaces the previous one if both end with the
    same row, because it is shorter.
    """
    match_count = step_count = to_int64(0)
    final_clause = len(cursors) - 1
    for doc in range(len(match_offsets) - 1):
        has_rows, previous_final_row = reset_cursors(clause_offsets, doc, cursors), to_int64(-1)
        while has_rows and cursors[0] < clause_offsets[0, doc + 1]:
            step_count += 1
            if should_stop(step_count, deadline):
                return
            last, is_match = last_positions[to_uint64(cursors[0])], True
            covered = _count_covered(starts, last_positions, inner_gaps, cursors[0])
            for clause in range(1, len(cursors)):
                row, end_row = cursors[clause], clause_offsets[clause, doc + 1]
                while row < end_row and starts[to_uint64(row)] <= last:
                    row += 1
                cursors[clause], has_rows = row, row < end_row
                if not has_rows or (is_phrase and starts[to_uint64(row)] != last + 1):
                    is_match = False
                    break
                last = last_positions[to_uint64(row)]
                covered += _count_covered(starts, last_positions, inner_gaps, row)
            if is_match:
                match_count += is_phrase or cursors[final_clause] != previous_final_row
                previous_final_row, start = cursors[final_clause], starts[to_uint64(cursors[0])]
                column = to_uint64(match_count - 1)
                matches[START, column], matches[LAST, column] = start, last
                matches[WIDTH, column] = 0 if is_phrase else last - start + 1 - covered
                record_match_rows(cursors, match_rows, match_count - 1)
            cursors[0] += 1
        match_offsets[doc + 1] = match_count


@kernel
def match_windows(
    clause_offsets: Int64Array,
    starts: Int32Array,
    cursors: Int64Array,
    match_offsets: Int64Array,
    matches: Int32Array,
    match_rows: Int64Array,
    deadline: int,
    last_positions: Int32Array,
    inner_gaps: Int32Array,
    window: Int64Array,
    reserve: Int64Array,
) -> None:
    """Match the minimal windows that contain an interval of `len(window)` clauses, in any order.

    The heap `window` orders its clauses by start, and the heap `reserve` orders the others by end. The first
    clause of the window advances. While the window's end stays, each new window replaces the previous match.
    The clauses that are not in a match have the row -1 in `match_rows`.
    """
    match_count = step_count = to_int64(0)
    required_count = len(window)
    needs_all = required_count == len(cursors)
    for doc in range(len(match_offsets) - 1):
        reset_cursors(clause_offsets, doc, cursors)
        size = reserve_size = covered = to_int64(0)
        max_last = match_start = match_last = to_int64(-1)
        for clause in range(len(cursors)):
            row = cursors[clause]
            if row < clause_offsets[clause, doc + 1]:
                # If all are needed, they enter the window in clause order, which decides later ties.
                key = to_int64(clause) if needs_all else _make_key(last_positions[row], starts[row])
                reserve_size = _push_entry(reserve, reserve_size, key, to_int64(clause))
        is_shrinking = False
        while size + reserve_size >= required_count:
            step_count += 1
            if should_stop(step_count, deadline):
                return
            while size < required_count:
                clause = reserve[0, _CLAUSE]
                reserve_size, row = _remove_root(reserve, reserve_size), cursors[to_uint64(clause)]
                last = last_positions[to_uint64(row)]
                size = _push_entry(window, size, _make_key(starts[to_uint64(row)], last), clause)
                max_last = max(max_last, to_int64(last))
                covered += _count_covered(starts, last_positions, inner_gaps, row)
            clause = window[0, _CLAUSE]
            row = cursors[to_uint64(clause)]
            start = to_int64(starts[to_uint64(row)])
            is_shrinking &= max_last == match_last
            if is_shrinking or start != match_start:
                match_count += not is_shrinking
                match_start, match_last, column = start, max_last, to_uint64(match_count - 1)
                matches[START, column], matches[LAST, column] = start, max_last
                matches[WIDTH, column] = max_last - start + 1 - covered
                if match_count <= len(match_rows):
                    for other in range(0 if needs_all else len(cursors)):
                        match_rows[column, other] = -1
                    for node in range(size):
                        member = to_uint64(window[node, _CLAUSE])
                        match_rows[column, member] = cursors[member]
                is_shrinking = last_positions[to_uint64(row)] != max_last
            size = _remove_root(window, size)
            covered -= _count_covered(starts, last_positions, inner_gaps, row)
            row = cursors[to_uint64(clause)] = row + 1
            if row < clause_offsets[to_uint64(clause), doc + 1]:
                key = _make_key(last_positions[to_uint64(row)], starts[to_uint64(row)])
                reserve_size = _push_entry(reserve, reserve_size, key, clause)
            elif not is_shrinking:
                break  # Lucene does not replace a clause that ends at this step
        match_offsets[doc + 1] = match_count


@kernel
def match_token_pairs(
    clause_offsets: Int64Array,
    starts: Int32Array,
    cursors: Int64Array,
    match_offsets: Int64Array,
    matches: Int32Array,
    match_rows: Int64Array,
    deadline: int,
) -> None:
    """Do what `match_windows` does for two clauses of single tokens that never share a position.

    In position order, each two consecutive tokens of different clauses are a match.
    """
    match_count = to_int64(0)
    for doc in range(len(match_offsets) - 1):
        first_row, second_row = clause_offsets[0, doc], clause_offsets[1, doc]
        while first_row < clause_offsets[0, doc + 1] and second_row < clause_offsets[1, doc + 1]:
            first, second = starts[to_uint64(first_row)], starts[to_uint64(second_row)]
            start, last, column = min(first, second), max(first, second), to_uint64(match_count)
            # Branchless: a window that ends where the previous one does is shorter, and replaces it.
            column -= to_uint64(match_count > match_offsets[doc] and matches[LAST, match_count - 1] == last)
            matches[START, column], matches[LAST, column] = start, last
            matches[WIDTH, column] = last - start - 1
            cursors[0], cursors[1] = first_row, second_row
            record_match_rows(cursors, match_rows, to_int64(column))
            match_count = to_int64(column) + 1
            first_row += first < second
            second_row += first >= second
        match_offsets[doc + 1] = match_count


@kernel
def merge_minimal(
    clause_offsets: Int64Array,
    starts: Int32Array,
    last_positions: Int32Array,
    gaps: Int32Array,
    cursors: Int64Array,
    heap: Int64Array,
    match_offsets: Int64Array,
    match_rows: Int64Array,
) -> None:
    """Merge the clauses by end, and store in `match_rows` each row that does not contain the previous match.

    Of equal intervals, the one with the fewest `gaps` is kept.
    """
    match_count = to_int64(0)
    for doc in range(len(match_offsets) - 1):
        size, previous = to_int64(0), to_int64(-1)
        for clause in range(len(cursors)):
            row = cursors[clause] = clause_offsets[clause, doc]
            if row < clause_offsets[clause, doc + 1]:
                size = _push_entry(heap, size, _make_key(last_positions[row], starts[row]), to_int64(clause))
        while size:
            clause = heap[0, _CLAUSE]
            row, size = cursors[clause], _remove_root(heap, size)
            start, last = starts[row], last_positions[row]
            if previous < 0 or start > starts[previous] or last < last_positions[previous]:
                previous = match_rows[match_count] = row
                match_count += 1
            elif (
                start == starts[previous] and last == last_positions[previous] and gaps[row] < gaps[previous]
            ):
                previous = match_rows[match_count - 1] = row
            row = cursors[clause] = row + 1
            if row < clause_offsets[clause, doc + 1]:
                size = _push_entry(heap, size, _make_key(last_positions[row], starts[row]), clause)
        match_offsets[doc + 1] = match_count


@kernel
def find_related_rows(
    relation: int,
    offsets: Int64Array,
    starts: Int32Array,
    last_positions: Int32Array,
    reference_offsets: Int64Array,
    reference_starts: Int32Array,
    reference_last_positions: Int32Array,
    related_rows: Int64Array,
) -> None:
    """Store for each interval the row of a reference interval with which it has `relation`, or -1.

    REACHES_UNPASSED is Lucene's test for NOT_CONTAINING: the interval overlaps the first reference that does
    not both start and end before it.
    """
    for doc in range(len(offsets) - 1):
        cursor, end_row = reference_offsets[doc], reference_offsets[doc + 1]
        for row in range(offsets[doc], offsets[doc + 1]):
            start, last = to_int64(starts[to_uint64(row)]), to_int64(last_positions[to_uint64(row)])
            min_last = start if relation == OVERLAPS else last
            min_start = start if relation in (CONTAINS, REACHES_UNPASSED) else _MAX_POSITION
            while (
                cursor < end_row
                and reference_last_positions[to_uint64(cursor)] < min_last
                and reference_starts[to_uint64(cursor)] < min_start
            ):
                cursor += 1
            if cursor == end_row:
                is_related = False
            elif relation == CONTAINS:
                is_related = start <= reference_starts[cursor] and reference_last_positions[cursor] <= last
            else:
                is_related = reference_starts[cursor] <= (start if relation == CONTAINED_BY else last)
            related_rows[to_uint64(row)] = cursor if is_related else -1
