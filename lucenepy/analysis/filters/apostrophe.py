"""Lucene's ApostropheFilter."""

from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_characters
from lucenepy.registry import term_filter


@term_filter("apostrophe")
@affects_only(select_by_characters("'’"))
def apostrophe(term: str) -> str:
    """Remove the first apostrophe and the rest of the term, which in Turkish is the suffix of a name."""
    return term.partition("'")[0].partition("’")[0]
