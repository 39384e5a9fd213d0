"""MultiMatchQuery, and its rewriting to primitive queries."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from lucenepy.analysis.text_batch import replace_lone_surrogates
from lucenepy.document.schema import Field, Schema
from lucenepy.errors import LimitError, QueryError
from lucenepy.search.context import SearchContext
from lucenepy.search.parser.analyzed_queries import create_phrase_query
from lucenepy.search.parser.options import FieldBoosts, parse_field_boosts
from lucenepy.search.parser.word_alignment import AlignedWord, Section, align_sections, list_sections
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.combined_field import MAX_FIELD_WEIGHT, CombinedTermsQuery, FieldWeights
from lucenepy.search.queries.dismax import DisjunctionMaxQuery
from lucenepy.search.queries.fuzzy import MAX_EDITS, MAX_TERM_LENGTH, BlendedTermQuery, FuzzyQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.search_box.minimum_should_match import (
    count_required_words,
    validate_minimum_should_match,
)
from lucenepy.search.search_box.prefixes import list_prefix_queries
from lucenepy.similarity.base import TermStatistics
from lucenepy.util.validation import make_argument_error, validate_factor, validate_flag, validate_string

type Mode = Literal["best_fields", "cross_fields", "combined_fields"]

MAX_TEXT_LENGTH = 10_000
# Together they are under half of MAX_CLAUSES, which leaves capacity for filters and for a second such query.
_MAX_WORD_CLAUSES, _MAX_PHRASE_CLAUSES = 400, 100
MAX_FUZZY_TERMS = 64
FUZZY_BOOST = 0.5  # so that an exact match ranks higher
_MODES = ("best_fields", "cross_fields", "combined_fields")
_REVERSED_LAST_WORD = re.compile(r"\w+")


@dataclass(frozen=True, init=False)
class MultiMatchQuery(Query):
    """Searches several fields for the words that a user typed. No character is syntax.

    A word that any text field's analyzer drops, such as a stop word, is never required unless all words are
    such. The text is truncated to 10,000 characters, and to the words that fit in 400 clauses.

    Args:
        text: The typed text.
        fields: Names, or a mapping from name to boost. The default is the index's default fields.
        minimum_should_match: How many words must match, in Solr's forms: 2, -1, "75%", "-25%" or
            "2<-25% 9<-3". At least one must.
        mode: With "cross_fields", each word is scored in its best field. With "combined_fields", the text
            fields are scored as one. With "best_fields", one field must match on its own.
        tie_breaker: The factor, from 0 to 1, with which the fields other than the best are added.
        phrase_boost: The factor with which a match of the whole text as a phrase is added.
        fuzziness: The number of edits allowed in a word without digits: 0, 1, 2, or "auto" for 1 from three
            characters and 2 from six.
        prefix_last: Whether the last word also matches as a prefix, unless whitespace follows it.
    """

    text: str
    fields: tuple[tuple[str, float], ...] | None
    minimum_should_match: str
    mode: Mode
    tie_breaker: float
    phrase_boost: float
    fuzziness: int | str
    prefix_last: bool

    def __init__(
        self,
        text: str,
        fields: FieldBoosts | None = None,
        *,
        minimum_should_match: int | str = 1,
        mode: Mode = "cross_fields",
        tie_breaker: float = 0,
        phrase_boost: float = 0,
        fuzziness: int | Literal["auto"] = 0,
        prefix_last: bool = False,
    ) -> None:
        if not isinstance(mode, str) or mode not in _MODES:
            raise make_argument_error("mode", f"one of {', '.join(_MODES)}", mode)
        if type(fuzziness) not in (int, str) or fuzziness not in (0, 1, MAX_EDITS, "auto"):
            raise make_argument_error("fuzziness", "0, 1, 2 or 'auto'", fuzziness)
        vars(self).update(
            text=validate_string("text", text)[:MAX_TEXT_LENGTH],
            fields=None if fields is None else tuple(parse_field_boosts("fields", fields).items()),
            minimum_should_match=validate_minimum_should_match("minimum_should_match", minimum_should_match),
            mode=mode,
            tie_breaker=validate_factor("tie_breaker", tie_breaker, maximum=1),
            phrase_boost=validate_factor("phrase_boost", phrase_boost),
            fuzziness=fuzziness,
            prefix_last=validate_flag("prefix_last", prefix_last),
        )
        if self.fields == ():
            raise make_argument_error("fields", "at least one field name, or None", fields)

    def rewrite(self, context: SearchContext) -> Query:
        return _MultiMatchBuilder(self, context).build_query()

    def get_field_boosts(self, schema: Schema) -> Mapping[str, float]:
        """Return the boost of each field that is searched in an index with `schema`."""
        if not (self.fields or schema.default_fields):
            raise QueryError("MultiMatchQuery: fields is required, because the index has no default fields")
        return dict(self.fields) if self.fields else schema.default_fields

    def split_words(self) -> list[str]:
        """Return the whitespace-separated parts of `text`."""
        return (self.text if self.text.isascii() else replace_lone_surrogates(self.text)).split()

    def get_last_word(self) -> str:
        """Return the letters and digits that end `text` if they are a prefix, or else an empty string."""
        match = self.prefix_last and _REVERSED_LAST_WORD.match(self.text[::-1])
        return match[0][::-1] if match else ""

    def create_fuzzy_query(self, field: str, term: str) -> FuzzyQuery | None:
        """Return the query for the misspellings of `term`, or None if `fuzziness` allows it no edit."""
        length = len(term)
        max_edits = (length >= 3) + (length >= 6) if isinstance(self.fuzziness, str) else self.fuzziness
        if max_edits and length <= MAX_TERM_LENGTH and not any(map(str.isdigit, term)):
            return FuzzyQuery(field, term, max_edits)
        return None

    def iterate_phrases(self, schema: Schema, text: str) -> Iterator[Query]:
        """Yield the boosted query for `text` as a phrase in each text field."""
        clause_count = 0
        for name, boost in self.get_field_boosts(schema).items():
            analyzer, phrase = schema.resolve(name)[0].query_analyzer, None
            if analyzer and len({term.position for term in analyzer.terms(text)}) > 1:
                with suppress(LimitError):
                    phrase = create_phrase_query(name, analyzer, text, 0)
            if phrase and clause_count + phrase._clause_count <= _MAX_PHRASE_CLAUSES:
                clause_count += phrase._clause_count
                yield _apply_boost(phrase, boost * self.phrase_boost)

    def to_string(self, default_field: str = "") -> str:
        names = " ".join(name if boost == 1 else f"{name}^{boost:g}" for name, boost in self.fields or ())
        return f"MultiMatchQuery({self.mode}, ({names}), {self.text!r})"


def compute_combined_weights(schema: Schema, boosts: Mapping[str, float]) -> FieldWeights:
    """Return the weights of the text fields among `boosts`, scaled so that none is below 1."""
    text_boosts = {
        name: boost for name, boost in boosts.items() if boost and schema.resolve(name)[0].type.is_tokenized
    }
    scale = min([1, *text_boosts.values()])
    return tuple(
        (name, validate_factor(f"fields: the relative weight of {name!r}", boost / scale, MAX_FIELD_WEIGHT))
        for name, boost in sorted(text_boosts.items())
    )


def has_keyword(context: SearchContext, field: str, value: str) -> bool:
    """Return whether any document, on any shard, has `value` in the keyword field `field`."""
    return context.statistics.get_term_statistics(context.get_field_reader(field), value, False).doc_freq > 0


class _MultiMatchBuilder:
    def __init__(self, query: MultiMatchQuery, context: SearchContext) -> None:
        self._query, self._context = query, context
        self._boosts = query.get_field_boosts(context.schema)
        self._fields = {name: context.schema.resolve(name)[0] for name in self._boosts}
        self._text = " ".join(query.split_words())
        self._searched_length = 0  # of the part of `_text` that fits in the clause limit
        self._combined_weights: FieldWeights = ()
        if query.mode == "combined_fields":
            self._combined_weights = compute_combined_weights(context.schema, self._boosts)

    def build_query(self) -> Query:
        if self._query.mode == "best_fields":
            max_clauses = _MAX_WORD_CLAUSES // len(self._fields)
            disjuncts = [
                _apply_boost(self._join_words({name: field}, max_clauses), self._boosts[name])
                for name, field in self._fields.items()
            ]
            query = _join_disjuncts(disjuncts, self._query.tie_breaker)
        else:
            query = self._join_words(self._fields, _MAX_WORD_CLAUSES)
        if not self._query.phrase_boost:
            return query
        phrases = list(self._query.iterate_phrases(self._context.schema, self._text[: self._searched_length]))
        return BooleanQuery(must=query, should=phrases) if phrases else query

    def _join_words(self, fields: Mapping[str, Field], max_clauses: int) -> Query:
        sections = list_sections(fields, self._text)
        sections += [*self._iterate_fuzzy_sections(sections), *self._iterate_extra_sections(fields)]
        is_optional_by_query: dict[Query, bool] = {}  # a repeated word counts once
        clause_count = 0
        for word in align_sections(fields, sections):
            query = self._build_word_query(word)
            if query not in is_optional_by_query:
                clause_count += max(query._clause_count, len(word.sections))
                if clause_count > max_clauses and is_optional_by_query:
                    break
                is_optional_by_query[query] = word.is_optional
            self._searched_length = max(self._searched_length, word.end)
        optional = [query for query, is_optional in is_optional_by_query.items() if is_optional]
        counted = [query for query, is_optional in is_optional_by_query.items() if not is_optional]
        if not counted:
            counted, optional = optional, []
        required_count = count_required_words(self._query.minimum_should_match, len(counted))
        query = BooleanQuery(should=counted, minimum_should_match=required_count * (required_count > 1))
        return BooleanQuery(must=query, should=optional) if optional else query

    def _iterate_fuzzy_sections(self, sections: Sequence[Section]) -> Iterator[Section]:
        term_count = 0
        for section in sorted(sections, key=lambda section: section.start) if self._query.fuzziness else ():
            query = section.query
            if (
                type(query) is TermQuery
                and self._fields[query.field].type.is_tokenized
                and (fuzzy_query := self._query.create_fuzzy_query(query.field, query.term))
            ):
                yield section._replace(query=BoostQuery(fuzzy_query, FUZZY_BOOST), is_exact=False)
                if (term_count := term_count + 1) == MAX_FUZZY_TERMS:
                    return

    def _iterate_extra_sections(self, fields: Mapping[str, Field]) -> Iterator[Section]:
        """Yield the whole text as a keyword, and the prefixes."""
        text, end = self._text, len(self._text)
        last_word = self._query.get_last_word()
        for name, field in fields.items():
            if not field.type.has_string_terms:
                continue
            analyzer = field.query_analyzer
            if not analyzer and " " in text and has_keyword(self._context, name, text):
                yield Section(0, end, name, TermQuery(name, text))
            if last_word:
                for start in sorted({text.rfind(" ") + 1, end - len(last_word) if analyzer else 0}):
                    for query in list_prefix_queries(self._context, name, text[start:]):
                        yield Section(start, end, name, query, is_exact=False)

    def _build_word_query(self, word: AlignedWord) -> Query:
        terms: list[TermQuery] = []
        exact_queries: list[Query] = []
        approximate_queries: list[Query] = []
        for section in word.sections:
            if type(section.query) is TermQuery and section.word_count == 1:
                terms.append(section.query)
            else:  # a section scores once in total, although each of its words has it
                query = _apply_boost(section.query, self._get_boost(section.field) / section.word_count)
                (exact_queries if section.is_exact else approximate_queries).append(query)
        exact_queries[:0] = self._build_term_queries(terms)
        exact_disjuncts = [_join_disjuncts(exact_queries, self._query.tie_breaker)] if exact_queries else []
        return _join_disjuncts(exact_disjuncts + approximate_queries, 0)

    def _build_term_queries(self, terms: list[TermQuery]) -> list[Query]:
        queries: list[Query] = []
        if self._query.mode == "cross_fields" and len(terms) > 1 and self._context.needs_scores:
            terms = _blend_statistics(self._context, terms)
        weights = dict(self._combined_weights)
        if combined_terms := tuple(term for term in terms if term.field in weights):
            queries.append(CombinedTermsQuery(combined_terms, self._combined_weights))
        return queries + [
            _apply_boost(term, self._get_boost(term.field)) for term in terms if term.field not in weights
        ]

    def _get_boost(self, field: str) -> float:
        """With "best_fields", the boost applies to the field's whole query instead."""
        return 1 if self._query.mode == "best_fields" else self._boosts[field]


def _blend_statistics(context: SearchContext, terms: Iterable[TermQuery]) -> list[TermQuery]:
    """Give `terms` their highest doc freq, so that no field dominates because a word is rare in it."""
    readers = {term: context.get_field_reader(term.field) for term in terms}
    statistics = [context.get_term_statistics(reader, term.term) for term, reader in readers.items()]
    doc_freq = max(term_statistics.doc_freq for term_statistics in statistics)
    total_freq = sum(term_statistics.total_term_freq for term_statistics in statistics)
    blended_terms: list[TermQuery] = []
    for term, reader in readers.items():
        _, _, doc_count, token_count = context.statistics.get_collection_statistics(reader)
        blended = TermStatistics(term.term, min(doc_freq, doc_count), min(total_freq, token_count))
        blended_terms.append(BlendedTermQuery(term.field, term.term, blended))
    return blended_terms


def _apply_boost(query: Query, boost: float) -> Query:
    return query if boost == 1 else BoostQuery(query, boost)


def _join_disjuncts(queries: Sequence[Query], tie_breaker: float) -> Query:
    return queries[0] if len(queries) == 1 else DisjunctionMaxQuery(queries, tie_breaker)
