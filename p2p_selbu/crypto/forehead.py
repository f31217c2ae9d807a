"""Showing a card to some players and not to its owner, with no private channel.

The card's *keeper* holds its last share `x·a`. For each viewer it publishes that share under the
viewer's deck key `X_j`, as `U = ρ·G` and `V = x·a + ρ·X_j`. One Schnorr proof of `x` and of every `ρ`
covers them all. Without the proof of `ρ`, a keeper could put another card's `a` in the place of `U`.
"""

from collections.abc import Sequence

from p2p_selbu.crypto.deck import Ciphertext, pack_cards, unpack_deck
from p2p_selbu.crypto.encoding import pack_points, pack_scalars, unpack
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import G, Point, public_sum, public_times, secret_times, secret_times_g
from p2p_selbu.crypto.hashing import Context, digest
from p2p_selbu.crypto.keys import DeckKey
from p2p_selbu.crypto.scalars import as_scalar, challenge, draw_secrets


def show(context: Context, key: DeckKey, card: Ciphertext, viewers: Sequence[Point]) -> tuple[bytes, bytes]:
    """The card's share encrypted for each viewer's key, and the proof."""
    task = _task(context, key.public, card, viewers)
    rhos = draw_secrets(key.stream("show/rho", task), len(viewers))
    encrypted = pack_cards(_encrypt(secret_times(key.secret, card.a), rhos, viewers))
    statement = digest("show/statement", task, encrypted)
    nonce, *nonces = draw_secrets(key.stream("show/nonce", statement), 1 + len(viewers))
    c = _challenge(statement, secret_times_g(nonce), _encrypt(secret_times(nonce, card.a), nonces, viewers))
    pairs = zip((nonce, *nonces), (key.secret, *rhos), strict=True)
    return encrypted, c + pack_scalars(r + as_scalar(c) * secret for r, secret in pairs)


def check_show(
    context: Context,
    public: Point,
    card: Ciphertext,
    viewers: Sequence[Point],
    encrypted: bytes,
    proof: bytes,
) -> tuple[Ciphertext, ...]:
    """Check the proof of a show, and give its encrypted shares in the order of the viewers."""
    shares = unpack_deck(encrypted, len(viewers))
    _, (c,), (s, *responses) = unpack("the proof of the show", proof, challenges=1, scalars=1 + len(viewers))
    statement = digest("show/statement", _task(context, public, card, viewers), encrypted)
    e, s_a = as_scalar(c), public_times(s, card.a)
    commitments = [
        Ciphertext(public_sum([(t, G), (-e, share.a)]), public_sum([(1, s_a), (t, viewer), (-e, share.b)]))
        for t, viewer, share in zip(responses, viewers, shares, strict=True)
    ]
    if c != _challenge(statement, public_sum([(s, G), (-e, public)]), commitments):
        raise Unsound("the proof of the show does not hold")
    return shares


def for_viewer(card: Ciphertext, share: Ciphertext) -> Ciphertext:
    """A card that lacks only its keeper's share, turned into one that lacks only the viewer's."""
    return Ciphertext(-share.a, card.b - share.b)


def _encrypt(point: Point, secrets: Sequence[int], viewers: Sequence[Point]) -> list[Ciphertext]:
    return [
        Ciphertext(secret_times_g(secret), point + secret_times(secret, viewer))
        for secret, viewer in zip(secrets, viewers, strict=True)
    ]


def _task(context: Context, public: Point, card: Ciphertext, viewers: Sequence[Point]) -> bytes:
    return digest("show/task", *context.parts, public.encoded, card.encoded, pack_points(viewers))


def _challenge(statement: bytes, t: Point, commitments: Sequence[Ciphertext]) -> bytes:
    return challenge("show/challenge", statement, t.encoded, pack_cards(commitments))
