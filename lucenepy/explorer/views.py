"""The table of views. Each has a page at `/NAME` and JSON at `/api/NAME`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lucenepy.explorer import parameters
from lucenepy.explorer.calls import inspection, occurrences, reading, search, statistics
from lucenepy.explorer.commit import CommitContext
from lucenepy.explorer.results import Result, Table


class View(NamedTuple):
    name: str
    title: str
    parameter_type: type[parameters.Parameters]
    result_type: type[Result]
    call: Callable[[CommitContext, Any], Result]

    @property
    def has_scope(self) -> bool:
        return issubclass(self.parameter_type, parameters.Scope)

    @property
    def has_csv(self) -> bool:
        return issubclass(self.result_type, Table)


def _create_view(name: str, title: str, call: Callable[[CommitContext, Any], Result]) -> View:
    """Create a view whose types are those of the signature of `call`."""
    _, parameter_type, result_type = call.__annotations__.values()
    return View(name, title, parameter_type, result_type, call)


VIEWS = {
    view.name: view
    for view in (
        _create_view("search", "Search", search.run_search),
        _create_view("read", "Read", reading.read_document),
        _create_view("concordance", "Concordance", occurrences.list_concordance_lines),
        _create_view("dispersion", "Dispersion", occurrences.measure_dispersion),
        _create_view("frequencies", "Frequencies", statistics.count_frequencies),
        _create_view("collocates", "Collocates", statistics.find_collocates),
        _create_view("keywords", "Keywords", statistics.find_keywords),
        _create_view("ngrams", "Word lists", statistics.count_ngrams),
        _create_view("analysis", "Analysis", inspection.analyze_text),
        _create_view("overview", "Overview", inspection.describe_index),
    )
}
