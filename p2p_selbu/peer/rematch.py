"""Decides a rematch: who opens its lobby, with which bots and rules, and who joins it. No I/O."""

from dataclasses import dataclass
from typing import Literal

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.protocol.charter import Charter


@dataclass(frozen=True, slots=True)
class RematchPlan:
    """What one person does for a rematch of a finished game."""

    charter: Charter
    me: int | None  # None for a spectator
    people: tuple[int, ...]  # those who stayed to the end, in roster order

    @property
    def host(self) -> int:
        return self.people[0]

    @property
    def role(self) -> Literal["alone", "host", "join"] | None:
        """None for one who has no rematch. A game against bots alone needs no lobby."""
        if not self.people or self.me not in (None, *self.people):
            return None
        if self.me != self.host:
            return "join"
        return "alone" if len(self.charter.everyone) == 1 else "host"

    @property
    def table_settings(self) -> TableSettings:
        """The same rules and bots. It starts by itself when it has as many people."""
        levels = tuple(
            player.level for player in self.charter.roster if player.level and player.level in LEVELS
        )
        players = len(self.people) + len(levels)
        return TableSettings(
            rules=self.charter.rules, players=players if players > 1 else None, kept_bots=levels
        )

    def is_rematch(self, started: Charter | None) -> bool:
        """Whether the table at the host's address is the new one. A lobby has not `started`."""
        return started != self.charter
