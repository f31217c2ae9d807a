import os
import traceback

import pytest
import trio.testing

from p2p_selbu.session.journal_lease import JournalLease
from tests.session.room import Room
from tests.sim.shortcuts import shortcuts


@pytest.fixture(autouse=True)
def _only_the_lease_deletes_a_journal(monkeypatch):
    def unlink(path, *, real=os.unlink, **options):
        callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
        if str(path).endswith(".journal") and not any(isinstance(each, JournalLease) for each in callers):
            pytest.fail(f"{path} was deleted without its lease")
        real(path, **options)

    monkeypatch.setattr(os, "unlink", unlink)
    monkeypatch.setattr(os, "remove", unlink)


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
