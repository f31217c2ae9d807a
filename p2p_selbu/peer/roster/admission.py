"""Decides whom our seats let in at the muster: newcomers, people who come back, and bots that stand in.

A person's answers are signed as `Reply`, so that the others see who has yet to answer, seats that a bot
plays can go along, and a restart forgets nothing. Only the muster counts.
"""

from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.notices import Knock, Knocks, Status
from p2p_selbu.errors import CommandRefused
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.peer.roster import people
from p2p_selbu.peer.roster.knocks import FORGET_SECONDS, HeardKnock, KnockChannel
from p2p_selbu.peer.turns import Autoplay
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Members
from p2p_selbu.protocol.wire.messages import MAX_REQUESTS, Entry, Reply, ReplyAnswer
from p2p_selbu.protocol.wire.request import Request
from p2p_selbu.text import find_name, read_name


class Admission:
    """Takes our person's answers, tells the screen who is knocking, and says what our musters accept."""

    def __init__(self, replica: Replica, knocks: KnockChannel, autoplay: Autoplay, emit: Emit) -> None:
        self._replica = replica
        self._knocks = knocks
        self._autoplay = autoplay
        self._emit = emit
        self._unsigned: dict[bytes, ReplyAnswer] = {}
        self._told = Latest(emit, Knocks(()))

    def knock_named(self, typed: str) -> HeardKnock:
        name = read_name(typed)
        knocks = [
            each for each in self._knocks.newcomers if self._own_answer(each.request.subject) != "refuse"
        ]
        if len(found := find_name(name, [each.name for each in knocks])) == 1:
            return knocks[found[0]]
        if knocks:
            raise CommandRefused("roster.no-such-knock", name=name, names=[each.name for each in knocks])
        raise CommandRefused("roster.nobody-knocks")

    def reply(self, subject: bytes, answer: ReplyAnswer) -> None:
        replica = self._replica
        if replica.me is None or not replica.viewpoint.active or replica.me not in self._having_a_say(answer):
            raise CommandRefused("vote.no-say")
        if self._own_answer(subject) != answer:
            if not replica.log.has_room(replica.me, Reply):
                raise CommandRefused("roster.too-many-answers")
            self._unsigned[subject] = answer

    def go_along(self, without: Members) -> None:
        """Ask for the stand-ins that the others ask for, beside a vote that was cast for an absent person.

        That vote stands when the person is back, and without this answer it would drop those seats for good.
        """
        charter = self._replica.charter
        for key in (charter.roster[person].key for person in sorted(charter.people(without))):
            if not self._own_answer(key) and self._agrees(key, "stand-in"):
                self._unsigned[key] = "stand-in"

    def due(self) -> Entry | None:
        """Sign the next of our person's answers, if one is waiting and we may sign."""
        replica, me = self._replica, self._replica.me
        if me is None or not self._unsigned or not replica.may_sign or not replica.log.has_room(me, Reply):
            return None
        subject = next(iter(self._unsigned))
        earlier = replica.log.replies.get(subject, {}).get(me)
        return replica.aside(
            me, Reply(earlier.number + 1 if earlier else 0, subject, self._unsigned.pop(subject))
        )

    def requests(self) -> tuple[bytes, ...]:
        """List the requests for our muster: newcomers whom we admit, and all who ask for a held seat."""
        self._carry_over()
        position = self._replica.viewpoint.base.position
        return tuple(
            knock.frame
            for key, knock in self._knocks.open.items()
            if knock.request.table_id == position.table_id
            and (roster.held_for(position, key) is not None or self._admits(knock.request))
        )[:MAX_REQUESTS]

    def stand_ins(self) -> tuple[int, ...]:
        charter, position = self._replica.charter, self._replica.viewpoint.base.position
        lost = sorted(charter.people(position.voted_out) - position.members)
        # The evidence against one who was voted out may have come since.
        lost = [each for each in lost if not any(map(self._replica.log.has_cheated, charter.run_by([each])))]
        return tuple(person for person in lost if self._agrees(charter.roster[person].key, "stand-in"))

    def look(self, now: float) -> None:
        """Forget those who are seated, refused or gone, and tell the screen."""
        replica, position = self._replica, self._replica.viewpoint.base.position
        self._carry_over()
        for key, knock in list(self._knocks.open.items()):
            is_newcomer = roster.may_grant(position, knock.request)
            refusers = [replica.charter.names[each] for each in self._knocks.refusers(knock.request)]
            if key == replica.signer.public:
                continue  # `OwnSeat` says when we stop asking
            if is_newcomer and refusers:
                self._emit(Status("roster.refused", name=knock.name, names=refusers))
            elif now - knock.at > FORGET_SECONDS:
                if is_newcomer:
                    self._emit(Status("roster.knock-gone", name=knock.name))
            elif is_newcomer or roster.held_for(position, key) is not None:
                continue
            self._knocks.forget(key)
        self._told.tell(Knocks(tuple(map(self._shown, self._knocks.newcomers))))

    def _carry_over(self) -> None:
        """Queue our earlier answers to those who still wait, to be signed again.

        A reply holds for one table.
        """
        for knock in self._knocks.newcomers if self._replica.viewpoint.active else ():
            subject = knock.request.subject
            if not self._own_answer(subject) and (
                answer := self._earlier_answer(knock) or self._answer_while_away(knock.request)
            ):
                self._unsigned[subject] = answer

    def _answer_while_away(self, request: Request) -> ReplyAnswer | None:
        """Give the yes that our muster will carry for a person who is away, so that nobody waits for it."""
        is_asked = self._autoplay.is_away and self._replica.me in people.asked(self._replica)
        return "admit" if is_asked and self._admits(request) else None

    def _earlier_answer(self, knock: HeardKnock) -> ReplyAnswer | None:
        """Find our answer to this knock at the tables since its key last had a seat.

        Older answers do not count, since a yes is good for one seat. Nor do those from before the seat that
        it names was last held, which may have been for somebody else.
        """
        seat, held = knock.request.seat, self._replica.log.tree.root.position.held
        for log in (each.log for each in reversed(self._replica.chain.followed)):
            if seat is not None and log.tree.root.position.held.get(seat) != held.get(seat):
                break
            me = log.charter.person_with(self._replica.signer.public)
            if me is not None and (reply := log.replies.get(knock.request.subject, {}).get(me)):
                return reply.answer
            if log.charter.person_with(knock.request.key) in log.tree.root.members:
                break
        return None

    def _shown(self, knock: HeardKnock) -> Knock:
        replica, subject = self._replica, knock.request.subject
        asked, seat, own = people.asked(replica), knock.request.seat, self._own_answer(subject)
        answers = self._knocks.answers(subject, asked)
        if own and replica.me in asked:
            answers[replica.me] = own
        silent = asked.difference(answers)
        present = silent - people.on_auto(replica)
        others_go_along = (
            bool(present or answers) if seat is None else people.are_most(asked - silent, replica)
        )
        return Knock(
            knock.name,
            people.names(present if others_go_along else silent, replica),
            answer=None if own is None else own == "admit",
            is_ours=knock.request.key == replica.signer.public,
            has_room=seat is not None or len(replica.charter.roster) < MAX_SEATS,
            take_over=None if seat is None else replica.charter.names[seat],
        )

    def _admits(self, request: Request) -> bool:
        """Whether our musters carry a newcomer's request. We go along with taking over only if most agree."""
        replica, subject = self._replica, request.subject
        if not self._agrees(subject, "admit"):
            return False
        asked = people.asked(replica)
        if request.seat is None or (replica.me in asked and self._own_answer(subject)):
            return True
        return people.are_most(frozenset(self._knocks.answers(subject, asked)), replica)

    def _agrees(self, subject: bytes, yes: ReplyAnswer) -> bool:
        """Whether our musters say yes to this request or stand-in.

        Our person's own answer decides. A program whose person is out, or has a bot play, goes along with
        the people who answer.
        """
        asked = self._having_a_say(yes)
        if self._replica.me in asked and (own := self._own_answer(subject)):
            return own == yes
        goes_along = self._autoplay.goes_along or self._replica.me not in people.asked(self._replica)
        return goes_along and set(self._knocks.answers(subject, asked).values()) == {yes}

    def _having_a_say(self, answer: ReplyAnswer) -> Members:
        """Give the people whose answers of this kind count.

        One who is knocked out still votes through their bots, but is not asked about newcomers.
        """
        replica = self._replica
        is_knock = answer in ("admit", "refuse")
        return people.asked(replica) if is_knock else replica.charter.people(replica.viewpoint.remaining)

    def _own_answer(self, subject: bytes) -> ReplyAnswer | None:
        me = self._replica.me
        signed = None if me is None else self._replica.log.replies.get(subject, {}).get(me)
        return self._unsigned.get(subject) or (signed.answer if signed else None)
