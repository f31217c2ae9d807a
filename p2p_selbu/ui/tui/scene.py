"""The table as it looks at one moment. It lingers on what the game's state has already put away."""

from dataclasses import dataclass, replace

from p2p_selbu.game.events import Bids, Call, Deal, GameEvent, Out, Play, Score, Seat, Start, Trick
from p2p_selbu.game.round import Round, Taken
from p2p_selbu.game.state import Game
from p2p_selbu.game.view import View


@dataclass(frozen=True, slots=True)
class Scene:
    view: View
    round: Round | None = None  # the open round, or the one just scored
    finished: Taken | None = None  # a trick that still lies on the table
    last_trick: Taken | None = None
    score: Score | None = None  # until the next deal
    calls: tuple[Call, ...] = ()  # what the finished trick or the score caused
    gone: tuple[Out, ...] = ()  # who went out since the last deal
    count: int = 0  # how far "én, to, tre!" has come

    @classmethod
    def begin(cls, start: Start) -> "Scene":
        return cls(View.begin(start))

    @property
    def game(self) -> Game:
        return self.view.game

    @property
    def seat(self) -> Seat | None:
        return self.view.seat

    @property
    def is_playing(self) -> bool:
        return self.seat in self.game.seats

    @property
    def owing(self) -> tuple[Seat, ...]:
        """Whose turn it is: everyone who has not bid yet, or one seat."""
        round_ = self.game.round
        if round_ is None:
            return ()
        if not round_.bids:
            return tuple(seat for seat in round_.order if seat not in round_.committed)
        return tuple(seat for seat in (round_.adjuster, round_.turn) if seat is not None)

    def swept(self) -> "Scene":
        return replace(self, finished=None, calls=())

    def after(self, event: GameEvent) -> "Scene":
        view = self.view.after(event)
        round_ = view.game.round
        scene = replace(self, view=view, round=round_ or self.round)
        match event:
            case Start():
                return Scene(view)
            case Deal():
                return Scene(view, round_, last_trick=self.last_trick)
            case Out() if self.score is None:
                return Scene(view, last_trick=self.last_trick, gone=(*self.gone, event))
            case Out():
                return replace(scene, gone=(*self.gone, event))
            case Bids():
                return replace(scene, count=0)
            case Play():
                return scene.swept()
            case Trick() if round_ is not None:
                return replace(scene, finished=round_.taken[-1], last_trick=round_.taken[-1])
            case Score():
                return replace(scene.swept(), score=event)
            case Call():
                return replace(scene, calls=(*self.calls, event))
        return scene
