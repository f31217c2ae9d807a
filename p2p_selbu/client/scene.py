"""The table as it looks at one moment."""

from dataclasses import dataclass, replace

from p2p_selbu.client.notices import Notice
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.events import Bids, Call, Charged, Deal, Out, Play, Score, Seat, Seated, Start, Trick
from p2p_selbu.game.round import Round, Taken
from p2p_selbu.game.state import Game
from p2p_selbu.game.view import Ask, View


@dataclass(frozen=True, slots=True)
class Scene:
    """The client's state, and what stays on view for a while after the game has gone past it."""

    state: ClientState
    round: Round | None = None  # the open round, or the one just scored
    finished: Taken | None = None  # a trick that still lies on the table
    score: Score | None = None  # until the next deal
    calls: tuple[Call, ...] = ()  # what the finished trick or the score caused
    changes: tuple[Out | Charged | Seated, ...] = ()  # who came and went since the last deal
    count: int = 0  # how far "én, to, tre!" has come

    @property
    def view(self) -> View:
        """The game as the viewer sees it. There is one only once the game has started."""
        assert self.state.view is not None
        return self.state.view

    @property
    def game(self) -> Game:
        return self.view.game

    @property
    def seat(self) -> Seat | None:
        return self.view.seat

    @property
    def shows_code(self) -> bool:
        """Whether the table code is on view, by itself, as it is until the first hand."""
        return bool(self.state.table_code) and not (self.round or self.changes or self.game.sheet)

    @property
    def owing(self) -> tuple[Seat, ...]:
        """The seats that must move next: all who have yet to bid in secret, or the one whose turn it is."""
        round_ = self.game.round
        if round_ is None:
            return ()
        if round_.bidder is not None:
            return (round_.bidder,)
        if not round_.bids:
            return tuple(seat for seat in round_.order if seat not in round_.committed)
        return tuple(seat for seat in (round_.adjuster, round_.turn) if seat is not None)

    def has_turn(self, seat: Seat) -> bool:
        """Whether the seat is next to move. None is while all bid at once, or a finished trick shows."""
        round_ = self.game.round
        return bool(round_ and not self.finished and seat in (round_.bidder, round_.adjuster, round_.turn))

    def after(self, notice: Notice) -> "Scene":
        state = self.state.after(notice)
        round_ = state.view.game.round if state.view else None
        scene = replace(self, state=state, round=round_ or self.round)
        match notice:
            case Start() | Deal():
                return Scene(state, round_)
            case Out() if self.score:
                return replace(scene, changes=(*self.changes, notice))
            case Out() | Charged() | Seated():
                return Scene(state, changes=(*self.changes, notice))
            case Bids():
                return replace(scene, count=0)
            case Play() | Ask():
                return replace(scene, finished=None, calls=())
            case Trick():
                return replace(scene, finished=state.last_trick)
            case Score():
                return replace(scene, finished=None, calls=(), score=notice)
            case Call():
                return replace(scene, calls=(*self.calls, notice))
        return scene
