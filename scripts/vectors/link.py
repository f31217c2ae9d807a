"""The vectors of a link: two certificates, their greetings, the password step, and a short session."""

from datetime import datetime
from itertools import count
from typing import Any
from unittest.mock import patch

import spake2
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.net import password
from p2p_selbu.net.handshake import MAGIC
from p2p_selbu.net.tls import Credentials
from p2p_selbu.protocol.wire import frames
from scripts.vectors.signed_game import SEEDS, SignedGame

PASSWORD = "bla\u030abær"  # not in the form NFKC
# The 64 bytes from which each side's SPAKE2 scalar is reduced.
ENTROPY = {"dialer": bytes(range(64)), "answerer": bytes(range(64, 128))}
_ORDER = 2**252 + 27742317777372353535851937790883648493


def _password_step(typed: str, dialer: bytes, answerer: bytes) -> list[tuple[str, str, bytes]]:
    def side(name: str, kind: Any) -> Any:
        return lambda *arguments, **ids: kind(*arguments, **ids, entropy_f=lambda size: ENTROPY[name])

    with patch.multiple(
        spake2, SPAKE2_A=side("dialer", spake2.SPAKE2_A), SPAKE2_B=side("answerer", spake2.SPAKE2_B)
    ):
        ours, theirs = (password._Exchange(typed, dialer, answerer, dialing) for dialing in (True, False))
    our_confirmation, their_confirmation = ours.confirmations(theirs.element)
    return [
        ("dialer", "element", ours.element),
        ("answerer", "element", theirs.element),
        ("answerer", "confirmation", their_confirmation),
        ("dialer", "confirmation", our_confirmation),
    ]


def _greeting(version: int, certificate: bytes) -> bytes:
    return MAGIC + version.to_bytes(2) + len(certificate).to_bytes(2) + certificate


def _padded(size: int) -> bytes:
    """Make a certificate for Ola's key that an extension fills to this size."""
    key, name = Signer(SEEDS[1]).private_key, x509.Name.from_rfc4514_string("CN=Ola")
    builder = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(1970, 1, 1), datetime(9999, 1, 1)
    )
    fillers = (
        x509.UnrecognizedExtension(x509.ObjectIdentifier("2.999"), bytes(n)) for n in count(size - 300)
    )
    made = (builder.add_extension(each, False).sign(key, None).public_bytes(Encoding.DER) for each in fillers)
    return next(each for each in made if len(each) == size)


def _greetings(certificate: bytes) -> list[dict[str, Any]]:
    """Make a dialer's greetings, each with the version that answers it, or None if none does."""
    rows = [
        (f"greeting-{theirs}-at-{oldest}", oldest, _greeting(theirs, certificate), answer)
        for theirs, oldest, answer in ((3, 1, 3), (1, 1, 1), (2, 2, 2), (1, 2, 3), (2, 3, 3), (4, 1, 3))
    ] + [
        ("greeting-magic", 1, MAGIC.upper() + _greeting(3, certificate)[8:], None),
        ("longest-certificate", 1, _greeting(3, _padded(1024)), 3),
        ("long-certificate", 1, _greeting(3, _padded(1025)), None),
    ]
    return [
        {"name": name, "oldest": oldest, "bytes": data, "outcome": answer and {"answer": answer}}
        for name, oldest, data, answer in rows
    ]


def _elements(dialers: bytes, answerers: bytes) -> list[dict[str, Any]]:
    """Make first frames of the password step that the answerer must refuse."""
    # Adding the point of order 2 negates both coordinates.
    point = int.from_bytes(dialers[1:], "little")
    outside = (2**255 - 19 - point % 2**255) | (~point & 2**255)
    elements = {
        "long-element": dialers + b"\0",
        "element-letter": b"B" + dialers[1:],
        "own-element": b"A" + answerers[1:],
        "element-is-identity": b"A" + (1).to_bytes(32, "little"),
        "element-off-curve": b"A" + (2).to_bytes(32, "little"),
        "element-outside-the-group": b"A" + outside.to_bytes(32, "little"),
    }
    return [{"name": name, "bytes": data} for name, data in elements.items()]


def link_of_version_3() -> dict[str, Any]:
    whole = link(3, "\uff22la\u030abær ")  # its first letter is wide, and only the form NFKC narrows it
    elements = (row["bytes"][4:] for row in whole["session"][:2])
    return whole | {
        "greetings": _greetings(whole["peers"][0]["certificate"]),
        "elements": _elements(*elements),
    }


def link(version: int = 2, typed: str = PASSWORD) -> dict[str, Any]:
    """Ola dials Kari at the start of a game of two. Each fetches the other's `charter` message."""
    game = SignedGame(2, version=version)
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
                "greeting": _greeting(version, certificate),
                "scalar": (int.from_bytes(ENTROPY[side]) % _ORDER).to_bytes(32),
            }
        )
    session = [
        *_password_step(typed, *(game.charter.roster[member].key for member in members.values())),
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
        "version": version,
        "table": game.charter.id,
        "password": typed,
        "peers": peers,
        "session": [
            {"from": side, "what": what, "bytes": len(f).to_bytes(4) + f} for side, what, f in session
        ],
    }
