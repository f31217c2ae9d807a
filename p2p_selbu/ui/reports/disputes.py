"""The sentences that mark a disputed game, and name the endings of a game that do not count."""

from collections.abc import Iterable, Iterator

from p2p_selbu.client.notices import Dispute
from p2p_selbu.ui.texts import Texts


def notes(disputes: Iterable[Dispute], texts: Texts) -> Iterator[str]:
    for each in disputes:
        if each.without:
            yield texts("dispute.game", when=texts.when(each.started), names=each.without)
        yield from rivals(each, texts)


def rivals(dispute: Dispute, texts: Texts) -> Iterator[str]:
    if dispute.rivals:
        yield texts(
            "dispute.rivals" if dispute.is_clear else "dispute.unclear",
            count=len(dispute.rivals),
            when=texts.when(dispute.started),
            record=dispute.record,
            others=texts.listed(dispute.rivals),
        )
