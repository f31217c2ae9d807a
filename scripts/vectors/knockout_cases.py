"""Records for the votes and ballots that concern a knocked-out member.

A knockout takes 45 shuffles, so all of them go on from the five rounds in `knockout.selbu`.
"""

from collections.abc import Iterator

from p2p_selbu.protocol.wire.messages import Seal
from scripts.vectors.cases import Case, refused, sound
from scripts.vectors.games import knocked_out
from scripts.vectors.signed_game import SignedGame


def _on_an_earlier_base(game: SignedGame, out: int) -> SignedGame:
    """Go on from an epoch before the fifth round, with a ballot by `out` on the base that knocked it out."""
    game, after = game.fork(), game.base
    other, first, *_ = sorted(after.members)
    fifth = max(n for n, run in enumerate(game.runs) if run.before.is_base)
    game.position = game.base = game.runs[fifth].before
    epoch = game.put_out(game.left(first)).base
    game.runs.insert(fifth, game.runs.pop())
    going = sorted(after.members - {other, first})
    ballots = {other: game.ballot(other, reasons := list(map(game.left, going)))}
    game.base = after
    ballots[out] = game.ballot(out, [game.left(first), *reasons])
    game.base = epoch
    return game.put_out(*reasons, ballots=[ballots[author] for author in sorted(ballots)])


def cases() -> Iterator[Case]:
    game = knocked_out()
    (out,), (*rest, last) = game.charter.everyone - game.base.members, sorted(game.base.members)
    yield sound(
        "knocked-out-has-no-vote", "A vote is carried without it.", game.fork().put_out(*game.voted(last))
    )
    voted = game.voted(last, by=sorted([*rest, out]))
    yield refused("knocked-out-votes", "It has voted too.", game.fork().put_out(*voted))
    left = game.left(last)
    ballots = [game.ballot(author, [left]) for author in sorted([*rest, out])]
    yield refused(
        "knocked-out-signs", "It has signed a ballot too.", game.fork().put_out(left, ballots=ballots)
    )
    about = "It is the only one in `out`. It is then gone, and the epoch's hash tells of no seat."
    yield sound("knocked-out-is-put-out", about, game.fork().put_out(game.left(out)))
    about = "Its ballot has the base after its knockout, and the epoch a later one in which it is still in."
    yield refused("ballot-author-out", about, _on_an_earlier_base(game, out))

    dealing = game.fork().play_step()
    dealing.put_out(dealing.cheated("out-of-turn", dealing.step(last, Seal())))
    yield sound("knocked-out-deck-key", "The next round's first shuffle is without its deck key.", dealing)

    voted = game.put_out(left).voted(*sorted([*rest[:3], out]))
    about = "Four vote against it and three others. That is a minority, so one of the four has walked."
    yield sound("knocked-out-makes-a-minority", about, game.fork().put_out(game.walked(rest[3], voted)))
    about = "The four go on. Only three go out, so nobody is disputed."
    yield sound("knocked-out-makes-no-dispute", about, game.put_out(*voted))
