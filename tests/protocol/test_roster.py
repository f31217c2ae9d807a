"""What a closed muster does to the roster. Kari is member 0, Ola 1, Bjørn 2 and Åse 3."""

import random
from collections import Counter

import msgspec
import pytest

from p2p_selbu.game import engine
from p2p_selbu.game.events import Charged, Out, Score
from p2p_selbu.game.story import retold
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.wire.codec import write_rules
from scripts.make_game_vectors import events_as_json
from tests.protocol.musters import Musters, asks, key_of, says, yes
from tests.protocol.playing import NAMES
from tests.reader.events import check_events
from tests.reader.roster import Table


def held_by_kari(members=3, owners=None):
    """A bot of Kari's has held Ola's seat for a round."""
    game = Musters(members, owners)
    game.muster(by={1: says("bot")})
    assert game.owners[1] == 0
    return game.play()


def test_a_muster_that_changes_nothing_goes_on_to_the_shuffle_at_the_same_table():
    game = Musters(3)
    table = game.position.table_id
    assert game.muster() == {}
    assert (game.position.table_id, game.position.phase, game.position.is_base) == (table, "shuffle", False)


@pytest.mark.parametrize("going", ["retire", "bot"])
def test_a_stand_in_holds_the_seat_of_one_who_is_out_whatever_their_bot_says(going):
    game = Musters(4, {3: 2}).put_out("voted", 2)
    assert game.muster(says(stand_ins=(2,)), {3: says(going, stand_ins=(2,))}) == {2: "stand-in", 3: "moved"}
    assert (game.position.members, game.position.gone) == ({0, 1, 2, 3}, set())
    assert game.position.held == {2: key_of("Bjørn")}


def test_a_successor_is_a_base_that_starts_with_the_new_keys_and_has_no_muster():
    game = Musters(3).play()
    game.muster(yes("Tor"))
    assert (game.base.step, game.base.hash, game.base.phase) == (0, game.base.table_id, "key")
    assert (game.new_keys, game.position.phase) == ((3,), "shuffle")
    assert game.base.table_id.hex() != game.events[0].table
    game.play().muster(by={0: says("retire")})
    assert (game.new_keys, game.base.phase) == ((), "shuffle")


@pytest.mark.parametrize("member", range(4))
def test_a_newcomer_needs_the_muster_of_every_seat_bots_too(member):
    assert Musters(4, {3: 0}).muster(yes("Tor"), {member: says()}) == {}
    assert Musters(4, {3: 0}).muster(yes("Tor")) == {4: "late"}


def test_a_yes_is_to_one_key_under_one_name_whatever_the_requests_number():
    tor = asks("Tor")
    for other in asks("Thor", "Tor"), asks("Tor", "Eli"):
        assert Musters(2).muster(yes(tor), {1: yes(other)}) == {}
    assert Musters(2).muster(yes(tor), {1: yes(msgspec.structs.replace(tor, number=7))}) == {2: "late"}


def test_a_key_that_asks_under_two_names_gets_one_seat():
    game, requests = Musters(2), [asks("Tor"), asks("Thor", "Tor")]
    assert game.muster(yes(*requests)) == {2: "late"}
    assert game.roster[2].name == min(requests, key=lambda each: each.subject).name


def test_a_latecomer_gets_the_next_seat_and_the_lowest_total_of_those_who_stay():
    game = Musters(4, missed=(-3,)).play(3)
    totals = game.position.game.totals
    last, next_to_last = sorted(totals)[:2]
    assert last < next_to_last != 0
    game.muster(yes("Tor"), {game.position.seating[totals.index(last)]: says("retire", "Tor")})
    late = game.changed[-1]
    assert (late.seat, late.total, late.round) == (4, next_to_last, 4)
    assert game.position.game.totals == (*totals, next_to_last)


def test_seats_go_to_the_lowest_subjects_until_there_have_been_ten():
    game, names = Musters(8), ["Tor", "Eli", "Gro"]
    assert game.muster(yes(*names)) == {8: "late", 9: "late"}
    assert [each.name for each in game.roster[8:]] == sorted(names, key=lambda name: asks(name).subject)[:2]
    game.play().muster(by={0: says("retire")})
    assert game.play().muster(yes("Una")) == {}
    assert game.play().muster(yes("Una"), {1: says("friend", "Una", friend="Una")}) == {1: "friend"}


def test_a_latecomer_cuts_the_later_hands_and_knocks_nobody_out():
    game = Musters(5, rounds="up", max_cards=10).play(2)
    game.muster(yes("Tor"))
    assert game.position.game.hand_sizes == (1, 2, 3, 4, 5, 6, 7, 8, 8, 8)
    assert len(game.play(8).position.members) == 6


@pytest.mark.parametrize(
    ("name", "shown"),
    [("kari", "kari 3"), ("Kari 2", "Kari 2 2"), (" \x1bT\u202eor\n", "Tor"), ("\x07", "?")],
)
def test_a_newcomers_name_is_made_safe_and_changes_nobody_elses(name, shown):
    game = Musters(2, names=["Kari", "Kari"])
    game.muster(yes(asks(name, "Tor")))
    assert game.position.charter.names == ("Kari", "Kari 2", shown)


@pytest.mark.parametrize("name", ["Kari", "Ola", "Bjørn"])
def test_no_key_of_a_program_that_is_playing_gets_a_second_seat(name):
    """Bjørn is Kari's bot, and plays on when she is out."""
    game = Musters(4, {2: 0}).put_out("left", 0)
    assert not roster.may_ask(game.position, key_of(name))
    assert game.muster(yes(name)) == {}


@pytest.mark.parametrize("why", ["left", "voted", "cheated"])
def test_one_who_is_out_comes_again_only_as_a_newcomer_and_the_old_seat_loses_the_key(why):
    assert Musters(3).put_out(why, 1).muster(by={0: yes("Ola")}) == {}
    game = Musters(3).put_out(why, 1)
    assert game.muster(yes("Ola")) == {3: "late"}
    assert (game.roster[1].key, game.roster[3].name, game.position.gone) == (bytes(32), "Ola 2", {1})
    assert game.position.charter.person_with(key_of("Ola")) == 3


def test_retiring_needs_nobodys_yes_and_leaves_no_deck_key_behind():
    game = Musters(3)
    assert game.muster(by={1: says("retire")}) == {1: "retired"}
    assert (game.position.members, game.position.gone) == ({0, 2}, {1})
    assert game.position.deck_keys.keys() == {0, 2}


@pytest.mark.parametrize("going", ["retire", "bot", "friend"])
def test_a_bots_muster_does_not_speak_for_a_person_who_is_in(going):
    moved = Musters(3, {2: 0}).muster(yes("Tor"), {2: says(going, "Tor", friend="Tor")})
    assert moved == {3: "late"}


def test_a_person_who_is_knocked_out_speaks_through_their_first_bot():
    def knocked_out():
        game = Musters(7, {0: 2, 1: 2}, rounds="up", max_cards=8, seed=4).play(7)
        assert game.position.members == {0, 1, 3, 4, 5, 6}
        return game

    assert knocked_out().muster(by={1: says("retire")}) == {}
    assert knocked_out().muster(by={0: says("friend", friend="Tor")}) == {}
    for going in "retire", "bot":
        game = knocked_out()
        assert game.muster(by={0: says(going)}) == {0: "moved", 1: "moved"}
        assert (game.owners, game.position.gone) == ({0: 3, 1: 4}, {2})


def test_a_friend_takes_the_seat_and_its_total_under_their_own_name_and_key():
    game = Musters(3).play(2)
    before = game.position.game.totals
    assert game.muster(yes("Tor"), {1: says("friend", "Tor", friend="Tor")}) == {1: "friend"}
    assert (game.changed[0].name, game.changed[0].before, game.new_keys) == ("Tor", "Ola", (1,))
    assert (game.position.game.totals, game.roster[1].key) == (before, key_of("Tor"))
    assert roster.held_for(game.position, key_of("Ola")) is None


def test_one_whose_friend_lacks_a_yes_stays():
    assert Musters(3).muster(yes("Tor"), {1: says("friend", "Tor", friend="Tor"), 2: says()}) == {}
    assert Musters(3).muster(by={1: says("friend")}) == {}


def test_of_two_who_name_one_friend_the_first_goes():
    both = says("friend", "Tor", friend="Tor")
    assert Musters(3).muster(both, {0: yes("Tor")}) == {1: "friend"}


def test_a_bot_holds_a_seat_on_its_persons_word_and_signs_with_its_runners_key():
    game = Musters(3)
    assert game.muster(by={1: says("bot")}) == {1: "bot"}
    assert msgspec.structs.astuple(game.roster[1])[:4] == (key_of("Kari"), "Ola", 0, "normal")
    assert (game.new_keys, roster.held_for(game.position, key_of("Ola"))) == ((1,), 1)


def test_one_muster_that_carries_the_request_gives_a_seat_back_under_its_old_name():
    game = held_by_kari()
    assert game.muster(by={2: yes(asks("Someone", "Ola"))}) == {1: "back"}
    assert msgspec.structs.astuple(game.roster[1])[:4] == (key_of("Ola"), "Ola", None, None)
    assert (game.new_keys, game.position.held) == ((1,), {})


def test_nobody_else_takes_a_held_seat_whatever_name_they_give():
    assert held_by_kari().muster(by={2: yes(asks("Ola", "Tor"))}) == {}
    assert held_by_kari().muster(yes(asks("Ola", "Tor"))) == {3: "late"}
    assert held_by_kari().muster(yes("Tor"), {1: says("friend", "Tor", friend="Tor")}) == {3: "late"}


def test_one_who_comes_back_gets_no_second_seat():
    assert held_by_kari().muster(yes("Ola")) == {1: "back"}
    game = held_by_kari().put_out("voted", 0, 1)
    assert game.muster(says("stay", "Ola", stand_ins=(0,))) == {0: "stand-in", 1: "back"}
    game = Musters(3).put_out("voted", 1)
    assert game.muster(says("stay", "Ola", stand_ins=(1,))) == {1: "stand-in"}
    assert game.position.held == {1: key_of("Ola")}


def test_a_stand_in_needs_every_muster_and_brings_the_persons_bots_back():
    wanted = says(stand_ins=(1,))
    assert Musters(4, {3: 1}).put_out("voted", 1, 3).muster(wanted, {2: says()}) == {}
    game = Musters(4, {3: 1}).put_out("voted", 1, 3)
    assert game.muster(wanted) == {1: "stand-in", 3: "moved"}
    assert (game.owners, game.position.gone, game.new_keys) == ({1: 0, 3: 2}, set(), (1, 3))


@pytest.mark.parametrize("why", ["cheated", "left"])
def test_nobody_stands_in_for_a_cheat_or_a_leaver(why):
    assert Musters(3).put_out(why, 1).muster(says(stand_ins=(1,))) == {}


def test_nobody_stands_in_for_a_bot_for_one_who_is_in_or_for_no_member():
    assert Musters(4, {3: 0}).put_out("voted", 3).muster(says(stand_ins=(0, 1, 3, 9))) == {}


def test_a_stand_in_must_come_before_the_next_score_and_the_next_table():
    wanted = says(stand_ins=(1,))
    assert Musters(4).put_out("voted", 1).play().muster(wanted) == {}
    game = Musters(4).put_out("voted", 1)
    game.muster(yes("Tor"))
    assert game.put_out("left", 2).muster(wanted) == {}
    game = Musters(4).put_out("voted", 1)
    game.muster()
    assert game.put_out("left", 2).muster(wanted) == {1: "stand-in"}


def test_one_who_is_left_alone_goes_on_only_with_a_stand_in_or_a_newcomer():
    for said, phase in (says(), "over"), (says(stand_ins=(1,)), "shuffle"), (yes("Tor"), "shuffle"):
        game = Musters(2).put_out("voted", 1)
        game.muster(said)
        assert (game.position.phase, game.position.successor) == (phase, None)


def test_each_bot_goes_to_the_program_that_then_runs_the_fewest():
    game = Musters(7, {3: 0, 4: 0, 5: 0, 6: 1})
    assert game.muster(by={0: says("retire")}) == {0: "retired", 3: "moved", 4: "moved", 5: "moved"}
    assert game.owners == {3: 2, 4: 1, 5: 2, 6: 1}
    assert [game.roster[m].key for m in (3, 4, 6)] == [key_of("Bjørn"), key_of("Ola"), key_of(NAMES[6])]
    assert ({each.level for each in game.roster[3:]}, game.new_keys) == ({"easy"}, (3, 4, 5))


def test_a_cheat_whose_bot_plays_on_is_given_no_more_to_run():
    game = Musters(4, {2: 0, 3: 1}).put_out("cheated", 0)
    assert game.muster(yes("Tor"), {1: says("friend", "Tor", friend="Tor")}) == {1: "friend", 3: "moved"}
    assert game.owners == {2: 0, 3: 1}


def test_a_newcomer_runs_bots_only_if_nobody_else_stays():
    handing = {0: says("friend", "Tor", friend="Tor")}
    for members, owner in (3, 2), (2, 0):
        game = Musters(members, {1: 0})
        assert game.muster(yes("Tor"), handing) == {0: "friend", 1: "moved"}
        assert (game.owners, game.roster[1].key) == ({1: owner}, game.roster[owner].key)


@pytest.mark.parametrize("going", ["retire", "bot"])
def test_with_nobody_left_to_run_the_bots_everyone_retires_and_the_game_is_over(going):
    game = Musters(4, {2: 0, 3: 1})
    assert game.muster(says(going)) == dict.fromkeys(range(4), "retired")
    assert (game.position.phase, game.position.successor, game.position.held) == ("over", None, {})


@pytest.mark.parametrize("why", ["left", "voted", "cheated"])
def test_a_held_seat_outlives_its_runner(why):
    game = held_by_kari(4).put_out(why, 0, 1)
    assert roster.held_for(game.position, key_of("Ola")) == 1
    assert game.muster() == {1: "moved"}
    assert (game.owners, game.position.gone) == ({1: 2}, {0})
    assert game.play().muster(by={3: yes("Ola")}) == {1: "back"}


def test_a_held_seat_that_its_runner_spoils_moves_once_in_a_round():
    game = held_by_kari(4).put_out("cheated", 1)
    assert (game.muster(), game.owners) == ({1: "moved"}, {1: 2})
    assert game.put_out("cheated", 1).muster() == {}
    assert roster.held_for(game.position, key_of("Ola")) is None
    assert game.position.game.charged == tuple(sorted(map(game.position.seat, (0, 2))))


def test_runners_who_are_knocked_out_cannot_pass_a_held_seat_back_and_forth(monkeypatch):
    game = Musters(5, {3: 0, 4: 1})
    outs = [Out(game.position.seat(person), "knockout") for person in (0, 1)]
    monkeypatch.setattr(engine, "_knockouts", lambda game, unlucky: outs)
    assert game.play().muster(by={2: says("bot")}) == {2: "bot"}
    assert game.put_out("left", 2).muster() == {}


def test_a_held_seat_does_not_go_back_to_the_runner_that_lost_it():
    game = held_by_kari(3, {2: 0}).put_out("left", 1)
    assert game.muster() == {}
    assert game.play().muster(by={0: yes("Ola")}) == {}


def test_one_muster_makes_every_kind_of_change_and_tells_those_who_retire_first():
    game = held_by_kari(7, {6: 2}).put_out("voted", 5)
    both = "Tor", "Eli"
    wishes = {
        member: says(going, *both, "Ola", friend="Eli", stand_ins=(5,))
        for member, going in {2: "retire", 3: "friend", 4: "bot"}.items()
    }
    assert game.muster(says("stay", *both, stand_ins=(5,)), wishes) == {
        1: "back",
        2: "retired",
        3: "friend",
        4: "bot",
        5: "stand-in",
        6: "moved",
        7: "late",
    }
    retirement, *seated = game.changed
    assert retirement.is_retired
    assert [each.seat for each in seated] == sorted(each.seat for each in seated)
    assert (game.owners, game.new_keys) == ({4: 0, 5: 0, 6: 0}, (1, 3, 4, 5, 6, 7))


def charges(game):
    return [game.position.seating[event.seat] for event in game.events if isinstance(event, Charged)]


@pytest.mark.parametrize("why", ["left", "voted", "cheated"])
def test_an_owner_who_stays_scores_the_round_that_its_bot_had_dealt_again_as_a_miss(why):
    game = Musters(3, {2: 0}, missed=(-5, -15), seed=0).put_out(why, 2).play(2)
    first, second = (event for event in game.events if isinstance(event, Score))
    kari = game.position.seat(0)
    assert first.bids[kari] == first.tricks[kari]
    assert (charges(game), first.points[kari], first.charged, second.charged) == ([0], -5, (kari,), ())


def test_nobody_is_charged_for_a_person_or_for_bots_that_go_with_their_owner():
    assert charges(Musters(4, {3: 0}).put_out("left", 1)) == []
    assert charges(Musters(4, {3: 0}).put_out("left", 0, 3)) == []


@pytest.mark.parametrize("going", ["bot", "friend"])
def test_giving_the_seat_away_does_not_shake_off_the_charge(going):
    game = Musters(4, {3: 0}).put_out("left", 3)
    assert game.muster(yes("Tor"), {0: says(going, "Tor", friend="Tor")})[0] == going
    assert game.play().position.game.sheet[0].charged == (game.position.seat(0),)


def random_musters(game, rng):
    """Mostly one mind, so that things happen."""
    position, names = game.position, [*NAMES, "Gro", "Una"]
    held = [name for name in names if key_of(name) in position.held.values()]
    asking = [
        asks(rng.choice([name, "Kari"]), name)
        for name in rng.choices(names + 3 * held, k=rng.choice([0, 1, 3]))
    ]
    stand_ins = tuple(m for m in range(10) if rng.random() < 0.7)
    friends = [name for name in names if key_of(name) in {request.key for request in asking}]
    return {
        member: says(
            rng.choice(["stay"] * 9 + ["retire", "bot", "bot", "friend", "friend"]),
            *(asking if rng.random() < 0.95 else ()),
            friend=rng.choice([*friends, None]),
            stand_ins=stand_ins if rng.random() < 0.97 else (),
        )
        for member in position.owing
    }


def random_game(seed, seen):
    """The program and the reader of roster.md go through one game side by side."""
    rng = random.Random(seed)
    count = rng.randint(2, 9)
    people = rng.sample(range(count), rng.randint(1, count))
    owners = {member: rng.choice(people) for member in range(count) if member not in people}
    rules = {
        "rounds": "down-up",
        "max_cards": 2,
        "missed": (-2,),
        "dealer": rng.choice(["left", "worst-miss"]),
    }
    if has_knockouts := count > 7 and seed % 2:
        rules |= {"rounds": "up", "max_cards": 8, "missed": None, "scoring": "tricks"}
    game = Musters(count, owners, seed=seed, **rules)
    reader = Table([list(msgspec.structs.astuple(each)[:4]) for each in game.roster], game.position.seating)
    for _ in range(6 if has_knockouts else 0):
        reader.score(reader.still_in - game.play().position.members)
    while (position := game.position).phase != "over":
        members = sorted(position.members)
        if position.phase == "muster":
            said = random_musters(game, rng)
            moved = game.muster(by=said)
            retired, how = reader.muster(
                {
                    m: [
                        s.muster.going,
                        s.muster.friend,
                        [(r.key, r.name) for r in s.requests],
                        s.muster.stand_ins,
                    ]
                    for m, s in said.items()
                }
            )
            reader.check_change(retired, how, events_as_json(game.changed, 2))
            seen.update(moved.values())
            check_roster(game, reader)
        elif rng.random() < 0.35:
            one, why = rng.choice(members), rng.choice(["voted", "voted", "left", "cheated"])
            # Cheats need not put a person's bots out with the person.
            along = position.charter.run_by([one]) if rng.random() < 0.7 else {one}
            if (out := along & position.members) != position.members:
                game.put_out(why, *out)
                reader.epoch(game.position.gone, dict.fromkeys(out, why))
        else:
            reader.score(position.members - game.play().position.members)
    final = game.position.game
    events = [*(retold(event, final) for event in game.events), *engine.finish(final)]
    check_events(write_rules(2, final.rules), events_as_json(events, 2), game.lots)
    seen.update(out.why for out in final.out)


def check_roster(game, reader):
    position = game.position
    if game.changed:
        assert [list(msgspec.structs.astuple(player)[:4]) for player in game.roster] == reader.roster
    assert (position.members, position.gone) == (reader.still_in, reader.gone)
    assert position.members.isdisjoint(position.gone)
    assert (position.held, list(position.seating)) == (reader.held, reader.seating)
    if position.phase != "over":
        assert set(game.new_keys) == reader.still_in - reader.keyed
        assert len(position.members) * position.hand_size <= 52
    # Somebody can sign for every seat, no key has two, and no bot runs a bot.
    keys = [game.roster[person].key for person in position.charter.people(position.members)]
    keys += [key for member, key in position.held.items() if member in position.members]
    assert len({*keys, bytes(32)}) == len(keys) + 1
    assert all(game.roster[m].key != bytes(32) for m in position.members)
    assert position.charter.people(position.members) <= {
        m for m, p in enumerate(game.roster) if p.owner is None
    }


def test_the_pages_give_the_programs_rosters_dealers_and_scores_in_random_games():
    seen = Counter()
    for seed in range(80):
        random_game(seed, seen)
    kinds = "late", "friend", "bot", "stand-in", "back", "moved", "retired", "knockout"
    assert min(seen[kind] for kind in kinds) >= 3
