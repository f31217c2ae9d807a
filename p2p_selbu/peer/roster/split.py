"""Keeps looking for those whom we voted out without a majority, and tells if they voted us out too.

Each side of a split table sees only that the other is gone. Their ballot is the proof that they have
gone on too, and it reaches us only over a link that no roster asks for any more.
"""

from typing import NamedTuple

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import Split
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Whereabouts


class Sought(NamedTuple):
    """A person who may be playing on without us, and where they last were."""

    key: bytes
    whereabouts: Whereabouts | None


class SplitWatch:
    """Says whom to keep dialing, and emits `Split` when one of them turns out to play without us."""

    def __init__(self, replica: Replica, emit: Emit) -> None:
        self.sought: dict[int, Sought] = {}  # by member
        self._replica = replica
        self._told = Latest(emit, Split(()))

    def look(self) -> None:
        replica, key = self._replica, self._replica.signer.public
        logs = [each.log for each in replica.chain.followed]
        base = replica.final or replica.viewpoint.base
        ends = [*(log.tree.root.founded_by for log in logs[1:]), base]
        sought: dict[int, Sought] = {}
        apart: dict[int, str] = {}
        for log, end in zip(logs, ends, strict=True):
            assert end is not None
            charter, me = log.charter, log.charter.person_with(key)
            for person in charter.people(end.members):  # back in a seat, so no longer apart
                sought.pop(person, None)
                apart.pop(person, None)
            if me is None or me not in charter.people(end.members):
                continue
            went_on = charter.people(log.named_by.get(me, ()))
            for person in sorted(end.disputed & charter.everyone):
                if person in went_on:
                    apart[person] = charter.names[person]
                else:
                    sought[person] = Sought(charter.roster[person].key, _last_whereabouts(logs, person))
        self.sought = sought
        self._told.tell(Split(tuple(apart.values())))


def _last_whereabouts(logs: list[Log], person: int) -> Whereabouts | None:
    return next((log.whereabouts[person] for log in reversed(logs) if person in log.whereabouts), None)
