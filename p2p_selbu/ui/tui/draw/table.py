"""The table: the felt, the seats around it, and what is said in its middle."""

from p2p_selbu.game.round import Round, balance
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import fit, width, wrap
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import bars, cards, seats
from p2p_selbu.ui.tui.draw import ink as inks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, line_width
from p2p_selbu.ui.tui.draw.ink import Ink
from p2p_selbu.ui.tui.draw.layout import Layout
from p2p_selbu.ui.tui.draw.seats import LiveDetails
from p2p_selbu.ui.tui.scene import Scene

_COUNT = ("ÉN,", "TO,", "TRE!")  # the same in every language


def table(canvas: Canvas, plan: Layout, scene: Scene, details: LiveDetails, texts: Texts) -> None:
    bars.round_facts(canvas, scene, texts)
    _felt(canvas, plan.felt)
    for offset, place in enumerate(plan.places):
        seat = ((scene.seat or 0) + offset) % len(plan.places)
        seats.plate(canvas, place.plate, seat, scene, texts)
        seats.tag(canvas, place, seat, scene, details, texts)
        seats.laid(canvas, place, seat, scene, details, texts)
    _middle(canvas, plan.middle, scene, details, texts)


def progress_bar(share: float, room: int) -> Line:
    done = round(share * room)
    return [("━" * done, inks.GOLD), ("╌" * (room - done), inks.CHALK)]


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
        lines = [_trump(scene.round, texts, is_roomy=box.h >= 5), *gap, *lines]
    top = (box.h - min(len(lines), box.h)) // 2
    for offset, line in enumerate(lines[: box.h]):
        canvas.centre(box.row(top + offset), *line)


def _trump(round_: Round, texts: Texts, *, is_roomy: bool) -> Line:
    # A white chip would run together with a card on the next row.
    chips = [
        cards.chip(card)
        if is_roomy
        else (cards.chip(card)[0], Ink(inks.ON_DARK[card.suit], inks.FELT_SHADOW, True))
        for card in round_.trump
    ]
    match chips:
        case (chip,):
            return [(texts("tui.trump") + " ", inks.CHALK), chip]
        case (under, over):
            return [("under ", inks.CHALK), under, ("  over ", inks.CHALK), over]
    return [(texts("tui.no-trump"), inks.CHALK)]


def _news(scene: Scene, details: LiveDetails, room: int, texts: Texts) -> list[Line]:
    round_ = scene.round
    said = " ".join(texts(f"tui.call.{call.term}") for call in scene.calls if call.seat is None)
    calls: list[Line] = [[(f" {said} ", inks.CHOSEN)]] if said else []
    if details.looking_back and scene.state.last_trick:
        return [
            [(texts("tui.last-trick"), inks.GOLD)],
            _taker(scene, scene.state.last_trick.winner, room, texts),
        ]
    if scene.finished:
        return [_taker(scene, scene.finished.winner, room, texts), *calls]
    if scene.gone:
        told = " ".join(describe.out(out, scene.game, texts) for out in scene.gone)
        return [*([(line, inks.STRONG)] for line in wrap(told, room)), *_shuffle(details, room, texts)]
    if round_ is None or scene.score:
        scored: list[Line] = [[(texts("tui.scored", round=round_.number), inks.STRONG)]] if round_ else []
        return [*(calls or scored), *_shuffle(details, room, texts)]
    if scene.count:
        words = " ".join(_COUNT[: scene.count]).ljust(len(" ".join(_COUNT)))
        return [[(f"  {words}  ", inks.CHOSEN)]]
    if not round_.bids:
        return [[(texts("tui.locked", count=len(round_.committed), of=len(round_.seats)), inks.TEXT)]]
    if not round_.taken and not round_.trick:
        return _balance(round_, room, texts)
    return calls or [[(texts("tui.trick", trick=len(round_.taken) + 1, of=round_.cards), inks.CHALK)]]


def _taker(scene: Scene, winner: int, room: int, texts: Texts) -> Line:
    if winner == scene.seat:
        return [(texts("tui.you-take"), inks.STRONG)]
    name = fit(scene.game.players[winner], room - width(texts("tui.takes", name="")))
    return [(texts("tui.takes", name=name), inks.STRONG)]


def _balance(round_: Round, room: int, texts: Texts) -> list[Line]:
    total = sum(bid or 0 for bid in round_.bids)
    word: Span = (f" {texts(f'tui.balance.{balance(round_.bids, round_.cards)}').upper()} ", inks.CHOSEN)
    sums = texts("tui.bids-on", bids=total, count=round_.cards)
    line = [(sums + " ", inks.STRONG), word]
    return [line] if line_width(line) <= room else [[(sums, inks.STRONG)], [word]]


def _shuffle(details: LiveDetails, room: int, texts: Texts) -> list[Line]:
    if details.shuffled is None:
        return []
    label = texts("tui.shuffling") + " "
    return [[(label, inks.TEXT), *progress_bar(details.shuffled, min(20, room - width(label)))]]
