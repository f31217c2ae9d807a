"""Words what a table on view is doing, for the full screen and for the phone's page."""

from collections.abc import Iterable

from p2p_selbu.client import choices
from p2p_selbu.client.commands import Drop, Finish, HandOver, Retire
from p2p_selbu.client.scene import Scene
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.events import Adjusted, Bids, Call, Charged, Deal, GameEvent, Out, Seat, Seated, Start
from p2p_selbu.game.round import Round
from p2p_selbu.game.standings import in_danger
from p2p_selbu.game.state import Game
from p2p_selbu.ui import describe
from p2p_selbu.ui.texts import Texts

COUNT = ("ÉN,", "TO,", "TRE!")  # the same in every language


def task(scene: Scene, round_: Round, texts: Texts) -> str:
    """Say which cards the viewer may play."""
    if round_.led is None:
        return texts("tui.prompt.lead")
    follows = any(card.suit == round_.led for card in scene.view.hand)
    return texts("tui.prompt.follow" if follows else "tui.prompt.void", suit=round_.led)


def own_score(scene: Scene, texts: Texts) -> str:
    """Say how the round that was just scored went for the viewer. Empty at any other time."""
    score, seat = scene.score, scene.seat
    if score is None or seat is None or score.bids[seat] is None:
        return ""
    how = "charged" if seat in score.charged else "made" if score.made(seat) else "missed"
    return texts(
        f"tui.prompt.{how}", bid=score.bids[seat], tricks=score.tricks[seat], points=score.points[seat]
    )


def others_turn(scene: Scene, texts: Texts) -> str:
    """Say who else must move next. Empty if nobody must, or while a finished trick is on view."""
    round_, others = scene.round, [scene.game.players[seat] for seat in scene.owing if seat != scene.seat]
    if round_ is None or not others or scene.finished:
        return ""
    if not round_.bids:
        return texts("tui.prompt.bidding", count=len(others), name=others[0])
    return texts("tui.prompt.playing" if round_.adjuster is None else "tui.prompt.adjusting", name=others[0])


def takes_trick(winner: Seat, scene: Scene, texts: Texts) -> str:
    return texts("draw.you-take" if winner == scene.seat else "draw.takes", name=scene.game.players[winner])


def onlooker(scene: Scene, texts: Texts) -> str:
    """Say why the viewer holds no seat."""
    if held := scene.state.held:
        return describe.seat_held(held, texts)
    if offer := scene.state.offer:
        return describe.offer(offer, texts)
    if own := next((knock for knock in scene.state.knocks if knock.is_ours), None):
        return describe.knock(own, scene.state, texts)
    is_out = scene.seat is not None and scene.game.why_out(scene.seat)
    return texts("tui.watching.out" if is_out else "tui.watching")


def seat_changes(scene: Scene, texts: Texts) -> str:
    """Say who has come and gone since the last deal. That a seat was out is no news once a bot has it."""
    news = (each for each in scene.changes if not isinstance(each, Out) or scene.game.why_out(each.seat))
    return " ".join(describe.seat_change(change, scene.game, texts, scene.seat) for change in news)


def voters(scene: Scene, seats: set[Seat], texts: Texts, *, stand_in: bool) -> str:
    """List those who have voted in this way on any of these seats."""
    votes = (vote for vote in scene.state.votes if vote.stand_in == stand_in and seats & set(vote.without))
    return describe.names((vote.seat for vote in votes), scene.game, texts, scene.seat)


def vote_intro(votes: Iterable[Drop], texts: Texts) -> str:
    return texts("tui.vote.intro.stand-in" if any(vote.stand_in for vote in votes) else "tui.vote.intro")


def vote_choice(vote: Drop, scene: Scene, texts: Texts) -> tuple[str, str]:
    """Give a vote's label in a menu, and who has voted so already."""
    label = texts(
        "tui.vote.stand-in" if vote.stand_in else "tui.vote.drop", name=scene.game.players[vote.seat]
    )
    names = voters(scene, {vote.seat}, texts, stand_in=vote.stand_in)
    return label, names and texts("tui.vote.by", names=names)


def knocks_heading(state: ClientState, texts: Texts) -> tuple[str, str]:
    """Give the title and the introduction of the menu that answers those who ask for a seat."""
    topic = "take-over" if all(each.take_over for each in state.knocks) else "tui.knock"
    return texts(f"{topic}.title"), texts(f"{topic}.intro")


def leave_label(state: ClientState, texts: Texts, otherwise: str) -> str:
    """Name the menu's row that leads to the ways of going, and to finishing early, where there are any."""
    can_finish = Finish(True) in choices.finish_answers(state)
    if choices.ways_to_go(state):
        return texts("finish.tui.or-go" if can_finish else "tui.menu.ways-to-leave")
    return texts("finish.tui.or-leave" if can_finish else otherwise)


def finish_choice(state: ClientState, texts: Texts) -> tuple[str, str]:
    """Give the label of finishing early among the ways to leave, and what it does."""
    key = "finish.propose" if state.other_people else "finish.alone"
    return texts("finish.yes" if state.finishing else key), texts(f"{key}.about")


def leaving_choice(command: HandOver | Retire, state: ClientState, texts: Texts) -> tuple[str, str]:
    """Give the label of a way to leave after this round, and what it does."""
    way, name = choices.way_of(command), command.to if isinstance(command, HandOver) else None
    about = "ends" if way == "retire" and choices.retiring_ends_game(state) else "about"
    return texts(f"tui.leave.{way}", name=name), texts(f"tui.leave.{way}.{about}", name=name)


def at_once_warning(state: ClientState, texts: Texts) -> str:
    """Say what leaving at once would cost, if anything."""
    warnings = [texts(f"tui.leave.{loss}", names=state.own_bots) for loss in choices.losses(state)]
    if warnings and state.view and state.lobby and state.lobby.old_release:
        warnings.append(texts("roster.old-release", names=state.lobby.old_release))
    return " ".join(filter(None, [*warnings, describe.warning("at-once", state, texts)]))


def cut_off(state: ClientState, texts: Texts) -> str:
    """Say that we reach nobody at the table."""
    return texts("absence.banner" if state.is_closed else "tui.alone")


def yet_to_vote(state: ClientState, texts: Texts) -> list[str]:
    """Say whom our vote waits for, if anybody."""
    if not (state.view and state.yet_to_vote):
        return []
    return [texts("tui.waiting.yet-to-vote", names=describe.names(state.yet_to_vote, state.view.game, texts))]


def awaited(scene: Scene, texts: Texts) -> str:
    """Say which of the others the table waits for, and who has voted to go on."""
    missing = scene.state.missing
    parts = [texts("describe.waiting", names=describe.names(missing, scene.game, texts))]
    parts += describe.awaited_phones(scene.state, texts) + yet_to_vote(scene.state, texts)
    for key, stand_in in ("tui.waiting.stand-in", True), ("tui.waiting.votes", False):
        if names := voters(scene, set(missing), texts, stand_in=stand_in):
            parts.append(texts(key, names=names))
    return " ".join(parts)


def seat_words(seat: Seat, scene: Scene, texts: Texts) -> list[str]:
    """List the words that stand by a seat, the most important first."""
    game, round_, own = scene.game, scene.round, scene.seat
    words = [texts("describe.you")] if seat == own else []
    words += [texts("draw.seat.bot-plays")] * (seat in scene.state.bot_playing)
    words += [texts("draw.seat.held")] * describe.is_held(game, seat)
    words += [texts("draw.seat.charged")] * (seat in (scene.score or game).charged)
    if any(title.term == "sjobaep" and title.seat == seat for title in game.titles):
        words.append("sjøbæp")
    if round_ and own is not None and own in round_.seats and not scene.state.is_tutorial:
        words += ["pos"] * (seat == round_.pos(own)) + ["anti-pos"] * (seat == round_.anti_pos(own))
    return words + ["bot"] * (seat not in game.people)


def news(event: GameEvent, scene: Scene, texts: Texts) -> str:
    """Give the line that a game's event gets among the chat, if any. `scene` is as the event left it."""
    game = scene.game
    match event:
        case Call():
            return describe.call(event, game, texts, scene.seat)
        case Out() | Charged() | Seated():
            return describe.seat_change(event, game, texts, scene.seat)
        case Start():
            return " ".join(describe.phone_seats(game, texts))
        case Adjusted():
            return describe.about(event.seat, "tui.adjusted", game, texts, scene.seat, bid=event.bid)
        case Bids() if game.round:
            return texts("tui.log.bids", round=game.round.number, balance=describe.balance(game.round, texts))
        case Deal() if danger := in_danger(game):
            return describe.danger(danger, game, texts, scene.seat)
    return ""


def end_title(game: Game, texts: Texts) -> str:
    return next(iter(describe.early(game, texts)), texts("draw.end.title", count=len(game.sheet)))


def winners(game: Game, own: Seat | None, texts: Texts) -> str:
    """Say who has won a finished game."""
    assert game.result is not None
    if not game.result.complete:
        return texts("describe.end.incomplete")
    seats = game.result.winners
    if seats == (own,):
        return texts("draw.end.you-win")
    names = describe.names(seats, game, texts, own)
    return texts(
        "draw.end.wins", count=len(seats), names=names[0].upper() + names[1:] if own in seats else names
    )


def titles_explained(game: Game, texts: Texts) -> list[str]:
    return [texts(f"talk.{term}") for term in dict.fromkeys(title.term for title in game.titles)]


def end_note(game: Game, seat: Seat, texts: Texts) -> str:
    """Say whether the seat won, went out, came late or is held by a bot, and give its titles."""
    words = [texts("draw.end.winner")] if game.result and seat in game.result.winners else []
    if out := game.why_out(seat):
        words.append(describe.why_out(out, texts))
    elif describe.is_held(game, seat):
        words.append(texts("draw.seat.held"))
    came = [
        each.round
        for each in game.seated
        if each.seat == seat and (each.how == "late" or each.changes_person)
    ]
    words += [texts("draw.end.from", round=number) for number in came[-1:] if not out]
    titles = (texts(f"draw.call.{title.term}") for title in game.titles if title.seat == seat)
    return ", ".join([*words, *(title.rstrip("!").lower() for title in titles)])
