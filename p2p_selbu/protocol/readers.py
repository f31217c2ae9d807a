"""Reads a log as a peer and its screen soon will, while the newest entry can still be taken back.

The results are dropped: only an error matters. Nothing here depends on the time or on who is reachable,
so a journal fares as its entries did.
"""

from collections.abc import Sequence

from p2p_selbu.game import engine
from p2p_selbu.game.story import retold
from p2p_selbu.protocol import recovery
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.tree import Founding


def read_ahead(log: Log, new_bases: Sequence[Node]) -> None:
    """Take a viewpoint, retell these bases and found their successors, only to raise what that would."""
    for base in new_bases:
        game = base.position.seated_game
        for event in base.events:
            retold(event, game)
        if base.position.successor:
            successor = Log(Founding(log.tree, base))
            read_ahead(successor, successor.tree.bases)
        elif base.position.phase == "over":
            engine.finish(game)
    present = log.tree.root.members
    viewpoint = recovery.viewpoint_of(log, log.local, None, present)
    if log.tree.has_end:
        recovery.final(log, viewpoint, log.local, present)
    if viewpoint.base.is_base and (log.proven or log.votes or log.ballots):
        recovery.ballot_due(log, viewpoint, log.local, frozenset())
