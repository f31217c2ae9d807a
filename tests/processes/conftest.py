import pytest

from tests.processes.party import Party


@pytest.fixture
def party(tmp_path):
    with Party(tmp_path) as party:
        yield party
