"""The queries for a word that is still being typed."""

from lucenepy.search.context import SearchContext
from lucenepy.search.queries.constant_score import ConstantScoreQuery
from lucenepy.search.queries.multi_term import PrefixQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.suggest import list_stem_candidates
from lucenepy.search.surface_forms import list_surface_forms


def list_prefix_queries(context: SearchContext, field: str, text: str) -> list[Query]:
    """Return queries with a score of 1 for the terms of `field` whose words start with `text`.

    A stem also matches if one of its stored forms does: `runni` is longer than the stem of `running`.
    """
    reader = context.get_field_reader(field)
    analyzer = reader.field.query_analyzer
    if not (prefix := analyzer.normalize(text) if analyzer else text):
        return []
    stems = [
        stem
        for stem in (list_stem_candidates(reader, prefix) if reader.field.stored else ())
        if not stem.startswith(prefix)
        and any(form.startswith(prefix) for form in list_surface_forms(context, reader, stem))
    ]
    return [PrefixQuery(field, prefix), *(ConstantScoreQuery(TermQuery(field, stem)) for stem in stems)]
