"""Decides whether our musters say that the game is to end after this round, and tells the screen who agrees.

The answers are signed as `Reply`, and their numbers rise for the whole table together. A proposal is open
while every answer with the highest number is a yes. To join it, a person says yes with that same number. A no
has a higher one, so it ends the proposal for everybody, and the next yes begins a new one.
"""

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import Finishing, PlayingOn, Status
from p2p_selbu.errors import CommandRefused
from p2p_selbu.peer.roster import people
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.codec import unpack
from p2p_selbu.protocol.wire.messages import Entry, Muster, Reply, Step

_LAST_YES = 2**61  # a cheat can begin at any number, and a yes must leave room for a no above it
_LAST_NO = 2**62 - 1


class FinishPoll:
    """Takes our person's yes or no to making this round the last, and counts the others'."""

    def __init__(self, replica: Replica, autoplay: Autoplay, emit: Emit) -> None:
        self._replica = replica
        self._autoplay = autoplay
        self._emit = emit
        self._subject = replica.chain.first.id
        self._unsigned: Reply | None = None
        self._told = Latest(emit, Finishing((), ()))
        self._last_round: int | None = None  # the one that all have agreed to end with

    @property
    def agrees(self) -> bool:
        """Whether our musters say that the game is to end."""
        replica, agreed = self._replica, _agreed(self._answers())
        goes_along = self._autoplay.goes_along or replica.me not in people.asked(replica)
        return replica.me in agreed or (goes_along and people.are_most(agreed, replica))

    def answer(self, *, yes: bool) -> None:
        replica, me = self._replica, self._replica.me
        if not replica.charter.abilities.can_finish_early:
            raise CommandRefused("finish.older-release")
        if me is None or not replica.viewpoint.active or me not in people.asked(replica):
            raise CommandRefused("table.spectator" if me is None else "finish.no-say")
        answers = self._answers()
        agreed, highest = _agreed(answers), _highest(answers)
        if not yes and agreed:
            # It counts for our musters even if there is no room to sign it.
            self._unsigned = Reply(min(highest + 2, _LAST_NO), self._subject, "play-on")
        elif yes and me not in agreed:
            if highest >= _LAST_YES or not replica.log.has_room(me, Reply):
                raise CommandRefused("roster.too-many-answers")
            self._unsigned = Reply(highest if agreed else highest + 1, self._subject, "finish")

    def due(self) -> Entry | None:
        """Sign our person's answer, if one is waiting and we may sign."""
        replica, me = self._replica, self._replica.me
        if me is None or not self._unsigned or not replica.may_sign or not replica.log.has_room(me, Reply):
            return None
        reply, self._unsigned = self._unsigned, None
        return replica.aside(me, reply)

    def look(self) -> None:
        """Tell the screen of any change, and take back a yes of ours whose proposal is over."""
        replica, answers = self._replica, self._answers()
        if not replica.viewpoint.base.is_base:
            return
        agreed, highest = _agreed(answers), _highest(answers)
        me = replica.me if replica.viewpoint.active else None
        own = None if me is None else self._answers(frozenset({me})).get(me)
        if own and own.answer == "finish" and me not in agreed:
            # Or it would count again, rounds later: if the one who said no were to leave, or if our person,
            # who is knocked out, were asked again because only bots are left.
            self._unsigned = Reply(own.number + 1, self._subject, "play-on")
        is_awaited = replica.me in people.asked(replica) - agreed
        if is_awaited and self._autoplay.is_away and people.are_most(agreed, replica) and highest < _LAST_YES:
            # Nothing else tells the others that this seat goes along.
            self._unsigned = Reply(highest, self._subject, "finish")
        awaited = people.asked(replica) - agreed if agreed else frozenset()
        if people.are_most(agreed, replica):
            awaited -= people.on_auto(replica)
        if (
            self._told.tell(Finishing(people.names(agreed, replica), people.names(awaited, replica)))
            and not agreed
        ):
            last = (person for person, each in answers.items() if each.number == highest)
            refusers = people.names(
                frozenset(each for each in last if answers[each].answer != "finish"), replica
            )
            self._emit(PlayingOn(refusers))
        self._watch_muster(is_agreed=bool(agreed) and not awaited)

    def _watch_muster(self, *, is_agreed: bool) -> None:
        """Name those whose musters let the game go on, though all had agreed. A reply binds nobody."""
        tip = self._replica.viewpoint.tip
        if not is_agreed or self._last_round is None:
            self._last_round = tip.position.sealed + 1 if is_agreed else None
        elif tip.position.sealed >= self._last_round and tip.position.phase != "muster":
            self._last_round = None
            muster = next(
                (n for n in reversed(tip.history()) if n.parent and n.parent.position.may_finish), None
            )
            steps = (
                [each.message for each in muster.closing if isinstance(each.message, Step)] if muster else []
            )
            if muster and (others := [each.member for each in steps if not _finishes(each)]):
                charter = muster.position.charter
                names = [charter.names[person] for person in sorted(charter.people(others))]
                self._emit(Status("finish.passed-over", names=names))

    def _answers(self, seated: Members | None = None) -> dict[int, Reply]:
        """Find the newest answer of these people, or of all who are asked, since they last sat down."""
        replica, found = self._replica, dict[int, Reply]()
        seated = seated or people.asked(replica)
        if self._unsigned and replica.me is not None and replica.me in seated:
            found[replica.me] = self._unsigned
        for log in (each.log for each in reversed(replica.chain.followed)):
            seated = frozenset(
                person
                for person in seated
                if log.charter.person_with(replica.charter.roster[person].key) == person
            )
            for person, reply in log.replies.get(self._subject, {}).items():
                if person in seated and (person not in found or reply.number > found[person].number):
                    found[person] = reply
        return found


def _highest(answers: dict[int, Reply]) -> int:
    return max((each.number for each in answers.values()), default=-1)


def _agreed(answers: dict[int, Reply]) -> Members:
    """Give those who have said yes to the open proposal, if there is one."""
    highest = _highest(answers)
    last = frozenset(person for person, each in answers.items() if each.number == highest)
    return last if all(answers[person].answer == "finish" for person in last) else frozenset()


def _finishes(step: Step) -> bool:
    muster: Muster = unpack(step.body, Muster)
    return muster.finish
