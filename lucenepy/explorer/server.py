"""Listens on a socket, and serves the explorer with Uvicorn."""

import asyncio
import errno
import gc
import os
import signal
import socket
from collections.abc import Collection

import uvicorn
from starlette.concurrency import run_in_threadpool

from lucenepy.errors import ArgumentError
from lucenepy.explorer.app import create_app
from lucenepy.explorer.runner import Runner
from lucenepy.explorer.warm_up import warm_up
from lucenepy.index.index import Index

_SHUTDOWN_TIMEOUT_SECONDS = 2


def open_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket. Port 0 selects a free port."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ArgumentError(
                f"port {port} of {host} is in use; choose another with --port, or any free one with --port 0"
            ) from None
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "the host is unknown"
        raise ArgumentError(f"cannot listen on port {port} of {host!r}: {reason}") from None
    # Connections inherit it. Without it, a response's body waits 40 ms for the headers' acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def get_url(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"


def create_server(index: Index, timeout: float, allowed_hosts: Collection[str]) -> uvicorn.Server:
    """Return a server whose first requests are as fast as later ones. Start it with `run([listener])`."""
    runner = Runner(index, timeout)
    warm_up(runner)
    app = create_app(runner, allowed_hosts)
    asyncio.run(run_in_threadpool(app.openapi))  # also imports what runs requests in threads
    config = uvicorn.Config(
        app,
        log_level="warning",
        proxy_headers=False,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=_SHUTDOWN_TIMEOUT_SECONDS,
    )
    config.load()
    return uvicorn.Server(config)


def run_server(server: uvicorn.Server, listener: socket.socket) -> None:
    """Serve until the process is interrupted."""
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # a client that disconnects must not end the process
    gc.freeze()  # full collections would otherwise traverse Numba's objects during requests
    server.run([listener])
