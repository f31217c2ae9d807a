"""A muster that ends the game, or gives a held seat to another key. Kari is member 0, Ola 1 and Bjørn 2."""

from dataclasses import replace

import pytest
from msgspec import structs

from p2p_selbu.game import engine
from p2p_selbu.game.events import Result
from tests.protocol.musters import Musters, asks, key_of, says, yes


def finish(*arguments, **more):
    said = says(*arguments, **more)
    return replace(said, muster=structs.replace(said.muster, finish=True))


def takes(name, member, key_name=None):
    return structs.replace(asks(name, key_name), seat=member)


def holding_olas_seat(members=3):
    game = Musters(members, version=3)
    game.muster(by={1: says("bot")})
    return game.play()


def test_a_game_ends_complete_and_ranked_where_every_muster_says_finish():
    game = Musters(3, version=3).play(2)
    totals = game.position.game.totals
    game.muster(finish())
    assert (game.position.phase, game.position.successor) == ("over", None)
    behind = tuple(max(totals) - total for total in totals)
    winners = tuple(seat for seat in range(3) if not behind[seat])
    assert engine.finish(game.position.game) == [Result(totals, winners, behind, sum(behind), True, True)]


def test_one_round_gives_no_title_though_each_seat_has_made_all_its_bids_or_none():
    game = Musters(3, version=3).play()
    game.muster(finish())
    assert [type(each) for each in engine.finish(game.position.game)] == [Result]


@pytest.mark.parametrize("member", range(4))
def test_finishing_needs_the_muster_of_every_seat_bots_too(member):
    game = Musters(4, {3: 0}, version=3).play()
    game.muster(finish(), {member: says()})
    assert game.position.phase == "shuffle"


def test_a_game_cannot_end_before_a_round_is_scored():
    game = Musters(3, version=3)
    game.muster(finish())
    assert game.position.phase == "shuffle"


@pytest.mark.parametrize(("why", "member"), [("left", 3), ("voted", 1), ("cheated", 2)])
def test_a_round_that_a_ballot_has_abandoned_is_played_before_the_game_can_end(why, member):
    game = Musters(4, {3: 0}, version=3).play().put_out(why, member)
    game.muster(finish())
    assert game.position.phase == "shuffle"
    game.play().muster(finish())
    assert game.position.phase == "over" and len(game.position.game.sheet) == 2


def test_the_last_seat_left_cannot_make_itself_the_winner():
    game = Musters(2, version=3).play().put_out("voted", 1)
    game.muster(finish())
    (result,) = engine.finish(game.position.game)
    assert (result.complete, result.early, result.winners) == (False, False, ())


def test_nobody_comes_or_goes_at_the_muster_that_ends_the_game():
    game = Musters(3, version=3).play()
    assert game.muster(finish("stay", "Tor"), {1: finish("retire", "Tor"), 2: finish("bot", "Tor")}) == {}
    (result,) = engine.finish(game.position.game)
    assert len(result.differences) == 3 and None not in result.differences


def test_all_retiring_still_gives_no_winner():
    game = Musters(3, version=3).play()
    game.muster(says("retire"))
    assert not engine.finish(game.position.game)[-1].complete


@pytest.mark.parametrize(
    ("name", "shown"), [("Ola", "Ola"), ("ola", "Ola"), ("Tor", "Tor"), ("Kari", "Kari 2")]
)
def test_a_held_seat_is_taken_over_with_its_total_and_a_deck_key_of_its_own(name, shown):
    game = holding_olas_seat()
    totals = game.position.game.totals
    assert game.muster(yes(takes(name, 1, "Tor"))) == {1: "take-over"}
    (seated,) = game.changed
    assert (seated.name, seated.before, seated.bot, game.position.game.totals) == (shown, "Ola", None, totals)
    assert (game.roster[1].key, game.new_keys, game.owners) == (key_of("Tor"), (1,), {})


@pytest.mark.parametrize("member", range(3))
@pytest.mark.parametrize("other", [(), (asks("Tor"),), (takes("Tor", 2),)])
def test_taking_over_needs_every_musters_yes_to_that_very_seat(member, other):
    assert holding_olas_seat().muster(yes(takes("Tor", 1)), {member: yes(*other)}) == {}


@pytest.mark.parametrize("member", [0, 2, 3, 9])
def test_a_request_for_a_seat_that_is_not_held_gets_no_seat_at_all(member):
    game = Musters(4, {3: 0}, version=3).play()
    musters = {0: says("friend", takes("Tor", member), friend="Tor"), 2: says("bot", takes("Tor", member))}
    assert game.muster(yes(takes("Tor", member)), musters) == {2: "bot"}


def test_a_seats_own_key_comes_first_if_any_muster_carries_its_request():
    game = holding_olas_seat()
    assert game.muster(yes(takes("Tor", 1)), {2: yes(takes("Tor", 1), "Ola")}) == {1: "back"}
    assert game.roster[1].key == key_of("Ola")


def test_the_old_key_has_no_claim_on_a_seat_that_was_taken_over():
    game = holding_olas_seat()
    game.muster(yes(takes("Tor", 1)))
    assert game.play().muster(by={1: says("bot")}) == {1: "bot"}
    assert game.play().muster(by={0: yes("Ola")}) == {}
    assert game.position.held == {1: key_of("Tor")}


def test_one_seat_goes_to_one_key_and_one_key_gets_one_seat():
    game, rivals = holding_olas_seat(), [takes("Tor", 1), takes("Eli", 1)]
    assert game.muster(yes(*rivals)) == {1: "take-over"}
    assert game.roster[1].key == min(rivals, key=lambda each: each.subject).key
    for name in "Tor", "Eli", "Gro", "Una":
        assert len(holding_olas_seat().muster(yes(takes(name, 1), asks(name)))) == 1


@pytest.mark.parametrize("name", ["Kari", "Bjørn"])
def test_a_player_cannot_take_over_a_second_seat(name):
    assert holding_olas_seat().muster(yes(takes(name, 1))) == {}


def test_a_held_seat_that_went_out_with_its_runner_can_be_taken_over():
    game = holding_olas_seat(4).put_out("left", 0, 1)
    assert game.muster(yes(takes("Tor", 1))) == {1: "take-over"}
    assert game.position.members == {1, 2, 3}
