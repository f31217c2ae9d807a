"""Says in plain mode what there is to know about this laptop's seats for phones."""

import os
import sys

from p2p_selbu.client.notices import Phones
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal import qr
from p2p_selbu.ui.texts import Texts


def news(before: Phones | None, phones: Phones, texts: Texts) -> list[str]:
    """Tell who has come, and show each code that is new."""
    known = {seat.name: seat for seat in before.seats} if before else {}
    lines = []
    for seat in phones.seats:
        earlier = known.get(seat.name)
        if earlier and earlier.is_auto != seat.is_auto:
            lines.append(f"{seat.name}: {describe.phone(seat, texts)}")
        if seat.transfer_url and seat.transfer_url != (earlier and earlier.transfer_url):
            lines += _code(seat.transfer_url, texts("phones.transfer.scan", name=seat.name))
    if before and len(phones.seats) > len(before.seats):
        lines += [texts("phones.has-come", name=seat.name) for seat in phones.seats if seat.name not in known]
    return lines + (invitation(phones, texts) if phones.url != (before and before.url) else [])


def invitation(phones: Phones, texts: Texts) -> list[str]:
    return _code(phones.url, texts("phones.invite"))


def listing(phones: Phones, texts: Texts) -> list[str]:
    lines = [f"{seat.name}: {describe.phone(seat, texts)}" for seat in phones.seats]
    lines += [texts("phones.plain.others", addresses=phones.other_hosts)] * bool(phones.other_hosts)
    return [*lines, *invitation(phones, texts)]


def _code(url: str, caption: str) -> list[str]:
    has_colours = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    return [*(qr.coloured_rows(url) if has_colours else qr.rows(url)), f"{caption} {url}"]
