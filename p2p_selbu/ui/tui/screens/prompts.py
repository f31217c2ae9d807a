"""The sentences that tell a player what is happening and what to do, so that nobody needs the manual."""

from p2p_selbu.client.scene import Scene
from p2p_selbu.game.view import Ask, Move
from p2p_selbu.ui import captions
from p2p_selbu.ui.terminal.width import first_fitting
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import inks
from p2p_selbu.ui.tui.draw.canvas import Line, Span, line_width


def line(scene: Scene, is_asked: bool, cursor: Move | None, room: int, texts: Texts) -> Line:
    """Make the prompt for the row above the hand, for when that row holds no bids to choose among."""
    if is_asked and scene.round:
        task = captions.task(scene, scene.round, texts)
        prompt = [(f" {texts('tui.your-turn')} ", inks.CHOSEN), (f" {task}", inks.GOLD)]
        guides = texts("tui.guide.card", card=cursor), texts("tui.guide.card.short", card=cursor), ""
        guide = first_fitting(room - line_width(prompt) - 2, *guides)
        return [*prompt, (f"  {guide}", inks.STRONG)] if cursor is not None else prompt
    if scene.score and scene.seat is not None and (outcome := captions.own_score(scene, texts)):
        return [(outcome, inks.GOOD if scene.score.made(scene.seat) else inks.TEXT)]
    return [(whose, inks.QUIET)] if (whose := captions.others_turn(scene, texts)) else ()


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
    if scene.state.offer and not scene.state.held:
        return f"{captions.onlooker(scene, texts)} {texts('take-over.tui.choose')}", inks.GOLD
    is_coming = scene.state.held or any(knock.is_ours for knock in scene.state.knocks)
    return captions.onlooker(scene, texts), inks.GOLD if is_coming else inks.QUIET
