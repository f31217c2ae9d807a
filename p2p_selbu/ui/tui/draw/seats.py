"""One seat at the table: its plate, the word beside it, and what it has laid on the felt."""

from dataclasses import dataclass

from p2p_selbu.game.events import Seat
from p2p_selbu.game.round import Round
from p2p_selbu.ui.terminal.width import first_fitting, width
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Span
from p2p_selbu.ui.tui.draw.ink import Ink
from p2p_selbu.ui.tui.draw.layout import Place
from p2p_selbu.ui.tui.scene import Scene


@dataclass(frozen=True, slots=True)
class LiveDetails:
    """What a live table knows beside the scene."""

    shuffled: float | None = None  # from 0 to 1, while the next deal is under way
    seconds_left: int | None = None  # on the viewer's turn clock
    looking_back: bool = False  # the last trick is shown in place of the open one


def plate(canvas: Canvas, box: Box, seat: Seat, scene: Scene, texts: Texts) -> None:
    game, round_ = scene.game, scene.round
    out = game.why_out(seat)
    to_move = seat in scene.owing and bool(round_ and round_.bids) and scene.finished is None
    name = inks.CHOSEN if to_move else inks.QUIET.on(inks.PANEL) if out else inks.STRONG.on(inks.PLATE)
    canvas.fill(box, inks.TEXT.on(inks.PANEL))
    canvas.fill(box.row(0), name if canvas.colour or to_move else inks.TEXT)
    inner = box.inset(int(box.w >= len(texts("tui.seat.bid") + texts("tui.seat.won")) + 9))
    total = f"{game.totals[seat]}p"
    end = canvas.right(inner, (total, name if to_move or out else inks.GOLD))
    label = ("▸ " if to_move else "") + game.players[seat]
    canvas.left(Box(inner.x, box.y, end - inner.x - 1), (label, name))
    if not canvas.colour and not to_move:
        start = inner.x + width(label) + 1
        canvas.write(start, box.y, "─" * (end - start - 1), inks.FAINT)
    if out:
        canvas.left(
            inner.row(1), (texts(f"describe.end.{out.why}"), inks.BAD if out.why == "cheated" else inks.QUIET)
        )
    elif round_ and round_.bids:
        _progress(canvas, inner.row(1), seat, round_, texts)
    elif round_ and seat in round_.committed:
        canvas.left(inner.row(1), (texts("tui.seat.locked"), inks.GOOD))
    elif round_:
        canvas.left(inner.row(1), (texts("tui.seat.thinking"), inks.QUIET))


def tag(canvas: Canvas, place: Place, seat: Seat, scene: Scene, details: LiveDetails, texts: Texts) -> None:
    box, is_on_rail = place.tag, place.tag.x <= place.card.x < place.tag.right
    calls = [texts(f"tui.call.{call.term}") for call in scene.calls if call.seat == seat]
    if seat == scene.seat and details.seconds_left is not None:
        canvas.centre(box, clock(details.seconds_left, texts))
    elif seat in scene.state.waiting:
        canvas.centre(box, (f" {texts('tui.seat.awaited')} ", inks.ALARM))
    elif calls:
        made = any(call.term == "staa" and call.seat == seat for call in scene.calls)
        canvas.centre(box, (f" {' '.join(calls)} ", inks.CHEER if made else inks.ALARM))
    elif words := _standing_words(seat, scene, texts):
        wordings = (" · ".join(words[:count]) for count in range(len(words), 0, -1))
        canvas.centre(
            box,
            (f" {first_fitting(box.w - 1, *wordings)} "[: box.w], inks.INLAY if is_on_rail else inks.CHALK),
        )


def clock(seconds: int, texts: Texts) -> Span:
    return f" {texts('tui.seconds-left', seconds=seconds)} ", inks.ALARM if seconds <= 5 else inks.CHOSEN


def laid(canvas: Canvas, place: Place, seat: Seat, scene: Scene, details: LiveDetails, texts: Texts) -> None:
    round_ = scene.round
    if round_ and seat == round_.dealer:
        canvas.left(place.button, (f" {texts('tui.dealer-button')} ", inks.CHOSEN))
    finished = scene.state.last_trick if details.looking_back else scene.finished
    if finished:
        for play in finished.plays:
            if play.seat == seat:
                cards.card(canvas, place.card, play.card, "lit" if seat == finished.winner else "plain")
        if seat == finished.winner:
            _point_at(canvas, place.card, "▶◀", inks.GOLD)
    elif round_ is None or seat not in round_.seats:
        return
    elif scene.score:
        points = scene.score.points[seat]
        ink = inks.GOLD if scene.score.made(seat) else inks.CHALK
        cards.number(canvas, place.space, f"{points:+}" if points else "0", ink)
    elif not round_.bids:
        if seat in round_.committed:
            own = seat == scene.seat and scene.state.secret_bid is not None
            cards.back(canvas, place.card, str(scene.state.secret_bid) if own else "✓")
        else:
            _outline(canvas, place.card, "?")
    elif not round_.taken and not round_.trick:
        cards.bid(canvas, place.card, round_.bid(seat))
    elif own_play := next((play for play in round_.trick if play.seat == seat), None):
        cards.card(canvas, place.card, own_play.card)
        if own_play == round_.winning:
            _point_at(canvas, place.card, "›‹", inks.CHALK)
    elif seat == round_.turn:
        _outline(canvas, place.card, "")


def _progress(canvas: Canvas, box: Box, seat: Seat, round_: Round, texts: Texts) -> None:
    bid, tricks = round_.bid(seat), round_.tricks(seat)
    mark: Span = ("✗", inks.BAD) if round_.is_bust(seat) else ("✓" if bid == tricks else "", inks.GOOD)
    wordings = [
        [(texts("tui.seat.bid") + " ", inks.QUIET), (str(bid), inks.STRONG),
         (f" {texts('tui.seat.won')} ", inks.QUIET), (str(tricks), inks.STRONG)],
        [(texts("tui.seat.short", tricks=tricks, bid=bid), inks.STRONG)],
    ]  # fmt: skip
    long_enough = sum(width(text) for text, _ in wordings[0]) < box.w
    canvas.left(box, *wordings[0 if long_enough else 1])
    canvas.right(box, mark)


def _standing_words(seat: Seat, scene: Scene, texts: Texts) -> list[str]:
    game, round_, own = scene.game, scene.round, scene.seat
    words = [texts("describe.you")] if seat == own else []
    if any(title.term == "sjobaep" and title.seat == seat for title in game.titles):
        words.append("sjøbæp")
    if round_ and own is not None and own in round_.seats:
        words += ["pos"] * (seat == round_.pos(own)) + ["anti-pos"] * (seat == round_.anti_pos(own))
    return words + ["bot"] * (game.owners[seat] is not None)


def _point_at(canvas: Canvas, card: Box, arrows: str, ink: Ink) -> None:
    y = card.y + card.h // 2
    canvas.write(card.x - 2, y, arrows[0], ink)
    canvas.write(card.right + 1, y, arrows[1], ink)


def _outline(canvas: Canvas, card: Box, mark: str) -> None:
    ink = Ink("#5c9c7e", mono="dim")
    canvas.frame(card, ink, "╭╌╮╎╰╯")
    canvas.centre(card.row(card.h // 2), (mark, inks.CHALK))
