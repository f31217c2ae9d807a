"""Signs and checks chat at a started table. It is numbered against replay, passed on, and never stored."""

from p2p_selbu.client.notices import Chat
from p2p_selbu.crypto.signing import is_signed
from p2p_selbu.errors import CommandRefused
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.charter import Name, free_name
from p2p_selbu.protocol.wire.codec import Count, Garbled, Hash, Shape, pack, unpack
from p2p_selbu.protocol.wire.frames import CHAT, ChatText
from p2p_selbu.protocol.wire.messages import split
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.text import MAX_CHAT, clean

_LINES_PER_RUN = 2**32
_SPECTATORS_REMEMBERED = 256


class SignedChat(Shape, frozen=True):
    """A line of chat, as it is signed."""

    table_id: Hash
    key: Hash
    number: Count
    name: Name  # counts only for a spectator
    text: ChatText


class ChatLimiter:
    """Cleans outgoing chat. Refuses empty, long or too frequent lines."""

    def __init__(self) -> None:
        self._allowance = TokenBucket(burst=20, per_second=2)

    def check(self, text: str, now: float) -> str:
        line = clean(text)
        if not line:
            raise CommandRefused("chat.empty")
        if len(line) > MAX_CHAT:
            raise CommandRefused("chat.too-long", length=len(line), limit=MAX_CHAT)
        if not self._allowance.spend(now):
            raise CommandRefused("chat.too-fast")
        return line


def listening_allowance() -> TokenBucket:
    """Make the rate limit for incoming chat: twice what a `ChatLimiter` sends, since lines can bunch up."""
    return TokenBucket(burst=40, per_second=4)


class ChatChannel:
    """Signs our lines of chat, and checks those of others."""

    def __init__(self, replica: Replica, name: str, run: int) -> None:
        self._replica = replica
        self._table_id = replica.chain.first.id  # chat goes on through a change of roster
        self._signer = replica.signer
        self._name = free_name(name, ())
        self._number = run * _LINES_PER_RUN
        self._chat_limiter = ChatLimiter()
        self._latest: dict[bytes, int] = {}
        self._allowances: dict[int | None, TokenBucket] = {}  # all spectators share one

    def say(self, text: str, now: float) -> tuple[bytes, Chat]:
        self._number += 1
        line = SignedChat(
            self._table_id, self._signer.public, self._number, self._name, self._chat_limiter.check(text, now)
        )
        payload = pack(line)
        return CHAT + self._signer.sign("chat", payload) + payload, self._shown(line)

    def hear(self, frame: bytes, now: float) -> Chat | None:
        """Check a chat frame and return its line, or None if it is old or too frequent.

        A forged one raises.
        """
        _, signature, payload = split(frame)
        line: SignedChat = unpack(payload, SignedChat)
        if line.key == self._signer.public or line.number <= self._latest.get(line.key, 0):
            return None
        if line.table_id != self._table_id or not is_signed(line.key, "chat", payload, signature):
            raise Garbled("forged chat")
        member = self._member(line.key)
        if not self._allowances.setdefault(member, listening_allowance()).spend(now):
            return None
        self._latest[line.key] = line.number
        if len(self._latest) > _SPECTATORS_REMEMBERED:
            del self._latest[next(key for key in self._latest if self._member(key) is None)]
        return self._shown(line)

    def _member(self, key: bytes) -> int | None:
        person = self._replica.charter.person_with(key)
        return self._replica.charter.member_with(key) if person is None else person

    def _shown(self, line: SignedChat) -> Chat:
        member, names = self._member(line.key), self._replica.charter.names
        return Chat(free_name(line.name, names) if member is None else names[member], clean(line.text))
