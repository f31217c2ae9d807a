"""When a journal is deleted. The lobby's cases are told with real sessions, beside the lobby's tests."""

import os

import pytest

from p2p_selbu.client.commands import HandOver, LeaveTable, Retire
from p2p_selbu.session import journal_lease
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Owner
from tests.sim.shortcuts import one_card_rounds, shortcuts
from tests.sim.story import reach, said
from tests.sim.world import World


@pytest.fixture
def world():
    """Three people in the first of two rounds, where Kari has yet to bid."""
    with shortcuts(4), one_card_rounds(2):
        world = World(3)
        world.exits, kari = True, world.machines[0]
        kari.is_auto, kari.waits_in = False, 1
        reach(world, 1, "commit")
        yield world


def play_until_gone(world, machine):
    world.machines[0].waits_in = None
    world.run(until=lambda: machine.is_gone)


def test_one_who_pauses_keeps_the_journal(world):
    ola = world.machines[1]
    ola.exit()
    assert not ola.is_deleted


@pytest.mark.parametrize(
    ("command", "can_come_back"), [(HandOver(), True), (Retire(), False), (LeaveTable(), False)]
)
def test_one_who_goes_keeps_the_journal_only_if_the_seat_can_be_taken_back(world, command, can_come_back):
    ola = world.machines[1]
    assert ola.command(command) is None
    play_until_gone(world, ola)
    assert ola.is_deleted != can_come_back


def test_the_journal_goes_once_the_others_have_the_end(world):
    ola = world.machines[1]
    play_until_gone(world, ola)
    assert ola.final and ola.is_deleted


def test_the_journal_stays_while_the_others_lack_our_last_seal(world):
    ola = world.machines[1]
    world.hold(lambda message, to: message.author is ola and len(said(world, "seal", ola)) == 2)
    play_until_gone(world, ola)
    assert ola.final and not world.machines[0].final
    assert not ola.is_deleted


def test_every_session_test_fails_if_anything_but_the_lease_deletes_a_journal(tmp_path):
    file = JournalFile.create(tmp_path, Owner(os.urandom(32), "Kari", None, 0))
    with pytest.raises(pytest.fail.Exception, match="without its lease"):
        file.path.unlink()
    journal_lease.forget(file)
    assert not file.path.exists()
