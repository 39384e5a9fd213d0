"""Reference implementations of the positional kernels, for one document.

A span is a tuple `(start, end, width, tokens)`.
"""

import fnmatch
import re
from itertools import combinations, pairwise, product

from pytest import approx

import lucenepy as lp
from tests.support.positional_queries import WORDS


def find_positions(tokens, terms):
    return sorted(token.position for term in terms for token in tokens if token.term == term)


def compute_exact_freq(tokens, terms_by_position, phrase_positions):
    queues = [find_positions(tokens, terms) for terms in terms_by_position]
    return sum(
        all(
            first - phrase_positions[0] + phrase_position in queue
            for phrase_position, queue in zip(phrase_positions, queues, strict=True)
        )
        for first in queues[0]
    )


def compute_sloppy_freq(tokens, terms_by_position, phrase_positions, slop):
    """Valid only if no term occurs at two positions of the phrase."""
    queues = [
        [position - phrase_position for position in find_positions(tokens, terms)]
        for terms, phrase_position in zip(terms_by_position, phrase_positions, strict=True)
    ]
    freq = 0
    while all(queues):
        min_queue = min(queues, key=lambda queue: queue[0])
        second_position = sorted(queue[0] for queue in queues)[1]
        max_position = max(queue[0] for queue in queues)
        while min_queue and min_queue[0] <= second_position:
            width = max_position - min_queue.pop(0)
        freq += 1 / (1 + width) if width <= slop else 0
    return freq


def find_spans(tokens, query):
    match query:
        case lp.SpanTermQuery():
            return [
                (token.position, token.position + 1, 0, [token])
                for token in tokens
                if token.term == query.term
            ]
        case lp.SpanOrQuery():
            return sorted(
                (span for clause in query.clauses for span in find_spans(tokens, clause)),
                key=lambda span: span[:2],
            )
        case lp.SpanFirstQuery():
            return [span for span in find_spans(tokens, query.query) if span[1] <= query.end]
        case lp.SpanPositionRangeQuery():
            return [
                span
                for span in find_spans(tokens, query.query)
                if query.start <= span[0] < span[1] <= query.end
            ]
        case lp.FieldMaskingSpanQuery():
            assert query.field == query.query.field, "`tokens` are those of one field"
            return find_spans(tokens, query.query)
        case lp.SpanMultiTermQueryWrapper():
            terms = _expand_pattern(query.query)
            return find_spans(tokens, lp.SpanOrQuery([lp.SpanTermQuery(query.field, term) for term in terms]))
        case lp.SpanWithinQuery():
            big_spans = find_spans(tokens, query.big)
            return list(_match_within(big_spans, find_spans(tokens, query.little)))
        case lp.SpanContainingQuery():
            big_spans = find_spans(tokens, query.big)
            return list(_match_containing(big_spans, find_spans(tokens, query.little)))
        case lp.SpanNotQuery():
            excluded = find_spans(tokens, query.exclude)
            return [
                span
                for span in find_spans(tokens, query.include)
                if not any(
                    end > span[0] - query.pre and start < span[1] + query.post for start, end, *_ in excluded
                )
            ]
        case lp.SpanPayloadCheckQuery():
            inner_spans = find_spans(tokens, query.query)
            return [
                span
                for span in inner_spans
                if tuple(token.payload for token in span[3]) == approx(query.payloads)
            ]
    queues = [find_spans(tokens, clause) for clause in query.clauses]
    return list((_match_ordered if query.in_order else _match_unordered)(queues, query.slop))


def _expand_pattern(query):
    """Return the terms of a result of `generate_pattern_query`."""
    terms = sorted([*WORDS, "the"])
    match query:
        case lp.PrefixQuery():
            return [term for term in terms if term.startswith(query.prefix)]
        case lp.WildcardQuery():
            return fnmatch.filter(terms, query.pattern)
        case lp.RegexpQuery():
            return [term for term in terms if re.fullmatch(query.pattern, term)]
        case lp.TermRangeQuery():
            return [term for term in terms if (query.lower or "") < term <= (query.upper or "z")]
    similar_terms = {"tea": ["tea", "sea", "the"][: query.max_edits + 1], "boas": ["boat", "boats"]}
    return sorted(similar_terms[query.term][: query.max_expansions])


def _match_within(big_spans, little_spans):
    for start, end, width, span_tokens in little_spans:
        while big_spans and big_spans[0][1] < end:
            big_spans.pop(0)
        if big_spans and big_spans[0][0] <= start:
            yield start, end, width, big_spans[0][3] + span_tokens


def _match_containing(big_spans, little_spans):
    for start, end, width, span_tokens in big_spans:
        following = [span for span in little_spans if span[0] >= start]
        if following and following[0][1] <= end:
            yield start, end, width, span_tokens + following[0][3]


def _match_ordered(queues, slop):
    for start, end, _, span_tokens in queues[0]:
        gap_sum = 0
        for queue in queues[1:]:
            while queue and queue[0][0] < end:
                queue.pop(0)
            if not queue:
                return
            gap_sum, end, span_tokens = gap_sum + queue[0][0] - end, queue[0][1], span_tokens + queue[0][3]
        if gap_sum <= slop:
            yield start, end, gap_sum, span_tokens


def _match_unordered(queues, slop):
    """Raise HeapTieError if the result depends on the order in which a heap pops equal spans."""
    end = 0
    while all(queues):
        heads = [queue[0] for queue in queues]
        start, end = min(span[0] for span in heads), max(end, *(span[1] for span in heads))
        if end - start - sum(span[1] - span[0] for span in heads) <= slop:
            yield start, end, end - start, [token for span in heads for token in span[3]]
        first, second = sorted(queues, key=lambda queue: queue[0][:2])[:2]
        if first[0][:2] == second[0][:2] and first != second:
            raise HeapTieError
        first.pop(0)


def find_intervals(tokens, source):
    """Return the `(first, last)` positions of the intervals of `source`, from their definitions.

    Valid only without equal operands, and without the disjunctions that Lucene distributes.
    """
    name, arguments = source.function, source.arguments
    operands = [find_intervals(tokens, item) for item in arguments if isinstance(item, lp.IntervalsSource)]
    match name:
        case "term":
            return [(position, position) for position in find_positions(tokens, arguments)]
        case "or_":
            return _keep_minimal(interval for operand in operands for interval in operand)
        case "max_width":
            return [(first, last) for first, last in operands[0] if last - first < arguments[0]]
        case "phrase" | "ordered" | "unordered" | "at_least":
            groups = combinations(operands, arguments[0]) if name == "at_least" else [operands]
            is_next = _SEQUENCE_TESTS.get(name, lambda *_: True)
            return _keep_minimal(
                (min(first for first, _ in parts), max(last for _, last in parts))
                for group in groups
                for parts in product(*group)
                if all(is_next(left, right) for left, right in pairwise(parts))
            )
    is_related = _RELATION_TESTS[name.removeprefix("not_").removeprefix("non_")]
    return [
        interval
        for interval in operands[0]
        if any(is_related(interval, other) for other in operands[1]) != name.startswith("no")
    ]


_SEQUENCE_TESTS = {
    "phrase": lambda left, right: right[0] == left[1] + 1,
    "ordered": lambda left, right: right[0] > left[1],
}
_RELATION_TESTS = {
    "containing": lambda interval, other: interval[0] <= other[0] and other[1] <= interval[1],
    "contained_by": lambda interval, other: other[0] <= interval[0] and interval[1] <= other[1],
    "overlapping": lambda interval, other: interval[0] <= other[1] and other[0] <= interval[1],
    "after": lambda interval, other: interval[0] > other[1],
}


def _keep_minimal(intervals):
    distinct = set(intervals)
    contains = _RELATION_TESTS["containing"]
    return sorted(
        interval
        for interval in distinct
        if not any(interval != other and contains(interval, other) for other in distinct)
    )


class HeapTieError(Exception):
    pass
