"""The routes of the pages, the JSON and the CSV."""

from collections.abc import Collection
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from lucenepy.errors import LucenepyError
from lucenepy.explorer.errors import ErrorReport, build_error_report, build_validation_report
from lucenepy.explorer.pages import render_error_page, render_page
from lucenepy.explorer.results import Result, Table
from lucenepy.explorer.runner import Runner
from lucenepy.explorer.security import SecurityMiddleware
from lucenepy.explorer.views import VIEWS, View

_STATIC_MEDIA_TYPES = {"style.css": "text/css", "icon.svg": "image/svg+xml"}


def create_app(runner: Runner, allowed_hosts: Collection[str] = ()) -> FastAPI:
    """Return the ASGI application that serves the index of `runner`."""
    app = FastAPI(
        title="lucenepy explorer",
        version=metadata.version("lucenepy"),
        openapi_url="/api/openapi.json",
        docs_url=None,  # these pages load scripts from other hosts
        redoc_url=None,
        responses={"4XX": {"model": ErrorReport, "description": "An invalid request, or a timeout."}},
    )
    for view in VIEWS.values():
        _add_page_route(app, runner, view)
        _add_api_routes(app, runner, view)
    for name, media_type in _STATIC_MEDIA_TYPES.items():
        content = (Path(__file__).parent / "static" / name).read_bytes()
        app.add_route(f"/static/{name}", Response(content, media_type=media_type), ["GET"])  # type: ignore[arg-type]
    for error_type in LucenepyError, RequestValidationError, HTTPException:
        app.add_exception_handler(error_type, _handle_error)
    app.add_middleware(SecurityMiddleware, allowed_hosts=allowed_hosts)
    return app


def _add_page_route(app: FastAPI, runner: Runner, view: View) -> None:
    def get_page(request: Request) -> Response:
        return render_page(runner, view, request.query_params)

    for path in ["/", "/search"] if view.name == "search" else [f"/{view.name}"]:
        app.add_route(path, get_page, include_in_schema=False)


def _add_api_routes(app: FastAPI, runner: Runner, view: View) -> None:
    def run_call(parameters: Any) -> Result:
        with runner.start_request() as commit:
            return view.call(commit, parameters)

    def get_json(parameters: Any) -> Response:
        return Response(run_call(parameters).model_dump_json(), media_type="application/json")

    def get_csv(parameters: Any) -> Response:
        table = run_call(parameters)
        assert isinstance(table, Table)
        headers = {"Content-Disposition": f'attachment; filename="{view.name}.csv"'}
        return Response(table.to_csv(), headers=headers, media_type="text/csv")

    for endpoint in get_json, get_csv:
        endpoint.__annotations__["parameters"] = Annotated[view.parameter_type, Query()]
    path, description = f"/api/{view.name}", view.call.__doc__
    app.get(
        path,
        response_model=view.result_type,
        operation_id=view.name,
        summary=view.title,
        description=description,
    )(get_json)
    if view.has_csv:
        app.get(
            f"{path}.csv",
            response_class=Response,
            responses={200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
            operation_id=f"{view.name}_csv",
            summary=f"{view.title} as CSV",
            description=description,
        )(get_csv)


def _handle_error(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        report, headers = ErrorReport(error=error.detail, status=error.status_code), error.headers
    elif isinstance(error, RequestValidationError):
        report = build_validation_report(error.errors())
    else:
        assert isinstance(error, LucenepyError)
        report = build_error_report(error)
    if request.scope["path"].startswith("/api/"):
        return Response(report.model_dump_json(), report.status, headers, "application/json")
    return Response(render_error_page(report), report.status, headers, "text/html")
