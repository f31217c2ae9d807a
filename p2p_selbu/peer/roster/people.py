"""Says whose yes the table needs, and when a seat that a bot plays may go along with the others."""

from p2p_selbu.peer.seat_claim import BOT
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members


def asked(replica: Replica) -> Members:
    """Give the people who are asked: those who are still in, or else the owners of the bots."""
    charter, remaining = replica.charter, replica.viewpoint.remaining
    return charter.everyone & remaining or charter.people(remaining)


def on_auto(replica: Replica) -> Members:
    """Give the people who have said that a bot plays for them."""
    return frozenset(person for person, told in replica.whereabouts.items() if BOT in told.addresses)


def are_most(people: Members, replica: Replica) -> bool:
    """Whether these are more than half of those who are asked.

    Ending the game, or giving away another's seat, takes that many before any seat goes along. A cheat could
    otherwise do it alone while the others have stepped away.
    """
    everyone = asked(replica)
    return 2 * len(people & everyone) > len(everyone)


def names(people: Members, replica: Replica) -> tuple[str, ...]:
    return tuple(replica.charter.names[person] for person in sorted(people))
