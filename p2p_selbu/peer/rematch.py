"""Who sat at a finished game, and so who opens the rematch and who joins it."""

from dataclasses import dataclass

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.net.addresses import Address
from p2p_selbu.protocol.charter import Charter


@dataclass(frozen=True, slots=True)
class RematchPlan:
    charter: Charter
    me: int | None
    people: tuple[int, ...]  # those who stayed, in roster order; the first hosts the rematch
    host_addresses: tuple[Address, ...]
    password: str | None
    port: int | None

    @property
    def table_settings(self) -> TableSettings:
        levels = tuple(
            player.level for player in self.charter.roster if player.level and player.level in LEVELS
        )
        players = len(self.people) + len(levels)
        return TableSettings(
            rules=self.charter.rules, players=players if players > 1 else None, kept_bots=levels
        )
