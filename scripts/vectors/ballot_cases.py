"""Records for the checks on votes and ballots, and for the rules of an epoch."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.position import Position
from p2p_selbu.protocol.record import write_record
from p2p_selbu.protocol.tree import Tree
from p2p_selbu.protocol.wire.messages import Adjust, Ballot, Entry, Ground, Leave, Muster, Seal, Vote
from scripts.vectors.cases import Case, first_that, refused, seated, sound
from scripts.vectors.signed_game import Reason, SignedGame
from tests.reader.record import parts_of


def _reason(member: int, kind: Any, *exhibits: Entry, offence: str | None = None) -> Reason:
    why: Any = {"walked": "left", "bot": "left"}.get(kind, kind)
    return Reason(Ground(member, kind, tuple(each.id for each in exhibits)), why, offence)


def _vote(game: SignedGame, voter: int, *without: int, **changes: Any) -> Entry:
    return game.aside(voter, replace(Vote(game.base.hash, None, (), without), **changes))


def _ballot(game: SignedGame, author: int, reasons: Sequence[Reason], **changes: Any) -> Entry:
    return game.aside(author, replace(game.ballot(author, reasons).aside, **changes))


def _ballots() -> Iterator[Case]:
    game = seated(2, 2).muster()
    game.base = game.position
    yield refused("ballot-no-base", "A ballot starts from the position after a muster.", game)
    game = seated(3, 2).muster(by={2: Muster("retire")}).play()
    game.put_out(game.left(1), game.left(2)).muster()
    yield refused("ballot-after-the-end", "A ballot starts from an `over`.", game)

    game = seated(3)
    left = [game.left(1), game.left(2)]
    for name, about, changes in (
        ("members-not-rising", "`out` does not rise.", {"out": (2, 1)}),
        ("members-repeated", "`out` has a member twice.", {"out": (1, 2, 2)}),
        (
            "grounds-order",
            "The grounds are not in member order.",
            {"grounds": (left[1].ground, left[0].ground)},
        ),
        ("backing-no-ballot", "`backing` has a leave.", {"backing": left[0].ground.exhibits}),
    ):
        yield refused(name, about, game.fork().put_out(*left, ballots=[_ballot(game, 0, left, **changes)]))
    yield refused("ballot-nobody-new", "The ballots put nobody out.", game.fork().put_out())
    both = [game.ballot(author, left[1:]) for author in (1, 0)]
    yield refused(
        "ballots-order", "The ballots are not in member order.", game.fork().put_out(left[1], ballots=both)
    )
    differing = [game.ballot(0, left[1:]), game.ballot(1, [game.left(0), left[1]])]
    yield refused(
        "ballots-differ", "One ballot has another `out`.", game.fork().put_out(left[1], ballots=differing)
    )
    game.put_out(left[1])
    ballot = _ballot(game, 0, left[:1], out=(1,))
    yield refused(
        "ballot-forgets-gone",
        "`out` lacks one who is gone.",
        game.put_out(left[0], ballots=[ballot], out=[1]),
    )

    game = seated(3)
    left = [game.left(2)]
    ballots = [game.ballot(0, left), _ballot(game, 1, left, grounds=())]
    yield refused(
        "ballot-lacks-ground", "One ballot has no ground.", game.fork().put_out(*left, ballots=ballots)
    )
    game.put_out(*left, ballots=[ballots[0], game.ballot(1, [_reason(2, "bot")])])
    yield refused("grounds-never-settled", "One ballot has a `bot` ground for a person.", game)


def _grounds() -> Iterator[Case]:
    game = seated()
    kari, ola = ([run.entries[member] for run in game.runs] for member in (0, 1))
    seal, adjust, leave = game.step(1, Seal()), game.step(1, Adjust(0)), game.aside(1, Leave())
    votes = _vote(game, 1, 0), _vote(game, 1, 1)
    ballots = [game.aside(1, Ballot(bytes(32), (member,), (), ())) for member in (0, 1)]
    others = game.step(0, Seal())
    for name, about, kind, exhibits, offence in (
        ("evidence-of-another", "The evidence is another member's.", "cheated", [others], "out-of-turn"),
        (
            "two-messages-two-members",
            "The two messages are of two members.",
            "cheated",
            [ola[1], kari[1]],
            "two-messages",
        ),
        ("two-messages-two-positions", "The two messages differ in `prev`.", "cheated", ola, "two-messages"),
        (
            "evidence-of-three",
            "The evidence is three messages.",
            "cheated",
            [seal, adjust, seal],
            "two-messages",
        ),
        ("two-votes", "Two votes stand for two ballots.", "cheated", votes, "two-ballots"),
        ("two-ballots-two-outs", "The two ballots differ in `out`.", "cheated", ballots, "two-ballots"),
        ("left-no-leave", "A vote stands for a leave.", "left", votes[:1], None),
        ("left-by-another", "The leave is another member's.", "left", [game.aside(0, Leave())], None),
        ("left-spare-exhibit", "The leave is cited twice.", "left", [leave, leave], None),
        ("no-exhibit", "A `voted` ground cites nothing.", "voted", [], None),
    ):
        yield refused(name, about, game.fork().put_out(_reason(1, kind, *exhibits, offence=offence)))

    game = seated(3, owners={2: 1})
    reasons = game.left(1), _reason(2, "bot", game.aside(2, Leave()))
    yield refused("bot-with-exhibit", "A `bot` ground has an exhibit.", game.put_out(*reasons))

    game = seated(3)
    voted = game.voted(0, 1)
    vote, ballot = _vote(game, 2, 0, 1, stalled=game.position.hash), game.ballot(2, voted)
    for name, about, member, exhibits in (
        ("walked-by-another", "The ballot of a `walked` ground is another member's.", 1, [ballot, vote]),
        ("walked-other-votes", "That ballot does not cite these votes.", 2, [ballot, _vote(game, 2, 0, 1)]),
    ):
        yield refused(name, about, game.fork().put_out(_reason(member, "walked", *exhibits)))


def _votes() -> Iterator[Case]:
    def on(game: SignedGame, member: int, *votes: Entry, more: Sequence[Reason] = ()) -> SignedGame:
        return game.fork().put_out(_reason(member, "voted", *votes), *more)

    game = seated(3)
    kari, ola = _vote(game, 0, 2), _vote(game, 1, 2)
    yield refused(
        "votes-differ",
        "Two votes differ in `stalled`.",
        on(game, 2, kari, _vote(game, 1, 2, stalled=bytes(32))),
    )
    yield refused("votes-order", "The votes are not in member order.", on(game, 2, ola, kari))
    yield refused(
        "vote-against-another", "The vote is against another.", on(game, 1, kari, ola, more=[game.left(2)])
    )
    early = [_vote(game, voter, 2, base=game.runs[0].after.hash) for voter in (0, 1)]
    yield refused("vote-no-base", "A vote starts from the position before the lot.", on(game, 2, *early))
    game.put_out(game.left(2))
    yield refused(
        "vote-forgets-gone", "A vote's `gone` lacks one who is gone.", on(game, 1, _vote(game, 0, 1))
    )
    yield refused(
        "vote-against-gone", "`without` has one of `gone`.", on(game, 1, _vote(game, 0, 1, 2, gone=(2,)))
    )

    game = seated(5)
    yield refused(
        "vote-partly-used", "`out` lacks one of `without`.", game.fork().put_out(game.voted(3, 4)[0])
    )
    votes = [_vote(game, voter, 4, 5) for voter in range(4)]
    reasons = [_reason(member, "voted", *votes) for member in (4, 5)]
    ballots = [game.ballot(author, reasons) for author in range(4)]
    game.put_out(reasons[0], ballots=ballots, out=[4, 5])
    yield refused("members-off-roster", "Member 5 of five is voted out.", game)


def _epochs() -> Iterator[Case]:
    def split(game: SignedGame, first: list[Reason], second: list[Reason], heavier: int) -> SignedGame:
        ballots = [game.ballot(0, first), game.ballot(1, second)]
        return game.fork().put_out(*(first, second)[heavier], ballots=ballots)

    game = seated(3)
    early, late = (
        game.cheated("malformed", game.step(2, Adjust(-1))),
        game.cheated("out-of-turn", game.step(2, Seal())),
    )
    yield sound(
        "later-offence", "Of two offences, the later in ASCII order counts.", split(game, [early], [late], 1)
    )
    yield sound("later-offence-first", "So it does if it comes first.", split(game, [late], [early], 0))
    game = seated(4, 2)
    left = [game.left(2), game.left(3)]
    about = "`left` outweighs `voted`, and one ballot's firm grounds leave nobody disputed."
    yield sound("left-outweighs-voted", about, split(game, game.voted(2, 3), left, 1))

    game = seated(2, 2)
    yield sound(
        "walked-is-disputable",
        "One of two has walked, and is disputed.",
        game.put_out(game.walked(1, game.voted(0)), disputed=[1]),
    )
    game = seated(3, 2, owners={1: 2})
    reasons = Reason(Ground(1, "bot", ()), "voted"), game.voted(1, 2)[1]
    about = "A bot's ground waits for its owner's, and is `voted` and disputable as that is."
    yield sound("bot-follows-owner", about, game.put_out(*reasons, disputed=[1, 2]))
    game = seated(6, 2)
    everyone = [2, 3, 4, 5]
    game.put_out(*game.voted(2, gone=[3, 4, 5]), *game.voted(3, 4, 5), disputed=everyone)
    game.put_out(game.left(1), disputed=everyone)
    yield sound("majority-of-a-minority", "A majority of those whom a minority has kept is disputable.", game)
    game = seated(4, 2, owners={2: 1, 3: 1})
    game.put_out(*game.voted(0), disputed=[0]).put_out(game.left(2), game.left(3), disputed=[0])
    yield sound("minority-counts-people", "One person and two bots are no majority against one person.", game)
    game = seated(4, 2, owners={3: 2})
    voted = game.voted(2, 3)
    about = "Two people vote out a person and a bot. That is a majority, so neither has walked."
    yield refused("bots-make-no-minority", about, game.fork().put_out(game.walked(0, voted)))
    about = "Two people remain when one person and a bot go out on disputable grounds."
    reasons = game.walked(2, game.voted(0, 1)), _reason(3, "bot")
    yield sound("bots-make-no-dispute", about, game.put_out(*reasons))

    for name, about, wish in (
        ("disputed-comes-back", "A disputed member is in at a later table's end, and is cleared.", "stay"),
        (
            "disputed-stays",
            "The table at which he is back is over as it is founded, so he is not cleared.",
            "retire",
        ),
    ):
        game = seated(2, 2)
        game.put_out(*game.voted(1), disputed=[1]).muster(Muster(stand_ins=(1,))).move_on()
        game.put_out(game.left(1)).muster(Muster(wish, requests=(game.request(1),))).move_on()
        yield sound(name, about, game.put_out(game.left(0)) if wish == "stay" else game)


def _from_bases(game: SignedGame, earlier: Position, later: Position) -> SignedGame:
    """Put out Bjørn and Åse by Kari's ballot on one base and Ola's on a later one."""
    game, ballots = game.fork(), []
    for author, game.base in enumerate((earlier, later)):
        ballots.append(
            game.ballot(author, reasons := [game.left(m) for m in (2, 3) if m not in game.base.gone])
        )
    return game.put_out(*reasons, ballots=ballots)


def _branched(name: str, about: str, game: SignedGame) -> Case:
    """Make a sound record of a game whose runs branch. The program picks the runs and puts them in order."""
    case = sound(name, about, game)
    tree = Tree(game.charter, game.exhibits.get)
    *_, final = (tree.close(run.entries) for run in game.runs)
    return case._replace(parts=parts_of(write_record(tree, final).removeprefix(case.head)))


def _branches(number: int) -> SignedGame:
    """Åse goes out in two epochs before the first round and in one after. The first goes on for a round."""
    game = seated(4, rules=HouseRules(rounds="up-down", max_cards=2, trump="none", turn_seconds=number))
    start = game.base
    for before, reason, after in (0, game.left(3), 1), (0, *game.voted(3), 0), (1, game.left(3), 1):
        game.position = game.base = start
        game.play("shuffle", sealed=before).put_out(reason).play("shuffle", sealed=after)
    return game


def _bases(game: SignedGame) -> list[Position]:
    return [run.after for run in game.runs if run.after.is_base]


def _latest_bases() -> Iterator[Case]:
    def hashes_mislead(game: SignedGame) -> bool:
        _, left, left_and_sealed, voted, _, after_round = _bases(game)
        return max(left.hash, voted.hash) > after_round.hash > left_and_sealed.hash

    game = first_that(hashes_mislead, _branches)
    start, left, left_and_sealed, voted, sealed, after_round = _bases(game)
    lower, higher = sorted((left, voted), key=lambda base: base.hash)
    for name, about, earlier, later in (
        ("latest-base-gone", "An epoch is later than a seal with fewer gone.", sealed, left),
        (
            "latest-base-seals",
            "With as many gone, more seals in the epoch are later.",
            after_round,
            left_and_sealed,
        ),
        ("latest-base-rounds", "With those equal, more rounds are later.", higher, after_round),
        ("latest-base-hash", "With all else equal, the greater hash is later.", lower, higher),
    ):
        yield _branched(name, about, _from_bases(game, earlier, later))
    trial = game.fork()
    trial.position = trial.base = sealed
    votes = trial.voted(2)
    trial.base = start
    trial.put_out(*votes)
    yield _branched(
        "base-of-the-votes", "A record holds the base of a ballot's votes, off the game's line.", trial
    )


def cases() -> Iterator[Case]:
    for group in _ballots, _grounds, _votes, _epochs, _latest_bases:
        yield from group()
