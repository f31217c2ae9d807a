"""A request for a seat, signed by a key that has none.

It travels as a knock, which is passed on like chat and is not stored. It has an effect only inside
a `Muster`, where the referee checks it again.
"""

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer, is_signed
from p2p_selbu.protocol.wire.charter import Member, Name, Signature, check_vouched
from p2p_selbu.protocol.wire.codec import Count, Garbled, Hash, Shape, pack, unpack
from p2p_selbu.protocol.wire.frames import KNOCK
from p2p_selbu.protocol.wire.messages import split


class Request(Shape, frozen=True):
    """A key's request for its own seat back from a bot, or else for any seat, or for the `seat` it names."""

    APPENDED = 4

    table_id: Hash
    key: Hash
    name: Name
    number: Count  # rises each time that it is sent
    player: Hash | None = None  # the person's lasting key
    proof: Signature | None = None  # of that, on `key`
    via: Member | None = None  # for a phone, the person whose laptop runs its seat
    seat: Member | None = None  # whose held seat it asks to take over

    @property
    def subject(self) -> bytes:
        """The hash of who asks and for what, which a `Reply` answers. So a yes holds for nothing else."""
        appended = [pack((self.player, self.via, self.seat))] if self.is_extended else []
        return digest("request", self.key, self.name.encode(), *appended)


def sign_request(signer: Signer, request: Request) -> bytes:
    payload = pack(request)
    return KNOCK + signer.sign("request", payload) + payload


def read_request(frame: bytes) -> Request:
    kind, signature, payload = split(frame)
    request: Request = unpack(payload, Request)
    if kind != KNOCK or not is_signed(request.key, "request", payload, signature):
        raise Garbled("a forged request")
    check_vouched(request.player, request.key, request.proof)
    return request
