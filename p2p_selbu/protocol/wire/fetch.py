"""Defines the frames with which the people of a table fetch earlier games from each other."""

from typing import Annotated, Literal

from msgspec import Meta

from p2p_selbu.game.evening import GAME_BYTES
from p2p_selbu.protocol.wire.codec import Count, Garbled, Shape, pack, unpack

FETCH = b"\x05"
PIECE_BYTES = 60_000
MAX_FILE_BYTES = 16 * 1024 * 1024  # eight times a full game of five
MAX_CLUB_GAMES = 20_000  # five games a week for 75 years

# What is asked for, most urgent first. The subject of "tonight" and "club" is a game's name, that of
# "left" a table's id, and that of "list" the digest of the asker's own list of the club's games.
Kind = Literal["tonight", "left", "list", "club"]
Subject = Annotated[bytes, Meta(max_length=GAME_BYTES)]


class Get(Shape, frozen=True, tag="get"):
    """Asks for one piece of a record, or of the club's list."""

    kind: Kind
    subject: Subject
    offset: Count


class Piece(Shape, frozen=True, tag="piece"):
    """Answers a `Get`. A size of 0 says that there is nothing to give, and never why."""

    get: Get
    size: Count  # of the whole file
    data: Annotated[bytes, Meta(max_length=PIECE_BYTES)]


class Stay(Shape, frozen=True, tag="stay"):
    """Says whether the sender has more to fetch on this link, so that the other end does not exit yet."""

    is_wanted: bool


FetchFrame = Get | Piece | Stay


def encode(frame: FetchFrame) -> bytes:
    return FETCH + pack(frame)


def decode(data: bytes) -> FetchFrame:
    if not data.startswith(FETCH):
        raise Garbled("not a frame for fetching games")
    frame: FetchFrame = unpack(data[1:], FetchFrame)
    return frame
