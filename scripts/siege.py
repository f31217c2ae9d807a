"""Pester a real host on loopback while a seat rejoins, and print the host's peak memory. Linux only.

    python scripts/siege.py [--max-cards 10]

The host faces 200 idle connections, as many spectators who never read as it will take, and a
stream of garbage, floods and oversized frames, from the middle of the game to its end.
"""

import argparse
import re
import signal
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import trio

sys.path.insert(0, str(Path(__file__).parents[1]))

from p2p_selbu.errors import Problem
from p2p_selbu.peer.mesh import MAX_SPECTATORS
from p2p_selbu.protocol.wire.frames import Welcome
from tests.processes.party import Party, Player
from tests.processes.story import check_same_game
from tests.session import nuisance

BOT = ("--bot", "easy")
IDLE = 200
MAX_ROUNDS = 500  # of each kind of pestering
MAX_SECONDS = 600
LIMIT_MB = 100


def peak_mb(player: Player) -> float:
    status = Path(f"/proc/{player.process.pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1000


async def idle(address: str) -> None:
    """Hold an idle connection to the host, and open it again each time that the host closes it."""
    for _ in range(MAX_ROUNDS):
        with suppress(Problem):
            await nuisance.greet_until_cut_off(address, b"")
        await trio.sleep(4)


async def pester(address: str, table: str, cut_off: list[str]) -> None:
    for _ in range(MAX_ROUNDS):
        with suppress(Problem):
            for name, greeting in nuisance.BAD_GREETINGS.items():
                await nuisance.greet_until_cut_off(address, greeting())
                cut_off.append(name)
            for name, batch in nuisance.BAD_FRAMES.items():
                link, answer = await nuisance.watch(address, table)
                await nuisance.send_until_cut_off(link, batch())
                cut_off += [name] if answer == Welcome() else []
        await trio.sleep(0.1)


async def besiege(party: Party, max_cards: int) -> float:
    host = party.seat("Kari", "host", "--players", 2, "--max-cards", max_cards, *BOT)
    guest = party.seat("Ola", "join", host.address, *BOT)
    for round_ in range(1, max_cards + 1):
        guest.saw("score", round=round_)
    guest.stop(signal.SIGKILL)
    address, table, cut_off = host.address, host.saw("start")["table"], list[str]()
    print(f"peak memory before: {peak_mb(host):.0f} MB", flush=True)
    with trio.fail_after(MAX_SECONDS):
        async with trio.open_nursery() as nursery:
            for _ in range(MAX_SPECTATORS - 2):
                nursery.start_soon(nuisance.never_read, (await nuisance.watch(address, table))[0])
            for _ in range(IDLE):
                nursery.start_soon(idle, address)
            nursery.start_soon(pester, address, table, cut_off)
            guest = party.seat("Ola", "join", address, *BOT)
            for round_ in range(max_cards, 2 * max_cards + 1):
                await trio.to_thread.run_sync(partial(guest.saw, "score", round=round_))
            await trio.to_thread.run_sync(host.saw, "end")
            peak = peak_mb(host)
            nursery.cancel_scope.cancel()
    check_same_game(host.finish(), guest.finish())
    print(f"the seat rejoined and the game ended on one hash; {len(cut_off)} bad links were cut off")
    print(f"peak memory: {peak:.0f} MB")
    return peak


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--max-cards", type=int, default=10)
    with tempfile.TemporaryDirectory() as folder, Party(Path(folder)) as party:
        return int(trio.run(besiege, party, parser.parse_args().max_cards) > LIMIT_MB)


if __name__ == "__main__":
    sys.exit(main())
