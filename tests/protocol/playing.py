"""Tables joined in memory, with no network and no disk."""

import random

from msgspec.structs import replace

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.record import write_record
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.seat_signer import bot_seed
from p2p_selbu.protocol.versions import newest
from p2p_selbu.protocol.wire.charter import Charter, Player, vouch

NEWEST = newest()
NAMES = ["Kari", "Ola", "Bjørn", "Åse", "Per", "Liv", "Nils", "Siv", "Tor", "Eli"]


def seed_of(member, seed=0):
    return digest("test-seed", seed, member)


def make_charter(people, *, bots=0, seed=0, started=1_800_000_000, names=NAMES, version=NEWEST, **rules):
    """The first person runs the bots."""
    roster = [Player(Signer(seed_of(member, seed)).public, names[member]) for member in range(people)]
    for member in range(people, people + bots):
        roster.append(Player(Signer(bot_seed(seed_of(0, seed), member)).public, names[member], 0, "easy"))
    return Charter.of(version, HouseRules(**rules).for_seats(len(roster)), tuple(roster), started)


def lasting_of(seed):
    """The seed of the lasting key of whoever sits down with this seed."""
    return digest("test-lasting", seed)


def extended(charter, seeds, *, games=2):
    """The charter with all that version 3 appends, if it has room. The last person plays on a phone."""
    roster, people = list(charter.roster), sorted(charter.everyone)
    for member in people:
        player, proof = vouch(lasting_of(seeds[member]), roster[member].key)
        via = 0 if member == people[-1] != 0 else None
        roster[member] = replace(roster[member], player=player, proof=proof, via=via)
    tonight = [GameName(digest("test-table", at), digest("test-end", at)) for at in range(games)]
    club = Club(bytes(range(16)), "Torsdagsklubben")
    return Charter.of(charter.version, charter.rules, tuple(roster), charter.started, tonight, club)


def next_entry(table, rng):
    """What the table owes, choosing at random where there is a choice."""
    if entry := table.due():
        return entry
    for member, view in table.questions().items():
        return table.answer(member, rng.choice(view.ask.legal))
    return None


def play_alone(seats=2, *, seed=0, **options):
    """A finished game in one process, which checks each proof once."""
    table = Replica(make_charter(1, bots=seats - 1, seed=seed, **options), seed_of(0, seed), 0)
    rng = random.Random(seed)
    while entry := next_entry(table, rng):
        table.add(entry)
    return table


def record_bytes(seats=2, *, seed=0, max_cards=1, **options):
    table = play_alone(seats, seed=seed, max_cards=max_cards, **options)
    return write_record(table.log.tree, table.final)
