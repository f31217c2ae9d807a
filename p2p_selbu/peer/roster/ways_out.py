"""Decides which ways of leaving are refused or warned of, and when a muster may say that we go.

A held seat needs somebody's program to run in. If every program goes at one muster the game ends for
good, and a muster cannot be taken back. So a leaver signs last: once another program has signed that
it stays. Leavers would then wait for each other, so each announces itself in its `whereabouts`, and
does not wait if one who is later in the roster has announced too. The last of them sees all the other
musters before it signs. Release 2.0 announces nothing and signs at once, so it is waited for.
"""

from typing import Literal

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import Caution, Cautions, RelayCaution, Status, Way
from p2p_selbu.peer.seat_claim import HAND_OVER, RETIRE
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.protocol.wire.request import read_request


class CautionFeed:
    """Tells the screen the cautions that stand, and warns once of each that concerns our way of going."""

    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self._told = Latest(emit, Cautions(()))
        self._warned: set[Caution] = set()  # since our person said that they go

    def update(self, found: list[Caution], way: Way | None) -> None:
        if self._told.tell(Cautions(tuple(found))):
            self._warn(found, way)

    def warn_anew(self, found: list[Caution], way: Way) -> None:
        self._warned.clear()
        self._warn(found, way)

    def _warn(self, found: list[Caution], way: Way | None) -> None:
        for each in found:
            is_told_elsewhere = each.is_refusal or isinstance(each, RelayCaution)
            if each.way == way and not is_told_elsewhere and each not in self._warned:
                self._warned.add(each)
                self._emit(Status(each.key, names=each.names))


def announced(replica: Replica) -> dict[int, str]:
    """Find the other players who have said that they go at the next muster, each with its word."""
    others, told = replica.charter.people(replica.viewpoint.remaining) - replica.local, replica.whereabouts
    return {
        person: word
        for person in others.intersection(told)
        for word in (HAND_OVER, RETIRE)
        if word in told[person].addresses
    }


def cautions(replica: Replica, relay_for: tuple[str, ...], *, is_anyone_returning: bool) -> list[Caution]:
    """List the warnings for each way of leaving. `relay_for` names those who need us to reach each other."""
    charter, going = replica.charter, announced(replica)
    found: list[Caution] = []
    if replica.viewpoint.active and charter.abilities.can_change_roster:
        others = sorted(charter.people(replica.viewpoint.remaining) - replica.local)
        staying = tuple(charter.names[person] for person in others if person not in going)
        if len(staying) == 1:
            found.append(Caution("bot", "leaving.one-left", staying))
        if not staying and not is_anyone_returning:
            leavers = tuple(charter.names[person] for person in others)
            key = "leaving.others-go" if leavers else "roster.nobody-for-bot"
            found.append(Caution("bot", key, leavers, is_refusal=True))
            handing_over = [charter.names[person] for person in others if going[person] == HAND_OVER]
            if away := (*held_names(replica), *handing_over):
                found.append(Caution("retire", "leaving.last-runner", away, is_refusal=True))
                found.append(Caution("at-once", "leaving.ends-for-good", away))
    if relay_for:
        found.append(Caution("at-once", "leaving.cuts-off", relay_for))
        found.append(Caution("pause", "leaving.cuts-off", relay_for))
        if replica.viewpoint.active and charter.abilities.can_change_roster:
            found.append(RelayCaution("bot", "leaving.relay.seated", relay_for))
            found.append(RelayCaution("friend", "leaving.relay.seated", relay_for))
            found.append(RelayCaution("retire", "leaving.relay.retired", relay_for))
    return found


def muster_verdict(replica: Replica, ours: Muster) -> Caution | Literal["sign", "wait"]:
    """Decide whether to sign this muster now or to wait. A `Caution` refuses one that would end the game."""
    charter, said = replica.charter, _musters(replica)
    if ours.going not in ("bot", "retire") or replica.me is None or replica.me in said:
        return "sign"
    # A friend either takes the seat, or leaves its person in it.
    if any(each.going in ("stay", "friend") for each in said.values()):
        return "sign"
    if unsigned := charter.people(replica.viewpoint.tip.members) - {replica.me} - said.keys():
        return (
            "sign" if any(person > replica.me for person in unsigned & announced(replica).keys()) else "wait"
        )
    position = replica.viewpoint.tip.position
    keys = [key for key in position.held.values() if roster.held_for(position, key) is not None]
    if any(read_request(frame).key in keys for frame in ours.requests):
        return "sign"
    if ours.going == "bot":
        leavers = tuple(charter.names[person] for person in sorted(said))
        return Caution("bot", "leaving.others-go" if leavers else "roster.nobody-for-bot", leavers, True)
    to_be_held = {*ours.stand_ins, *(person for person, each in said.items() if each.going == "bot")}
    away = (*held_names(replica), *(charter.names[person] for person in sorted(to_be_held)))
    return Caution("retire", "leaving.last-runner", away, True) if away else "sign"


def held_names(replica: Replica) -> list[str]:
    position = replica.viewpoint.base.position
    return [replica.charter.names[member] for member in position.held if roster.is_held(position, member)]


def _musters(replica: Replica) -> dict[int, Muster]:
    """Find the signed muster that counts for each program: its person's, or else its first bot's."""
    tip, log, found = replica.viewpoint.tip, replica.log, {}
    for person in replica.charter.people(tip.members):
        speaker = person if person in tip.members else min(replica.charter.run_by([person]) & tip.members)
        entry = log.slots.get((speaker, tip.hash))
        if entry and not isinstance(said := log.tree.verdict(entry), str) and said.muster:
            found[person] = said.muster
    return found
