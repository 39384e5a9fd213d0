"""The tree that an interval source is compiled to. Each node prints as Lucene's does."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from itertools import chain, product
from math import prod
from typing import ClassVar

import numpy as np

from lucenepy.errors import LimitError
from lucenepy.reader.doc_id_sets import NO_DOCS, find_doc_indices, union_doc_ids
from lucenepy.search.intervals import kernels, operations
from lucenepy.search.positional.positions_reader import (
    Candidates,
    Intersection,
    PositionsReader,
    intersect_candidates,
    union_candidates,
)
from lucenepy.search.positional.required_terms import TermGroup
from lucenepy.search.positional.spans import Spans
from lucenepy.search.positional.term_sets import TermPattern, find_term_set_candidates, read_term_set_spans
from lucenepy.search.query import MAX_CLAUSES
from lucenepy.util.arrays import DocIds, Int32Array
from lucenepy.util.deadline import check_deadline

_MAX_LEADS = 8  # the sources of an AtLeast whose candidates are kept in memory together


class Node:
    """Finds the minimal intervals of one source."""

    @property
    def children(self) -> Sequence[Node]:
        return ()

    @cached_property
    def leaf_count(self) -> int:
        return sum(child.leaf_count for child in self.children) or 1

    @cached_property
    def depth(self) -> int:
        return max((child.depth + 1 for child in self.children), default=0)

    @property
    def min_extent(self) -> int:
        """The length at which an interval adds 1 to the frequency. Longer ones add less."""
        return 1

    @property
    def exposes_gaps(self) -> bool:
        """Whether this node's gaps count as gaps of an enclosing interval."""
        return False

    def list_disjuncts(self) -> Sequence[Node]:
        """Return the alternatives of this node, so that a parent can apply to each before minimization."""
        return (self,)

    def list_required_terms(self) -> Sequence[TermGroup]:
        """Return groups of terms of the query's field that every matching document contains."""
        return ()

    @abstractmethod
    def estimate_cost(self, reader: PositionsReader) -> int:
        """Return an upper bound on the number of matching documents."""

    @abstractmethod
    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        """Return the documents in `within` that contain the required terms, without decoding positions."""

    @abstractmethod
    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        """Return the intervals in `doc_ids`, which need not be candidates, with their gaps as `widths`."""


@dataclass(frozen=True)
class Term(Node):
    term: str

    def list_required_terms(self) -> Sequence[TermGroup]:
        return (TermGroup((self.term,), 0),)

    def estimate_cost(self, reader: PositionsReader) -> int:
        return reader.get_cost(self.term)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return reader.find_candidates(self.term, within)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return reader.read_spans(self.term, doc_ids)

    def __str__(self) -> str:
        return self.term


@dataclass(frozen=True)
class MultiTerm(Node):
    pattern: TermPattern
    max_expansions: int
    description: str

    def _list_terms(self, reader: PositionsReader) -> list[str]:
        terms = reader.expand_pattern(self.pattern, self.max_expansions + 1)
        if len(terms) > self.max_expansions:
            raise LimitError(
                f"the pattern {self.description!r} matches more than max_expansions={self.max_expansions:,} "
                f"terms in field {reader.field_reader.name!r}"
            )
        return terms

    def estimate_cost(self, reader: PositionsReader) -> int:
        return sum(map(reader.get_cost, self._list_terms(reader)))

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return find_term_set_candidates(reader, self._list_terms(reader), within)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans = read_term_set_spans(reader, self._list_terms(reader), doc_ids)
        return operations.drop_repeated_positions(spans) if reader.has_overlapping_tokens else spans

    def __str__(self) -> str:
        return f"MultiTerm({self.description})"


@dataclass(frozen=True)
class NoMatch(Node):
    reason: str

    @property
    def min_extent(self) -> int:
        return 0

    def estimate_cost(self, reader: PositionsReader) -> int:
        return 0

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return Candidates(NO_DOCS, NO_DOCS, NO_DOCS)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return read_term_set_spans(reader, (), doc_ids)

    def __str__(self) -> str:
        return f"NOMATCH({self.reason})"


@dataclass(frozen=True)
class _Compound(Node):
    sources: tuple[Node, ...]

    @property
    def children(self) -> Sequence[Node]:
        return self.sources

    def _find_source_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> list[Spans]:
        return [source.find_intervals(reader, doc_ids) for source in self.sources]

    def _concatenate_inner_gaps(self, clauses: Sequence[Spans]) -> Int32Array:
        return operations.concatenate_inner_gaps(clauses, [source.exposes_gaps for source in self.sources])


class _Conjunction(_Compound):
    name: ClassVar[str]

    @property
    def min_extent(self) -> int:
        return sum(source.min_extent for source in self.sources)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """The terms of `sources`, or none unless every source is a term."""
        terms = tuple(source.term for source in self.sources if isinstance(source, Term))
        return terms if len(terms) == len(self.sources) else ()

    def list_disjuncts(self) -> Sequence[Node]:
        return distribute_disjunctions(self.sources, type(self))

    def list_required_terms(self) -> Sequence[TermGroup]:
        return [group for source in self.sources for group in source.list_required_terms()]

    def estimate_cost(self, reader: PositionsReader) -> int:
        return min(source.estimate_cost(reader) for source in self.sources)

    def __str__(self) -> str:
        return f"{self.name}({','.join(map(str, self.sources))})"


class Phrase(_Conjunction):
    name = "BLOCK"

    def list_disjuncts(self) -> Sequence[Node]:
        return (self,)  # its sources were distributed when it was built

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        shared = _intersect_sources(self.sources, reader, within)
        counts = shared.first_counts
        if self.terms and not reader.has_overlapping_tokens:
            counts = np.minimum(counts, shared.min_later_counts)  # matches share no interval
        return Candidates(shared.doc_ids, counts, shared.position_counts)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return operations.match_phrase(self._find_source_intervals(reader, doc_ids))


class Ordered(_Conjunction):
    name = "ORDERED"

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        shared = _intersect_sources(self.sources, reader, within)
        counts = np.minimum(shared.first_counts, shared.min_later_counts)  # matches share no interval
        return Candidates(shared.doc_ids, counts, shared.position_counts)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        clauses = self._find_source_intervals(reader, doc_ids)
        return operations.match_ordered(clauses, self._concatenate_inner_gaps(clauses))


class Unordered(_Conjunction):
    name = "UNORDERED"

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        shared = _intersect_sources(self.sources, reader, within)
        counts = shared.total_counts - (len(self.sources) - 1)  # each later match advances a cursor
        if len(self.sources) == 2 and self.terms:
            # A token ends at most one match, and begins at most one.
            counts = np.minimum(counts, 2 * np.minimum(shared.first_counts, shared.min_later_counts))
        return Candidates(shared.doc_ids, counts, shared.position_counts)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        clauses = self._find_source_intervals(reader, doc_ids)
        # Equal sources were merged into a Repeat, so two terms differ.
        if len(clauses) == 2 and self.terms and not reader.has_overlapping_tokens:
            return operations.match_unordered_tokens(*clauses)
        return operations.match_unordered(clauses, self._concatenate_inner_gaps(clauses), len(clauses))


class _Disjunction(_Compound):
    def estimate_cost(self, reader: PositionsReader) -> int:
        return sum(source.estimate_cost(reader) for source in self.sources)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        parts = (source.find_candidates(reader, within) for source in self.sources)
        return union_candidates(parts, reader.field_reader.documents.max_doc)


@dataclass(frozen=True)
class Or(_Disjunction):
    """Create it with `build_disjunction`, which puts `sources` in a canonical order."""

    is_distributive: bool = field(compare=False, repr=False)

    @property
    def min_extent(self) -> int:
        return min(source.min_extent for source in self.sources)

    def list_disjuncts(self) -> Sequence[Node]:
        return self.sources if self.is_distributive else (self,)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return operations.match_any(self._find_source_intervals(reader, doc_ids))

    def __str__(self) -> str:
        texts = sorted(map(str, self.sources), key=lambda text: text.encode("utf-16-be", "surrogatepass"))
        return f"or({','.join(texts)})"


@dataclass(frozen=True)
class AtLeast(_Disjunction):
    required_count: int

    @property
    def min_extent(self) -> int:
        return sum(sorted(source.min_extent for source in self.sources)[: self.required_count])

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        # A match includes one of the rarest sources, so the others are read only in their documents.
        sources = sorted(self.sources, key=lambda source: source.estimate_cost(reader))
        lead_count = len(sources) - self.required_count + 1
        if lead_count > _MAX_LEADS:
            return super().find_candidates(reader, within)
        leads = [source.find_candidates(reader, within) for source in sources[:lead_count]]
        doc_ids = union_doc_ids([lead.doc_ids for lead in leads], reader.field_reader.documents.max_doc)
        others = (source.find_candidates(reader, doc_ids) for source in sources[lead_count:])
        source_counts, match_counts, position_counts = np.zeros((3, len(doc_ids)), np.int32)
        for candidates in chain(leads, others):
            check_deadline()
            rows = find_doc_indices(doc_ids, candidates.doc_ids)
            source_counts[rows] += 1
            match_counts[rows] += candidates.max_match_counts
            position_counts[rows] += candidates.position_counts
        rows = (source_counts >= self.required_count).nonzero()[0]
        return Candidates(
            doc_ids[rows], match_counts[rows] - (self.required_count - 1), position_counts[rows]
        )

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        clauses = self._find_source_intervals(reader, doc_ids)
        return operations.match_unordered(clauses, self._concatenate_inner_gaps(clauses), self.required_count)

    def __str__(self) -> str:
        return f"AtLeast({','.join(map(str, self.sources))}~{self.required_count})"


@dataclass(frozen=True)
class _Wrapper(Node):
    """A node that has at most one interval for each interval of `source`."""

    source: Node

    @property
    def children(self) -> Sequence[Node]:
        return (self.source,)

    @property
    def min_extent(self) -> int:
        return self.source.min_extent

    def list_required_terms(self) -> Sequence[TermGroup]:
        return self.source.list_required_terms()

    def estimate_cost(self, reader: PositionsReader) -> int:
        return self.source.estimate_cost(reader)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return self.source.find_candidates(reader, within)

    def _wrap_sources(self, sources: Iterable[Node]) -> list[Node]:
        return [replace(self, source=source) for source in sources]


@dataclass(frozen=True)
class Repeat(_Wrapper):
    """Consecutive intervals of one source, which equal sources of a conjunction are merged into."""

    count: int
    name: str = field(default="", compare=False, repr=False)  # set if it is the whole conjunction

    @cached_property
    def leaf_count(self) -> int:
        return self.source.leaf_count * self.count

    @property
    def exposes_gaps(self) -> bool:
        return True

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        candidates = self.source.find_candidates(reader, within)
        remaining = candidates.take((candidates.max_match_counts >= self.count).nonzero()[0])
        return remaining._replace(max_match_counts=remaining.max_match_counts - (self.count - 1))

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return operations.match_repeats(self.source.find_intervals(reader, doc_ids), self.count)

    def __str__(self) -> str:
        text = ",".join([str(self.source)] * self.count)
        return f"{self.name}({text})" if self.name else text


@dataclass(frozen=True)
class MaxGaps(_Wrapper):
    gaps: int

    def list_required_terms(self) -> Sequence[TermGroup]:
        if isinstance(self.source, Ordered | Unordered) and (terms := self.source.terms):
            return [TermGroup(terms, self.gaps + len(terms) - 1)]
        return super().list_required_terms()

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans = self.source.find_intervals(reader, doc_ids)
        return spans.select(spans.widths <= self.gaps)

    def __str__(self) -> str:
        return f"MAXGAPS/{self.gaps}({self.source})"


@dataclass(frozen=True)
class MaxWidth(_Wrapper):
    width: int

    def list_required_terms(self) -> Sequence[TermGroup]:
        if isinstance(self.source, _Conjunction) and (terms := self.source.terms):
            return [TermGroup(terms, self.width - 1)]
        return super().list_required_terms()

    def list_disjuncts(self) -> Sequence[Node]:
        return self._wrap_sources(split_disjunction(self.source))

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans = self.source.find_intervals(reader, doc_ids)
        return spans.select(spans.last_positions - spans.starts < self.width)

    def __str__(self) -> str:
        return f"MAXWIDTH/{self.width}({self.source})"


@dataclass(frozen=True)
class Extend(_Wrapper):
    before: int
    after: int

    @property
    def min_extent(self) -> int:
        return self.before + self.source.min_extent + self.after

    def list_disjuncts(self) -> Sequence[Node]:
        return self._wrap_sources(self.source.list_disjuncts())

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return operations.extend_bounds(self.source.find_intervals(reader, doc_ids), self.before, self.after)

    def __str__(self) -> str:
        return f"EXTEND({self.source},{self.before},{self.after})"


@dataclass(frozen=True)
class AdjacentPosition(_Wrapper):
    is_preceding: bool

    @property
    def min_extent(self) -> int:
        return 1

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans = self.source.find_intervals(reader, doc_ids)
        return operations.find_adjacent_positions(spans, self.is_preceding)

    def __str__(self) -> str:
        return f"{'PRECEDING' if self.is_preceding else 'FOLLOWING'}({self.source})"


@dataclass(frozen=True)
class FixedField(_Wrapper):
    field_name: str

    @property
    def exposes_gaps(self) -> bool:
        return self.source.exposes_gaps

    def list_disjuncts(self) -> Sequence[Node]:
        disjuncts = self.source.list_disjuncts()
        return (self,) if len(disjuncts) == 1 else self._wrap_sources(disjuncts)

    def list_required_terms(self) -> Sequence[TermGroup]:
        return ()

    def estimate_cost(self, reader: PositionsReader) -> int:
        return self.source.estimate_cost(reader.get_other_reader(self.field_name))

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return self.source.find_candidates(reader.get_other_reader(self.field_name), within)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return self.source.find_intervals(reader.get_other_reader(self.field_name), doc_ids)

    def __str__(self) -> str:
        return f"FIELD({self.field_name},{self.source})"


class Relation(Enum):
    """Each value is the kernel's relation, and whether it is negated."""

    CONTAINING = kernels.CONTAINS, False
    CONTAINED_BY = kernels.CONTAINED_BY, False
    OVERLAPPING = kernels.OVERLAPS, False
    NOT_CONTAINING = kernels.REACHES_UNPASSED, True
    NOT_CONTAINED_BY = kernels.CONTAINED_BY, True
    NON_OVERLAPPING = kernels.OVERLAPS, True

    @property
    def is_negated(self) -> bool:
        return bool(self.value[1])


@dataclass(frozen=True)
class Related(_Wrapper):
    """The intervals of `source` that have `relation` with those of `reference`."""

    reference: Node
    relation: Relation

    @property
    def children(self) -> Sequence[Node]:
        return self.source, self.reference

    def list_disjuncts(self) -> Sequence[Node]:
        return (self,) if self.relation.is_negated else self.distribute()

    def list_required_terms(self) -> Sequence[TermGroup]:
        required_nodes = (self.source,) if self.relation.is_negated else self.children
        return [group for node in required_nodes for group in node.list_required_terms()]

    def distribute(self) -> Sequence[Node]:
        """Return a node for each alternative of the enclosing operand, or of both if neither encloses."""
        if self.relation in (Relation.CONTAINING, Relation.NOT_CONTAINING):
            return self._wrap_sources(split_disjunction(self.source))
        if self.relation in (Relation.CONTAINED_BY, Relation.NOT_CONTAINED_BY):
            return [replace(self, reference=disjunct) for disjunct in split_disjunction(self.reference)]
        return distribute_disjunctions(self.children, lambda pair: Related(pair[0], pair[1], self.relation))

    def estimate_cost(self, reader: PositionsReader) -> int:
        costs = [child.estimate_cost(reader) for child in self.children]  # this also expands the patterns
        return costs[0] if self.relation.is_negated else min(costs)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        if self.relation.is_negated:
            return self.source.find_candidates(reader, within)
        shared = _intersect_sources(self.children, reader, within)
        return Candidates(shared.doc_ids, shared.first_counts, shared.position_counts)

    def find_intervals(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans, references = (child.find_intervals(reader, doc_ids) for child in self.children)
        return operations.select_related(spans, references, *self.relation.value)

    def __str__(self) -> str:
        return f"{self.relation.name}({self.source},{self.reference})"


def build_disjunction(sources: Iterable[Node], is_distributive: bool = True) -> Node:
    disjuncts = dict.fromkeys(
        disjunct
        for source in sources
        for disjunct in (source.list_disjuncts() if isinstance(source, Or) else [source])
    )
    if len(disjuncts) == 1:
        return next(iter(disjuncts))
    return Or(tuple(sorted(disjuncts, key=repr)), is_distributive)


def split_disjunction(source: Node) -> list[Node]:
    """Return the alternatives of `source`. Single tokens stay together, because none can hide another."""
    disjuncts = source.list_disjuncts()
    tokens = [disjunct for disjunct in disjuncts if disjunct.min_extent == 1]
    others = [disjunct for disjunct in disjuncts if disjunct.min_extent != 1]
    return [build_disjunction(tokens), *others] if tokens else others


def distribute_disjunctions(sources: Sequence[Node], build: Callable[[tuple[Node, ...]], Node]) -> list[Node]:
    """Call `build` with each combination of the alternatives of `sources`."""
    alternatives = list(map(split_disjunction, sources))
    if (count := prod(map(len, alternatives))) > 1 and count * len(sources) > MAX_CLAUSES:
        raise LimitError(
            f"an interval source's disjunctions expand to more than the limit of {MAX_CLAUSES:,} clauses; "
            "pass rewrite=False to Intervals.or_"
        )
    return list(map(build, product(*alternatives)))


def _intersect_sources(
    sources: Sequence[Node], reader: PositionsReader, within: DocIds | None
) -> Intersection:
    return intersect_candidates(
        sources,
        lambda source, doc_ids: source.find_candidates(reader, doc_ids),
        lambda source: source.estimate_cost(reader),
        within,
    )
