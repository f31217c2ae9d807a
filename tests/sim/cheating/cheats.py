"""Altered programs. Each plays honestly until its first chance, from a given round on."""

from msgspec.structs import replace

from p2p_selbu.crypto.deck import Ciphertext, R, pack_cards, unpack_deck
from p2p_selbu.crypto.group import G, Point, secret_times, secret_times_g
from p2p_selbu.crypto.shares import make_shares
from p2p_selbu.crypto.shuffle import prove_shuffle
from p2p_selbu.crypto.void import prove_void
from p2p_selbu.protocol.ballots import electorate
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.codec import pack, unpack
from p2p_selbu.protocol.wire.messages import (
    Ballot,
    Ground,
    Lay,
    Leave,
    Muster,
    OpenBid,
    Step,
    StepBody,
    Vote,
    sign,
)


class Cheat:
    offence = None  # what it must be named for
    rules = ()  # the house rules that give it its chance, as pairs
    may_break = False  # whether its own peer may fail on what it has signed

    def __init__(self, from_round=1):
        self.from_round = from_round
        self.has_struck = False
        cheat = self

        class AlteredTable(Replica):
            may_sign = True

            def due(self):
                return cheat.before(self) or cheat.sift(self, super().due())

            def answer(self, member, move):
                return cheat.sift(self, super().answer(member, move))

        self.replica = AlteredTable

    def __str__(self):
        return type(self).__name__

    def fit(self, machine):
        self.machine = machine

    def is_ready(self, replica):
        position = replica.viewpoint.tip.position
        return not self.has_struck and position.game is not None and position.sealed + 1 >= self.from_round

    def before(self, table):
        """Something to sign that nobody is owed."""
        return

    def sift(self, replica, entry):
        if entry is None or not isinstance(entry.message, Step) or not self.is_ready(replica):
            return entry
        position, seat = replica.viewpoint.tip.position, replica.seats[entry.member]
        body = (
            self.alter(position, seat, unpack(entry.message.body, StepBody))
            if seat.member == replica.me
            else None
        )
        self.has_struck = body is not None
        return entry if body is None else seat.sign_step(position, body)

    def alter(self, position, seat, body):
        return None

    def delay(self, message, to):
        """For how many seconds it keeps this message from that machine."""
        return 0

    def show_some(self, other):
        """The next message goes to one neighbour as `other`, and to the rest as it is."""
        mesh, replica = self.machine.peer.mesh, self.machine.replica
        seats = replica.viewpoint.remaining.difference(replica.log.proven)

        def push(entry):
            del mesh.push
            for number, neighbour in enumerate(
                sorted(mesh.neighbours, key=lambda each: each.person not in seats)
            ):
                neighbour.wire.send(entry.blob if number else other.blob)

        mesh.push = push


class StackedDeck(Cheat):
    """Puts the top card in twice, and proves it as well as can be."""

    offence = "stacked-deck"

    def alter(self, position, seat, body):
        if position.phase != "shuffle":
            return None
        joint, deck = position.to_shuffle()
        psi, masks = list(range(len(deck))), list(range(1, len(deck) + 1))
        stacked = tuple(
            Ciphertext(card.a + secret_times_g(mask), card.b + secret_times(mask, joint))
            for card, mask in zip((deck[0], deck[0], *deck[2:]), masks, strict=True)
        )
        proof = prove_shuffle(position.context(seat.member), seat.deck_key, joint, deck, stacked, psi, masks)
        return replace(body, deck=pack_cards(stacked), proof=proof)


class FalseShare(Cheat):
    offence = "false-share"

    def alter(self, position, seat, body):
        if position.phase in ("shares", "show"):
            return replace(body, shares=G.encoded + body.shares[len(G.encoded) :])
        return None


class FalseShow(Cheat):
    """Shows one viewer another card than the one that it keeps."""

    offence, rules = "false-share", (("forehead", True),)

    def alter(self, position, seat, body):
        if position.phase != "show" or not body.for_viewers:
            return None
        first, *rest = unpack_deck(body.for_viewers, len(position.viewers(seat.member)))
        return replace(body, for_viewers=pack_cards([Ciphertext(first.a, first.b + R), *rest]))


class FalseOpen(Cheat):
    """Opens the forehead card that it keeps as the next one."""

    offence, rules = "false-share", (("forehead", True),)

    def alter(self, position, seat, body):
        return (
            replace(body, share=(Point.decode(body.share) - R).encoded) if position.phase == "open" else None
        )


class HookedBid(Cheat):
    offence, rules = "hooked-bid", (("bidding", "hook"),)

    def alter(self, position, seat, body):
        hooked = position.round.hooked_bid if position.phase == "bid" else None
        return None if hooked is None else replace(body, bid=hooked)


class BidOutOfTurn(Cheat):
    offence, rules = "out-of-turn", (("bidding", "in-turn"),)

    def before(self, replica):
        position = replica.viewpoint.tip.position
        if not self.is_ready(replica) or position.phase != "bid" or replica.me in position.owing:
            return None
        if replica.me not in position.hands:
            return None
        self.has_struck = True
        return replica.seats[replica.me].sign_step(position, OpenBid(0, position.hand_digest(replica.me)))


class ChangedBid(Cheat):
    offence = "changed-bid"

    def alter(self, position, seat, body):
        return replace(body, bid=0 if body.bid else 1) if position.phase == "reveal" else None


class CardNotHeld(Cheat):
    """Sends the share that would open its card as another."""

    offence = "card-not-held"

    def alter(self, position, seat, body):
        if position.phase != "play":
            return None
        share = secret_times(seat.deck_key.secret, position.hands[seat.member][body.place].a)
        higher = seat.cards(position)[body.place].rank < 14
        return replace(body, share=(share - R if higher else share + R).encoded)


class CardTwice(Cheat):
    offence = "card-twice"

    def alter(self, position, seat, body):
        played = [place for member, place in position.played if member == seat.member]
        return _lay(position, seat, played[0]) if position.phase == "play" and played else None


class Revoke(Cheat):
    """Plays off suit while it can follow, with a void proof for cards that it claims to hold."""

    offence = "revoke"

    def alter(self, position, seat, body):
        led = position.round.led if position.phase == "play" else None
        cards, places = seat.cards(position), position.unplayed(seat.member) if led is not None else []
        off_suit = [place for place in places if cards[place].suit != led]
        if not off_suit or len(off_suit) == len(places):
            return None
        rest = [place for place in places if place != off_suit[0]]
        claimed = [cards[off_suit[0] if cards[place].suit == led else place].number for place in rest]
        held = [position.hands[seat.member][place] for place in rest]
        proof = prove_void(position.context(seat.member), seat.deck_key, led, held, claimed)
        return _lay(position, seat, off_suit[0], proof)


class OutOfTurn(Cheat):
    offence = "out-of-turn"

    def before(self, replica):
        position = replica.viewpoint.tip.position
        if not self.is_ready(replica) or position.phase != "play" or replica.me in position.owing:
            return None
        if replica.me not in position.hands or not (places := position.unplayed(replica.me)):
            return None
        self.has_struck = True
        return replica.seats[replica.me].sign_step(
            position, _lay(position, replica.seats[replica.me], places[0])
        )


class TwoFaced(Cheat):
    """Locks one bid with some peers and another with the rest."""

    offence = "two-messages"
    phase = "commit"

    def alter(self, position, seat, body):
        if position.phase != self.phase:
            return None
        self.show_some(seat.sign_step(position, self.variant(position, seat, body)))
        return body

    def variant(self, position, seat, body):
        return next(other for bid in (0, 1) if (other := seat.chosen(position, bid)) != body)


class TwoDecks(TwoFaced):
    phase = "shuffle"

    def variant(self, position, seat, body):
        return replace(body, lot_commitment=bytes(32))


class TwoMusters(TwoFaced):
    """Tells some peers that it retires, and the rest that a bot is to hold its seat."""

    phase = "muster"

    def alter(self, position, seat, body):
        return super().alter(position, seat, Muster("retire"))

    def variant(self, position, seat, body):
        return Muster("bot")


class Withholding(Cheat):
    """Stays linked, and never sends its reveal, or its seal. Nor does it vote or sign a ballot."""

    def __init__(self, from_round=1, phase="reveal"):
        super().__init__(from_round)
        self.phase = phase

    def sift(self, replica, entry):
        self.has_struck |= self.is_ready(replica) and replica.viewpoint.tip.position.phase == self.phase
        return None if self.has_struck else entry


class WithheldSeal(Withholding):
    def __init__(self, from_round=1):
        super().__init__(from_round, "seal")


class Forger(Cheat):
    """Speaks in another seat's name."""

    def alter(self, position, seat, body):
        victim = min(position.members - {seat.member})
        forged = sign(seat.signer, Step(position.table_id, position.step, position.hash, victim, pack(body)))
        self.machine.peer.mesh.push(forged)
        return body


class Usurper(Cheat):
    """Votes everyone else out by itself, and signs the ballot."""

    def before(self, replica):
        viewpoint = replica.viewpoint
        is_over = viewpoint.base.position.phase == "over"
        if (
            not self.is_ready(replica)
            or replica.me not in viewpoint.active
            or viewpoint.is_balloting
            or is_over
        ):
            return None
        others = viewpoint.remaining - replica.local
        vote = viewpoint.vote(others)
        if voters := sorted(viewpoint.active.difference(replica.log.votes[vote])) if others else None:
            return replica.aside(voters[0], vote)
        self.has_struck = True
        return replica.aside(replica.me, ballot_on(replica, vote)) if others else None


class Hoarder(Cheat):
    """Casts no vote, but once all the others have cast one it adds its own, later, with a ballot."""

    def __init__(self, from_round=1):
        super().__init__()
        self.rounds_later = from_round % 3

    def sift(self, table, entry):
        return None if entry and isinstance(entry.aside, Vote) and not self.has_struck else entry

    def before(self, replica):
        viewpoint, log = replica.viewpoint, replica.log
        for vote, cast in list(log.votes.items()) if not self.has_struck and not viewpoint.out else ():
            base = log.tree.nodes[vote.base]
            voters = electorate(vote, base)
            is_ripe = viewpoint.base.position.sealed >= base.position.sealed + self.rounds_later
            is_ripe &= base.position.phase != "over"
            if is_ripe and not vote.gone and replica.me in voters and voters - replica.local <= cast.keys():
                if ours := sorted(voters.difference(cast)):
                    return replica.aside(ours[0], vote)
                self.has_struck = True
                return replica.aside(replica.me, ballot_on(replica, vote))
        return None


class TwoBallots(Cheat):
    """When somebody else is put out, shows one ballot to some peers and another to the rest."""

    offence = "two-ballots"

    def sift(self, replica, entry):
        if entry and isinstance(entry.aside, Ballot) and not self.has_struck:
            self.has_struck = True
            ballot = entry.aside
            other = replace(ballot, backing=() if ballot.backing else (entry.id,))
            self.show_some(replica.aside(entry.member, other))
        return entry


class Silent(Cheat):
    """Plays its cards, but signs no vote and no ballot."""

    def sift(self, table, entry):
        is_vote = entry and isinstance(entry.aside, Vote | Ballot)
        self.has_struck |= bool(is_vote)
        return None if is_vote else entry


class BotLeaves(Cheat):
    """Looks at its hand, and has one of its bots leave, to have the round dealt again."""

    def before(self, replica):
        bots = replica.viewpoint.active - {replica.me}
        if not self.is_ready(replica) or not replica.viewpoint.tip.position.hands or not bots:
            return None
        self.has_struck = True
        replica._has_signed_leave = lambda member: False  # and the rest of its seats stay
        return replica.aside(min(bots), Leave())


def ballot_on(replica, vote):
    """A ballot from the base of a vote that all have cast, whatever has happened since."""
    votes = tuple(entry.id for _, entry in sorted(replica.log.votes[vote].items()))
    earlier = tuple(Ground(member, "voted", votes) for member in vote.without)
    return Ballot(vote.base, tuple(sorted({*vote.gone, *vote.without})), earlier, ())


def _lay(position, seat, place, void_proof=b""):
    card = position.hands[seat.member][place]
    return Lay(place, *make_shares(position.context(seat.member), seat.deck_key, [card]), void_proof)


PROVABLE = [
    StackedDeck,
    FalseShare,
    ChangedBid,
    CardNotHeld,
    CardTwice,
    Revoke,
    OutOfTurn,
    TwoFaced,
    TwoDecks,
    TwoMusters,
    FalseShow,
    FalseOpen,
    HookedBid,
    BidOutOfTurn,
]
ALL = [*PROVABLE, Withholding, WithheldSeal, Forger, Usurper, Hoarder, TwoBallots, Silent, BotLeaves]
