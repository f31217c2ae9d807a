"""What travels on a link. The first byte says which it is:

    00  a control frame, packed; these are the shapes below
    01  a step message, and 02 an aside, exactly as their authors signed them
    03  a signed line of chat
    04  a signed request for a seat

An empty frame only shows that the link is alive.
"""

from typing import Annotated, Literal

import msgspec

from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.rules import MAX_SEATS, MAX_STAKE
from p2p_selbu.protocol.wire.charter import Charter, GameList, Member, Name, Signature, read_games
from p2p_selbu.protocol.wire.codec import Count, Garbled, Hash, Shape, pack, unpack
from p2p_selbu.protocol.wire.messages import MemberList
from p2p_selbu.text import MAX_CHAT

CONTROL, CHAT, KNOCK = b"\x00", b"\x03", b"\x04"
ID_BYTES = 32
MAX_HAVE = 1024
MAX_WANT = 64

ChatText = Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_CHAT)]
AddressText = Annotated[str, msgspec.Meta(max_length=300)]
Names = Annotated[tuple[Name, ...], msgspec.Meta(max_length=MAX_SEATS)]
RefusalReason = Literal["full", "crowded", "removed", "closed", "not-yet", "other-table"]


class GameSummary(Shape, frozen=True):
    """What someone says of a game that they bring, for the screens that lack its file. It is only shown."""

    players: Names = ()  # none, if they lack the file too
    stake: Annotated[int, msgspec.Meta(ge=1, le=MAX_STAKE)] | None = None


class Hello(Shape, frozen=True, tag="knock"):
    """The dialer's first frame: to look, to sit or watch in a lobby, or to link up with a table.

    `late` is a look that a started table of version 1 answers with `OldRelease`. Version 1 lacks it.
    """

    APPENDED = 6

    purpose: Literal["look", "sit", "watch", "link", "late"]
    name: Name | None = None
    table_id: Hash | None = None
    player: Hash | None = None  # the dialer's lasting key
    proof: Signature | None = None  # of that, on the link's key
    via: Hash | None = None  # for a phone, the lasting key of the person whose laptop runs its seat
    games: GameList = b""  # read it as `brought`
    summaries: tuple[GameSummary, ...] = ()  # of the last of those games
    new_name: Name | None = None  # what the dialer has changed `name` to in this lobby

    @property
    def brought(self) -> tuple[GameName, ...]:
        """The games of the dialer's evening so far."""
        return read_games(self.games)


class Refusal(Shape, frozen=True, tag="refusal"):
    """The answer to a `Hello` that is turned down, or the last frame to a guest who is sent away."""

    reason: RefusalReason


class Elsewhere(Shape, frozen=True, tag="elsewhere"):
    """The answer of a guest in a lobby, which gives the host's address."""

    address: AddressText


class Draft(Shape, frozen=True, tag="lobby"):
    """The lobby as it stands, from its host."""

    charter: Charter
    starts_at: Count | None
    address: AddressText


class Started(Shape, frozen=True, tag="started"):
    """The table has started, with this charter. Later rosters follow from its log."""

    charter: Charter


class OldRelease(Shape, frozen=True, tag="old-release"):
    """Who holds a table to an older version. In a lobby it comes before the draft. Version 1 lacks it."""

    APPENDED = 1

    names: Names  # who speak only version 1
    release_2: Names = ()  # who speak version 2, and no later one


class Brought(Shape, frozen=True, tag="brought"):
    """Passes on the games that the person with this key brings, before the draft that seats them."""

    key: Hash
    games: GameList
    summaries: tuple[GameSummary, ...]


class AtClub(Shape, frozen=True, tag="club"):
    """Names the table's club, before a draft whose version is too old to carry it."""

    club: Club


class NewName(Shape, frozen=True, tag="rename"):
    """A guest's wish for another name in the lobby."""

    name: Name


class LobbyChat(Shape, frozen=True, tag="say"):
    """A line of chat in a lobby."""

    name: Name  # the host fills in the true one
    text: ChatText


class Welcome(Shape, frozen=True, tag="welcome"):
    """The link to a started table is accepted."""


class Have(Shape, frozen=True, tag="have"):
    """Lists the next ids in the sender's log, joined into one string of bytes."""

    ids: Annotated[bytes, msgspec.Meta(max_length=MAX_HAVE * ID_BYTES)]


class Want(Shape, frozen=True, tag="want"):
    """Asks for the entries with these ids, joined."""

    ids: Annotated[bytes, msgspec.Meta(max_length=MAX_WANT * ID_BYTES)]


class Heartbeat(Shape, frozen=True, tag="pulse"):
    """Who the sender can reach, and how far it has come in the ids listed on this link."""

    direct: MemberList  # the people whom the sender has a link to
    relay: MemberList  # the people whose messages it wants passed on at once
    heard: Annotated[tuple[tuple[Member, Count], ...], msgspec.Meta(max_length=MAX_SEATS)]  # ms ago
    settled: Count  # how many of the ids listed on this link the sender has dealt with


Control = (
    Hello | Refusal | Elsewhere | Draft | OldRelease | Started | LobbyChat | Welcome | Have | Want | Heartbeat
    | Brought | AtClub | NewName
)  # fmt: skip


def encode(control: Control) -> bytes:
    return CONTROL + pack(control)


def decode(frame: bytes) -> Control:
    if not frame.startswith(CONTROL):
        raise Garbled("not a control frame")
    control: Control = unpack(frame[1:], Control)
    if isinstance(control, Draft | Started):
        control.charter.check(seated=isinstance(control, Started))
    elif isinstance(control, Hello | Brought):
        read_games(control.games)
    return control


def outline(frame: bytes) -> str:
    """A frame's class and length, for the log. They are known even if it cannot be read."""
    return f"a frame of class {frame[:1].hex()} and {len(frame)} bytes"


def summary(control: Control) -> str:
    """The frame's tag, and the field that says most, for the log."""
    match control:
        case Hello():
            return f"knock to {control.purpose}" + (f" as {control.name!r}" if control.name else "")
        case Refusal():
            return f"refusal {control.reason}"
    return str(control.__struct_config__.tag)


def split_ids(joined: bytes) -> list[bytes]:
    if len(joined) % ID_BYTES:
        raise Garbled("ids are 32 bytes each")
    return [joined[at : at + ID_BYTES] for at in range(0, len(joined), ID_BYTES)]
