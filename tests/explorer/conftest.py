import functools

import pytest
from starlette.testclient import TestClient

from lucenepy.explorer.app import create_app
from lucenepy.explorer.runner import Runner
from tests.support.explorer import INDEX_BUILDERS


@pytest.fixture(scope="session")
def get_index(tmp_path_factory):
    """Return a function from a key of INDEX_BUILDERS to its index."""
    return functools.cache(lambda kind: INDEX_BUILDERS[kind](tmp_path_factory.mktemp(kind)))


@pytest.fixture(scope="session")
def get_client(get_index):
    """Return a function from a key of INDEX_BUILDERS to a client of its explorer."""
    return functools.cache(
        lambda kind: TestClient(create_app(Runner(get_index(kind), None)), "http://localhost")
    )
