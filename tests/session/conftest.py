import pytest
import trio.testing

from tests.session.room import Room
from tests.sim.shortcuts import shortcuts


@pytest.fixture
def clock():
    """Runs as usual, and can jump."""
    return trio.testing.MockClock(rate=1)


@pytest.fixture
async def room(tmp_path, nursery):
    return Room(tmp_path, nursery)


@pytest.fixture
def small_deck():
    with shortcuts(12):
        yield
