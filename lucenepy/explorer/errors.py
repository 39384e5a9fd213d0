"""Converts exceptions to the ErrorReport of a page or a JSON response."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from pydantic import BaseModel, Field

from lucenepy.display.text import replace_unsafe_characters
from lucenepy.errors import (
    ArgumentError,
    ClosedError,
    LucenepyError,
    NotFoundError,
    QuerySyntaxError,
    SearchTimeoutError,
    StorageError,
)


class NotApplicableError(ArgumentError):
    """A view needs an input that the request lacks, or a feature that the index lacks."""


class ParameterSyntaxError(QuerySyntaxError):
    """The query string in the request's `parameter` cannot be parsed."""

    parameter: str


class ErrorReport(BaseModel):
    error: str
    parameter: str | None = Field(
        default=None, description="The parameter that is invalid, if that is known."
    )
    position: int | None = Field(
        default=None, description="The character offset of a syntax error in its value."
    )
    status: int = HTTPStatus.BAD_REQUEST


@contextmanager
def locate_syntax_errors(parameter: str) -> Iterator[None]:
    """Convert a QuerySyntaxError to a ParameterSyntaxError that names `parameter`."""
    try:
        yield
    except QuerySyntaxError as error:
        located_error = ParameterSyntaxError(str(error), error.position)
        located_error.parameter = parameter
        raise located_error from None


def build_error_report(error: LucenepyError) -> ErrorReport:
    report = ErrorReport(error=replace_unsafe_characters(str(error)))
    match error:
        case ParameterSyntaxError():
            report.parameter, report.position = error.parameter, error.position
        case NotFoundError():
            report.status = HTTPStatus.NOT_FOUND
        case SearchTimeoutError():
            report.status = HTTPStatus.UNPROCESSABLE_CONTENT  # browsers would repeat the request after a 408
            report.error += "; narrow it with a filter, or raise the limit with `lucenepy serve --timeout`"
        case StorageError() | ClosedError():
            report.status = HTTPStatus.SERVICE_UNAVAILABLE
    return report


def build_validation_report(details: Sequence[Mapping[str, Any]]) -> ErrorReport:
    """Return the report of the first of `details`, which are Pydantic's validation errors."""
    name = [part for part in details[0]["loc"] if isinstance(part, str)][-1]
    return ErrorReport(error=f"invalid parameter {name!r}: {details[0]['msg']}", parameter=name)
