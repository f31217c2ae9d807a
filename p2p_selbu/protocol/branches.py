"""What a peer with no seat does when the people of a table have gone on in different ways.

It has no ballot of its own to settle the matter, so it goes by what they have signed at the tables ahead.
"""

from itertools import pairwise

from p2p_selbu.protocol import recovery
from p2p_selbu.protocol.chain import Chain
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.node import Node
from p2p_selbu.protocol.recovery import Viewpoint
from p2p_selbu.protocol.wire.charter import Members


def end_to_follow(chain: Chain, viewpoint: Viewpoint) -> Node | None:
    """Find an undisputed end whose successor has dealt cards, though too few have said `done` there.

    A `done` alone would not do: it may be that of a cheat whom the other half has rightly put out.
    """
    log = chain.followed[-1].log
    for end in recovery.undisputed_ends(log, viewpoint):
        after = chain.log_at(end.position.successor)
        if after and any(not base.disputed for base in after.dealt):
            return end
    return None


def end_that_seats(log: Log, viewpoint: Viewpoint, key: bytes) -> Node | None:
    """Find an end at which half the people have given this key a seat, when the rest have gone their own way.

    The rest have then put that half out on disputable grounds, so there is no better table to wait for.
    """
    people = log.charter.people
    for end, said in log.done.items():
        change = end.position.change
        if not change or (seat := change.charter.person_with(key)) is None or seat in change.gone:
            continue
        half, rest = people(end.members), people(end.disputed)
        apart = people(m for each in log.epochs.values() if half <= each.disputed for m in each.members)
        is_split = 0 < len(rest) <= len(half) and rest <= apart
        if is_split and said == end.members and viewpoint.out <= end.gone and recovery.timely(log)(end):
            return end
    return None


def all_are_over(chain: Chain, viewpoint: Viewpoint, present: Members) -> bool:
    """Tell whether everyone whom we could still wait for has finished, on a branch whose game is over.

    Of two such branches we would follow one as soon as the other's people had gone. So then we do not wait
    for those who are absent, nor for those whom that branch has rightly put out.
    """
    log, finished = chain.followed[-1].log, set[int]()
    people = log.charter.people
    over = [end for end, said in log.done.items() if said and _ends_the_game(chain, end)]
    for end in over:
        # One who has followed a bot into their own seat says no `done` here, but signs at a later table.
        later = chain.signers_from(end.position.successor or b"")
        finished |= {person for person in log.charter.everyone if log.charter.roster[person].key in later}
        finished |= people(log.done[end]) - people(end.members - log.done[end])
    awaited = people(viewpoint.remaining) - finished
    rivals = filter(recovery.timely(log), over if len(over) > 1 else ())
    return (bool(finished) and not awaited) or any(
        awaited.isdisjoint(people((end.members | end.disputed) & present)) for end in rivals
    )


def is_forsaken(chain: Chain, viewpoint: Viewpoint) -> bool:
    """Tell whether most people at our table play on another branch, so that only a minority can play here."""
    elsewhere: set[bytes] = set()
    for before, after in pairwise(chain.followed):
        for table_id in before.log.tree.ends.keys() - {after.log.table_id}:
            elsewhere |= chain.signers_from(table_id)
    log = chain.followed[-1].log
    here = {log.charter.roster[person].key for person in log.charter.people(viewpoint.remaining)}
    return 2 * len((here & elsewhere) - chain.signers_from(log.table_id)) > len(here)


def is_a_minoritys(chain: Chain, key: bytes) -> bool:
    """Tell whether we have followed a change by people whom the rest have since rightly put out."""
    for before, after in pairwise(chain.followed):
        end = after.log.tree.root.founded_by
        if end and end.disputed and key not in chain.signers_from(after.log.table_id):
            # The rest may have changed their roster too, and put them out only at their next table.
            theirs = filter(recovery.timely(before.log), before.log.tree.ends.values())
            later = (chain.log_at(each.position.successor) for each in theirs if not each.disputed)
            for log in before.log, *filter(None, later):
                epochs = log.epochs.values()
                rightful = (each for each in epochs if end.members <= each.gone and not each.disputed)
                if any(map(recovery.timely(log), rightful)):
                    return True
    return False


def _ends_the_game(chain: Chain, end: Node) -> bool:
    """Tell whether the game is over at this end, or at one that somebody has reached from it."""
    change = end.position.change
    if change is None or end.position.seated_game.after(*change.events).is_over:
        return True
    after = chain.log_at(end.position.successor)
    return after is not None and any(
        said and _ends_the_game(chain, each) for each, said in after.done.items()
    )
