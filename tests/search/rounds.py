"""A game without cards, proofs or signatures, under the real `Replica`, `Log`, `Tree` and `recovery`.

A round is two steps in which everybody speaks: a deal and a seal. As in the real game, the deal's
messages go into the next hash and the seals do not.
"""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.protocol import messages, referee, steps, tree
from p2p_selbu.protocol import replica as table
from p2p_selbu.protocol.messages import SIGNATURE_BYTES, Aside, Step

SOUND, SECOND, BROKEN = b"sound", b"second", b"broken"
ENTRIES = {}  # everything that was ever signed, by id


@dataclass(frozen=True, slots=True)
class Position:
    charter: object
    table: bytes
    hash: bytes
    members: frozenset
    owing: tuple
    phase: str = "lot"
    step: int = 0
    sealed: int = 0
    gone: frozenset = frozenset()
    shuffled: bytes = b""

    @property
    def hands(self):
        """The log asks this to know that cards are dealt."""
        return self.phase == "seal"

    def seat(self, member):
        return member


@cache
def signed(message):
    entry = messages.sign(SimpleNamespace(sign=lambda tag, payload: bytes(SIGNATURE_BYTES)), message)
    return ENTRIES.setdefault(entry.id, entry)


class Seat:
    """Stands in for `SeatSigner`."""

    def __init__(self, seed, member):
        self.member = member

    def routine(self, position):
        return SOUND

    def sign_step(self, position, body):
        return signed(Step(position.table, position.step, position.hash, self.member, body))

    def sign_aside(self, table_id, body):
        return signed(Aside(table_id, self.member, body))


def judge(position, step):
    if step.body == BROKEN or step.member not in position.owing:
        raise referee.Cheat("malformed")
    return referee.Said()


@contextmanager
def abstract_rounds(rounds, knocked_out=None):
    """The game has so many rounds, and the first seal knocks that member out."""

    def first(charter):
        everyone = range(len(charter.roster))
        return Position(charter, charter.id, charter.id, frozenset(everyone), tuple(everyone))

    def base(before, hash_, members, **changes):
        after = replace(before, hash=hash_, members=members, step=before.step + 1, **changes)
        if after.sealed == rounds or len(members) < 2:
            return replace(after, phase="over", owing=())
        return replace(after, phase="shuffle", owing=tuple(sorted(members)))

    @cache
    def close(at, ids):
        position = positions[at]
        if position.phase == "seal":
            members = position.members - {knocked_out}
            return base(position, digest("sealed", at), members, sealed=position.sealed + 1)
        hash_ = digest("step", at, *ids)
        if position.phase == "lot":
            return base(position, hash_, position.members)
        return replace(position, hash=hash_, step=position.step + 1, phase="seal")

    def close_step(position, ids, said):
        positions[position.hash] = position
        return close(position.hash, tuple(ids)), ()

    def new_epoch(position, gone, outs, disputed):
        reasons = (
            part for out in outs for part in (out.seat, out.why.encode(), (out.offence or "").encode())
        )
        hash_ = digest("epoch", position.hash, bytes(sorted(gone)), *reasons)
        return base(position, hash_, position.members - gone, gone=gone), outs

    positions = {}
    with ExitStack() as stack:
        for module, name, value in (
            (tree, "Position", SimpleNamespace(first=first)),
            (steps, "close", close_step),
            (steps, "new_epoch", new_epoch),
            (referee, "judge", judge),
            (messages, "is_signed", lambda *_: True),
            (table, "SeatSigner", Seat),
        ):
            stack.enter_context(patch.object(module, name, value))
        yield
