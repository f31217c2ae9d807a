"""Words for the lines of a trace."""

from p2p_selbu.protocol.wire.messages import Ballot, Closing, Done, Leave, Naming, Vote
from tests.search.rounds import ENTRIES


def line(me, replica, event, signed):
    """One event, the ids that it made the peer sign, and where the peer then stands."""
    causes = ["restarts"] if event.is_restart else []
    if event.wish:
        causes.append(f"wishes to go on without {_set(event.wish)}")
    if event.ids:
        causes.append("gets " + ", ".join(_told(ENTRIES[id_], replica) for id_ in event.ids))
    if signed:
        causes.append(
            "signs " + ", ".join(_told(each, replica) for each in replica.chain.entries if each.id in signed)
        )
    return f"{me} {'; '.join(causes)} => {standing(me, replica)}"


def _set(members):
    return "{" + ",".join(map(str, sorted(members))) + "}"


def _place(node):
    """As r2-{1}: two rounds are sealed, and member 1 is gone. Each ' is one change of roster."""
    if node is None:
        return "?"
    changes = "'" * sum(bool(each.founded_by) for each in node.history())
    return f"r{node.position.sealed}{changes}" + (f"-{_set(node.gone)}" if node.gone else "")


def standing(me, replica):
    viewpoint = replica.viewpoint
    if replica.final:
        return f"{me} ends at {_place(replica.final)}"
    doing = (
        "watches"
        if not viewpoint.active
        else f"ballots {_set(viewpoint.out)}"
        if viewpoint.is_balloting
        else "plays"
    )
    return f"{me} {doing} at {_place(viewpoint.base)}"


def _told(entry, replica):
    nodes = replica.chain.log_of(entry).tree.nodes if replica.chain.find(entry.id) else {}
    match entry.aside:
        case Vote(base=base, gone=gone, without=without):
            what = f"vote({_place(nodes.get(base))} gone{_set(gone)} without{_set(without)})"
        case Ballot(base=base, grounds=grounds):
            what = f"ballot({_place(nodes.get(base))} {' '.join(f'{g.member}={g.kind}' for g in grounds)})"
        case Done(final=final):
            what = f"done({_place(nodes.get(final))})"
        case Closing() | Leave() | Naming():
            what = type(entry.aside).__name__.lower()
        case _:
            node = nodes.get(entry.message.prev)
            what = f"{node.position.phase if node else 'step'}({_place(node)})"
            what += {b"sound": ""}.get(entry.message.body, f"[{entry.message.body.decode()}]")
    return f"{entry.member}:{what}"
