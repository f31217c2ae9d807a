import pytest

from tests.sim.shortcuts import shortcuts

pytest.register_assert_rewrite("tests.sim.story")


@pytest.fixture
def small_deck():
    with shortcuts(12):
        yield
