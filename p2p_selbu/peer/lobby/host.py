"""Gathers a roster and house rules into a charter, as a lobby's host, who has no say after that. No I/O.

open ──start, or enough players──▶ decided ──announce_start──▶ guests get `started`
  └───────────────close───────────────┴──────────────────────▶ guests get `closed`

"Enough players" does not count while a person who hosts is editing the table, or has changed it.
"""

import logging
from collections.abc import Callable
from dataclasses import replace

import msgspec

from p2p_selbu import unforeseen
from p2p_selbu.client import commands
from p2p_selbu.client.interface import Emit
from p2p_selbu.client.notices import Chat, Lobby, Status
from p2p_selbu.client.preferences import check_name
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.crypto.signing import Signer, is_sound_key
from p2p_selbu.errors import CommandRefused, Problem
from p2p_selbu.game.rules import MAX_SEATS, MIN_SEATS, HouseRules
from p2p_selbu.peer.chat import ChatLimiter
from p2p_selbu.peer.lobby import edits, tonight
from p2p_selbu.peer.lobby.common import lobby_notice, older_releases, sit_hello
from p2p_selbu.peer.lobby.occupants import GuestWire, Occupant, Occupants
from p2p_selbu.peer.lobby.rematch import RematchPlan
from p2p_selbu.peer.mesh import MAX_SPECTATORS
from p2p_selbu.protocol.versions import VERSIONS, is_newest, newest, oldest_for
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.charter import Charter, free_name
from p2p_selbu.protocol.wire.codec import Garbled
from p2p_selbu.protocol.wire.frames import (
    AtClub,
    Brought,
    Control,
    Draft,
    Hello,
    LobbyChat,
    NewName,
    OldRelease,
    Refusal,
    Started,
)
from p2p_selbu.ratelimit import TokenBucket
from p2p_selbu.store.journal.format import Owner
from p2p_selbu.text import MAX_CHAT, clean, read_name, same_name

_log = logging.getLogger(__name__)


class HostLobby:
    """Seats guests and bots, takes the host's commands, passes chat on, and decides the charter."""

    def __init__(
        self,
        owner: Owner,
        settings: TableSettings,
        address: str,
        emit: Emit,
        unix_time: Callable[[], float],
        rematch: RematchPlan | None = None,
        remembered: tonight.Remembered = tonight.NOTHING_REMEMBERED,
        *,
        is_attended: bool = False,
    ) -> None:
        """Set up a lobby that holds the host and the host's bots.

        A `rematch` has reservations for its old players, and starts when all who may still come are here.
        `is_attended` says that a person hosts, and not a program.
        """
        self._rematch = rematch
        self._shown_start: int | None = 0  # the last `_planned_start`, or 0 until the lobby is first shown
        self.charter: Charter | None = None  # once the game is decided
        self._owner = owner
        self._settings = self._opened_with = settings
        self._remembered = remembered
        self._is_attended = is_attended
        self._is_being_edited = False
        self._address = address
        self._emit = emit
        self._unix_time = unix_time
        own = sit_hello(owner, remembered=remembered)
        host = Occupant(free_name(owner.name, ()), Signer(owner.seed).public, hello=own)
        self._here = Occupants(host, rematch)
        self._chat_limiter = ChatLimiter()
        # Guests give up on a host who sends too much, so strangers must not be able to make us.
        self._arrivals = TokenBucket(burst=100, per_second=25)
        self._lines = TokenBucket(burst=200, per_second=100)
        self._is_open = True
        for level in settings.bot_levels:
            self._here.add_bot(level)

    @property
    def draft(self) -> Draft:
        return Draft(self._charter_with(self._settings.rules), self._starts_at(), self._address)

    @property
    def oldest_version(self) -> int:
        return oldest_for(self._settings.rules)

    @property
    def settings(self) -> TableSettings:
        """The settings that would open this lobby again as it is now, should its start fail."""
        levels = tuple(each.level for each in self._here.players if each.level)
        return replace(self._settings, bots=0, kept_bots=levels)

    @property
    def watchers(self) -> list[bytes]:
        return [each.key for each in self._here.watchers]

    @property
    def old_release(self) -> tuple[str, ...]:
        """The names of those here who have release 1.0."""
        return self._older().names

    def refresh(self) -> None:
        """Show the lobby for the first time, or again if a rematch's plan now waits for another number."""
        if self._is_open and self._planned_start() != self._shown_start:
            self._changed()

    def decide(self) -> Charter:
        """Fix the charter with those who are here. No guest hears of it before `announce_start`."""
        self._is_open = False
        self.charter = self._charter_with(self._settings.rules.for_seats(len(self._here.players)))
        return self.charter

    def announce_start(self) -> None:
        """Send the guests the charter, and close their links. Call this only once it is durable."""
        assert self.charter is not None
        self._end(Started(self.charter))

    def close(self, *, may_reopen: bool = False) -> None:
        """Close the guests' links. With `may_reopen` they are told nothing, and so wait for us."""
        self._is_open = False
        if may_reopen:
            for wire in self._wires():
                wire.close()
        else:
            self._end(Refusal("closed"))

    def move_to(self, address: str) -> None:
        if address != self._address and self._is_open:
            self._address = address
            self._changed()

    def turn_away(self, key: bytes, hello: Hello, version: int, now: float) -> Control | None:
        """Give the answer to send before closing a new link, or None if the link may stay and be attached."""
        # The rules can have changed since the greeting. At the next one it is told both versions.
        if not self._is_open or hello.purpose == "link" or version < self.oldest_version:
            return Refusal("not-yet")
        if hello.purpose in ("look", "late"):
            return self._draft_for_a_look(version)
        if not self._arrivals.spend(now):
            return Refusal("not-yet")
        if self._already_here(key, hello):
            return None
        if hello.purpose == "sit" and len(self._here.taken_names(hello)) >= MAX_SEATS:
            return Refusal("full")
        if hello.purpose == "watch" and len(self._here.watchers) >= MAX_SPECTATORS:
            return Refusal("crowded")
        return None if self._is_free(key) else Refusal("not-yet")

    def attach(self, wire: GuestWire, key: bytes, hello: Hello, version: int) -> Occupant:
        """Let a guest in. One who is back before we have seen their link die keeps the old seat."""
        old = self._already_here(key, hello)
        name = old.name if old else free_name(read_name(hello.name or ""), self._here.taken_names(hello))
        occupant = Occupant(name, key, wire=wire, version=version, hello=hello)
        if old and old.wire:
            self._here.replace(old, occupant)
            _log.info("link %s: we close it: its guest is back on a new one", old.key.hex()[:8])
            old.wire.close()
        else:
            self._here.add(occupant)
        try:
            if hello.purpose == "sit" and hello.new_name:
                self._here.rename(occupant, hello.new_name)
            self._pass_on_games(occupant)
            if hello.purpose == "sit" or not is_newest(version):
                self._changed()
            else:
                self._show([occupant], self.draft)
        except Exception:
            self.detach(occupant)  # or every later change would fail as this one did
            raise
        return occupant

    def detach(self, occupant: Occupant) -> None:
        if self._is_open and occupant in self._here.watchers:
            self._here.remove(occupant)
            if not is_newest(occupant.version):
                self._changed()
        elif self._is_open and occupant in self._here.players:
            self._here.remove(occupant)
            self._changed()

    def receive(self, occupant: Occupant, frame: bytes, now: float) -> None:
        """Pass a guest's chat on, or change their name. Any other frame, or a flood, closes the link."""
        try:
            if not occupant.allowance.spend(now):
                raise Garbled("too many frames")
            with unforeseen.contained("reading a guest's frame", Garbled):
                match frames.decode(frame):
                    case LobbyChat(text=text):
                        if self._lines.spend(now):
                            self._say(self._here.charter_name(occupant), clean(text)[:MAX_CHAT])
                    case NewName(name=name) if VERSIONS[occupant.version].shares_evening:
                        if self._is_open and occupant in self._here.players and self._arrivals.spend(now):
                            self._here.rename(occupant, name)
                            self._changed()
                    case other:
                        raise Garbled(
                            f"in a lobby a guest may only chat, and it sent {frames.summary(other)}"
                        )
        except Garbled as error:
            _log.info(
                "link %s: we close it: %s, at %s", occupant.key.hex()[:8], str(error), frames.outline(frame)
            )
            if occupant.wire:
                occupant.wire.close()

    def obey(self, command: commands.Command, now: float) -> Problem | None:
        """Carry out the host's command, or give the reason for refusing it."""
        try:
            match command:
                case commands.Begin():
                    if len(self._here.players) < MIN_SEATS:
                        raise CommandRefused("lobby.too-few")
                    self.decide()
                case commands.AddBot():
                    self._here.add_bot(command.level or self._settings.bot_level)
                    self._changed()
                case commands.Remove():
                    self._remove(command.place)
                case commands.SetRules():
                    self._set(edits.with_rules(self._settings, command.rules, self._speakers()))
                case commands.SetClub():
                    self._set_club(command.name)
                case commands.TickGame():
                    self._set(edits.with_tick(self._settings, command, self._notice(self.draft).games))
                case commands.NewEvening():
                    self._set(replace(self._settings, new_evening=command.on, ticks={}))
                case commands.HoldStart():
                    self._is_being_edited = command.on
                    if self._planned_start():
                        self._changed()
                case commands.Rename():
                    self._rename_host(check_name(command.name))
                case commands.Say():
                    self._say(
                        self._here.charter_name(self._here.host), self._chat_limiter.check(command.text, now)
                    )
                case commands.InputEnded():
                    was_waiting, self._is_attended = self._waits_for_host, False
                    if was_waiting:
                        self._changed()
                    if self._starts_at() is None:
                        self._emit(Status("lobby.cannot-start"))
                case _:
                    raise CommandRefused("table.not-started")
        except Problem as refusal:
            return refusal
        return None

    def _speakers(self) -> list[tuple[str, int]]:
        """List everyone who is here or may yet come to a rematch, with the newest version that they speak."""
        speakers = [(self._here.charter_name(each), each.version) for each in self._here.everyone]
        plan = self._rematch
        return speakers + ([(name, plan.charter.version) for name in plan.silent] if plan else [])

    def _set_club(self, typed: str | None) -> None:
        settings, rules = edits.with_club(self._settings, typed, self._remembered.clubs, self._owner.seed)
        try:
            settings = (
                settings if rules == settings.rules else edits.with_rules(settings, rules, self._speakers())
            )
        except CommandRefused:
            self._emit(Status("lobby.club.rules-too-new"))
        self._set(settings)

    def _set(self, settings: TableSettings) -> None:
        """Change the settings, and tell the host if the game then stops starting by itself."""
        was_as_opened, self._settings = self._settings == self._opened_with, settings
        self._changed()
        if was_as_opened and settings != self._opened_with and self._is_attended and self._planned_start():
            self._emit(Status("lobby.waits-for-host"))

    def _rename_host(self, name: str) -> None:
        if self._rematch and not self._rematch.charter.abilities.shares_evening:
            raise CommandRefused("lobby.name.kept")
        if any(same_name(name, other) for other in self._here.names_besides(self._here.host)):
            raise CommandRefused("lobby.name.taken", name=name)
        self._here.rename(self._here.host, name)
        self._changed()

    def _older(self) -> OldRelease:
        return older_releases([(self._here.charter_name(each), each.version) for each in self._here.everyone])

    def _draft_for_a_look(self, version: int) -> Draft:
        """Make the draft for one who only looks. It shows no lasting key, no game and no club."""
        charter = self._charter_with(self._settings.rules, version).shortened()
        if self._rematch:  # the old players know its lobby by the host's old name
            host, *guests = charter.roster
            charter = charter.with_roster([msgspec.structs.replace(host, name=self._here.host.name), *guests])
        return Draft(charter, self._starts_at(), self._address)

    def _charter_with(self, rules: HouseRules, at_most: int | None = None) -> Charter:
        """Make a charter of the newest version that everyone here speaks."""
        version = min(at_most or newest(), *(each.version for each in self._here.everyone))
        lists, settings = [each.hello.brought for each in self._here.players], self._settings
        games = tonight.choose(lists, settings.ticks, new_evening=settings.new_evening)
        roster = self._here.roster(self._owner.seed)
        return Charter.of(version, rules, roster, max(0, int(self._unix_time())), games, settings.club)

    def _remove(self, number: int) -> None:
        if not 0 < number < len(self._here.players):
            raise CommandRefused("lobby.no-such-guest")
        occupant = self._here.players[number]
        if occupant.wire:
            _log.info("link %s: we close it: the host has removed its guest", occupant.key.hex()[:8])
            occupant.wire.end(frames.encode(Refusal("removed")))
        self.detach(occupant)

    def _say(self, name: str, text: str) -> None:
        if text and self._is_open:
            for wire in self._wires():
                wire.send(frames.encode(LobbyChat(name, text)))
            self._emit(Chat(name, text))

    def _changed(self) -> None:
        """Show everyone the lobby as it is now, and decide the game if enough players are here."""
        draft = self.draft
        before, self._shown_start = self._shown_start, self._planned_start()
        self._show(self._here.everyone, draft)
        self._emit(self._notice(draft))
        if len(self._here.players) >= (draft.starts_at or MAX_SEATS + 1):
            self.decide()
        elif self._rematch and self._shown_start is None and before is not None:
            self._emit(Status("rematch.no-players" if self._rematch.may_have_guests else "rematch.nobody"))

    def _notice(self, draft: Draft) -> Lobby:
        return lobby_notice(
            draft,
            self._here.host.key,
            self._remembered,
            password=self._owner.password is not None,
            older=self._older(),
            brought=self._brought(),
            club=self._settings.club,
        )

    def _brought(self) -> list[Brought]:
        occupants = (each for each in self._here.players if each.hello.games)
        return [Brought(each.key, each.hello.games, each.hello.summaries) for each in occupants]

    def _pass_on_games(self, newcomer: Occupant) -> None:
        """Tell a newcomer what everyone brings, and everyone what the newcomer brings."""
        for brought in self._brought():
            for occupant in self._here.everyone if brought.key == newcomer.key else [newcomer]:
                if occupant.wire and VERSIONS[occupant.version].shares_evening:
                    occupant.wire.send(frames.encode(brought))

    @property
    def _waits_for_host(self) -> bool:
        """Whether only the host can start the game just now: nobody has agreed to a change beforehand."""
        return self._is_attended and (self._is_being_edited or self._settings != self._opened_with)

    def _starts_at(self) -> int | None:
        return None if self._waits_for_host else self._planned_start()

    def _planned_start(self) -> int | None:
        return self._rematch.starts_at(self._here.arrival_names) if self._rematch else self._settings.players

    def _already_here(self, key: bytes, hello: Hello) -> Occupant | None:
        """Find a guest by key, or in a rematch by name, since one who tried another lobby has a new key."""
        plan, guests = self._rematch, [each for each in self._here.list_for(hello) if each.wire]
        occupants = [each for each in guests if each.key == key]
        if plan and hello.table_id == plan.charter.id and hello.purpose == "sit" and self._is_free(key):
            occupants += [each for each in guests if each.name == hello.name and plan.has_played(each.name)]
        return next(iter(occupants), None)

    def _is_free(self, key: bytes) -> bool:
        return is_sound_key(key) and self.draft.charter.member_with(key) is None

    def _wires(self) -> list[GuestWire]:
        return [each.wire for each in self._here.everyone if each.wire]

    def _show(self, occupants: list[Occupant], draft: Draft) -> None:
        older, frame = self._older(), frames.encode(draft)
        club = None if draft.charter.club else self._settings.club
        for occupant in occupants:
            abilities = VERSIONS[occupant.version]
            told = older if older.fits(abilities) else older.shortened()
            if occupant.wire and (told.names or told.release_2) and not abilities.is_release_1:
                occupant.wire.send(frames.encode(told))
            if occupant.wire and club and abilities.shares_evening:
                occupant.wire.send(frames.encode(AtClub(club)))
            if occupant.wire:
                occupant.wire.send(frame)

    def _end(self, control: Control) -> None:
        _log.info("we close the lobby's links with %s", frames.summary(control))
        for wire in self._wires():
            wire.end(frames.encode(control))
