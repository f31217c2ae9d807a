"""Measures a laptop that runs seats for phones. The pages are HTTP clients, so no drawing is timed."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from scripts.bench.figure import Figure, percentile, ratio
from scripts.bench.games import play_rounds
from scripts.bench.screen import END_KEY, terminal
from scripts.bench.seats import LOOPBACK, Seat, SeatProcesses, peak_megabytes, seat_processes
from tests.phones.phone import PAGE, Phone

_DEALS = "--max-cards", 3, "--rounds", "down-up"
_CARDS = "--max-cards", 4, "--rounds", "down-up", "--opp-ned", "off"
_SETTLE_SECONDS = 0.3


def waits() -> Iterator[Figure]:
    with seat_processes() as table:
        table.gather(6, *_DEALS)
        among_processes = _deal_seconds(table)
    with seat_processes() as table, ExitStack() as stack:
        _gather(table, stack, 5, *_DEALS)
        yield ratio(
            "a deal, one laptop and five phones against six processes",
            _deal_seconds(table),
            among_processes,
            1,
        )
    with seat_processes() as table:
        table.gather(6, *_CARDS)
        on_lines = percentile(play_rounds(table, 1).cards, 0.95)
    with seat_processes() as table, ExitStack() as stack:
        on_pages = _card_seconds(table, _gather(table, stack, 5, *_CARDS))
    yield Figure("a tapped card on all five pages, 95th percentile", 1000 * percentile(on_pages, 0.95), "ms")
    yield Figure(
        "  more than on six processes' JSON lines", 1000 * (percentile(on_pages, 0.95) - on_lines), "ms", 100
    )
    with seat_processes() as table, ExitStack() as stack:
        phones = _gather(table, stack, 9, "--max-cards", 1)
        yield Figure("a deal, one laptop and nine phones", 1000 * _deal_seconds(table), "ms")
        for phone in phones:
            phone.sees("end")
    yield Figure("the page's files", sum(path.stat().st_size for path in PAGE.iterdir()) / 1000, "kB", 150)


def memory() -> Iterator[Figure]:
    words = "host", "--phones", "--players", 6, "--bot", "normal", *LOOPBACK
    with seat_processes() as table, terminal(table.home, *words) as screen, ExitStack() as stack:
        url = screen.wait_for(rb"http://127\.0\.0\.1:\d+/\w+/")[0].decode()
        phones = _scan(url, stack, 5)
        while not all(phone.moves for phone in phones):
            screen.drain(0.1)
        for phone in phones:
            phone.tap("Menu", "Let a bot play for me", "Let a bot play for me")
        screen.wait_for(rb"[Rr]ematch", pressing=END_KEY)
        peak = peak_megabytes(screen.pid)
    yield Figure("peak memory in a full game with the full screen and five phones", peak, "MB", 220)


def _scan(url: str, stack: ExitStack, count: int) -> list[Phone]:
    phones = [Phone(url, f"Phone {number}") for number in range(count)]
    for phone in phones:
        stack.callback(phone.lock)
    return phones


def _gather(table: SeatProcesses, stack: ExitStack, count: int, *rules: object) -> list[Phone]:
    laptop = table.start("host", "--phones", "--players", count + 1, *LOOPBACK, *rules)
    table.until(lambda: laptop.seen("phones"))
    return _scan(laptop.seen("phones")[0]["url"], stack, count)


def _deal_seconds(table: SeatProcesses) -> float:
    """Let bots play the game, and give the host's median time from a score to the next hand."""
    host = table.seats[0]
    table.all_see("deal", 1)
    for seat in table.seats:
        seat.write(auto=True)
    for phone in host.seen("phones")[-1]["seats"] if host.seen("phones") else ():
        host.write(phones="auto", name=phone["name"])
    table.all_see("end", 1)
    return median(
        deal["at"] - score["at"]
        for score, deal in zip(host.seen("score"), host.seen("deal")[1:], strict=False)
    )


def _card_seconds(table: SeatProcesses, phones: list[Phone]) -> list[float]:
    """Play one round, and time each card from its tap until the last page has it on the table."""
    laptop, seconds = table.seats[0], []
    shown: dict[tuple[str, str], float] = {}

    def note(phone: Phone, view: dict) -> None:
        for place in view.get("table", {}).get("seats", ()):
            shown.setdefault((phone.name, place.get("card", {}).get("value")), time.perf_counter())

    def wait(is_so: Callable[[], object]) -> None:
        while not is_so():
            table.read(0.01)

    table.bid()
    for phone in phones:
        phone.on_view = partial(note, phone)
        phone.move()
    wait(lambda: laptop.seen("bids"))
    for _ in range(len(laptop.hand) * (len(phones) + 1)):
        wait(lambda: laptop.ask or any(phone.moves for phone in phones))
        player = next((phone for phone in phones if phone.moves), None)
        time.sleep(_SETTLE_SECONDS)  # the other pages may still be in the last trick's pause
        tapped = time.perf_counter()
        card = player.move() if player else _play(laptop)
        wait(lambda card=card: all((phone.name, card) in shown for phone in phones))
        seconds += [max(shown[phone.name, card] for phone in phones) - tapped] if player else []
    return seconds


def _play(seat: Seat) -> str:
    card = seat.ask["legal"][0]
    seat.send(card=card)
    return card
