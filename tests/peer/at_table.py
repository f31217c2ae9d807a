"""One person's replica of a signed game, with a mesh whose answers the test sets."""

from dataclasses import dataclass, field

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.messages import Done
from scripts.vectors.signed_game import SEEDS, SignedGame

KARI, OLA, BJORN, AASE = range(4)


@dataclass
class SetMesh:
    linked: frozenset = frozenset([KARI])
    is_caught_up: bool = True
    has_waited_enough: bool = True
    neighbours: list = field(default_factory=list)
    sent: list = field(default_factory=list)

    def gossip(self, frame, source):
        self.sent.append(frame)


def at_the_first_muster():
    return SignedGame(3, HouseRules(rounds="up-down", max_cards=2), version=2).play("muster")


def replica_of(game, person):
    replica = Replica(game.charter, SEEDS[person], person if person < len(game.charter.roster) else None)
    hear(replica, game)
    return replica


def hear(replica, game):
    for kind, blob in game.parts:
        if kind in b"XM":
            replica.receive(blob)


def follow(replica, game):
    """Take the replica through the muster that has just ended the table, and on to the next table."""
    end, people = game.play().position, game.position.members
    done = [game.aside(member, Done(end.hash)) for member in people]
    hear(replica, game.move_on())
    for entry in done:
        replica.receive(entry.blob)
    assert replica.move_on()
