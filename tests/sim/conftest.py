import pytest

from tests.sim.shortcuts import shortcuts


@pytest.fixture
def small_deck():
    with shortcuts(12):
        yield
