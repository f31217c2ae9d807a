"""What a peer tells its screen beside the game: the table code, who has a bot, and forced cards."""

from hashlib import sha256

import pytest

from p2p_selbu.client.commands import Auto, PlayForced
from p2p_selbu.client.notices import Answered, BotPlaying, TableCode
from p2p_selbu.game.cards import Card
from p2p_selbu.game.view import Ask
from p2p_selbu.peer.table_code import table_code
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Entry, Lot, Step
from tests.sim.story import assert_one_game, reach, said
from tests.sim.world import World

pytestmark = pytest.mark.usefixtures("small_deck")


def told(machine, kind):
    return [notice for notice in machine.notices if isinstance(notice, kind)]


def test_everyone_is_shown_the_same_five_cards_once_the_lot_is_open_and_again_after_a_restart():
    world = World(2, spectators=1)
    world.hold(lambda message, _: (message.kind, message.member) == ("lot", 1))
    world.run(3)
    assert not told(world.machines[0], TableCode)
    world.release()
    reach(world, 1, "commit")
    world.machines[0].stop(down_for=1)
    world.finish()
    codes = [notice.cards for machine in world.machines for notice in told(machine, TableCode)]
    assert (len(codes), len(set(codes)), len(set(codes[0]))) == (4, 1, 5)


def test_the_code_follows_the_table_and_every_committed_value_and_nothing_that_an_opener_can_vary():
    def code(table, *values, noise=b""):
        other = sha256(noise).digest()
        steps = [Step(table, 1, other, n, pack(Lot(bytes([v]) * 32, other))) for n, v in enumerate(values)]
        return table_code(table, [Entry(other, noise, step) for step in steps])

    one, two = bytes(32), b"\x01" * 32
    assert len({code(one, 1, 2), code(two, 1, 2), code(one, 3, 2), code(one, 1, 3), code(one, 2, 1)}) == 5
    assert code(one, 1, 2) == code(one, 1, 2, noise=b"another signature")


def test_the_others_are_told_while_a_bot_plays_for_someone_also_through_a_relay_and_when_they_come_late():
    world = World(3)
    kari, ola, per = world.machines
    for machine in world.machines:
        machine.is_auto, machine.thinks = False, 1000
    world.block([kari], [ola])
    reach(world, 1, "commit")
    per.stop()
    ola.command(Auto(True))
    per.boot()
    world.run(5)
    ola.command(Auto(False))
    world.run(5)
    for machine in kari, per:
        assert told(machine, BotPlaying) == [BotPlaying((ola.seat,)), BotPlaying(())]
    assert not told(ola, BotPlaying)


def test_switching_the_bot_on_and_off_for_ever_leaves_room_for_new_addresses():
    world = World(2)
    world.machines[0].thinks = 1000
    reach(world, 1, "commit")
    for number in range(300):
        world.machines[1].command(Auto(number % 2 == 1))
    assert len(said(world, "whereabouts", world.machines[1])) < 110


def test_a_forced_card_is_played_without_a_question_and_any_real_choice_is_still_asked():
    world = World(2, max_cards=3)
    kari = world.machines[0]
    kari.is_auto = False
    world.run(0)
    kari.command(PlayForced(True))
    world.finish()
    assert_one_game(world.machines, {})
    asked = [ask.legal for ask in told(kari, Ask) if isinstance(ask.legal[0], Card)]
    forced = [each for each in told(kari, Answered) if each.by == "forced"]
    assert asked and min(map(len, asked)) > 1
    assert len(asked) + len(forced) == len(said(world, "play", kari)) and len(forced) >= 6
