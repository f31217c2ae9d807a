"""A restart gives the log that there was before it."""

from p2p_selbu.peer.peer import Peer
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.store.journal.format import Journal, parse
from p2p_selbu.store.verdicts.format import Verdicts


def check_restored(machine):
    """After a power cut: all that the log held at the last sync, and at most the entry being signed."""
    chain, count = machine.synced.chain, machine.synced.entries
    before, after = _ids(chain)[:count], _ids(machine.replica.chain)
    assert after[:count] == before and len(after) <= count + 1, (
        f"a restart gave member {machine.member} another log: {_difference(before, after)}"
    )


def check_replay(machine):
    """Between two turns, a synced journal gives the same entries, and the same follows from them.

    That holds with the remembered verdicts, and without them.
    """
    for tags in bytes(machine.verdicts), b"":
        _check_replay(machine, Verdicts(machine.seed, tags))


def _check_replay(machine, verdicts):
    live, replica = machine.replica, Replica(machine.charter, machine.seed, machine.first_member)
    machine.checks.work.watch(replica)
    journal = Journal(None, parse(machine.disk_after_sync()))
    peer = Peer(
        replica,
        journal,
        Autoplay(),
        lambda notice: None,
        patience=1,
        votes_alone=False,
        now=0,
        verdicts=verdicts,
    )
    for _ in peer.restore():
        machine.checks.work.begin()
    before, after = _ids(live.chain), _ids(replica.chain)
    complaint = f"a restart would give member {machine.member} another log"
    assert after == before, f"{complaint}: {_difference(before, after)}"
    assert _viewpoint(replica) == _viewpoint(live) or not live.viewpoint.active, (
        f"{complaint}: another viewpoint"
    )
    logs = {each.table_id: each for each in map(replica.chain.log_of, replica.chain.entries)}
    for log in set(map(live.chain.log_of, live.chain.entries)):
        before, after = _consequences(log), _consequences(logs[log.table_id])
        differing = [name for name in before if before[name] != after[name]]
        assert not differing, f"{complaint}: the same entries, but other {', '.join(differing)}"


def _ids(chain):
    return [entry.id for entry in chain.entries]


def _difference(before, after):
    lost = len(set(before) - set(after))
    return f"{lost} of {len(before)} entries are lost" if lost else "the entries or their order differ"


def _viewpoint(replica):
    """What a watcher follows depends on who is reachable, too."""
    viewpoint = replica.viewpoint
    return viewpoint.base.hash, viewpoint.tip.hash, viewpoint.out, viewpoint.active


def _consequences(log):
    return {
        "positions": {hash_: node.next and node.next.hash for hash_, node in log.tree.nodes.items()},
        "slots": {slot: entry.id for slot, entry in log.slots.items()},
        "verdicts": {e.id: log.tree.verdict(e) for e in log.slots.values() if e.aside is None},
        "findings": {member: finding.ground for member, finding in log.proven.items()},
        "votes": {(vote, member) for vote, cast in log.votes.items() for member in cast},
        "ballots": {each.entry.id for ballots in log.ballots.values() for each in ballots.values()},
        "backing": {(member, author) for member, authors in log.named_by.items() for author in authors},
        "epochs": {out: node.hash for out, node in log.epochs.items()},
        "dones": {(node.hash, member) for node, members in log.done.items() for member in members},
        "replies": {(member, reply) for each in log.replies.values() for member, reply in each.items()},
    }
