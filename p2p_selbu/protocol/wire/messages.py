"""What seats sign. A *step* message is part of the game's hash chain; an *aside* travels beside it.

Either is one byte for its class, an Ed25519 signature, and the payload that was signed. Those very
bytes are stored and relayed.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer, is_signed
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.protocol.versions import Version
from p2p_selbu.protocol.wire.charter import Charter, Member
from p2p_selbu.protocol.wire.codec import Count, Garbled, Hash, Shape, pack, unpack

STEP, ASIDE = b"\x01", b"\x02"
SIGNATURE_BYTES = 64
MAX_ADDRESSES = 6
MAX_BACKING = 32
MAX_REQUESTS = 16
MAX_MESSAGE_BYTES = 20 * 1024  # a shuffle, the longest, is just under 16 KiB

_TABLE_AT = 1 + SIGNATURE_BYTES + 3  # past the headers of the array and of the id
_TAGS = {STEP: "step", ASIDE: "aside"}

MemberList = Annotated[tuple[Member, ...], msgspec.Meta(max_length=MAX_SEATS)]
Ids = Annotated[tuple[Hash, ...], msgspec.Meta(max_length=MAX_SEATS + 1)]
ReplyAnswer = Literal["admit", "refuse", "stand-in", "drop", "finish", "play-on"]


class Consent(Shape, frozen=True, tag="charter"):
    """A member accepts the charter, gives its deck key, and commits to its part of the first lot."""

    deck_key: bytes
    proof: bytes
    lot_commitment: Hash


class Lot(Shape, frozen=True, tag="lot"):
    """Opens the member's part of the lot that draws the seats."""

    value: Hash
    salt: Hash


class Muster(Shape, frozen=True, tag="muster"):
    """Says before each round, from version 2, whether the member's person goes, and whom it lets in."""

    APPENDED = 2

    going: Literal["stay", "retire", "bot", "friend"] = "stay"
    friend: Hash | None = None  # the key of the request that is to have the seat
    requests: Annotated[tuple[bytes, ...], msgspec.Meta(max_length=MAX_REQUESTS)] = ()
    stand_ins: MemberList = ()  # people who were just voted out, and whose seats a bot is to hold
    finish: bool = False  # whether the game is to end here
    paused: bool = False  # whether the game has stood still for so long that it is settled alone


class NewDeckKey(Shape, frozen=True, tag="key"):
    """The deck key of a seat that has a new holder."""

    deck_key: bytes
    proof: bytes


class Shuffle(Shape, frozen=True, tag="shuffle"):
    """The deck as this member has shuffled it, and a commitment to its part of the round's lot."""

    deck: bytes
    proof: bytes
    lot_commitment: Hash


class Shares(Shape, frozen=True, tag="shares"):
    """The member's decryption shares for the others' cards, and its part of the round's lot."""

    shares: bytes
    proof: bytes
    lot_value: Hash
    lot_salt: Hash


class Show(Shape, frozen=True, tag="show"):
    """Gives a forehead round's shares: those of `Shares`, and the kept one encrypted for each viewer."""

    shares: bytes
    proof: bytes
    lot_value: Hash
    lot_salt: Hash
    for_viewers: bytes
    viewers_proof: bytes


class OpenBid(Shape, frozen=True, tag="bid"):
    """A bid in turn, in place of `Commit` and `Reveal`. It signs the encrypted hand too."""

    bid: Count
    hand_digest: Hash


class Commit(Shape, frozen=True, tag="commit"):
    """Locks a secret bid, and signs the encrypted hand."""

    bid_commitment: Hash
    hand_digest: Hash


class Reveal(Shape, frozen=True, tag="reveal"):
    """Opens the locked bid."""

    bid: Count
    salt: Hash


class Adjust(Shape, frozen=True, tag="adjust"):
    """The bid as moved under opp/ned."""

    bid: Count


class Lay(Shape, frozen=True, tag="play"):
    """Plays a card, by giving the last share of it."""

    place: Count  # in the hand as it was dealt
    share: bytes
    proof: bytes
    void_proof: bytes  # empty when none is owed


class Open(Shape, frozen=True, tag="open"):
    """Gives the share that the member has kept in a forehead round, in place of `Lay`."""

    share: bytes
    proof: bytes


class Seal(Shape, frozen=True, tag="seal"):
    """Signs the end of a round, or a muster that ends the table. Either counts once all have sealed it."""


StepBody = (
    Consent | Lot | Muster | NewDeckKey | Shuffle | Shares | Show | Commit | Reveal | OpenBid | Adjust | Lay
    | Open | Seal
)  # fmt: skip


class Step(Shape, frozen=True):
    """A message in the game's hash chain."""

    table_id: Hash
    step: Count
    prev: Hash
    member: Member
    body: bytes  # packed apart, so that a signed body which makes no sense is still evidence


class Leave(Shape, frozen=True, tag="leave"):
    """The member gives up its seat for good."""


class Vote(Shape, frozen=True, tag="vote"):
    """The member wants to go on without some others."""

    base: Hash
    stalled: Hash | None  # the step's previous hash; None during a ballot
    gone: MemberList  # already out, or named by the open ballot
    without: MemberList


class Ground(Shape, frozen=True):
    """Why a ballot puts one member out, with the ids of the entries that show it."""

    member: Member
    kind: Literal["cheated", "left", "voted", "walked", "bot"]
    exhibits: Ids


class Ballot(Shape, frozen=True, tag="ballot"):
    """The member has stopped, and goes on only without those in `out`."""

    base: Hash
    out: MemberList
    grounds: Annotated[tuple[Ground, ...], msgspec.Meta(max_length=MAX_SEATS)]
    backing: Annotated[tuple[Hash, ...], msgspec.Meta(max_length=MAX_BACKING)]  # ballots that it joins


class Closing(Shape, frozen=True, tag="closing"):
    """Lists the entries with which its author closed a ballot, or a step that someone signed twice."""

    entries: Ids


class Done(Shape, frozen=True, tag="done"):
    """The member has reached this end, and will sign no more ballots."""

    final: Hash


class Whereabouts(Shape, frozen=True, tag="whereabouts"):
    """The addresses at which the member listens."""

    number: Count
    addresses: Annotated[
        tuple[Annotated[str, msgspec.Meta(max_length=64)], ...], msgspec.Meta(max_length=MAX_ADDRESSES)
    ]


class Naming(Shape, frozen=True, tag="sjobaep"):
    """The member names another a sjøbæp."""

    number: Count
    named: Member


class Reply(Shape, frozen=True, tag="reply"):
    """Tells what a person means to say at the muster. It binds nobody, and version 1 lacks it."""

    number: Count
    subject: Hash  # of a request to admit or refuse, or else the key of a person who is missing
    answer: ReplyAnswer

    def fits(self, abilities: Version) -> bool:
        is_about_finishing = self.answer in ("finish", "play-on")
        return abilities.can_finish_early if is_about_finishing else abilities.can_change_roster


AsideBody = Leave | Vote | Ballot | Closing | Done | Whereabouts | Naming | Reply


class Aside(Shape, frozen=True):
    """A message beside the hash chain."""

    table_id: Hash
    member: Member
    body: AsideBody


@dataclass(frozen=True, slots=True)
class Entry:
    """A signed message. Its id leaves the signature out: a signer can make many for one payload."""

    id: bytes
    blob: bytes
    message: Step | Aside

    @property
    def member(self) -> int:
        return self.message.member

    @property
    def aside(self) -> AsideBody | None:
        return self.message.body if isinstance(self.message, Aside) else None

    @property
    def slot(self) -> tuple[int, bytes | tuple[int, ...]] | None:
        """What the entry answers: its member, with a step's previous hash or a ballot's set.

        An honest seat signs one entry for each slot.
        """
        if isinstance(self.message, Step):
            return self.member, self.message.prev
        return (self.member, self.aside.out) if isinstance(self.aside, Ballot) else None


def sign(signer: Signer, message: Step | Aside) -> Entry:
    kind, payload = STEP if isinstance(message, Step) else ASIDE, pack(message)
    blob = kind + signer.sign(_TAGS[kind], payload) + payload
    return Entry(entry_id(blob), blob, message)


def split(blob: bytes) -> tuple[bytes, bytes, bytes]:
    """Cut a signed frame into its class, its signature and its payload."""
    return blob[:1], blob[1 : 1 + SIGNATURE_BYTES], blob[1 + SIGNATURE_BYTES :]


def entry_id(blob: bytes) -> bytes:
    kind, _, payload = split(blob)
    return digest("entry", kind, payload)


def table_named(blob: bytes) -> bytes:
    """The table that a sound message is for. Nothing is checked: it is where the one encoding puts it."""
    return blob[_TABLE_AT : _TABLE_AT + 32]


def read_entry(blob: bytes, charter: Charter, table_id: bytes, *, is_known: bool = False) -> Entry:
    """Read a signed message, and raise `Garbled` unless a member has signed it for this table.

    With `is_known`, these very bytes have passed before, and the signature is not checked again.
    """
    message = read_message(blob)
    if message.table_id != table_id:
        raise Garbled("signed for another table")
    if isinstance(message.body, Reply) and not message.body.fits(charter.abilities):
        raise Garbled(f"not a message of version {charter.version}")
    if message.member >= len(charter.roster):
        raise Garbled("the author is not on the roster")
    if not is_known and not is_signed_by(charter.roster[message.member].key, blob):
        raise Garbled("the signature does not hold")
    return Entry(entry_id(blob), blob, message)


def is_signed_by(key: bytes, blob: bytes) -> bool:
    kind, signature, payload = split(blob)
    return is_signed(key, _TAGS[kind], payload, signature)


def read_message(blob: bytes) -> Step | Aside:
    """Read a signed message without checking its signature."""
    kind, _, payload = split(blob)
    if kind not in _TAGS:
        raise Garbled("not a signed message")
    if len(blob) > MAX_MESSAGE_BYTES:
        raise Garbled(f"a message of {len(blob)} bytes")
    message: Step | Aside = unpack(payload, Step if kind == STEP else Aside)
    return message
