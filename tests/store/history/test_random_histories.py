"""What holds for every history, tried on seeded random ones with namesakes, shared keys and rival endings."""

import os
import random
import time
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from p2p_selbu.errors import InvalidInput
from p2p_selbu.game import settlement
from p2p_selbu.game.evening import Club
from p2p_selbu.game.events import Out
from p2p_selbu.protocol.wire.charter import free_name
from p2p_selbu.session import remembered
from p2p_selbu.store import tonight
from p2p_selbu.store.history import bill, evening, lookup, names, stats, workers
from p2p_selbu.store.history import games as history
from p2p_selbu.store.history.index import MAGIC
from p2p_selbu.store.history.people import Place, name_key, who_is_who
from p2p_selbu.store.history.workers import summary
from tests.game.changing import friend, held, late, retired
from tests.store.history.made_up import NOON, game, key, record

SEEDS = 60
CLUB = Club(b"t" * 16, "Torsdag")
LONG = "Eirik Blodøks Haraldsson"
NAMES = ["Ola", "Ola", "ola", "Ola 2", "OLA 2", "Ola 3", "Ola 2 2", "Kari", "Bjørn", "Bjorn", LONG, LONG[:22]]


def random_game(rng, number, earlier):
    seated = []

    def newcomer():
        seated.append(free_name(rng.choice(NAMES), seated))
        return seated[-1]

    def between(game):
        events = []
        for seat in game.seats[1:]:
            kind = rng.randrange(10)
            if kind < 2:
                events += [replace(friend(game, seat, newcomer()), how=("friend", "take-over")[kind])]
            elif kind < 5:
                events += [(Out(seat, "voted"), retired(seat), held(game, seat, "bot", 0))[kind - 2]]
        if rng.random() < 0.4 or len(game.after(*events).seats) < 2:
            events.append(late(game, newcomer()))
        return events

    made = record(
        number,
        {newcomer(): rng.randrange(-3, 9) for _ in range(rng.randint(2, 5))},
        after=earlier,
        between=rng.choice([None, between]),
        protocol=rng.choice([2, 3, 3, 3]),
        stake=rng.choice([None, 1, 33, 250]),
        started=NOON + rng.randrange(3),
        hash=rng.randbytes(32).hex(),
        disputed=rng.choice([(), (), ("Per",)]),
    )
    if made.protocol < 3:
        return replace(made, tonight=())
    laptops = [None, *map(key, "abcdefghijkl"[: rng.choice([1, 4, 12])])]
    return replace(made, club=CLUB, keys=tuple(tuple(rng.choice(laptops) for _ in s) for s in made.keys))


def random_history(seed):
    """Some games, oldest first. A table may have two endings, and the last game is of version 3."""
    rng, games = random.Random(seed), []
    while len(games) < 1 + seed % 6 or not games[-1].has_evening:
        is_rival = games and games[-1].has_evening and rng.random() < 0.2
        made = random_game(rng, int(games[-1].table, 16) if is_rival else len(games), games)
        games.append(summary(made))
    return rng, games


def met(game):
    """Each two seats whose last persons played one round. The roster changes only after the first."""
    new = {each.seat for each in game.seated if each.how in ("late", "friend", "take-over")}
    first = [seat for seat in game.people if seat not in new]
    second = [seat for seat in game.seats if game.owners[seat] is None]
    return [*combinations(first, 2), *combinations(second, 2)]


def merge_some(rng, home, games):
    known = sorted({name for past in games for name in past.game.players})
    with suppress(InvalidInput):
        names.merge(home, spellings := rng.sample(known, 2), games)
        return spellings
    return None


def test_two_who_have_played_together_are_two_people_and_a_game_counts_once_for_each(tmp_path):
    for seed in {*range(SEEDS), 290}:  # in that one, "Ola" and "ola" are one person's seats
        (home := tmp_path / str(seed)).mkdir()
        rng, games = random_history(seed)
        merge_some(rng, home, games[:2])
        for same in None, names.read(home):
            labels = {place: name_key(label) for place, label in who_is_who(games, same).labels.items()}
            for number, past in enumerate(games):
                for one, other in met(past.game):
                    assert labels[Place(number, one)] != labels[Place(number, other)]
            for row in stats.league(games, same, bots=False):
                assert row.games == len(
                    {
                        place.game
                        for place, label in labels.items()
                        if label == name_key(row.name)
                        and games[place.game].game.result.differences[place.seat] is not None
                    }
                )


def test_a_bill_sums_to_zero_and_its_payments_clear_it():
    for seed in range(SEEDS):
        rng, games = random_history(seed)
        found = bill.agreed(games[-1], games)
        assert found == bill.agreed(games[-1], rng.sample(games * 2, 2 * len(games)))
        assert found.won and sum(found.points.values()) == 0
        for rate in None, Fraction(1, 3), Fraction(7, 1000):
            left = found.balances(rate)
            assert not rate or all(
                abs(left[name] - 100 * rate * won) < 1 for name, won in found.points.items()
            )
            payments = settlement.payments(left)
            assert sum(left.values()) == 0 and len(payments) < len(left)
            for each in payments:
                assert left[each.payer] <= -each.ore < 0 < each.ore <= left[each.payee]
                left[each.payer] += each.ore
                left[each.payee] -= each.ore
            assert not any(left.values())
        labels, last = who_is_who(found.games).labels, games[-1].game
        present = {
            labels[Place(len(found.games) - 1, seat)] for seat in last.seats if last.owners[seat] is None
        }
        absent = [name for note in found.notes if note.key == "settle.absent" for name in note.facts["names"]]
        assert set(map(name_key, absent)) == set(map(name_key, found.points)) - set(map(name_key, present))


def test_a_split_undoes_a_merge(tmp_path):
    for seed in range(SEEDS):
        (home := tmp_path / str(seed)).mkdir()
        rng, games = random_history(seed)
        if spellings := merge_some(rng, home, games):
            assert set(names.read(home)) == set(map(name_key, spellings))
            names.split(home, rng.choice(spellings))
        assert names.read(home) == {}


def fill(rng, home, games):
    """Write the games in any order and under any names, some of them twice or also as fetched."""
    files = [(past, rng.choice([".selbu", ".SELBU", ""])) for past in games]
    files += [(past, rng.choice([".selbu", ".fetched.selbu"])) for past in games if rng.random() < 0.5]
    for number, (past, ending) in enumerate(rng.sample(files, len(files))):
        path = home / "records" / rng.choice(["", "old"]) / (rng.randbytes(4).hex() + ending)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(MAGIC + past.hash.encode())
        os.utime(path, (NOON + number, NOON + number))


def shown(home, games):
    """What a laptop that played none of these games shows. The older releases' are in the club's list."""
    listed, own, now = [past.name for past in games], evening.OwnEvening(), NOON + 100
    found, known = history.load(home), lookup.refresh(home)[0]
    club = found.of_club(CLUB.id, listed).games
    of_club = club, stats.league(club), stats.extremes(club), [known.bounds(past, listed) for past in games]
    if not all(past.has_evening for past in games):  # outside a club, those go by the order of the files
        return of_club
    screen = tonight.running_score(home, now)
    settled = evening.to_settle(own, found, {}, now)
    assert screen and dict(screen.points) == settled.points
    return of_club, found.games, settled, set(remembered._read(home).games)


def test_no_result_depends_on_the_files_order_or_names_or_on_duplicates_or_the_index(tmp_path, monkeypatch):
    by_bytes = {}
    monkeypatch.setattr(workers, "_verify_file", lambda path: by_bytes[path.read_bytes()])
    monkeypatch.setattr(time, "time", lambda: NOON + 100)
    for seed in range(SEEDS // 4):
        rng, games = random_history(seed)
        if seed % 2:
            games = [past for past in games if past.has_evening]
        else:  # with two endings that only their hashes tell apart
            games += [game(99, {"Kari": n, "Ola": 0}, protocol=2, hash=f"{n}" * 32) for n in (98, 99)]
        by_bytes |= {MAGIC + past.hash.encode(): past for past in games}
        fill(rng, one := tmp_path / f"{seed}a", games)
        fill(rng, other := tmp_path / f"{seed}b", games)
        assert shown(one, games) == shown(other, games) == shown(one, games)
