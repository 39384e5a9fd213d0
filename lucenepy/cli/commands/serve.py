"""The command `serve`."""

from typing import Annotated
lazy import ipaddress

import typer

from lucenepy.cli.options import IndexOption
from lucenepy.cli.output import format_id, print_notice
from lucenepy.util.extras import import_optional
lazy from lucenepy.explorer.server import create_server, get_url, open_listener, run_server
lazy from lucenepy.index.index import Index


def run_serve(
    index_directory: IndexOption,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 selects a free one.")] = 8000,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="The address to listen on.")] = "127.0.0.1",
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="Accept this Host header too. May be repeated."),
    ] = None,
    timeout: Annotated[float, typer.Option(min=0, help="The maximum seconds for each request.")] = 30,
) -> None:
    """Explore an index in the browser: search, read, and see concordances and statistics."""
    for module_name in "fastapi", "jinja2", "uvicorn":
        import_optional(module_name, "serve")
    # Report a busy port before the warm-up, but accept no connection during it.
    open_listener(host, port).close()
    with Index.open(index_directory) as index:
        print_notice("Loading the index...")
        server = create_server(index, timeout, [host, *(allowed_hosts or ())])
        listener = open_listener(host, port)
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            print_notice(f"warning: anyone who can reach {host} can read the index; there is no password.")
        print(f"Serving {format_id(index.path)} at {get_url(listener)} (Ctrl-C stops it)", flush=True)
        run_server(server, listener)
