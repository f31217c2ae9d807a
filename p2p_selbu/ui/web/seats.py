"""Keeps all the seats that a laptop runs for phones: who gets one, and what its owner can do with them.

Three kinds of token stand in the page's address. The invitation gives a new seat, and nothing else. A seat's
secret reads and moves that seat. A transfer code gives a seat's secret to the first phone that asks.
"""

import dataclasses
import hmac
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import trio
from msgspec.structs import replace

from p2p_selbu.client import notices
from p2p_selbu.client.commands import Auto, ManagePhones
from p2p_selbu.client.interface import Emit, Latest
from p2p_selbu.client.settings import SessionSettings
from p2p_selbu.client.visit import OpenPhoneSession
from p2p_selbu.errors import CommandRefused, InvalidInput, Problem
from p2p_selbu.game.events import Start
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.net.addresses import Address, parse_address
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.store import phones as saved_seats
from p2p_selbu.store.phones import SavedSeat
from p2p_selbu.text import MAX_NAME, read_name, same_name
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.web.seat import PhoneSeat, new_secret

_CODE_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that look alike, since some will type the address
_CODE_LENGTH = 14  # 69 bits
_KEPT_CLOSED = 2 * MAX_SEATS  # seats that are over, whose pages can still read why


def _new_code() -> str:
    return "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))


def _matches(token: str, wanted: str | None) -> bool:
    return bool(wanted) and hmac.compare_digest(token.lower().encode(errors="replace"), str(wanted).encode())


class PhoneSeats:
    """Opens, finds and saves the phones' seats, and tells the laptop's screen of them. It sees no hand."""

    def __init__(
        self,
        settings: SessionSettings,
        open_session: OpenPhoneSession,
        texts: Texts,
        *,
        emit: Emit,
        start_task: Callable[[Callable[[], Awaitable[None]]], None],
        invitation: str | None,
    ) -> None:
        """Begin with no seats. `settings` are those of the laptop's own person."""
        self.settings, self.emit = settings, emit
        self.invitation = invitation or _new_code()
        self._open_session, self._texts, self._start_task = open_session, texts, start_task
        self._seats: dict[Path, PhoneSeat] = {}
        self._waiting: dict[Path, SavedSeat] = {}  # from before a restart, until their pages are back
        self._saved: dict[Path, SavedSeat] = {}
        self._listening: notices.Listening | None = None  # of a seat in this program, where new ones dial
        self._chosen_host = self._name_at_table = ""
        self._port = 0
        self._is_staying = False
        self._arrivals = TokenBucket(burst=2 * MAX_SEATS, per_second=0.5)
        self._changed = trio.Event()
        self._told = Latest(emit, notices.Phones(""))

    @property
    def laptop(self) -> str:
        """The name of the laptop's own person, as the table has it."""
        return self._name_at_table or self.settings.name or ""

    @property
    def notice(self) -> notices.Phones:
        return self._told.notice

    def follow(self, settings: SessionSettings, listening: notices.Listening) -> None:
        """Take note of where the laptop's own seat is now."""
        self.settings, self._listening = settings, listening
        self._after_change()

    def follow_name(self, table: notices.Lobby | Start) -> None:
        """Take note of what the laptop's own person is called, which can change in a lobby."""
        if (place := table.seat if isinstance(table, Start) else table.you) is not None:
            self._name_at_table = table.players[place]

    def serve_at(self, port: int) -> None:
        self._port = port
        self._after_change()

    def bring_back(self, playing: dict[Path, SavedSeat], waiting: dict[Path, SavedSeat]) -> None:
        """Resume the seats of a running game. Those that were between games wait until their pages ask."""
        self._waiting |= waiting
        for folder, saved in playing.items():
            self._start(folder, saved)

    def is_invitation(self, token: str) -> bool:
        return _matches(token, self.invitation)

    def with_secret(self, token: str, *, reopens: bool = False) -> PhoneSeat | None:
        """Find a seat by its secret. With `reopens`, only one that is open, or that a bot holds for it."""
        for folder, saved in self._waiting.items():
            if _matches(token, saved.secret) and self._listening and not self._named(saved.name):
                return self._start(folder, replace(self._waiting.pop(folder), table=None))
        seat = next((seat for seat in self._seats.values() if _matches(token, seat.secret)), None)
        if seat is None or seat.is_open or not reopens:
            return seat
        is_held = seat.table and saved_seats.can_resume(seat.folder)
        return self._start(seat.folder, self._to_save(seat)) if is_held else None

    def with_transfer_code(self, token: str) -> PhoneSeat | None:
        return next((seat for seat in self._open_seats if _matches(token, seat.transfer_code)), None)

    def admit(self, typed: str) -> PhoneSeat:
        """Open a new seat under this name, or raise a `Problem` for the phone to show."""
        if not (name := read_name(typed)) or len(name) > MAX_NAME:
            raise InvalidInput("phones.name-needed", longest=MAX_NAME)
        if self._named(name):
            raise InvalidInput("phones.name-taken", name=name, laptop=self.laptop)
        if len(self._open_seats) >= MAX_SEATS:
            raise CommandRefused("door.full")
        if not (self._listening and self._arrivals.spend(trio.current_time())):
            raise CommandRefused("phones.try-again")
        folder = saved_seats.folder_for(self.settings.home, f"{int(time.time())}-{secrets.token_hex(4)}")
        return self._start(folder, SavedSeat(1, name, new_secret()))

    def obey(self, command: ManagePhones) -> None:
        """Carry out a command of the laptop's owner, or raise a `Problem`."""
        match command.action:
            case "renew":
                self.invitation = _new_code()
            case "address":
                if command.subject not in self._hosts:
                    raise InvalidInput("phones.no-such-address", addresses=self._hosts)
                self._chosen_host = command.subject
            case "auto" | "manual":
                self._meant_by(command).send(Auto(command.action == "auto"))
            case "code":
                self._meant_by(command).offer_transfer(_new_code())
            case "remove":
                if (seat := self._meant_by(command)).is_playing:
                    raise CommandRefused("phones.is-playing", name=seat.name)
                seat.leave()
        self._after_change()

    def remove_all(self) -> None:
        for seat in self._open_seats:
            seat.leave()

    async def outlast_laptop(self, *, has_rematch: bool) -> None:
        """Wait, once the laptop's own seat is over, until the phones' are over too."""
        try:
            while seats := self._open_seats:
                changed, phases = self._changed, {seat.visit.phase for seat in seats}
                if not self._is_staying and phases - {"gone"} and (has_rematch or phases - {"gone", "ended"}):
                    self._is_staying = True
                    self._after_change()
                    self.emit(notices.Status("phones.staying", names=[seat.name for seat in seats]))
                for seat in seats:
                    if seat.visit.phase == "ended" and not has_rematch:
                        seat.leave()
                await changed.wait()
        except trio.Cancelled:  # perhaps for a rematch after all
            self._is_staying = False
            self._after_change()
            raise
        async with trio.open_nursery() as nursery:
            for seat in self._seats.values():
                nursery.start_soon(seat.show_last_views)

    @property
    def _open_seats(self) -> list[PhoneSeat]:
        return [seat for seat in self._seats.values() if seat.is_open]

    @property
    def _hosts(self) -> list[str]:
        """This machine's addresses, with the one for the QR code first."""
        addresses = [self._listening.address, *self._listening.others] if self._listening else []
        hosts = [parse_address(each).host for each in addresses]
        return sorted(hosts, key=lambda host: host != self._chosen_host)

    def _named(self, name: str) -> PhoneSeat | None:
        shown = [seat for seat in self._open_seats if same_name(seat.name, name)]
        return next(
            iter(shown + [seat for seat in self._open_seats if same_name(seat.typed_name, name)]), None
        )

    def _meant_by(self, command: ManagePhones) -> PhoneSeat:
        if seat := self._named(command.subject):
            return seat
        raise InvalidInput("phones.no-such-phone", text=command.subject[: 2 * MAX_NAME])

    def _start(self, folder: Path, saved: SavedSeat) -> PhoneSeat:
        address = self._listening.address if self._listening and not saved.table else None
        session = self._open_session(self.settings, saved.name, folder, address)
        seat = PhoneSeat(
            folder, saved, session, self._texts, laptop=lambda: self.laptop, on_change=self._after_change
        )
        self._seats[folder] = seat
        self._start_task(partial(self._run, seat))
        self._after_change()
        return seat

    async def _run(self, seat: PhoneSeat) -> None:
        # Under `--bot` no owner may be there to put a slow phone on auto, and the bot would vote it out.
        # Its patience for that begins only when the seat is missing, after a minute of silence.
        await seat.run(self.settings.patience if self.settings.bot else math.inf)
        self._saved.pop(seat.folder, None)
        saved_seats.delete_if_unneeded(seat.folder)
        for folder in [folder for folder, each in self._seats.items() if not each.is_open][:-_KEPT_CLOSED]:
            del self._seats[folder]

    def _to_save(self, seat: PhoneSeat) -> SavedSeat:
        where = self.settings.listen, self._port, self.invitation
        return SavedSeat(1, seat.typed_name, seat.secret, self.settings.name or "", seat.table, *where)

    def _after_change(self) -> None:
        """Save what has changed, and then tell the laptop's screen."""
        self._changed.set()
        self._changed = trio.Event()
        seats = self._open_seats
        if self._is_staying:  # our own port is closed, so new seats dial another phone's
            for visit in sorted((seat.visit for seat in seats), key=lambda visit: visit.state.holds_seat):
                if visit.state.listening:
                    self._listening = visit.state.listening
                    self.settings = dataclasses.replace(
                        self.settings, password=visit.session.settings.password
                    )
        if not (self._port and self._listening):
            return
        for seat in seats:
            if (saved := self._to_save(seat)) != self._saved.get(seat.folder):
                self._saved[seat.folder] = saved
                try:
                    saved_seats.save(seat.folder, saved)
                except Problem as problem:
                    self.emit(notices.Status(problem.key, **problem.facts))
        host, *others = self._hosts
        base = f"http://{Address(host, self._port)}"
        listed = tuple(
            notices.PhoneSeat(
                seat.name,
                seat.is_connected,
                seat.visit.state.auto,
                seat.is_playing,
                seat.transfer_code and f"{base}/{seat.transfer_code}/",
            )
            for seat in seats
        )
        self._told.tell(notices.Phones(f"{base}/{self.invitation}/", listed, tuple(others), self._is_staying))
