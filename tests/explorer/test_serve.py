"""The command `serve`."""

import signal
import socket
import sys
from urllib.parse import urlsplit

import httpx2
import pytest
from typer.testing import CliRunner

from lucenepy.cli.app import app
from tests.support.explorer import start_server


def run_serve(*arguments):
    result = CliRunner().invoke(app, ["serve", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 1
    return result.output


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_server_outlives_a_disconnected_client_and_stops_on_interrupt(get_index):
    with start_server(get_index("books").path) as (process, url):
        with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as connection:
            connection.sendall(b"GET /overview HTTP/1.1\r\nHost: localhost\r\n\r\n")
        for _ in range(2):
            assert httpx2.get(f"{url}/api/search?q=fog", trust_env=False).json()["total"] == 2
            process.send_signal(signal.SIGPIPE)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130


def test_busy_port_is_reported(get_index):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert f"port {port} of 127.0.0.1 is in use" in run_serve(
            "-i", get_index("empty").path, "--port", port
        )


def test_missing_extra_is_reported(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "'serve' extra" in run_serve("-i", tmp_path)


def test_missing_index_is_reported(tmp_path):
    assert "no index" in run_serve("-i", tmp_path, "--port", 0)
