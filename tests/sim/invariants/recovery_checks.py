"""An honest seat loses no round that play went on from, and goes out on no stale vote."""

from collections import defaultdict

from p2p_selbu.protocol.wire.messages import Ballot

SLACK = 1  # a round can be sealed after the last ballot was signed


class RecoveryChecks:
    def __init__(self, is_honest):
        self.dealt_from = defaultdict(set)  # machine -> sealed bases that it has dealt from, and with whom
        self._is_honest = is_honest
        self._seated = {}  # machine -> its last viewpoint with a seat in the game

    def after_turn(self, machine):
        viewpoint, before = machine.replica.viewpoint, self._seated.pop(machine, None)
        if viewpoint.active:
            self._seated[machine] = viewpoint
            if before and before.base is not viewpoint.base:
                self.check_rounds(machine, [viewpoint.base])
        elif before and not machine.replica.has_left:
            table = before.base.position.table_id
            # A newcomer who has signed nothing can be back at an earlier table after a power cut.
            line = [node for node in viewpoint.base.history() if node.position.table_id == table]
            if line and before.active <= line[-1].gone:
                log = next(each.log for each in machine.replica.chain.followed if each.log.table_id == table)
                self._check_going_out(machine, log, before)

    def check_rounds(self, machine, nodes):
        """Some node must have each round that the machine played on from with someone who is in it."""

        def has_all(node):
            settled = {base for base, players in self.dealt_from[machine] if players & node.members}
            return settled <= {each.hash for each in node.history()}

        assert any(map(has_all, nodes)), (
            f"a sealed round that member {machine.member} played on from was undone"
        )

    def _check_going_out(self, machine, log, before):
        """Some epoch in its log must justify it."""
        member = min(before.active)
        ballots = (entry for entry in log.entries if isinstance(entry.aside, Ballot))
        backers = {e.member for e in ballots if member in e.aside.out and e.member not in e.aside.out}
        epochs = [node for node in log.tree.bases if node.is_epoch and member in node.gone - node.parent.gone]
        fresh, stale = [], []
        for epoch in epochs:
            for ground in (g for entry in epoch.closing for g in entry.aside.grounds if g.member == member):
                votes = [log.kept[id_] for id_ in ground.exhibits] if ground.kind == "voted" else []
                since = log.tree.nodes[votes[0].aside.base] if votes else before.base
                age = before.base.position.sealed - since.position.sealed
                if age <= len(backers) + SLACK:
                    fresh.append(epoch)
                else:
                    is_honest = any(self._is_honest(each.member, log.charter) for each in votes)
                    whose = "honest" if is_honest else "cheats'"
                    stale.append(f"{whose} votes of age {age}")
        assert fresh, f"member {member} went out on stale votes: {stale}, with {len(backers)} ballots"
        if before.tip.position.phase in ("shares", "show") and before.tip.next is None:
            # Our shares settle nothing: the majority that puts us out need never send theirs.
            base = next(each for each in before.tip.bases() if not each.is_epoch)
            self.dealt_from[machine].discard((base.hash, before.tip.members))
        self.check_rounds(machine, fresh)
