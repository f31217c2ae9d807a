"""A game without cards, proofs or signatures, under the real `Replica`, `Log`, `steps` and `roster`.

A round is two steps in which everybody speaks: a deal and a seal. As in the real game, the deal's
messages go into the next hash and the seals do not. At version 2 the real `muster`, its seal and
`key` come before them. A step message is one word, and `judge` says what it means.
"""

from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from unittest.mock import patch

from p2p_selbu.game.events import Out, Score, Start
from p2p_selbu.game.state import Game
from p2p_selbu.protocol import referee, replica, steps
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.wire import messages
from p2p_selbu.protocol.wire.messages import SIGNATURE_BYTES, Aside, Muster, Step
from p2p_selbu.protocol.wire.request import Request

SOUND, SECOND, BROKEN = b"sound", b"second", b"broken"
ENTRIES = {}  # everything that was ever signed, by id


@cache
def signed(message):
    entry = messages.sign(SimpleNamespace(sign=lambda tag, payload: bytes(SIGNATURE_BYTES)), message)
    return ENTRIES.setdefault(entry.id, entry)


class Seat:
    """Stands in for `SeatSigner`."""

    def __init__(self, seed, member, signer=None):
        self.member = member

    def routine(self, position, muster):
        return SOUND

    def sign_step(self, position, body):
        return signed(Step(position.table_id, position.step, position.hash, self.member, body))

    def sign_aside(self, table_id, body):
        return signed(Aside(table_id, self.member, body))


def _muster(bounds, position, member):
    """The member's part in the change that everybody means to make."""
    words, going, keys, stand_ins = bounds.change.split(), "stay", [], ()
    if position.table_id != bounds.charter.id:
        keys += position.held.values() if "back" in words else ()
    else:
        stand_ins = tuple(sorted(position.voted_out)) if "stand-in" in words else ()
        if position.sealed >= bounds.change_in:
            going = next((how for how in ("retire", "bot", "friend") if f"{how}:{member}" in words), going)
            keys += [bounds.newcomer] if "newcomer" in words else ()
    friend = bounds.newcomer if going == "friend" else None
    requests = [Request(position.table_id, key, "Eli", 0) for key in keys]
    for seat in position.held if "take-over" in words else ():
        requests.append(Request(position.table_id, bounds.newcomer, "Eli", 0, seat=seat))
    muster = Muster(going, friend, stand_ins=stand_ins, finish="finish" in words)
    return referee.Said(muster=muster, requests=tuple(requests))


def _judge(bounds, position, step):
    if step.body == BROKEN or step.member not in position.owing:
        raise referee.Cheat("malformed")
    if position.phase != "muster":
        return referee.Said(points=(None,))
    said, plain = _muster(bounds, position, step.member), referee.Said(muster=Muster())
    if step.body == SOUND:
        return said
    return referee.Said(muster=Muster("retire")) if said == plain else plain


@contextmanager
def abstract_rounds(bounds):
    """Replaces the lot, the play from the first shuffle to the last card, and the score."""
    real = SimpleNamespace(**vars(steps), first=Position.first, members=Position.members.fget)
    outcomes, members = {}, {}

    def first(charter):
        position = real.first(charter)
        return replace(position, phase="lot", deck_keys=dict.fromkeys(position.owing))

    def apply(position, said):
        charter = position.charter
        if position.phase == "lot":
            owners, sizes = tuple(each.owner for each in charter.roster), (1,) * bounds.rounds
            start = Start("", charter.names, charter.rules, 0, owners, hand_sizes=sizes)
            return replace(position, seating=position.owing, game=Game.begin(start)), []
        if position.phase == "shares":
            return replace(position, hands=dict.fromkeys(said)), []
        if position.hands:
            zeros, is_knockout = (0,) * len(charter.roster), bounds.knocked_out in position.members
            outs = [Out(bounds.knocked_out, "knockout")] if is_knockout else []
            return replace(position, voted_out=frozenset()), [Score(position.sealed + 1, *[zeros] * 4), *outs]
        return real._apply(position, said)

    def dealing(position):
        return ("key" if real._dealing(position)[0] == "key" else "shares"), None

    def next_phase(position, closed):
        return ("seal", None) if closed == "shares" else real._next_phase(position, closed)

    def close(position, ids, said):
        if (key := tuple(ids)) not in outcomes:
            outcomes[key] = real.close(position, ids, said)
        return outcomes[key]

    def members_of(position):
        if id(position.game) not in members:
            members[id(position.game)] = real.members(position), position.game
        return members[id(position.game)][0]

    with ExitStack() as stack:
        for owner, name, value in (
            (Position, "first", first),
            (Position, "members", property(members_of)),  # this and `close` only save time
            (steps, "close", close),
            (steps, "_apply", apply),
            (steps, "_dealing", dealing),
            (steps, "_next_phase", next_phase),
            (referee, "judge", lambda position, step: _judge(bounds, position, step)),
            (messages, "is_signed", lambda *_: True),
            (replica, "SeatSigner", Seat),
            (replica, "sign", lambda signer, message: signed(message)),
        ):
            stack.enter_context(patch.object(owner, name, value))
        yield
