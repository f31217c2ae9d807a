"""A game that is signed message by message with every member's secrets, and written as a record.

No peer takes part, so a vector does not depend on when a peer chooses to sign. Ballots are not checked
and the record is not written by the program: the caller says who goes out and why, and the tests
compare that with what the program finds. The same code can therefore make a record that is not sound.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from p2p_selbu.crypto.hashing import digest
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.game import engine
from p2p_selbu.game.evening import Club, GameName
from p2p_selbu.game.events import GameEvent, Out, Why
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.story import retold
from p2p_selbu.game.view import Move, View
from p2p_selbu.protocol import referee, steps
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.seat_signer import SeatSigner, bot_seed
from p2p_selbu.protocol.wire.charter import Charter, Player, vouch
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.protocol.wire.messages import (
    AsideBody,
    Ballot,
    Entry,
    Ground,
    Leave,
    Muster,
    Step,
    StepBody,
    Vote,
)
from p2p_selbu.protocol.wire.request import Request, sign_request

STARTED = 1_800_000_000
SEEDS = tuple(bytes((32 * member + at) % 255 for at in range(32)) for member in range(9))
_NAMES = ("Kari", "Ola", "Bjørn", "Åse", "Per", "Liv", "Nils", "Siri", "Tor")
SECRET = b"\x5e" * 32  # of the one laptop that all the lasting keys follow from
TONIGHT = (GameName(b"\xa1" * 32, b"\xa2" * 32), GameName(b"\xb1" * 32, b"\xb2" * 32))
CLUB = Club(bytes(range(16)), "Torsdagsklubben")

Part = tuple[bytes, bytes]  # of a record: its kind and its contents


@dataclass(frozen=True)
class Run:
    """The entries that close one position, and what they lead to. A table's successor takes none."""

    before: Position
    entries: Sequence[Entry]
    after: Position
    events: Sequence[GameEvent]
    secrets: Sequence[SeatSigner]  # by member


@dataclass(frozen=True)
class Reason:
    """A ground, and what the epoch's hash says of it."""

    ground: Ground
    why: Why
    offence: str | None = None


def by_seat(view: View) -> Move:
    """Choose a move by the seat's number: seat `s` takes the `s`-th legal move, counting round."""
    assert view.ask and view.seat is not None
    return view.ask.legal[view.seat % len(view.ask.legal)]


def lasting_seed(person: int) -> bytes:
    return digest("lasting-key", SECRET, b"person", _NAMES[person].casefold().encode())


def vouched(person: int, signer: int | None = None) -> dict[str, Any]:
    """Give a lasting key and its proof as fields, for the person with this place in `SEEDS`.

    The key is their own, or else that of `signer`.
    """
    player, proof = vouch(lasting_seed(person if signer is None else signer), Signer(SEEDS[person]).public)
    return {"player": player, "proof": proof}


class SignedGame:
    def __init__(
        self,
        members: int,
        rules: HouseRules | None = None,
        *,
        owners: Mapping[int, int] | None = None,
        seeds: Sequence[bytes] = SEEDS,
        choose: Callable[[View], Move] = by_seat,
        version: int = 1,
        names: Sequence[str] = _NAMES,
        appended: Mapping[int, Mapping[str, Any]] | None = None,
        tonight: Iterable[GameName] = (),
        club: Club | None = None,
    ) -> None:
        """Make the charter and every member's secrets.

        `owners` gives the owner of each member that is a bot, and `appended` any appended fields by member.
        """
        owners, appended = owners or {}, appended or {}
        self.seeds = [bot_seed(seeds[owners[m]], m) if m in owners else seeds[m] for m in range(members)]
        roster = tuple(
            Player(
                Signer(seed).public,
                names[m],
                owners.get(m),
                "easy" if m in owners else None,
                **appended.get(m, {}),
            )
            for m, seed in enumerate(self.seeds)
        )
        self.charter = Charter.of(
            version, rules or HouseRules(rounds="up-down", max_cards=1), roster, STARTED, tonight, club
        )
        self.secrets = [SeatSigner(seed, member) for member, seed in enumerate(self.seeds)]
        self.position = self.base = Position.first(self.charter)
        self.runs: list[Run] = []
        self.exhibits: dict[bytes, Entry] = {}
        self._signed: dict[bytes, Entry] = {}
        self._choose = choose
        self._people = {Signer(seed).public: seed for seed in self.seeds}
        self._earlier_tables: list[Part] = []
        self._first_run = 0
        self.late_seeds: list[bytes] = []

    def fork(self) -> "SignedGame":
        """Copy the game, so that it can go on in two ways. Each may cite what the other has signed."""
        other = copy(self)
        vars(other).update({name: copy(v) for name, v in vars(self).items() if isinstance(v, list | dict)})
        other._signed = self._signed
        return other

    def owed(self, member: int) -> StepBody:
        secrets, position = self.secrets[member], self.position
        return secrets.routine(position) or secrets.chosen(position, self._choose(secrets.view(position)))

    def step(self, member: int, body: StepBody) -> Entry:
        return self.keep(self.secrets[member].sign_step(self.position, body))

    def aside(self, member: int, body: AsideBody) -> Entry:
        return self.keep(self.secrets[member].sign_aside(self.position.table_id, body))

    def keep(self, entry: Entry) -> Entry:
        """Let ballots cite this entry."""
        return self._signed.setdefault(entry.id, entry)

    def play(self, phase: str = "over", *, sealed: int = 0) -> "SignedGame":
        """Play by the rules until this phase comes with this many rounds sealed."""
        while self.position.phase != phase or self.position.sealed < sealed:
            self.play_step()
        return self

    def play_step(self) -> "SignedGame":
        self.close([self.step(member, self.owed(member)) for member in self.position.owing])
        return self

    def close(self, entries: Sequence[Entry], said: Mapping[int, referee.Said] | None = None) -> None:
        """Close the open step. `said` stands in for the checks on its messages."""
        said = said or {
            each.member: referee.judge(self.position, each.message)
            for each in entries
            if isinstance(each.message, Step)
        }
        self._add(self.position, entries, *steps.close(self.position, [each.id for each in entries], said))

    def request(self, person: int, name: str = "", number: int = 1, **appended: Any) -> bytes:
        """Sign a request for a seat by the person with this place in `SEEDS`, whether new or coming back."""
        signer = Signer(seed := SEEDS[person])
        if signer.public not in self._people:
            self._people[signer.public] = seed
            self.late_seeds.append(seed)
        request = Request(self.position.table_id, signer.public, name or _NAMES[person], number, **appended)
        return sign_request(signer, request)

    def muster(self, usual: Muster | None = None, by: Mapping[int, Muster] | None = None) -> "SignedGame":
        """Close the open muster. The members in `by` say their own, and the rest the `usual`."""
        self.close([self.step(m, (by or {}).get(m, usual or Muster())) for m in self.position.owing])
        return self

    def move_on(self) -> "SignedGame":
        """Seal a muster that has changed the roster, and go on to the successor."""
        self._earlier_tables = self.play().parts[1:]
        self._add(self.position, (), *steps.successor(self.position))
        self._first_run, self.exhibits, roster = len(self.runs), {}, self.position.charter.roster
        self.secrets += [self.secrets[0]] * (len(roster) - len(self.secrets))
        for member in self.position.members:
            seed = self._people[roster[self.position.charter.person(member)].key]
            own = seed if roster[member].owner is None else bot_seed(seed, member)
            self.secrets[member] = SeatSigner(own, member, Signer(self._people[roster[member].key]))
        return self

    def left(self, member: int) -> Reason:
        return Reason(Ground(member, "left", (self.aside(member, Leave()).id,)), "left")

    def cheated(self, offence: str, *evidence: Entry) -> Reason:
        ids = tuple(entry.id for entry in evidence)
        return Reason(Ground(evidence[0].member, "cheated", ids), "cheated", offence)

    def voted(self, *without: int, gone: Iterable[int] = (), by: Iterable[int] = ()) -> list[Reason]:
        """Sign votes against these members, by the electorate or by `by`, and give a reason for each."""
        all_gone = self.base.gone.union(gone)
        vote = Vote(self.base.hash, self.position.hash, tuple(sorted(all_gone)), without)
        voters = by or sorted(self.base.members.difference(all_gone, without))
        ids = tuple(self.aside(voter, vote).id for voter in voters)
        return [Reason(Ground(member, "voted", ids), "voted") for member in without]

    def walked(self, member: int, voted: Sequence[Reason]) -> Reason:
        """Have the member sign a ballot on these votes, and give the reason that holds it against them."""
        ids = self.ballot(member, voted).id, *voted[0].ground.exhibits
        return Reason(Ground(member, "walked", ids), "left")

    def ballot(self, author: int, reasons: Sequence[Reason], backing: Sequence[Entry] = ()) -> Entry:
        grounds = tuple(sorted((reason.ground for reason in reasons), key=lambda ground: ground.member))
        out = tuple(sorted(self.base.gone.union(ground.member for ground in grounds)))
        return self.aside(author, Ballot(self.base.hash, out, grounds, tuple(sorted(b.id for b in backing))))

    def put_out(
        self,
        *reasons: Reason,
        ballots: Sequence[Entry] = (),
        disputed: Iterable[int] = (),
        out: Iterable[int] = (),
    ) -> "SignedGame":
        """Start an epoch. Without `ballots`, each who remains signs one and backs it with those before."""
        base, ballots = self.base, list(ballots)
        out = frozenset(out) or base.gone.union(reason.ground.member for reason in reasons)
        for author in () if ballots else sorted(base.members - out):
            ballots.append(self.ballot(author, reasons, ballots))
        for entry in ballots:
            ballot = entry.aside
            assert isinstance(ballot, Ballot)
            cited = (*ballot.backing, *(id_ for ground in ballot.grounds for id_ in ground.exhibits))
            self.exhibits.update((id_, self._signed[id_]) for id_ in cited)
        going = (each for each in reasons if each.ground.member in base.members)
        outs = [Out(base.seat(each.ground.member), each.why, each.offence) for each in going]
        self._add(
            base,
            ballots,
            *steps.new_epoch(base, out, sorted(outs, key=lambda each: each.seat), frozenset(disputed)),
        )
        return self

    def drop_open_round(self) -> None:
        """Leave the open round out of the record, as when no evidence rests on it."""
        while self.runs[-1].after is not self.base:
            self.runs.pop()

    @property
    def line(self) -> list[Run]:
        """The runs that lead to the present position."""
        line, position = [], self.position
        for run in reversed(self.runs):
            if run.after is position:
                line.append(run)
                position = run.before
        return line[::-1]

    @property
    def events(self) -> list[GameEvent]:
        game = self.position.seated_game
        return [*(retold(event, game) for run in self.line for event in run.events), *engine.finish(game)]

    @property
    def parts(self) -> list[Part]:
        parts = [(b"C", pack(self.charter)), *self._earlier_tables]
        parts += [(b"X", entry.blob) for entry in self.exhibits.values()]
        for run in self.runs[self._first_run :]:
            parts += [*((b"M", entry.blob) for entry in run.entries), (b".", b"")]
        return [*parts, (b"H", self.position.hash)]

    def _add(
        self, before: Position, entries: Sequence[Entry], after: Position, events: Sequence[GameEvent]
    ) -> None:
        self.runs.append(Run(before, entries, after, events, tuple(self.secrets)))
        self.position = after
        if after.is_base:
            self.base = after


def record(parts: Iterable[Part], version: int = 1) -> bytes:
    return (
        b"SELBU-RECORD\n"
        + version.to_bytes(2)
        + b"".join(kind + len(body).to_bytes(4) + body for kind, body in parts)
    )
