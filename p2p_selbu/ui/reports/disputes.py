"""The sentences that mark a disputed game, and name the endings of a game that do not count."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from p2p_selbu.client.notices import Dispute
from p2p_selbu.ui.texts import Texts


def when(started: int) -> str:
    """A game's start in local time, which is how the reports name it."""
    return datetime.fromtimestamp(started).isoformat(" ", "minutes")


def notes(disputes: Iterable[Dispute], texts: Texts) -> Iterator[str]:
    for each in disputes:
        if each.without:
            yield texts("dispute.game", when=when(each.started), names=texts.listed(each.without))
        yield from rivals(each, texts)


def rivals(dispute: Dispute, texts: Texts) -> Iterator[str]:
    if dispute.rivals:
        yield texts(
            "dispute.rivals" if dispute.is_clear else "dispute.unclear",
            count=len(dispute.rivals),
            when=when(dispute.started),
            record=dispute.record,
            others=texts.listed(dispute.rivals),
        )
