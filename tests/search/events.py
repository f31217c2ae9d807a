"""Everything that can happen to an honest peer next. protocol/search.md says the same in words.

A peer holds an entry until it knows the positions that the entry needs, so nothing is lost by making
the cheats' messages from the positions that the receiver knows. Another kind of event is one more
method of `Events`.
"""

from collections import defaultdict
from functools import cache
from itertools import combinations, product

from p2p_selbu.protocol.ballots import electorate
from p2p_selbu.protocol.log import Log
from p2p_selbu.protocol.wire.messages import Aside, Ballot, Closing, Done, Ground, Leave, Naming, Step, Vote
from tests.search.peers import Event
from tests.search.rounds import BROKEN, ENTRIES, SECOND, SOUND, signed


def subsets(members):
    """All but the empty one."""
    return [each for size in range(len(members)) for each in combinations(sorted(members), size + 1)]


@cache
def with_cited(id_):
    """The entry, after all that it cites."""
    match ENTRIES[id_].aside:
        case Ballot(grounds=grounds, backing=backing):
            cited = [*backing, *(each for ground in grounds for each in ground.exhibits)]
        case Closing(entries=cited):
            pass
        case _:
            cited = []
    return tuple(dict.fromkeys([*(each for one in cited for each in with_cited(one)), id_]))


class Events:
    def __init__(self, bounds, known_ballots, replica, held, honest_ids):
        self.held, self._known_ballots = held, known_ballots
        self.bounds, self.replica, self.log = bounds, replica, replica.log
        self.cheats, self.nodes = bounds.cheats_at(replica.charter), replica.log.tree.nodes
        self._only = None
        self._is_calm = replica.viewpoint.base.position.sealed < bounds.calm
        self._unsuspected = self.cheats.difference(replica.viewpoint.out, self.log.proven)
        self.honest_ids = sorted(honest_ids)
        self.steps, self.asides, self.later = {}, defaultdict(list), defaultdict(list)
        for entry in map(ENTRIES.get, self.honest_ids):
            if entry.message.table_id != self.log.table_id:
                self.later[entry.message.table_id].append(entry.id)
            elif entry.aside is None:
                self.steps[entry.slot] = entry.id
            else:
                self.asides[type(entry.aside)].append(entry)

    def free(self, *, may_vote):
        """Honest seats' messages and wishes, and cheats who do as an honest seat might."""
        yield from self._closed_steps()
        for entry in self.asides[Ballot] + self.asides[Done] + self.asides[Closing]:
            if self._is_news(entry.id) and self._can_use(entry):
                yield self._show([entry.id])._replace(can_wait=isinstance(entry.aside, Done))
        if not self._is_calm:
            yield from self._carried_votes()
        yield from self._joined_ballots()
        yield from self._dones()
        yield from self._signs_of_a_successor()
        viewpoint = self.replica.viewpoint
        # A vote at a round's first step can be acted on at its second, so it stands for both.
        may_vote &= viewpoint.is_balloting or viewpoint.tip is viewpoint.base
        may_vote &= viewpoint.base.position.sealed in self.bounds.votes_in
        for wish in self.bounds.wishes(self.replica.charter, self.replica.me) if viewpoint.active else ():
            if not wish <= viewpoint.out and (may_vote or self._is_cast(wish)):
                yield Event(wish=wish, may_vote=may_vote)

    def restarts(self):
        """Alone, or with all that the honest seats have signed, which it fetches before it signs."""
        yield Event(is_restart=True)
        if (event := self._show(self.honest_ids)).ids:
            yield event._replace(is_restart=True)

    def lies(self, only=None):
        """Every lie, or `only` these once the cheats have no more to spend."""
        self._only = only
        for kind in () if self._is_calm and only is None else self.bounds.kinds:
            yield from (each for each in getattr(self, f"_{kind}")() if self._may(each.lie))

    def _is_cast(self, wish):
        """Whether the wish can act on a vote that the peer has cast already."""
        return any(
            entry.member == self.replica.me and wish.issuperset(entry.aside.without)
            for entry in self.asides[Vote]
        )

    def _may(self, lie):
        return self._only is None or lie in self._only

    def _closed_steps(self):
        gone = self.replica.viewpoint.base.gone
        for node in self.nodes.values():
            if node.gone < gone and not self.bounds.late:
                continue
            owed = self.log.owing(node)
            is_ours = node.members - self.cheats and self.replica.local.isdisjoint(node.gone)
            if owed and is_ours and (ids := self._step_of(node, owed)):
                yield self._show(ids)

    def _carried_votes(self):
        for vote, cast in self.log.votes.items():
            if not self.replica.local.isdisjoint(cast):
                ids = self._cast(vote, self.nodes[vote.base])
                if ids and any(map(self._is_news, ids)):
                    event = self._show(ids)._replace(can_wait=True)
                    if not self.replica.viewpoint.out.issuperset(vote.without):
                        yield from (event, event._replace(wish=frozenset(vote.without)))

    def _joined_ballots(self):
        for entry in self.asides[Ballot]:
            if entry.id in self.log.kept and entry.aside.base in self.nodes:
                body = Ballot(entry.aside.base, entry.aside.out, entry.aside.grounds, ())
                if owing := set(self._authors(body)).difference(
                    self.log.ballots.get(frozenset(body.out), ())
                ):
                    yield self._show([self._aside(member, body) for member in sorted(owing)])

    def _dones(self):
        for node in self.log.tree.bases:
            if node.position.phase == "over":
                unsaid = node.members & self.cheats
                if unsaid and unsaid.isdisjoint(self.log.done.get(node, ())):
                    for some in subsets(unsaid) if self.bounds.one_done else [sorted(unsaid)]:
                        ids = [self._aside(member, Done(node.hash)) for member in some]
                        yield self._show(ids)._replace(can_wait=True)

    def _signs_of_a_successor(self):
        """A peer with no seat also goes by who has signed there. For a cheat, any entry will do."""
        for table, end in () if self.replica.viewpoint.active else self.log.tree.ends.items():
            change = end.position.change
            cheats = sorted(self.bounds.cheats_at(change.charter) - change.gone)
            ids = [signed(Aside(table, member, Naming(0, member))).id for member in cheats]
            if (event := self._show(ids + self.later[table])).ids:
                yield event._replace(can_wait=True)

    def _leave(self):
        for member in sorted(self._unsuspected):
            yield self._show([self._aside(member, Leave())], ("leave", member))

    def _broken(self):
        for node, member in product(self.nodes.values(), sorted(self._unsuspected)):
            if (
                node.parent
                and member in node.position.owing
                and self._may(lie := (BROKEN, member, node.hash))
            ):
                yield self._show([self._step(member, node, BROKEN)], lie)

    def _second(self):
        """Another sound message: to close the step with, as evidence, or inside a closing."""
        for node, member in product(self.nodes.values(), sorted(self.cheats)):
            if (
                node.parent
                and member in node.position.owing
                and self._may(lie := (SECOND, member, node.hash))
            ):
                first, second = self._step(member, node, SOUND), self._step(member, node, SECOND)
                if member in self._unsuspected:
                    yield self._show([first, second], lie)
                    yield self._show([second, first], lie)
                if ids := self._step_of(node, node.position.owing):
                    other = [second if id_ == first else id_ for id_ in ids]
                    if (taken := self.log.slots.get((member, node.hash))) is None:
                        yield self._show(other, lie)
                    elif "closing" in self.bounds.kinds:
                        closing = Closing(tuple(other if taken.id == first else ids))
                        if not self._has_closed(closing.entries):
                            yield self._show([self._aside(member, closing)], lie)

    def _ballot(self):
        for body, authors in self._ballots():
            for some in [authors] if self.bounds.united or len(authors) < 2 else [authors[:1], authors]:
                yield self._show([self._aside(member, body) for member in some], body)

    def _closing(self):
        """An epoch made with other ballots than those that the peer saw first."""
        honest = {entry.slot: entry.id for entry in self.asides[Ballot]}
        for body, authors in self._ballots():
            if any((member, body.out) in self.log.slots for member in authors):
                ids = tuple(
                    self._aside(member, body) if member in authors else honest.get((member, body.out))
                    for member in sorted(self.nodes[body.base].members.difference(body.out))
                )
                if all(ids) and not self._has_closed(ids):
                    yield self._show([self._aside(min(authors), Closing(ids))], body)

    def _alone(self):
        """The cheats play on in an epoch of their own."""
        for node in self.nodes.values():
            if node.members <= self.cheats and (owed := self.log.owing(node)):
                yield self._show(self._step_of(node, owed), "alone")

    def _apart(self):
        """The cheats make an epoch of their own and end its table, before the peer hears of any of it."""
        for body, authors in self._ballots():
            if self.nodes[body.base].members.difference(body.out) <= self.cheats:
                ids = [self._aside(member, body) for member in authors]
                log = Log(self.log.tree.before or self.log.charter)
                for id_ in (*self.log.kept, *self._show(ids).ids):
                    log.keep(ENTRIES[id_])
                node = log.epochs.get(frozenset(body.out))
                while node and node.position.phase != "over":
                    step = self._step_of(node, node.position.owing)
                    for id_ in step:
                        log.keep(ENTRIES[id_])
                    ids, node = ids + step, node.next
                if node:
                    yield self._show(ids + [self._aside(member, Done(node.hash)) for member in authors], body)

    def _ballots(self):
        if self._only is not None:
            told = sorted((lie for lie in self._only if isinstance(lie, Ballot)), key=repr)
            return [(body, self._authors(body)) for body in told if body.base in self.nodes]
        bases = self.log.tree.bases
        key = (
            tuple(base.hash for base in bases),
            tuple(entry.id for entry in self.asides[Vote] + self.asides[Ballot]),
        )
        if key not in self._known_ballots:
            found = {}
            for base in bases:
                if base.position.phase != "over" and base.members & self.cheats:
                    self._add_grounds(base, {}, found)
            self._known_ballots[key] = found
        return self._known_ballots[key].items()

    def _authors(self, ballot):
        return sorted((self.nodes[ballot.base].members & self.cheats).difference(ballot.out))

    def _add_grounds(self, base, grounds, found):
        out = base.gone.union(grounds)
        if grounds:
            body = Ballot(base.hash, tuple(sorted(out)), tuple(grounds[m] for m in sorted(grounds)), ())
            if body in found:
                return
            found[body] = self._authors(body)
        for named, kind, exhibits in self._grounds(base, out):
            new = {member: Ground(member, kind, exhibits) for member in named if member not in out}
            if new and (base.members & self.cheats) - out - set(new):
                self._add_grounds(base, grounds | new, found)

    def _grounds(self, base, out):
        charter = self.log.charter
        for vote in dict.fromkeys(entry.aside for entry in self.asides[Vote]):
            at = self.nodes.get(vote.base)
            if at and out.issuperset(vote.gone) and (ids := self._cast(vote, at)):
                yield vote.without, "voted", ids
        # The cheats are alike, so on their own they put out all but the first of them.
        accomplices = sorted((base.members & self.cheats) - out)[1:] if not self.bounds.united else []
        newest = max(self.log.tree.bases, key=lambda each: (each.gone <= out, each.position.sealed))
        for at in dict.fromkeys([base, newest]):
            for also in ((), *subsets(accomplices)):
                without = tuple(sorted((at.members - out - self.cheats).union(also)))
                if without and (ids := self._cast(Vote(at.hash, None, tuple(sorted(out)), without), at)):
                    yield without, "voted", ids
        for member in accomplices:
            yield [member], "left", (self._aside(member, Leave()),)
        for entry in self.asides[Ballot]:
            for ground in entry.aside.grounds:
                if ground.kind == "voted":
                    vote = ENTRIES[ground.exhibits[0]].aside
                    voters = charter.people(ENTRIES[id_].member for id_ in ground.exhibits)
                    if vote.base in self.nodes and len(voters) <= len(charter.people(vote.without)):
                        yield [entry.member], "walked", (entry.id, *ground.exhibits)
        yield charter.run_by(out), "bot", ()

    def _cast(self, vote, base):
        """The whole electorate's votes, if its honest members have cast them."""
        ids = {member: self._aside(member, vote) for member in sorted(electorate(vote, base))}
        cast = {entry.id for entry in self.asides[Vote]}
        if all(member in self.cheats or id_ in cast for member, id_ in ids.items()):
            return tuple(ids.values())
        return None

    def _step_of(self, node, members):
        ids = [
            self._step(member, node, SOUND) if member in self.cheats else self.steps.get((member, node.hash))
            for member in sorted(members)
        ]
        return ids if all(ids) else None

    def _can_use(self, entry):
        match entry.aside:
            case Ballot(base=at) | Done(final=at):
                return at in self.nodes
            case Closing(entries=ids):
                cited = map(ENTRIES.get, ids)
                return not self._has_closed(ids) and all(
                    (e.aside.base if e.aside else e.message.prev) in self.nodes for e in cited
                )
        raise AssertionError(entry)

    def _has_closed(self, ids):
        return any(tuple(each.id for each in node.closing) == ids for node in self.nodes.values())

    def _is_news(self, id_):
        return id_ not in self.replica.chain.kept and id_ not in self.held

    def _show(self, ids, lie=None):
        every = dict.fromkeys(each for id_ in ids for each in with_cited(id_))
        return Event(tuple(id_ for id_ in every if self._is_news(id_)), lie=lie)

    def _step(self, member, node, body):
        return signed(Step(self.log.table_id, node.position.step, node.hash, member, body)).id

    def _aside(self, member, body):
        return signed(Aside(self.log.table_id, member, body)).id
