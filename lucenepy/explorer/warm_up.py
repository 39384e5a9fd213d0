"""Loads kernels, templates and caches before the first request, by rendering typical pages."""

import re

from starlette.datastructures import QueryParams

from lucenepy.corpus.corpus import Corpus
from lucenepy.explorer.commit import CommitContext
from lucenepy.explorer.pages import render_page
from lucenepy.explorer.runner import Runner
from lucenepy.explorer.views import VIEWS
from lucenepy.search.highlight.reanalysis import cache_blocks
from lucenepy.search.queries.match_all import FieldExistsQuery, MatchAllDocsQuery

_SAMPLE_LENGTH = 2000
_MAX_ANALYZED_CHARACTERS = 400_000_000  # a few seconds
_MIN_MEAN_TOKEN_COUNT = 5000  # shorter texts are analyzed quickly enough on each request
_MAX_ANALYZED_DOCUMENTS = 10_000


def warm_up(runner: Runner) -> None:
    runner = runner.without_timeout()  # a kernel may have to be compiled
    with runner.start_request() as commit:
        words = _sample_words(commit)
        _cache_block_tables(commit)
    # Most kernels load only once a query has a match, so the queries are made of the index's own words.
    first, second = [*words[len(words) // 2 :], "the", "a"][:2]
    for query in (
        "",
        first,
        f"{first} {second}",
        f'"{first} {second}"',
        f"{first}* AND {second}~1",
        f"{first}zq",
    ):
        render_page(runner, VIEWS["search"], QueryParams(q=query))
    for parameters in {"in": "dialogue"}, {"in": "narration"}, {"speaker": "Narrator"}, {"sort": "title"}:
        render_page(runner, VIEWS["search"], QueryParams({"q": first, **parameters}))
    for name in "concordance", "dispersion":
        render_page(runner, VIEWS[name], QueryParams(q=first, limit="1"))


def _cache_block_tables(commit: CommitContext) -> None:
    """Analyze books once, so that a hit's snippets need only the text around its matches."""
    remaining_length = _MAX_ANALYZED_CHARACTERS
    for name in filter(commit.has_stored_text, commit.text_fields):
        field, statistics = commit.schema.fields[name], commit.searcher.collection_statistics(name)
        if statistics.sum_total_term_freq <= _MIN_MEAN_TOKEN_COUNT * statistics.doc_count:
            continue
        hits = commit.searcher.search(FieldExistsQuery(name), _MAX_ANALYZED_DOCUMENTS)
        for index in range(len(hits)):
            [hit] = hits[index : index + 1]  # `hits` would keep the text of each of its own Hit objects
            values = commit.schema.list_indexed_texts(field, hit.get_flat_fields()) or []
            if (remaining_length := remaining_length - sum(map(len, values))) < 0:
                return
            cache_blocks(field, values)


def _sample_words(commit: CommitContext) -> list[str]:
    hits = commit.searcher.search(MatchAllDocsQuery(), 1)
    if not (hits and commit.text_fields and commit.has_stored_text(commit.text_fields[0])):
        return []
    text = Corpus(commit.searcher, commit.text_fields[0]).open_text(hits[0].id)
    return re.findall(r"\w+", text.read(0, _SAMPLE_LENGTH))
