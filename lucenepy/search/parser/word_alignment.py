"""Aligning the terms that several fields' analyzers make of one text, by their character offsets."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.token import QueryTerm
from lucenepy.document.schema import Field
from lucenepy.errors import ArgumentError, LimitError
from lucenepy.search.parser.analyzed_queries import create_synonym_query, create_terms_query
from lucenepy.search.parser.leaf_queries import create_leaf_query
from lucenepy.search.parser.syntax import Word
from lucenepy.search.queries.match_all import MatchNoDocsQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.util.deadline import poll_deadline

_CHUNK = re.compile("[^ ]+")


class Section(NamedTuple):
    """The query that finds the characters from `start` to `end` of the text in `field`."""

    start: int
    end: int
    field: str
    query: Query
    is_exact: bool = True  # False for a prefix or a fuzzy term
    word_count: int = 1  # the number of aligned words that it covers


class AlignedWord(NamedTuple):
    """A part of the text that no analyzer splits further. It matches if any of `sections` does."""

    end: int
    sections: list[Section]
    is_optional: bool  # some field's analyzer drops it, so its absence from a document proves nothing


def list_sections(fields: Mapping[str, Field], text: str) -> list[Section]:
    """Return the sections of `text` in each of `fields`, whose keys may be the names of subfields."""
    chunks = list(_CHUNK.finditer(text))
    has_text_field = any(field.query_analyzer for field in fields.values())
    sections: list[Section] = []
    for name, field in poll_deadline(fields.items()):
        if analyzer := field.query_analyzer:
            sections += _iterate_text_sections(name, analyzer, text, chunks)
            continue
        for chunk in chunks:
            query = None
            with suppress(ArgumentError):
                query = create_leaf_query(name, field, Word(chunk[0]), "must")
            if query or not has_text_field:  # an invalid value is still a word that does not match
                sections.append(Section(*chunk.span(), name, query or MatchNoDocsQuery()))
    return sections


def align_sections(fields: Mapping[str, Field], sections: Collection[Section]) -> list[AlignedWord]:
    """Return a word for each section that contains no other. If all would be optional, none is."""
    starts: list[int] = []
    ends: list[int] = []
    for start, end in sorted({section[:2] for section in sections}, key=lambda span: (-span[0], span[1])):
        if not ends or end < ends[-1]:
            starts.append(start)
            ends.append(end)
    starts.reverse()
    ends.reverse()
    word_sections: list[list[Section]] = [[] for _ in starts]
    dropping_fields = [{name for name, field in fields.items() if field.query_analyzer} for _ in starts]
    for section in sections:
        covered = range(bisect_left(starts, section.start), bisect_right(ends, section.end))
        for index in covered:
            word_sections[index].append(section._replace(word_count=len(covered)))
        if section.is_exact:
            for index in range(bisect_right(ends, section.start), bisect_left(starts, section.end)):
                dropping_fields[index].discard(section.field)
    has_required_word = not all(dropping_fields)
    return [
        AlignedWord(end, alternatives, has_required_word and bool(names))
        for end, alternatives, names in zip(ends, word_sections, dropping_fields, strict=True)
    ]


def is_word_by_word(analyzer: Analyzer, words: Sequence[str]) -> bool:
    """Return whether analyzing each of `words` alone gives the same terms as analyzing them together."""
    query_analyzer = analyzer.query_analyzer
    if query_analyzer.is_word_by_word:
        return True
    terms: list[str] = []
    for word in poll_deadline(words):
        if (word_terms := query_analyzer.analyze_word(word)) is None:
            return False
        terms += word_terms
    return terms == [query_term.term for query_term in query_analyzer.analyze(" ".join(words))]


def _iterate_text_sections(
    field: str, analyzer: Analyzer, text: str, chunks: Sequence[re.Match[str]]
) -> Iterator[Section]:
    if not is_word_by_word(analyzer, [chunk[0] for chunk in chunks]):
        yield from _iterate_token_sections(field, analyzer, text, 0)
        return
    for chunk in poll_deadline(chunks):
        terms = analyzer.query_analyzer.analyze_word(chunk[0])  # much faster than computing offsets
        if terms is None:
            yield from _iterate_token_sections(field, analyzer, chunk[0], chunk.start())
        elif terms:
            yield Section(*chunk.span(), field, TermQuery(field, terms[0]))


def _iterate_token_sections(field: str, analyzer: Analyzer, text: str, offset: int) -> Iterator[Section]:
    terms_by_span: dict[tuple[int, int], list[QueryTerm]] = defaultdict(list)
    batch = analyzer.analyze_batch([text], annotate=False)
    for term, start, end in zip(
        batch.list_query_terms(), batch.starts.tolist(), batch.ends.tolist(), strict=True
    ):
        terms_by_span[start, max(end, start + 1)].append(term)
    for (start, end), terms in poll_deadline(terms_by_span.items()):
        query = None
        with suppress(LimitError):
            if terms[0].position == terms[-1].position:
                query = create_synonym_query(field, list({term.term: term for term in terms}.values()))
            else:  # the tokens of a multi-word synonym all have the offsets of its input
                query = create_terms_query(field, analyzer, text[start:end], "must")
        query = query or create_synonym_query(field, terms[:1])
        yield Section(offset + start, offset + end, field, query)
