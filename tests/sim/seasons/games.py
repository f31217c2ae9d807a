"""Plays a charter's two rounds: with every signature and proof, or with the rules and the roster alone."""

from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple
from unittest.mock import patch

from msgspec.structs import replace

from p2p_selbu.crypto.group import G
from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game import engine
from p2p_selbu.game.story import retold
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.record import MAGIC, write_record
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.replica import Intent, Replica
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.protocol.wire.request import Request, sign_request
from p2p_selbu.store import home, records
from tests.protocol.musters import Musters
from tests.protocol.playing import next_entry
from tests.sim.shortcuts import shortcuts

_UNSIGNED = {}  # by file, the record that verifying it stands for


class Played(NamedTuple):
    record: records.Record
    file: bytes
    last: Position


@contextmanager
def cheaply():
    """Nothing is synced to the disk, a file is verified once for all laptops, and the deck has 12 cards."""
    verify = cache(lambda data, real=records.checked: real(data, None))

    def checked(data, _):
        return (None, None, _UNSIGNED[data]) if data in _UNSIGNED else verify(data)

    with ExitStack() as stack:
        stack.enter_context(shortcuts(12))
        stack.enter_context(patch.object(records, "checked", checked))
        stack.enter_context(patch.object(home, "sync", lambda _: None))
        stack.enter_context(patch.object(home, "_sync_folder", lambda _: None))
        stack.callback(_UNSIGNED.clear)
        yield


def _request(charter, owner):
    return Request(charter.id, Signer(owner.seed).public, owner.name, 1, *owner.vouched)


def play_signed(charter, owners, musters, latecomer, rng):
    """Play it for real. `owners` are the people by member, and `musters` what they say before round 2."""
    shared, knocks = {}, ()
    replicas = [Replica(charter, owner.seed, member, shared) for member, owner in owners.items()]
    says = dict(zip(replicas, (musters[member] for member in owners), strict=True))
    if latecomer:
        replicas.append(Replica(charter, latecomer.seed, None, shared))
        knocks = (sign_request(Signer(latecomer.seed), _request(charter, latecomer)),)
    stayer = next(replica for replica, muster in says.items() if muster.going == "stay")
    while not stayer.final:
        has_moved = False
        for replica in replicas:
            if replica in says and replica.viewpoint.tip.position.sealed:
                replica.set_intent(Intent(muster=replace(says[replica], requests=knocks)))
            has_moved |= replica.move_on()
            if entry := next_entry(replica, rng):
                has_moved = True
                for other in replicas:
                    other.add(entry) if other is replica else other.receive(entry.blob)
        assert has_moved, "the game is stuck"
    final = stayer.final
    return Played(records.Record.ending_at(final), write_record(stayer.log.tree, final), final.position)


class _Unsigned(Musters):
    """Takes a given charter through the real steps."""

    def __init__(self, charter, rng):
        self.position = self.base = Position.first(charter)
        self.events, self.lots, self._rng = [], [], rng
        for _ in ("charter", "lot"):
            self._close({m: Said(points=(G,), lot=rng.randbytes(32)) for m in range(len(charter.roster))})


def play_unsigned(charter, owners, musters, latecomer, rng):
    """As `play_signed`, with no message. Its file is a real record's head and charter, and a made-up hash."""
    table = _Unsigned(charter, rng).play()
    requests = (_request(charter, latecomer),) if latecomer else ()
    by = {member: Said(muster=muster, requests=requests) for member, muster in musters.items()}
    table.muster(Said(muster=Muster(), requests=requests), by)
    last = table.play().position
    game, end, packed = last.seated_game, digest("test-end", charter.id), pack(charter)
    saying = sum(muster.paused for muster in musters.values())
    record = records.Record(
        table=charter.id.hex(),
        started=charter.started,
        hash=end.hex(),
        events=(*(retold(event, game) for event in table.events), *engine.finish(game)),
        protocol=charter.version,
        tonight=charter.tonight,
        club=charter.club,
        keys=tuple((last.charter.roster[member].player,) for member in last.seating),
        paused=2 * saying >= len(owners) if saying else None,
    )
    file = MAGIC + charter.version.to_bytes(2) + b"C" + len(packed).to_bytes(4) + packed + end
    _UNSIGNED[file] = record
    return Played(record, file, last)
