"""Paints the table: the felt, the seats around it, and the text in its middle."""

from p2p_selbu.client.scene import Scene
from p2p_selbu.game.cards import Suit
from p2p_selbu.game.round import Round, balance
from p2p_selbu.ui import captions
from p2p_selbu.ui.terminal.width import fit, width, wrap
from p2p_selbu.ui.texts import Texts, card_label
from p2p_selbu.ui.tui.draw import bars, cards, inks, marks, seats
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, fitting_line, line_width
from p2p_selbu.ui.tui.draw.inks import Ink
from p2p_selbu.ui.tui.draw.layout import Layout
from p2p_selbu.ui.tui.draw.seats import LiveDetails

_BAR = 20
_USUAL_PLATE = 22
_BESIDE_NAME = 9  # the margins of a plate, and a total


def table(canvas: Canvas, plan: Layout, scene: Scene, details: LiveDetails, texts: Texts) -> None:
    bars.round_facts(canvas, scene, texts)
    _felt(canvas, plan.felt)
    usual = min(_USUAL_PLATE, *(place.plate.w for place in plan.places))
    own = scene.state.held.seat if scene.state.held else scene.seat
    for offset, place in enumerate(plan.places):
        seat = ((own or 0) + offset) % len(plan.places)
        w = min(place.plate.w, max(usual, width(scene.game.players[seat]) + _BESIDE_NAME))
        seats.plate(canvas, place.plate.centred(w, place.plate.h), seat, scene, texts)
        seats.tag(canvas, place, seat, scene, details, texts)
        seats.laid(canvas, place, seat, scene, details, texts)
    # The points of a seat at an end are wider than its card.
    middle = plan.middle.inset(2) if scene.score else plan.middle
    is_bare = scene.changes and not (scene.round or details.looking_back)
    _middle(canvas, plan.felt.inset(3, 1) if is_bare else middle, scene, details, texts)
    if details.shuffled is not None:
        done = round(details.shuffled * _BAR)
        label = texts("draw.shuffling") + " ", inks.QUIET
        canvas.centre(plan.hand, label, ("━" * done, inks.GOLD), ("╌" * (_BAR - done), inks.FAINT))


def _felt(canvas: Canvas, box: Box) -> None:
    if not canvas.colour:
        canvas.frame(box, inks.FAINT)
        return
    canvas.fill(box, inks.TEXT.on(inks.WOOD))
    canvas.fill(box.inset(1, 1), inks.TEXT.on(inks.FELT))
    for y, outer, inner in ((box.y, "▀", "▄"), (box.bottom - 1, "▄", "▀")):
        canvas.write(box.x + 2, y, outer * (box.w - 4), Ink(inks.WOOD, inks.FELT))
        for x in (box.x, box.right - 1):
            canvas.write(x, y, inner, Ink(inks.WOOD, inks.ROOM))


def _middle(canvas: Canvas, box: Box, scene: Scene, details: LiveDetails, texts: Texts) -> None:
    lines = _news(scene, details, box.w, texts)
    # The trump gives way to news, since the top row has it too.
    if scene.round and not scene.score and len(lines) < box.h:
        gap: list[Line] = [()] * (len(lines) + 4 <= box.h)
        lines = [_trump(scene.round, box, texts), *gap, *lines]
    top = (box.h - min(len(lines), box.h)) // 2
    for offset, line in enumerate(lines[-box.h :] if scene.changes else lines[: box.h]):  # the newest is last
        canvas.centre(box.row(top + offset), *line)


def _trump(round_: Round, box: Box, texts: Texts) -> Line:
    """Make the line that names the trump. Only a card that was shown is drawn as a card."""
    # A white chip would run together with a card on the next row.
    chips = [
        cards.chip(card) if box.h >= 5 else _shaded(card_label(card), card.suit) for card in round_.shown
    ]
    label = texts("draw.trump") + " ", inks.CHALK
    match round_.trump, chips:
        case (), [picture]:
            return [picture, (" " + texts("draw.picture"), inks.CHALK)]
        case (named,), []:
            return [label, _shaded(f"{named.suit.symbol} {texts.suit(named.suit)}", named.suit)]
        case _, [chip]:
            return [label, chip]
        case _, [under, over]:
            return fitting_line(
                box.w,
                [("undertrumf ", inks.CHALK), under, (" overtrumf ", inks.CHALK), over],
                [(f"{marks.TRUMP} ", inks.GOLD), under, (f"  {marks.OVERTRUMF} ", inks.GOLD), over],
            )
    return [(texts("draw.no-trump"), inks.CHALK)]


def _shaded(text: str, suit: Suit) -> Span:
    return f" {text} ", inks.ON_DARK[suit].on(inks.FELT_SHADOW)


def _news(scene: Scene, details: LiveDetails, room: int, texts: Texts) -> list[Line]:
    round_ = scene.round
    said = " ".join(texts(f"draw.call.{call.term}") for call in scene.calls if call.seat is None)
    calls: list[Line] = [[(f" {said} ", inks.CHOSEN)]] if said else []
    if details.looking_back and scene.state.last_trick:
        return [
            [(texts("draw.last-trick"), inks.GOLD)],
            _taker(scene, scene.state.last_trick.winner, room, texts),
        ]
    if scene.finished:
        return [_taker(scene, scene.finished.winner, room, texts), *calls]
    if scene.changes:
        return [[(line, inks.STRONG)] for line in wrap(captions.seat_changes(scene, texts), room)]
    if round_ is None:
        return []
    if scene.score:
        return calls or [[(texts("draw.scored", round=round_.number), inks.STRONG)]]
    if scene.count:
        words = " ".join(captions.COUNT[: scene.count]).ljust(len(" ".join(captions.COUNT)))
        return [[(f"  {words}  ", inks.CHOSEN)]]
    if round_.bidder is not None and not round_.bids:
        total = sum(each.bid for each in round_.heard)
        return [[(texts("draw.sums.so-far", bids=total, count=round_.cards), inks.TEXT)]]
    if not round_.bids:
        return [[(texts("draw.locked", count=len(round_.committed), of=len(round_.seats)), inks.TEXT)]]
    if not round_.taken and not round_.trick:
        return _balance(round_, room, texts)
    trick = texts("draw.trick", trick=len(round_.taken) + 1, of=round_.cards), inks.CHALK
    led = [] if round_.led is None else [(" · " + texts("draw.suit-led", suit=round_.led), inks.TEXT)]
    return calls or [fitting_line(room, [trick, *led], [trick])]


def _taker(scene: Scene, winner: int, room: int, texts: Texts) -> Line:
    if winner == scene.seat:
        return [(texts("draw.you-take"), inks.STRONG)]
    name = fit(scene.game.players[winner], room - width(texts("draw.takes", name="")))
    return [(texts("draw.takes", name=name), inks.STRONG)]


def _balance(round_: Round, room: int, texts: Texts) -> list[Line]:
    total = sum(bid or 0 for bid in round_.bids)
    word: Span = (f" {texts(f'draw.balance.{balance(round_.bids, round_.cards)}').upper()} ", inks.CHOSEN)
    sums = texts("draw.sums", bids=total, count=round_.cards)
    line = [word, (" " + sums, inks.STRONG)]
    return [line] if line_width(line) <= room else [[word], [(sums, inks.STRONG)]]
