"""Decide whether a saved game in the home is the end of a game that is being resumed."""

from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.record import disputed
from p2p_selbu.protocol.replica import Replica


def left_out(final: Node) -> dict[bytes, str]:
    """Give the names, by key, of the people whom a minority went on without in this ending."""
    people = [(then, then.person(member)) for then, member in disputed(final)]
    return {then.roster[person].key: then.names[person] for then, person in people}


def is_our_end(replica: Replica, final: Node) -> bool:
    """Whether to show this saved end in place of playing on. `replica` holds only what our journal has.

    One that leaves us out counts only where a restarted seat would have followed its authors over a link.
    """
    key = replica.signer.public
    if key not in left_out(final):
        return True
    line = final.history()
    ends = [node for node in line if node.position.phase == "over"]
    charters = [(end, end.position.charter) for end in ends]
    without_us = [end for end, then in charters if then.person_with(key) in then.people(end.disputed)]
    return _keeps_seat(without_us[-1], key) and _agrees_with_journal(replica, line, ends)


def _keeps_seat(end: Node, key: bytes) -> bool:
    """Whether half the people have gone on, with a bot in this key's seat."""
    people, change = end.position.charter.people, end.position.change
    is_held = change is not None and key in change.held.values()
    return is_held and len(people(end.members)) >= len(people(end.disputed))


def _agrees_with_journal(replica: Replica, line: list[Node], ends: list[Node]) -> bool:
    """Whether the record has every round that we have played on from, and nobody whom we have put out."""
    viewpoint, hashes = replica.viewpoint, {node.hash for node in line}
    end = next((each for each in ends if each.position.table_id == replica.log.table_id), None)
    dealt = next(
        (base for base in viewpoint.base.bases() if base in replica.log.dealt), replica.log.tree.root
    )
    return end is not None and viewpoint.out <= end.gone and dealt.hash in hashes
