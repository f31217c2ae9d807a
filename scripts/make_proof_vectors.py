"""Write protocol/vectors/proofs.json. It is frozen, so other bytes are refused."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from p2p_selbu.crypto.deck import R, S, fresh_deck, open_own, pack_cards, strip
from p2p_selbu.crypto.group import SCALAR_SIZE, Point, generator
from p2p_selbu.crypto.hashing import Context, Stream, commit, digest
from p2p_selbu.crypto.keys import DeckKey, joint_key, prove_possession
from p2p_selbu.crypto.scalars import as_scalar
from p2p_selbu.crypto.shares import check_shares, make_shares
from p2p_selbu.crypto.shuffle import H, check_shuffle, shuffle
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.crypto.void import prove_void
from scripts.vectors.frozen import FOLDER, write

PATH = FOLDER / "proofs.json"

_SEEDS = (bytes(range(32)), bytes(range(32, 64)))
_NUMBERS = (0, 21, 51)  # the two of clubs, the ten of diamonds and the ace of spades
_HEARTS = 2


def render() -> str:
    vectors = {"version": 1, **_hashes(), **_proofs()}
    return json.dumps(vectors, indent=1, default=_as_json) + "\n"


def _as_json(value: bytes | Point | Context) -> str | dict[str, Any]:
    if isinstance(value, Context):
        return {name.removesuffix("_id"): field for name, field in asdict(value).items()}
    return (value.encoded if isinstance(value, Point) else value).hex()


def _context(step: int, seat: int) -> Context:
    return Context(bytes([0xAA]) * 32, step, bytes([step]) * 32, seat)


def _hashes() -> dict[str, Any]:
    part_lists: list[list[bytes | int]] = [[], [b""], [b"12"], [12], [b"\x00\xff", 0, -1, 2**40]]
    stream, bounds = Stream("example", b"\x01", 2), [1, 2, 3, 52, 256, 257, 1000]
    signer, context, salt = Signer(_SEEDS[0]), _context(5, 1), bytes([0x55]) * 32
    return {
        "hashes": [{"tag": "example", "parts": p, "hash": digest("example", *p)} for p in part_lists],
        "stream": {
            "tag": "example",
            "parts": [b"\x01", 2],
            "take_40": stream.take(40),
            "bounds": bounds,
            "below": [stream.below(bound) for bound in bounds],
            "permutation_10": stream.permutation(10),
        },
        "commitment": {
            "purpose": "example",
            "context": context,
            "value": 3,
            "salt": salt,
            "commitment": commit("example", context, 3, salt),
        },
        "signature": {
            "seed": _SEEDS[0],
            "public": signer.public,
            "tag": "example",
            "payload": b"vri",
            "signature": signer.sign("example", b"vri"),
        },
        "challenges": [
            {"challenge": c, "scalar": as_scalar(c).to_bytes(SCALAR_SIZE)}
            for c in (bytes(range(16)), b"\xff" * 16)
        ],
        "generators": {
            "suit": S,
            "rank": [R],
            "chain": [H],
            "position": [generator("position", i) for i in range(52)],
        },
    }


def _proofs() -> dict[str, Any]:
    """Make the vectors: seat 0 shuffles three cards, seat 1 sends shares, and seat 0 proves no hearts."""
    holder, other = keys = [DeckKey(seed) for seed in _SEEDS]
    joint = joint_key([holder.public, other.public])
    deck = tuple(fresh_deck(joint)[number] for number in _NUMBERS)
    shuffled, shuffle_proof = shuffle(_context(2, 0), holder, joint, deck)
    cards = check_shuffle(_context(2, 0), joint, deck, shuffled, shuffle_proof)
    shares, shares_proof = make_shares(_context(3, 1), other, cards)
    points = check_shares(_context(3, 1), other.public, cards, shares, shares_proof)
    hand = [strip(card, [share]) for card, share in zip(cards, points, strict=True)]
    numbers = [open_own(holder, card) for card in hand]
    share, share_proof = make_shares(_context(4, 0), holder, hand[:1])
    return {
        "possession": [
            {
                "context": _context(0, seat),
                "seed": _SEEDS[seat],
                "public": key.public,
                "proof": prove_possession(_context(0, seat), key),
            }
            for seat, key in enumerate(keys)
        ],
        "shuffle": {
            "context": _context(2, 0),
            "joint": joint,
            "numbers": _NUMBERS,
            "deck": pack_cards(deck),
            "shuffled": shuffled,
            "proof": shuffle_proof,
        },
        "shares": [
            {
                "context": _context(3, 1),
                "public": other.public,
                "cards": shuffled,
                "shares": shares,
                "proof": shares_proof,
            },
            {
                "context": _context(4, 0),
                "public": holder.public,
                "cards": hand[0].encoded,
                "shares": share,
                "proof": share_proof,
            },
        ],
        "void": {
            "context": _context(4, 0),
            "public": holder.public,
            "suit": _HEARTS,
            "cards": pack_cards(hand[1:]),
            "numbers": numbers[1:],
            "proof": prove_void(_context(4, 0), holder, _HEARTS, hand[1:], numbers[1:]),
        },
    }


if __name__ == "__main__":
    write({PATH.name: render().encode()})
