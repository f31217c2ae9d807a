"""Paints one seat at the table: its name plate, the word beside it, and the card or bid it has laid."""

from collections.abc import Sequence
from dataclasses import dataclass

from p2p_selbu.client.scene import Scene
from p2p_selbu.game.events import Play, Seat
from p2p_selbu.game.round import Round
from p2p_selbu.game.standings import in_danger
from p2p_selbu.ui import captions, describe
from p2p_selbu.ui.terminal.width import first_fitting, width
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import cards, inks, marks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, fitting_line
from p2p_selbu.ui.tui.draw.inks import Ink
from p2p_selbu.ui.tui.draw.layout import SeatLayout

_PROGRESS = len("meldt 0 tok 0 ✗")


@dataclass(frozen=True, slots=True)
class LiveDetails:
    """What a live table shows that the `Scene` does not hold."""

    shuffled: float | None = None  # from 0 to 1, while the next deal is under way
    seconds_left: int | None = None  # on the viewer's turn clock
    looking_back: bool = False  # the last trick is shown in place of the open one


def plate(canvas: Canvas, box: Box, seat: Seat, scene: Scene, texts: Texts) -> None:
    """Paint a seat's name plate, with its total and how it is doing in the round.

    The total stands beside the name, or below it where the name needs the whole row.
    """
    game, to_move = scene.game, scene.has_turn(seat)
    name, total, out = game.players[seat], f" {game.totals[seat]}p", game.why_out(seat)
    ink = inks.CHOSEN if to_move else inks.QUIET.on(inks.PANEL) if out else inks.STRONG.on(inks.PLATE)
    canvas.fill(box, inks.TEXT.on(inks.PANEL))
    canvas.fill(box.row(0), ink if canvas.colour or to_move else inks.TEXT)
    margin = int(box.w >= max(17, width(name) + len(total) + 3))
    first = Box(box.x + 1 + margin, box.y, box.w - 1 - 2 * margin)
    indent = min(first.x - box.x, max(box.w - _PROGRESS - margin, 0))
    second = Box(box.x + indent, box.y + 1, box.w - indent - margin)
    canvas.write(box.x, box.y, marks.TURN * to_move, ink)
    start, end = canvas.left(first, (name, ink)), first.right
    if start + len(total) <= end:
        end = canvas.right(first, (total, ink if to_move or out else inks.GOLD))
    else:
        second = second._replace(w=canvas.right(second, (total, inks.GOLD)) - second.x)
    if not canvas.colour and not to_move:
        canvas.write(start + 1, box.y, "─" * (end - start - 1), inks.FAINT)
    if out:
        why = texts("describe.end.by.short", by=out.by_name) if out.by_name else describe.why_out(out, texts)
        canvas.left(second, (why, inks.BAD if out.why == "cheated" else inks.QUIET))
    elif scene.round and scene.round.bids:
        _progress(canvas, second, seat, scene.round, texts, is_charged=_is_charged(seat, scene))
    elif scene.round:
        canvas.left(second, *_bidding(seat, scene.round, scene, texts))


def tag(
    canvas: Canvas, place: SeatLayout, seat: Seat, scene: Scene, details: LiveDetails, texts: Texts
) -> None:
    box, is_on_rail = place.tag, place.tag.x <= place.card.x < place.tag.right
    calls = [texts(f"draw.call.{call.term}") for call in scene.calls if call.seat == seat]
    if seat == scene.seat and details.seconds_left is not None:
        canvas.centre(box, clock(details.seconds_left, texts))
    elif seat in scene.state.waiting:
        canvas.centre(box, (f" {texts('draw.seat.awaited')} ", inks.ALARM))
    elif calls:
        made = any(call.term == "staa" and call.seat == seat for call in scene.calls)
        canvas.centre(box, (f" {' '.join(calls)} ", inks.CHEER if made else inks.ALARM))
    else:
        danger = in_danger(scene.game)
        warning = [texts("draw.seat.danger")] if danger and seat in danger.seats else []
        if words := warning + captions.seat_words(seat, scene, texts):
            wordings = (" · ".join(words[:count]) for count in range(len(words), 0, -1))
            text = first_fitting(box.w, *wordings)
            ink = inks.ALARM if warning else inks.INLAY if is_on_rail else inks.CHALK
            canvas.centre(box, (f" {text} " if width(text) + 2 <= box.w else text, ink))


def clock(seconds: int, texts: Texts) -> Span:
    return f" {texts('draw.seconds-left', seconds=seconds)} ", inks.ALARM if seconds <= 5 else inks.CHOSEN


def laid(
    canvas: Canvas, place: SeatLayout, seat: Seat, scene: Scene, details: LiveDetails, texts: Texts
) -> None:
    round_ = scene.round
    if round_ and seat == round_.dealer:
        canvas.left(place.button, (f" {texts('draw.dealer-button')} ", inks.CHOSEN))
    finished = scene.state.last_trick if details.looking_back else scene.finished
    if finished:
        _played(canvas, place.card, seat, finished.plays, texts, is_lit=seat == finished.winner)
        if seat == finished.winner:
            _point_at(canvas, place.card, "▶◀", inks.GOLD)
    elif round_ is None or seat not in round_.seats:
        return
    elif scene.score:
        points = scene.score.points[seat]
        ink = inks.GOLD if scene.score.made(seat) else inks.CHALK
        cards.number(canvas, place.space, f"{points:+}" if points else "0", ink)
    elif any(play.seat == seat for play in round_.trick):
        _played(canvas, place.card, seat, round_.trick, texts, is_lit=False)
        if seat == round_.winning.seat:
            _point_at(canvas, place.card, "›‹", inks.CHALK)
    elif round_.is_forehead:
        if scene.view.foreheads and (card := scene.view.foreheads[seat]):
            cards.card(canvas, place.card, card, mark=marks.trump_mark(card, round_.trump))
        else:
            cards.back(canvas, place.card, "?")
    elif not round_.taken and not round_.trick:
        _bid(canvas, place.card, seat, round_, scene)
    elif seat == round_.turn:
        _outline(canvas, place.card, "")


def _played(
    canvas: Canvas, box: Box, seat: Seat, plays: Sequence[Play], texts: Texts, *, is_lit: bool
) -> None:
    for play in plays:
        if play.seat == seat:
            cards.card(canvas, box, play.card, "lit" if is_lit else "plain")
    if seat == plays[0].seat:
        cards.band(canvas, box, first_fitting(box.w, texts("draw.led"), texts("draw.led.short")))


def _bid(canvas: Canvas, box: Box, seat: Seat, round_: Round, scene: Scene) -> None:
    if (bid := round_.open_bid(seat)) is not None:
        cards.bid(canvas, box, bid)
    elif seat in round_.committed:
        own = scene.state.secret_bid if seat == scene.seat else None
        cards.back(canvas, box, "" if own is None else str(own))
    else:
        _outline(canvas, box, "?" if round_.bidder in (None, seat) else "")


def _bidding(seat: Seat, round_: Round, scene: Scene, texts: Texts) -> Line:
    """Say how far the seat has come with its bid, until every bid is known."""
    if (bid := round_.open_bid(seat)) is not None:
        return [(texts("draw.seat.bid") + " ", inks.QUIET), (str(bid), inks.STRONG)]
    if seat in round_.committed:
        own = scene.state.secret_bid if seat == scene.seat else None
        return [(texts("draw.seat.locked") + ("" if own is None else f": {own}"), inks.GOOD)]
    return [(texts("draw.seat.thinking"), inks.QUIET)] if round_.bidder in (None, seat) else ()


def _progress(canvas: Canvas, box: Box, seat: Seat, round_: Round, texts: Texts, *, is_charged: bool) -> None:
    """Paint a seat's bid and tricks, with a cross or a tick once the outcome is certain.

    The tick comes only when the last trick is taken: until then the bid can still go wrong.
    """
    bid, tricks = round_.bid(seat), round_.tricks(seat)
    long = [
        (texts("draw.seat.bid") + " ", inks.QUIET), (str(bid), inks.STRONG),
        (f" {texts('draw.seat.won')} ", inks.QUIET), (str(tricks), inks.STRONG),
    ]  # fmt: skip
    short = [(texts("draw.seat.short", tricks=tricks, bid=bid), inks.STRONG)]
    canvas.left(box, *fitting_line(box.w - 1, long, short))
    if round_.is_bust(seat) or is_charged:
        canvas.right(box, ("✗", inks.BAD))
    elif not round_.tricks_left:
        canvas.right(box, ("✓", inks.GOOD))


def _is_charged(seat: Seat, scene: Scene) -> bool:
    return seat in (scene.score or scene.game).charged


def _point_at(canvas: Canvas, card: Box, arrows: str, ink: Ink) -> None:
    y = card.y + card.h // 2
    canvas.write(card.x - 2, y, arrows[0], ink)
    canvas.write(card.right + 1, y, arrows[1], ink)


def _outline(canvas: Canvas, card: Box, mark: str) -> None:
    ink = Ink("#5c9c7e", mono="dim")
    canvas.frame(card, ink, "╭╌╮╎╰╯")
    canvas.centre(card.row(card.h // 2), (mark, inks.CHALK))
