"""The URLs of a page's links, which are derived from its own parameters."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams

from lucenepy.analysis.annotated_text import CHAPTER_ANNOTATION, SPEAKER_ANNOTATION
from lucenepy.display.text import format_cell_text
from lucenepy.document.paragraphs import BOOK_FIELD
from lucenepy.explorer.commit import CommitContext
from lucenepy.explorer.parameters import Scope

SCOPE_NAMES = [field.alias or name for name, field in Scope.model_fields.items()]


class Links:
    """Builds URLs. In `changes`, None removes a parameter and a list repeats it."""

    def __init__(self, view_name: str, query_parameters: QueryParams) -> None:
        self._view_name = view_name
        self._values = {
            name: [value for value in query_parameters.getlist(name) if value] for name in query_parameters
        }

    def get_current_url(self, **changes: Any) -> str:
        """Return the URL of this view with `changes`, on its first page unless they set `offset`."""
        return _build_url(self._view_name, self._values | {"offset": None, "after": None} | changes)

    def get_view_url(self, view_name: str, **changes: Any) -> str:
        """Return the URL of a view with the same scope."""
        return _build_url(view_name, {name: self._values.get(name) for name in SCOPE_NAMES} | changes)

    def get_group_url(self, commit: CommitContext, names: list[str], values: Iterable[Any]) -> str | None:
        """Return the URL of a group's concordance or word list, or None if no scope selects the group."""
        changes: dict[str, Any] = {}
        facets = self.get_values("facet")
        for name, value in zip(names, values, strict=False):
            field_name = commit.book_field if name == BOOK_FIELD and commit.groups_by_book else name
            if value is None:
                return None
            if field_name is not None and field_name in (commit.book_field, *commit.sort_fields):
                facets = [facet for facet in facets if not facet.startswith(f"{field_name}:")]
                facets.append(format_facet(field_name, value))
            elif name in (SPEAKER_ANNOTATION, CHAPTER_ANNOTATION):
                changes[name] = value
            else:
                return None
        return self.get_view_url("concordance" if self.get_values("q") else "ngrams", facet=facets, **changes)

    def get_export_url(self, suffix: str, **changes: Any) -> str:
        """Return the URL of this view's JSON, or of its CSV if `suffix` is ".csv"."""
        return _build_url(f"api/{self._view_name}{suffix}", self._values | changes)

    def get_facet_toggle_url(self, facet: str) -> str:
        facets = self.get_values("facet")
        other_facets = [other for other in facets if other != facet]
        return self.get_current_url(facet=other_facets if facet in facets else [*facets, facet])

    def get_values(self, name: str) -> list[str]:
        return self._values.get(name, [])


def format_facet(name: str, value: object) -> str:
    return f"{name}:{str(value).lower() if isinstance(value, bool) else format_cell_text(value)}"


def _build_url(path: str, values: dict[str, Any]) -> str:
    query = urlencode({name: value for name, value in values.items() if value is not None}, True, "/:,")
    return f"/{path}?{query}" if query else f"/{path}"
