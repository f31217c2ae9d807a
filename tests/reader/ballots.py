"""The public checks on votes and ballots, and the epoch that a run of ballots makes."""

from typing import NamedTuple

from tests.reader.steps import Cheat, judge
from tests.reader.wire import Refused, need

WEIGHTS = ["voted", "left", "cheated"]


class Known(dict):
    """Positions by hash, or exhibits by id."""

    def __missing__(self, key):
        raise Refused("not-in-the-record")


class Finding(NamedTuple):
    why: str
    offence: str = ""
    is_disputable: bool = False


def member_set(members, at):
    need(members == sorted(set(members)), "members-not-rising")
    need(all(member < len(at.seats.roster) for member in members), "members-off-roster")
    return set(members)


class Ballot:
    """A sound ballot, with the positions and the exhibits that it needs. Raises `Refused` for any other."""

    def __init__(self, entry, positions, exhibits):
        _, base, out, grounds, backing = entry.body
        self._positions, self.base = positions, positions[base]
        self.out, gone = member_set(out, self.base), self.base.seats.gone
        need(self.base.is_base, "ballot-no-base")
        need(self.base.phase != "over", "ballot-after-the-end")
        need(gone <= self.out, "ballot-forgets-gone")
        need(self.out - gone, "ballot-nobody-new")
        need(entry.member in self.base.seats.still_in - self.out, "ballot-author-out")
        need([member for member, _, _ in grounds] == sorted(self.out - gone), "ballot-lacks-ground")
        need(all(exhibits[each].kind == "ballot" for each in backing), "backing-no-ballot")
        self.exhibits = [exhibits[each] for each in backing + [id_ for _, _, ids in grounds for id_ in ids]]
        self.needs, self.findings = [self.base], {}
        for _ in grounds:
            for member, kind, ids in grounds:
                if finding := getattr(self, f"_{kind}")(member, [exhibits[each] for each in ids]):
                    self.findings[member] = finding
        need(len(self.findings) == len(grounds), "grounds-never-settled")
        need(all(each.disputed <= self.out for each in self.needs), "disputed-evidence")

    def _are_settled(self, members):
        return members <= self.base.seats.gone | self.findings.keys()

    def _any_disputable(self, members):
        return any(self.findings[member].is_disputable for member in members & self.findings.keys())

    def _cheated(self, member, exhibits):
        need(all(each.member == member for each in exhibits), "evidence-of-another")
        need(len(exhibits) in (1, 2), "evidence-of-three")
        if len(exhibits) == 1:
            self.needs.append(at := self._positions[exhibits[0].prev])
            try:
                judge(at, exhibits[0])
            except Cheat as cheat:
                return Finding("cheated", str(cheat))
            raise Refused("sound-evidence")
        first, second, *_ = exhibits
        need(first.id != second.id, "one-message-twice")
        need(first.prev == second.prev, "two-messages-two-positions")
        if first.prev:
            return Finding("cheated", "two-messages")
        need(first.kind == second.kind == "ballot", "two-votes")
        need(first.body[2] == second.body[2], "two-ballots-two-outs")
        return Finding("cheated", "two-ballots")

    def _left(self, member, exhibits):
        need(len(exhibits) == 1, "left-spare-exhibit")
        need(exhibits[0].kind == "leave", "left-no-leave")
        need(exhibits[0].member == member, "left-by-another")
        return Finding("left")

    def _carried(self, votes):
        """Check a carried vote. Gives its `gone`, its `without`, and whether it is a minority's."""
        if not votes or any(each.kind != "vote" for each in votes):
            raise Refused("not-votes")
        need(all(each.body == votes[0].body for each in votes), "votes-differ")
        _, base, _, gone, without = votes[0].body
        self.needs.append(base := self._positions[base])
        gone, without = member_set(gone, base), member_set(without, base)
        electorate = base.seats.still_in - gone - without
        need(base.is_base, "vote-no-base")
        need(base.seats.gone <= gone, "vote-forgets-gone")
        need(not without & gone, "vote-against-gone")
        need([each.member for each in votes] == sorted(electorate), "missing-vote")
        return gone, without, len(base.people(electorate)) <= len(base.people(without))

    def _voted(self, member, exhibits):
        gone, without, is_minority = self._carried(exhibits)
        need(member in without, "vote-against-another")
        need(without <= self.out, "vote-partly-used")
        if not self._are_settled(gone):
            return None
        return Finding("voted", "", is_minority or self._any_disputable(gone))

    def _walked(self, member, exhibits):
        if not exhibits or exhibits[0].kind != "ballot":
            raise Refused("walked-no-ballot")
        ballot, *votes = exhibits
        cited = [ids for _, kind, ids in ballot.body[3] if kind == "voted"]
        need(ballot.member == member, "walked-by-another")
        need([each.id for each in votes] in cited, "walked-other-votes")
        *_, is_minority = self._carried(votes)
        need(is_minority, "majority-walked")
        return Finding("left", "", True)

    def _bot(self, member, exhibits):
        (owner,) = self.base.people({member})  # a person is its own, and so is never settled
        need(not exhibits, "bot-with-exhibit")
        if not self._are_settled({owner}):
            return None
        was_voted = owner in self.findings and self.findings[owner].why == "voted"
        return Finding("voted" if was_voted else "left", "", self._any_disputable({owner}))


def lateness(base):
    return len(base.seats.gone), base.seals, base.game.sealed, base.hash


def epoch(run, positions, exhibits):
    ballots = [Ballot(entry, positions, exhibits) for entry in run]
    out, base = ballots[0].out, max((each.base for each in ballots), key=lateness)
    remaining, reasons, disputable = base.seats.still_in - out, {}, set()
    need(all(each.out == out for each in ballots), "ballots-differ")
    need([entry.member for entry in run] == sorted(remaining), "missing-ballot")
    for member in out & base.seats.still_in:
        found = [each.findings[member] for each in ballots if member in each.findings]
        reasons[member] = max(found, key=lambda each: (WEIGHTS.index(each.why), each.offence))[:2]
        if all(each.is_disputable for each in found):
            disputable.add(member)
    disputed = disputable if len(base.people(remaining)) <= len(base.people(disputable)) else set()
    needs, cited = [p for each in ballots for p in each.needs], [e for each in ballots for e in each.exhibits]
    return base.after_ballots(run, out, reasons, disputed, needs, cited)
