"""Where a person goes after a finished game, and after a start that failed."""

from p2p_selbu.client.notices import Status
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.errors import PortClosed
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.failed_start import StartFailed
from p2p_selbu.peer.lobby.rematch import RematchPlan
from p2p_selbu.peer.next_table import Await, Ending, Host, Stop, next_table
from p2p_selbu.protocol.wire.frames import Started
from tests.protocol.playing import make_charter

CHARTER, EARLIER = make_charter(3), make_charter(3, seed=1)
FAILURE = StartFailed("table.off-stalled", frozenset({0, 2}))


def rematch(me, people=(0, 1, 2)):
    plan = RematchPlan(CHARTER, me, people, EARLIER)
    plan.say_yes()
    return next_table(Ending(plan, True), plan, None, has_input=True)


def after_failure(me, *, rematch=None, lobby=None, has_input=True, has_host_left=False):
    ending = Ending(RematchPlan(CHARTER, me, (0, 1, 2)), True, FAILURE, has_host_left)
    return next_table(ending, rematch, lobby, has_input=has_input)


def test_the_first_who_stayed_hosts_the_rematch_and_the_others_await_them():
    assert isinstance(rematch(1, (1, 2)), Host)
    step = rematch(2, (1, 2))
    assert (step.person, step.host.name, step.name) == (1, CHARTER.names[1], CHARTER.names[2])
    # Until it opens a lobby, the host answers with the charter that the game began with.
    assert (step.host.table, step.host.rematch_of) == (EARLIER, CHARTER.id)


def test_a_spectator_stops_when_nobody_is_left_to_host():
    assert rematch(None, ()).problem.key == "rematch.nobody"


def test_after_a_failed_start_the_guests_await_the_host_and_are_told_who_else_was_missing():
    step = after_failure(1)
    assert isinstance(step, Await) and (step.person, step.host.left_with) == (0, None)
    assert step.news == Status("lobby.start-failed-without", names=[CHARTER.names[2]])
    assert after_failure(1, has_host_left=True).host.left_with is FAILURE


def test_a_host_who_was_resumed_opens_a_lobby_for_as_many_as_before():
    assert after_failure(0, has_input=False).settings.players == 3


def test_a_lobby_that_nobody_could_start_is_not_opened_again():
    lobby = TableSettings(rules=HouseRules())
    assert after_failure(0, lobby=lobby).settings == lobby
    assert after_failure(0, lobby=lobby, has_input=False) == Stop(FAILURE)


def test_a_rematch_that_failed_to_start_goes_on_under_the_names_of_the_finished_game():
    step = after_failure(1, rematch=RematchPlan(EARLIER, 2, (0, 1, 2)))
    assert (step.name, step.host.rematch_of) == (EARLIER.names[2], EARLIER.id)


def test_one_slow_poll_that_finds_the_port_closed_is_not_a_no_but_a_second_is():
    plan = RematchPlan(CHARTER, 0, (0, 1))
    plan.say_yes()
    for _ in range(2):
        plan.hear(1, Started(CHARTER), 1)
    plan.hear(1, PortClosed("connect.refused"), 5)
    assert plan.reservations == (CHARTER.names[1],)
    plan.hear(1, PortClosed("connect.refused"), 5)
    assert plan.reservations == ()
