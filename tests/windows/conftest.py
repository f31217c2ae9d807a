"""These tests run on Linux and start Windows' Python under Wine, so they run only when they are named."""

import pytest

from tests.processes.party import Party
from tests.windows.builds import under_wine


@pytest.fixture(scope="session")
def windows():
    with under_wine() as build:
        yield build


@pytest.fixture
def party(tmp_path):
    with Party(tmp_path) as party:
        yield party
