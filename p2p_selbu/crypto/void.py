"""The proof that a hand holds no card of one suit, which shows nothing else about it.

For each stripped card `(a, b)` the holder proves, for one of the three other suits `k`, that it knows
`x` and `rank` with `X = x·G` and `b − S[k] = x·a + rank·R`. That is an OR proof after Cramer, Damgård
and Schoenmakers: the three branches' challenges must XOR to the hash, so only two can be chosen ahead.

The prover simulates all three branches alike, and only afterwards moves the true one to the challenge
that is left over. So its group operations are the same whichever branch is true.
"""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import TypeVar

from p2p_selbu.crypto.deck import SUITS, Ciphertext, R, S, pack_cards, suit_and_rank
from p2p_selbu.crypto.encoding import pack_points, pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import G, Point, public_sum, secret_times, secret_times_g, total
from p2p_selbu.crypto.hashing import Context, digest
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.crypto.scalars import CHALLENGE_SIZE, as_scalar, challenge, draw_secret

_BRANCHES = len(SUITS) - 1
_T = TypeVar("_T")


def prove_void(
    context: Context, key: DeckKey, suit: int, cards: Sequence[Ciphertext], numbers: Sequence[int]
) -> bytes:
    """Prove that none of the cards is of this suit.

    `cards` are stripped of the others' shares, and `numbers` are what they open to.
    """
    faces = [suit_and_rank(number) for number in numbers]
    if len(faces) != len(cards) or any(held == suit for held, _ in faces):
        raise ValueError("every card needs a number, and of another suit")
    statement = _statement(context, key.public, suit, cards)
    stream = key.stream("void/nonces", statement, bytes(numbers))
    others = _others(suit)

    drafts = [
        (stream.take(CHALLENGE_SIZE), draw_secret(stream), draw_secret(stream))
        for _ in product(cards, others)
    ]
    first_moves = []
    for (card, k), (draft, z_x, z_rank) in zip(product(cards, others), drafts, strict=True):
        # The true branch's draft is never published, so even the challenge is a secret here.
        e = as_scalar(draft)
        first_moves += [
            secret_times_g(z_x - e * key.secret),
            total([secret_times(z_x, card.a), secret_times(z_rank, R), secret_times(e, S[k] - card.b)]),
        ]
    c = _challenge(statement, first_moves)

    challenges, responses = [], []
    for (held, rank), branches in zip(faces, _by_card(drafts), strict=True):
        gap = _xor([c, *(draft for draft, _, _ in branches)])
        for k, (draft, z_x, z_rank) in zip(others, branches, strict=True):
            final = (int.from_bytes(draft) ^ gap * (k == held)).to_bytes(CHALLENGE_SIZE)
            shift = as_scalar(final) - as_scalar(draft)
            challenges.append(final)
            responses += [z_x + shift * key.secret, z_rank + shift * rank]
    return b"".join(challenges) + pack_scalars(responses)


def check_void(context: Context, public: Point, suit: int, cards: Sequence[Ciphertext], proof: bytes) -> None:
    if suit not in SUITS:
        raise Unsound(f"there is no suit {suit}")
    count = _BRANCHES * len(cards)
    _, challenges, responses = unpack("the void proof", proof, challenges=count, scalars=2 * count)
    first_moves = []
    for (card, k), final, z_x, z_rank in zip(
        product(cards, _others(suit)), challenges, responses[0::2], responses[1::2], strict=True
    ):
        e = as_scalar(final)
        first_moves += [
            public_sum([(z_x, G), (-e, public)]),
            public_sum([(z_x, card.a), (z_rank, R), (e, S[k] - card.b)]),
        ]
    c = int.from_bytes(_challenge(_statement(context, public, suit, cards), first_moves))
    if any(_xor(branches) != c for branches in _by_card(challenges)):
        raise Unsound("the void proof does not hold")


def _statement(context: Context, public: Point, suit: int, cards: Sequence[Ciphertext]) -> bytes:
    return digest("void/statement", *context.parts, public.encoded, suit, pack_cards(cards))


def _challenge(statement: bytes, first_moves: Sequence[Point]) -> bytes:
    return challenge("void/challenge", statement, pack_points(first_moves))


def _others(suit: int) -> list[int]:
    return [other for other in SUITS if other != suit]


def _by_card(branches: Sequence[_T]) -> list[Sequence[_T]]:
    return [branches[start : start + _BRANCHES] for start in range(0, len(branches), _BRANCHES)]


def _xor(challenges: Iterable[bytes]) -> int:
    result = 0
    for each in challenges:
        result ^= int.from_bytes(each)
    return result
