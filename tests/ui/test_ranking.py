from p2p_selbu.game.events import Out
from p2p_selbu.game.view import View
from p2p_selbu.ui import describe
from p2p_selbu.ui.plain.sentences import Sentences
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.tui.draw import scores
from p2p_selbu.ui.tui.draw.canvas import Canvas
from tests.game.scripted import Story


def test_plain_mode_and_the_full_screen_rank_a_result_alike():
    story = Story(("Gone", "Low", "Beaten", "Best"), max_cards=1)
    story.skip_to(3, (90, 20, 40, 50))
    story.happen(Out(0, "left"), Out(2, "knockout"))
    story.finish()
    game, texts, canvas = story.game, Texts("en"), Canvas(40, 4, colour=False)
    scores.standings(canvas, canvas.box, game, None)
    for shown in (
        "".join(text for y in range(4) for text, _ in canvas.spans(y)),
        "".join(describe.ending(game, texts)),
        Sentences(View(game, None), texts).standings(),
    ):
        assert sorted(game.players, key=shown.index) == ["Best", "Low", "Beaten", "Gone"]
