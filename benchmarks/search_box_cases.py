"""Multi-field queries. lucenepy is timed from the typed text, and Lucene from its finished query."""

import random
from dataclasses import replace
from functools import partial
from typing import Any

import lucenepy as lp
from benchmarks.corpora import Layout
from benchmarks.query_cases import DIALOGUE_FIELD, QueryCase, Suite
from benchmarks.sampling import WordSample
from lucenepy.analysis.filter_support.word_sets import ENGLISH_STOP_WORDS
from tests.lucene.simple_syntax import make_simple_query

FIELDS = {"title": 3, "body": 1, DIALOGUE_FIELD: 2}


class TitledLayout(Layout):
    """The title is a text field, and queries are analyzed without the quotation filters."""

    @property
    def name(self) -> str:
        return f"{super().name}-titled"

    @property
    def config(self) -> dict[str, Any]:
        config = super().config
        config["fields"]["title"] = {"type": "text", "analyzer": "unmarked"}
        config["fields"]["body"]["search_analyzer"] = "unmarked"
        return config


def make_multi_match_case(name: str, word_count: int, **options: Any) -> QueryCase:
    create_query = partial(lp.MultiMatchQuery, fields=FIELDS, tie_breaker=0.1, **options)
    return QueryCase(
        name,
        word_count,
        lambda sample: create_query(" ".join(sample.words)),
        query_count=20 if "fuzziness" in options else 100,  # Lucene takes about 50 ms for a fuzzy one
        rebuild_query=lambda _, query: create_query(query.text),
    )


def make_typing_case(name: str, word_count: int, **options: Any) -> QueryCase:
    """The last word is cut after any of its letters, as by a query on each keystroke."""
    case = make_multi_match_case(name, word_count, prefix_last=True, **options)

    def make_query(sample: WordSample) -> lp.Query | str | dict[str, Any]:
        *words, last_word = sample.words
        length = random.Random(sample.text).randint(1, len(last_word))
        while last_word[:length] in ENGLISH_STOP_WORDS:  # Lucene's query is built without analysis
            length += 1
        return case.make_query(sample._replace(words=(*words, last_word[:length])))

    return replace(case, make_query=make_query)


def make_combined_terms(sample: WordSample) -> list[lp.Query]:
    return [lp.CombinedFieldQuery(word, FIELDS) for word in sample.words]


def parse_simple_syntax(searcher: lp.Searcher, request: dict[str, Any]) -> lp.Query:
    return lp.SimpleQueryParser(searcher.schema, FIELDS).parse(request["text"])


SUITE = Suite(
    TitledLayout("paragraphs", "tutorial", stored=False),
    [
        *(
            make_multi_match_case(f"{mode}, {name}", word_count, mode=mode, minimum_should_match=minimum)
            for mode in ("cross_fields", "best_fields", "combined_fields")
            for name, word_count, minimum in [("1 of 3", 3, 1), ("all of 2", 2, "100%"), ("3 of 5", 5, 3)]
        ),
        make_multi_match_case("cross_fields, phrase boost", 2, phrase_boost=2),
        make_multi_match_case("fuzziness, 1 of 3", 3, fuzziness="auto"),
        make_multi_match_case("fuzziness, all of 2", 2, fuzziness="auto", minimum_should_match="100%"),
        make_typing_case("prefix, 1 word", 1),
        make_typing_case("prefix, 1 of 3", 3),
        make_typing_case("prefix, all of 2", 2, minimum_should_match="100%"),
        make_typing_case(
            "prefix, fuzziness and phrase boost", 3, minimum_should_match=2, fuzziness="auto", phrase_boost=2
        ),
        QueryCase("combined field", 1, lambda sample: make_combined_terms(sample)[0]),
        QueryCase(
            "combined field OR 2", 2, lambda sample: lp.BooleanQuery(should=make_combined_terms(sample))
        ),
        QueryCase(
            "simple syntax, OR 3",
            3,
            lambda sample: make_simple_query(" ".join(sample.words), FIELDS),
            rebuild_query=parse_simple_syntax,
        ),
    ],
)
