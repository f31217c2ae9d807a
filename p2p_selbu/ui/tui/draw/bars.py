"""Paints the top row, which holds the round's facts, and the bottom row, which holds the keys."""

from collections.abc import Sequence

from p2p_selbu.client.scene import Scene
from p2p_selbu.game.round import Round, balance
from p2p_selbu.game.standings import in_danger
from p2p_selbu.game.trick import Trump
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks, marks
from p2p_selbu.ui.tui.draw.canvas import Box, Canvas, Line, Span, fitting_line, line_width
from p2p_selbu.ui.tui.input.controls import Field, Key

NAME = "Selbu-whist"
_GAP: Span = ("   ", inks.TEXT)


def top(canvas: Canvas, *parts: Line, right: Line = ()) -> None:
    """Paint the top row. Parts that do not fit are left out, the last first."""
    bar = canvas.box.row(0)
    canvas.fill(bar, inks.TEXT.on(inks.BAR))
    room = canvas.right(bar.inset(1), *right) - 2
    kept = list(parts)
    if line_width(_joined([[(NAME, inks.GOLD)], *kept])) + 12 * bool(kept) <= room:
        kept.insert(0, [(NAME, inks.GOLD)])
    while len(kept) > 1 and line_width(_joined(kept)) > room:
        kept.pop()
    canvas.left(Box(1, 0, room), *_joined(kept))


def round_facts(canvas: Canvas, scene: Scene, texts: Texts) -> None:
    game, round_ = scene.game, scene.round
    sizes = game.hand_sizes
    number = round_.number if round_ else min(len(game.sheet) + 1, len(sizes))
    is_last = round_ is not None and scene.state.has_agreed_to_finish
    parts: list[Line] = [
        [
            (texts("finish.tui.last" if is_last else "draw.round", round=number, of=len(sizes)), inks.STRONG),
            (" · " + texts("draw.cards", count=sizes[number - 1]), inks.TEXT),
        ]
    ]
    if round_:
        dealer = game.players[round_.dealer]
        parts += [
            _trump(round_.trump, texts),
            [(texts("draw.dealer") + " ", inks.QUIET), (dealer, inks.TEXT)],
        ]
    # The dealer gives way first, since the felt has the dealer's button.
    room = canvas.box.w - 4 - line_width(_joined(parts[:2]))
    top(canvas, *parts, right=fitting_line(room, *_corner(scene, texts), ()))


def keys(canvas: Canvas, offered: Sequence[Key], badge: Line = ()) -> None:
    bar = canvas.box.row(canvas.box.h - 1)
    canvas.fill(bar, inks.TEXT.on(inks.BAR))
    room = canvas.right(bar, *badge) - 1
    shown = [key for key in offered if key.label]
    while sum(line_width(_key_line(key)) + 2 for key in shown) > room + 1 and len(shown) > 1:
        # The last key is the way out, and always stays.
        shown.remove(next((key for key in reversed(shown) if key.spare), shown[-2]))
    x = 1
    for key in shown:
        end = canvas.left(Box(x, bar.y, room + 1 - x), *_key_line(key))
        canvas.spot(Box(x, bar.y, end - x), key.action)
        x = end + 2


def field(canvas: Canvas, typed: Field, texts: Texts) -> None:
    bar = canvas.box.row(canvas.box.h - 1)
    canvas.fill(bar, inks.TEXT.on(inks.BAR))
    start = canvas.left(bar, (f" {typed.label} ", inks.CHOSEN)) + 1
    escape = ("Esc ", inks.GOLD), (texts("tui.key.back"), inks.QUIET)
    end = canvas.right(bar.inset(1), ("Enter ", inks.GOLD), ("ok  ", inks.QUIET), *escape) - 1
    canvas.place_field(canvas.field or Box(start, bar.y, max(end - start, 1)))


def _key_line(key: Key) -> Line:
    return [(key.cap or key.names[0], inks.GOLD), (" " + key.label, inks.QUIET)]


def _joined(parts: Sequence[Line]) -> list[Span]:
    return [span for part in parts for span in (_GAP, *part)][1:]


def _trump(trump: Trump, texts: Texts) -> Line:
    if not trump:
        return [(texts("draw.no-trump"), inks.STRONG)]
    inked = [inks.ON_DARK[card.suit] for card in trump]
    if len(trump) == 1:
        suit = trump[0].suit
        return [(texts("draw.trump") + " ", inks.QUIET), (f"{suit.symbol} {texts.suit(suit)}", inked[0])]
    named = zip(marks.trump_names(trump, texts).items(), trump, inked, strict=True)
    return [
        span
        for (mark, name), card, ink in named
        for span in (("  ", inks.TEXT), (mark, inks.GOLD), (f" {name} {card.suit.symbol}", ink))
    ][1:]


def _corner(scene: Scene, texts: Texts) -> list[Line]:
    """Give the text for the right end of the top row, in ever shorter wordings."""
    if scene.round and scene.round.bids:
        return _balance(scene.round, texts)
    if danger := in_danger(scene.game):
        keys = "draw.knockout", "draw.knockout.short"
        return [[(texts(key, count=danger.count, round=danger.after_round), inks.BAD)] for key in keys]
    return []


def _balance(round_: Round, texts: Texts) -> list[Line]:
    word = texts(f"draw.balance.{balance(round_.bids, round_.cards)}"), inks.GOLD
    total = sum(bid or 0 for bid in round_.bids)
    sums = (texts(key, bids=total, count=round_.cards) for key in ("draw.sums", "draw.sums.short"))
    return [*([word, (": " + text, inks.QUIET)] for text in sums), [word]]
