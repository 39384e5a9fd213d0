"""Completions and spelling suggestions, based on the terms of a field's live documents."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator
from heapq import merge
from itertools import islice, takewhile
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lucenepy.errors import QueryError
from lucenepy.reader.doc_id_sets import to_mask
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.context import SearchContext
from lucenepy.search.parser.analyzed_queries import create_terms_query
from lucenepy.search.parser.escaping import escape
from lucenepy.search.queries.fuzzy import MAX_EDITS, MAX_TERM_LENGTH, FuzzyQuery, compute_word_similarity
from lucenepy.search.queries.multi_term import get_string_field_reader
from lucenepy.search.query import Query
from lucenepy.search.surface_forms import list_surface_forms, may_have_stems
from lucenepy.util.arrays import DocIds
from lucenepy.util.validation import validate_count, validate_string

# The defaults of Lucene's DirectSpellChecker.
MIN_WORD_LENGTH = 4
MIN_SIMILARITY = 0.5
MAX_INSPECTIONS = 5  # candidate terms per requested suggestion

_MIN_STEM_LENGTH = 3

# Matches a correctable word of a query string, or a fielded clause, range, regexp, wildcard or fuzzy term.
_QUERY_FRAGMENT = re.compile(
    r"""
    (?<![\w.]) (?P<field> [\w.]++ ) : (?: \( [^()]*+ \) | " [^"]*+ " | \S*+ )
    | [\[{] [^\[\]{}]*+ [\]}] | / [^/]*+ /
    | (?<![\w'’.]) [\w'’.]*+ [*?~\\] [\w*?]*+
    | (?P<word> \w++ (?: ['’.] \w++ )*+ )
    """,
    re.VERBOSE,
)


class Completion(NamedTuple):
    """A completion of the prefix passed to `Index.complete`.

    Attributes:
        term: The earlier words of the prefix, and the completed word, which is normalized but not stemmed.
        doc_freq: The number of live documents that contain the terms of these words, and match the filter.
    """

    term: str
    doc_freq: int


class Suggestion(NamedTuple):
    """A word of the index that is similar to the word passed to `Index.suggest`.

    Attributes:
        term: The word, which is normalized but not stemmed.
        similarity: 1 minus the edit distance divided by the length of the shorter string. At least 0.5.
        doc_freq: The number of live documents that contain the term.
    """

    term: str
    similarity: float
    doc_freq: int


def complete(
    context: SearchContext, prefix: str, field: str | None, limit: int, filter: Query | None
) -> list[Completion]:
    reader, limit = _get_field_reader(context, field), min(validate_count("limit", limit), sys.maxsize)
    text, analyzer = validate_string("prefix", prefix), reader.field.query_analyzer
    unscored_context = context.without_scores()
    within = None if filter is None else unscored_context.create_weight(filter).matches()
    completions = _complete_word(context, reader, text, limit, within)  # a term may contain whitespace
    words = text.split()
    if completions or analyzer is None or words == [text] or not words:
        return completions
    last_word = "" if text[-1].isspace() else words.pop()
    earlier_text = text[: len(text) - len(last_word)]
    if earlier_query := create_terms_query(reader.name, analyzer, " ".join(words), "must"):
        within = unscored_context.create_weight(earlier_query).matches(within)
    earlier_terms = {query_term.term for query_term in analyzer.terms(earlier_text)}
    return [
        Completion(earlier_text + word, doc_freq)
        for word, doc_freq in _complete_word(context, reader, last_word, limit, within, earlier_terms)
    ]


def suggest(context: SearchContext, word: str, field: str | None, limit: int) -> list[Suggestion]:
    reader, limit = _get_field_reader(context, field), validate_count("limit", limit)
    if may_have_stems(reader):
        return _suggest_words(context, reader, validate_string("word", word), limit)
    return _find_suggestions(reader, _normalize_text(reader, validate_string("word", word)), limit)


def did_you_mean(context: SearchContext, query: str, field: str | None) -> str | None:
    reader = _get_field_reader(context, field)
    corrected_query = _correct_query(context, reader, validate_string("query", query))
    return None if corrected_query == query else corrected_query


def _correct_query(context: SearchContext, default_reader: FieldReader, query: str) -> str:
    def correct_fragment(fragment: re.Match[str]) -> str:
        if fragment["word"]:
            return _correct_word(context, default_reader, fragment["word"])
        try:
            reader = get_string_field_reader(context, fragment["field"] or "")
        except QueryError:
            return fragment[0]
        value = fragment[0].partition(":")[2]
        if ":" in value or not reader.field.type.is_tokenized:
            return fragment[0]
        return f"{reader.name}:{_correct_query(context, reader, value)}"

    return _QUERY_FRAGMENT.sub(correct_fragment, query)


def _correct_word(context: SearchContext, reader: FieldReader, word: str) -> str:
    suggestions = _suggest_words(context, reader, word, 5)
    return escape(suggestions[0].term) if suggestions else word


def _suggest_words(context: SearchContext, reader: FieldReader, word: str, limit: int) -> list[Suggestion]:
    """Suggest terms for the analyzed `word`, and return each in the surface form that is most like `word`."""
    terms, normalized_word = _analyze_word(reader, word), _normalize_text(reader, word)
    if not terms or any(reader.get_postings(term).doc_freq for term in terms):
        return []
    # A misspelled suffix is not stemmed, so a stem can be far from the word but close to its beginning.
    stems = list_stem_candidates(reader, normalized_word) if len(word) >= MIN_WORD_LENGTH else []
    similar_terms = _find_suggestions(reader, terms[0] if len(terms) == 1 else normalized_word, limit)
    if not may_have_stems(reader):
        return similar_terms
    suggestions = {}
    for term in dict.fromkeys([suggestion.term for suggestion in similar_terms] + stems):
        doc_freq = reader.get_postings(term).doc_freq
        similarity, form = max(
            (
                (compute_word_similarity(normalized_word, form), form)
                for form in list_surface_forms(context, reader, term)
            ),
            key=itemgetter(0),
        )
        suggestions[term] = Suggestion(form, similarity, doc_freq)
    for term, _, doc_freq in similar_terms:
        if suggestions[term].similarity < MIN_SIMILARITY:  # only the stems are similar
            suggestions[term] = Suggestion(suggestions[term].term, MIN_SIMILARITY, doc_freq)
    return _rank_suggestions(suggestions.values(), limit)


def _complete_word(
    context: SearchContext,
    reader: FieldReader,
    word: str,
    limit: int,
    within: DocIds | None,
    excluded_terms: Collection[str] = (),
) -> list[Completion]:
    prefix = _normalize_text(reader, word)
    # `runni` has gone past the stem of `running`.
    stems = [
        (term, doc_freq)
        for term in list_stem_candidates(reader, prefix)
        if (doc_freq := len(reader.get_postings(term).read(within)[0]))
    ]
    stems.sort(key=_make_frequency_key)
    completions: dict[str, int] = {}
    for term, doc_freq in merge(_iterate_terms(reader, prefix, within), stems, key=_make_frequency_key):
        if len(completions) == limit:
            break
        if term not in excluded_terms:
            forms = list_surface_forms(context, reader, term, within)
            matching_forms = [form for form in forms if form.startswith(prefix)]
            if matching_forms or term.startswith(prefix):  # the stem `happi` may have only the form `happy`
                completions.setdefault((matching_forms or forms)[0], doc_freq)
    return list(map(Completion._make, completions.items()))


def _make_frequency_key(entry: tuple[str, int]) -> tuple[int, str]:
    return -entry[1], entry[0]


def _iterate_terms(reader: FieldReader, prefix: str, within: DocIds | None) -> Iterator[tuple[str, int]]:
    """Yield each term with `prefix` and its doc freq among `within`, the most frequent first."""
    if within is None:
        return reader.iterate_most_frequent_terms(prefix)
    scan = reader.scan_postings(None, prefix)
    scan = scan.select(to_mask(within, reader.documents.max_doc)[scan.doc_ids])
    doc_freqs = np.bincount(scan.term_ids)
    return ((scan.terms[index], int(doc_freqs[index])) for index in np.argsort(-doc_freqs, kind="stable"))


def list_stem_candidates(reader: FieldReader, word: str) -> list[str]:
    """Return the indexed terms that may be the stem of a word that starts like `word`, the longest first."""
    if not may_have_stems(reader) or len(word) > MAX_TERM_LENGTH:
        return []
    prefixes = [word[:length] for length in range(len(word) - 1, _MIN_STEM_LENGTH - 1, -1)]
    candidates = dict.fromkeys(_analyze_word(reader, word) + prefixes)
    return [term for term in candidates if reader.get_postings(term).doc_freq]


def _analyze_word(reader: FieldReader, word: str) -> list[str]:
    analyzer = reader.field.query_analyzer
    return [query_term.term for query_term in analyzer.terms(word)] if analyzer else [word]


def _rank_suggestions(suggestions: Iterable[Suggestion], limit: int) -> list[Suggestion]:
    similar = (suggestion for suggestion in suggestions if suggestion.similarity >= MIN_SIMILARITY)
    return sorted(similar, key=lambda entry: (-entry.similarity, -entry.doc_freq, entry.term))[:limit]


def _get_field_reader(context: SearchContext, field: str | None) -> FieldReader:
    """Return the reader of `field`, or if it is None, of the first default field with string terms."""
    if field is None:
        string_fields = (
            name
            for name in context.schema.default_fields
            if context.get_field_reader(name).field.type.has_string_terms
        )
        if (field := next(string_fields, None)) is None:
            raise QueryError("field is required, because no default field is a text or keyword field")
    return get_string_field_reader(context, field)


def _normalize_text(reader: FieldReader, text: str) -> str:
    analyzer = reader.field.query_analyzer
    return analyzer.normalize(text) if analyzer else text


def _find_suggestions(reader: FieldReader, term: str, limit: int) -> list[Suggestion]:
    if not MIN_WORD_LENGTH <= len(term) <= MAX_TERM_LENGTH or reader.get_postings(term).doc_freq:
        return []
    max_candidates = min(limit * MAX_INSPECTIONS, 2**31)
    similarities: dict[str, float] = {}
    for max_edits in range(1, MAX_EDITS + 1):
        if len(similarities) < max_candidates:
            candidates = FuzzyQuery(reader.name, term, max_edits, prefix_length=1).iterate_similar_terms(
                reader
            )
            similarities.update(
                islice(
                    takewhile(lambda candidate: candidate[1] >= MIN_SIMILARITY, candidates), max_candidates
                )
            )
    suggestions = [
        Suggestion(candidate, similarity, reader.get_postings(candidate).doc_freq)
        for candidate, similarity in similarities.items()
    ]
    return _rank_suggestions(suggestions, limit)
