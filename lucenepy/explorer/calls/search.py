"""A page of hits with snippets, explanations and facet counts."""

from contextlib import suppress
from itertools import zip_longest
from typing import Any

from pydantic import Field

from lucenepy.display.text import replace_unsafe_characters
from lucenepy.errors import SearchTimeoutError
from lucenepy.explorer.commit import CommitContext, get_title
from lucenepy.explorer.parameters import SearchParameters
from lucenepy.explorer.results import Result
from lucenepy.explorer.selection import Selection
from lucenepy.search.hits import Hit, Hits
from lucenepy.search.queries.match_all import MatchAllDocsQuery
from lucenepy.search.search_options import QueryOptions
from lucenepy.search.search_state import enforce_timeout
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.deadline import check_deadline, poll_deadline

_SNIPPETS_PER_FIELD = 2
_SNIPPET_LENGTH = 200
_SNIPPET_TIMEOUT_SECONDS = 3


class ExplanationNode(Result):
    value: float
    description: str
    details: list[ExplanationNode]


class HitSnippet(Result):
    field: str
    text: str
    start: int = Field(description="Its offset in the field's text.")
    highlights: list[tuple[int, int]] = Field(description="Start and end offsets in `text`, in code points.")


class SearchHit(Result):
    id: Any
    score: float
    title: str
    fields: dict[str, Any] = Field(description="The stored fields of up to 1,000 characters.")
    snippets: list[HitSnippet] | None = Field(description="Null if the page's snippets took over 3 seconds.")
    explanation: ExplanationNode | None


class FacetValue(Result):
    value: Any
    count: int


class SearchResult(Result):
    total: int
    hits: list[SearchHit]
    cursor: str | None = Field(description="Pass it as `after` for the next page. It is null on the last.")
    facets: dict[str, list[FacetValue]]
    suggestion: str | None = Field(description="A corrected query, if there are no hits.")


def run_search(commit: CommitContext, parameters: SearchParameters) -> SearchResult:
    """Search the index. Without `q`, every document matches."""
    searcher, selection = commit.searcher, Selection(commit, parameters)
    query = selection.query or MatchAllDocsQuery()
    options: QueryOptions = {"default_fields": selection.default_fields or None, "within": selection.within}
    search_options: QueryOptions = {**options, "filter": selection.filters or None}
    hits = searcher.search(
        query,
        parameters.limit + 1,
        parameters.offset,
        sort=parameters.sort or None,
        after=parameters.after or None,
        count_total=True,
        **search_options,
    )
    page = hits[: parameters.limit]
    # A name resolves among the speakers of the filtered books, so it needs every filter.
    facet_options: QueryOptions = {**options, "filter": selection.query_filters or None}
    facets = searcher.count_facets(
        query,
        commit.facet_fields,
        parameters.facet_limit,
        selected=selection.selected,
        **(search_options if parameters.speaker else facet_options),
    )
    suggestion = None
    if not hits.total and selection.query and commit.text_fields:
        suggestion = searcher.did_you_mean(selection.query, selection.text_field)
    return SearchResult(
        total=hits.total,
        hits=[
            _convert_hit(hit, snippets, parameters.explain)
            for hit, snippets in poll_deadline(zip_longest(page, _create_snippets(commit, page)))
        ],
        cursor=page.cursor if len(hits) > len(page) else None,
        facets={
            name: [FacetValue(value=value, count=count) for value, count in counts.items()]
            for name, counts in facets.items()
        },
        suggestion=suggestion,
    )


def _create_snippets(commit: CommitContext, hits: Hits) -> list[list[HitSnippet]]:
    """Return the snippets of as many of the first hits as _SNIPPET_TIMEOUT_SECONDS allows.

    A pattern such as `*` matches quickly, but every token of each hit has to be highlighted.
    """
    snippet_lists = []
    with suppress(SearchTimeoutError), enforce_timeout(_SNIPPET_TIMEOUT_SECONDS):
        for hit in poll_deadline(hits):
            names = {commit.schema.resolve(entry.field)[0].name for entry in hit.find_occurrences()}
            snippets = [
                HitSnippet(
                    field=name, text=str(snippet), start=snippet.start, highlights=list(snippet.highlights)
                )
                for name in commit.text_fields
                if name in names and commit.has_stored_text(name)
                for snippet in hit.snippets(name, limit=_SNIPPETS_PER_FIELD, length=_SNIPPET_LENGTH)
            ]
            check_deadline()
            snippet_lists.append(snippets)
    return snippet_lists


def _convert_hit(hit: Hit, snippets: list[HitSnippet] | None, explain: bool) -> SearchHit:
    fields = hit.fields.get_short_fields()
    return SearchHit(
        id=hit.id,
        score=hit.score,
        title=get_title(fields, hit.id),
        fields=fields,
        snippets=snippets,
        explanation=_convert_explanation(hit.explain()) if explain else None,
    )


def _convert_explanation(node: Explanation) -> ExplanationNode:
    return ExplanationNode(
        value=node.value,
        description=replace_unsafe_characters(node.description),
        details=list(map(_convert_explanation, node.details)),
    )
