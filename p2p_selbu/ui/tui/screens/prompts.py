"""The sentences that tell a player what is happening and what to do, so that nobody needs the manual."""

from p2p_selbu.game.view import Ask, Move
from p2p_selbu.ui import describe
from p2p_selbu.ui.terminal.width import first_fitting
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Line, Span, line_width
from p2p_selbu.ui.tui.scene import Scene


def line(scene: Scene, is_asked: bool, cursor: Move | None, room: int, texts: Texts) -> Line:
    """Make the prompt for the row above the hand, for when that row holds no bids to choose among."""
    round_, hand = scene.round, scene.view.hand
    if is_asked and round_:
        if round_.led is None:
            task = texts("tui.prompt.lead")
        else:
            follows = any(card.suit == round_.led for card in hand)
            task = texts("tui.prompt.follow" if follows else "tui.prompt.void", suit=round_.led)
        prompt = [(f" {texts('tui.your-turn')} ", inks.CHOSEN), (f" {task}", inks.GOLD)]
        guides = texts("tui.guide.card", card=cursor), texts("tui.guide.card.short", card=cursor), ""
        guide = first_fitting(room - line_width(prompt) - 2, *guides)
        return [*prompt, (f"  {guide}", inks.STRONG)] if cursor is not None else prompt
    if (score := scene.score) and scene.seat is not None and score.bids[scene.seat] is not None:
        seat = scene.seat
        key, ink = ("tui.prompt.made", inks.GOOD) if score.made(seat) else ("tui.prompt.missed", inks.TEXT)
        key = "tui.prompt.charged" if seat in score.charged else key
        return [(texts(key, bid=score.bids[seat], tricks=score.tricks[seat], points=score.points[seat]), ink)]
    others = [scene.game.players[seat] for seat in scene.owing if seat != scene.seat]
    if round_ is None or not others or scene.finished:
        return ()
    if not round_.bids:
        return [(texts("tui.prompt.bidding", count=len(others), name=others[0]), inks.QUIET)]
    key = "tui.prompt.playing" if round_.adjuster is None else "tui.prompt.adjusting"
    return [(texts(key, name=others[0]), inks.QUIET)]


def bid_questions(scene: Scene, ask: Ask, texts: Texts) -> list[str]:
    """List the wordings of the question that asks for a bid, the longest first."""
    if ask.what == "adjust" and scene.round and scene.seat is not None:
        return [texts("tui.prompt.adjust", bid=scene.round.bid(scene.seat)), "Opp/ned"]
    return [texts("tui.prompt.bid"), texts("tui.prompt.bid.short")]


def bid_guide(scene: Scene, cursor: Move | None, texts: Texts) -> list[str]:
    round_, lines = scene.round, [texts("tui.guide.bid")]
    if isinstance(cursor, int):
        lines = [texts("tui.guide.confirm", bid=cursor, points=scene.game.rules.points(cursor, cursor))]
    if scene.seat in scene.game.charged:
        lines = [texts("tui.guide.charged")]
    if round_ and round_.hooked_bid is not None:
        lines.append(texts("tui.guide.hooked", bid=round_.hooked_bid))
    return lines


def onlooker(scene: Scene, texts: Texts) -> Span:
    """Give the text that stands in place of the hand for someone who holds no seat."""
    if held := scene.state.held:
        return describe.seat_held(held, texts), inks.GOLD
    if offer := scene.state.offer:
        return f"{describe.offer(offer, texts)} {texts('take-over.tui.choose')}", inks.GOLD
    if own := next((knock for knock in scene.state.knocks if knock.is_ours), None):
        return describe.knock(own, scene.state, texts), inks.GOLD
    is_out = scene.seat is not None and scene.game.why_out(scene.seat)
    return texts("tui.watching.out" if is_out else "tui.watching"), inks.QUIET
