"""The vectors of a link: two certificates, their greetings, the password step, and a short session."""

from typing import Any
from unittest.mock import patch

import spake2

from p2p_selbu.net import password
from p2p_selbu.net.handshake import MAGIC
from p2p_selbu.net.tls import Credentials
from p2p_selbu.protocol.wire import frames
from scripts.vectors.signed_game import SignedGame

PASSWORD = "bla\u030abær"  # not in the form NFKC
# The 64 bytes from which each side's SPAKE2 scalar is reduced.
ENTROPY = {"dialer": bytes(range(64)), "answerer": bytes(range(64, 128))}
_ORDER = 2**252 + 27742317777372353535851937790883648493


def _password_step(dialer: bytes, answerer: bytes) -> list[tuple[str, str, bytes]]:
    def side(name: str, kind: Any) -> Any:
        return lambda *arguments, **ids: kind(*arguments, **ids, entropy_f=lambda size: ENTROPY[name])

    with patch.multiple(
        spake2, SPAKE2_A=side("dialer", spake2.SPAKE2_A), SPAKE2_B=side("answerer", spake2.SPAKE2_B)
    ):
        ours, theirs = (password._Exchange(PASSWORD, dialer, answerer, dialing) for dialing in (True, False))
    our_confirmation, their_confirmation = ours.confirmations(theirs.element)
    return [
        ("dialer", "element", ours.element),
        ("answerer", "element", theirs.element),
        ("answerer", "confirmation", their_confirmation),
        ("dialer", "confirmation", our_confirmation),
    ]


def link() -> dict[str, Any]:
    """Ola dials Kari at the start of `v2-retired`. Each fetches the other's `charter` message."""
    game = SignedGame(2, version=2)
    members = {"dialer": 1, "answerer": 0}
    kari, ola = (game.step(member, game.owed(member)) for member in (0, 1))
    peers = []
    for side, member in members.items():
        signer = game.secrets[member].signer
        certificate = Credentials(signer.private_key).certificate
        peers.append(
            {
                "side": side,
                "seed": game.seeds[member],
                "key": signer.public,
                "certificate": certificate,
                "greeting": MAGIC + (2).to_bytes(2) + len(certificate).to_bytes(2) + certificate,
                "scalar": (int.from_bytes(ENTROPY[side]) % _ORDER).to_bytes(32),
            }
        )
    session = [
        *_password_step(*(game.charter.roster[member].key for member in members.values())),
        ("dialer", "hello", frames.encode(frames.Hello("link", table_id=game.charter.id))),
        ("answerer", "welcome", frames.encode(frames.Welcome())),
        ("answerer", "have", frames.encode(frames.Have(kari.id))),
        ("dialer", "have", frames.encode(frames.Have(ola.id))),
        ("dialer", "want", frames.encode(frames.Want(kari.id))),
        ("answerer", "want", frames.encode(frames.Want(ola.id))),
        ("answerer", "entry", kari.blob),
        ("dialer", "entry", ola.blob),
        ("dialer", "pulse", frames.encode(frames.Heartbeat((0,), (), ((0, 0),), 1))),
        ("answerer", "keep-alive", b""),
    ]
    return {
        "version": 2,
        "table": game.charter.id,
        "password": PASSWORD,
        "peers": peers,
        "session": [
            {"from": side, "what": what, "bytes": len(f).to_bytes(4) + f} for side, what, f in session
        ],
    }
