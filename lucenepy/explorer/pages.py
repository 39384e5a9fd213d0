"""Renders a view's result, or its error, as a page whose form keeps what the user entered."""

from http import HTTPStatus
from typing import Any, get_origin

from pydantic import ValidationError
from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse

from lucenepy.analysis.annotated_text import SPEAKER_ANNOTATION
from lucenepy.errors import LucenepyError
from lucenepy.explorer.commit import CommitContext, get_title
from lucenepy.explorer.errors import (
    ErrorReport,
    NotApplicableError,
    build_error_report,
    build_validation_report,
)
from lucenepy.explorer.formatting import create_environment
from lucenepy.explorer.links import Links
from lucenepy.explorer.parameters import Parameters, Scope
from lucenepy.explorer.runner import Runner
from lucenepy.explorer.selection import Selection, split_facet
from lucenepy.explorer.views import VIEWS, View
from lucenepy.search.annotations.speakers import list_speakers

_MAX_SUGGESTED_SPEAKERS = 200

_environment = create_environment()
_environment.globals["VIEWS"] = VIEWS


def render_page(runner: Runner, view: View, query_parameters: QueryParams) -> HTMLResponse:
    variables: dict[str, Any] = dict.fromkeys(["commit", "parameters", "result", "notice", "report"])
    variables |= {"speakers": [], "facet_labels": {}, "annotations": []}
    try:
        with runner.start_request() as commit:
            field_name = query_parameters.get("field") or next(iter(commit.text_fields), "")
            variables |= {"commit": commit, "annotations": commit.annotations.get(field_name, [])}
            parameters = variables["parameters"] = _parse_parameters(view, query_parameters)
            if isinstance(parameters, Scope):
                variables["facet_labels"] = {
                    facet: _format_facet_label(commit, facet) for facet in parameters.facet
                }
                if SPEAKER_ANNOTATION in variables["annotations"] and view.name != "read":
                    variables["speakers"] = _suggest_speakers(commit, parameters)
            result = view.call(commit, parameters)
        variables["result"] = result  # only after the deadline's final check
    except ValidationError as error:
        variables["report"] = build_validation_report(error.errors())
    except NotApplicableError as error:
        variables["notice"] = str(error)
    except LucenepyError as error:
        if variables["commit"] is None:
            raise
        variables["report"] = build_error_report(error)
    content = _environment.get_template(f"{view.name}.html").render(
        variables, view=view, form=query_parameters, links=Links(view.name, query_parameters)
    )
    return HTMLResponse(content, variables["report"].status if variables["report"] else HTTPStatus.OK)


def render_error_page(report: ErrorReport) -> str:
    """Render an error that precedes any view: an unknown path, or an index that cannot be read."""
    return _environment.get_template("error.html").render(
        report=report, view=None, commit=None, links=Links("search", QueryParams())
    )


def _parse_parameters(view: View, query_parameters: QueryParams) -> Parameters:
    values: dict[str, Any] = {**query_parameters, "explain": True}
    for name, field in view.parameter_type.model_fields.items():
        if get_origin(field.annotation) is list:
            values[name] = query_parameters.getlist(name)
    return view.parameter_type.model_validate(values)


def _format_facet_label(commit: CommitContext, facet: str) -> str:
    name, value = split_facet(commit, facet)
    if name == commit.book_field:
        return get_title(commit.read_book_fields(value), value)
    return f"{name}: {value}"


def _suggest_speakers(commit: CommitContext, scope: Scope) -> list[str]:
    """Return the names of the characters who speak most in the selected documents."""

    def list_names() -> list[str]:
        document_scope = Scope.model_validate({"filter": scope.filter, "facet": scope.facet})
        filters = Selection(commit, document_scope).filters
        speakers = list_speakers(commit.searcher, filter=filters or None)
        return [speaker.speaker for speaker in speakers[:_MAX_SUGGESTED_SPEAKERS]]

    return commit.get_cached((SPEAKER_ANNOTATION, scope.filter, *scope.facet), list_names, len)
