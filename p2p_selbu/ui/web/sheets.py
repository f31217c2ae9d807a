"""Builds the phone's pages of text: the first screen, the lobby, the scores, the help and the end."""

from collections.abc import Sequence

from p2p_selbu.client import choices, commands
from p2p_selbu.client.notices import End, Lobby
from p2p_selbu.client.scene import Scene
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.events import Score, Seat
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.game.standings import ranking
from p2p_selbu.text import MAX_NAME
from p2p_selbu.ui import captions, describe, lobby_text, rules_text
from p2p_selbu.ui.reports import rulebook, settlement
from p2p_selbu.ui.texts import Texts, catalogue
from p2p_selbu.ui.texts.words import FALLBACK, LANGUAGES, words
from p2p_selbu.ui.web.offers import Offers, Open, Rematch
from p2p_selbu.ui.web.table import face
from p2p_selbu.ui.web.view import Block, Button, Field, Line, Sheet, Tone, View

NAME = "Selbu-whist"


class _PhoneTexts(Texts):
    """Prefers `phone.<key>` to any key, since some texts name keys and commands that a phone lacks."""

    def __call__(self, key: str, /, **facts: object) -> str:
        own = f"phone.{key}"
        return super().__call__(own if own in catalogue("phone") else key, **facts)


def texts_for(tag: str) -> Texts:
    """Give a phone's texts for a browser's language, such as `nb-NO`. It is English if we lack that one."""
    code = tag.lower().partition("-")[0]
    return _PhoneTexts(
        next((each for each in LANGUAGES if code in words("language.locales", each)), FALLBACK)
    )


def languages(texts: Texts) -> list[Button]:
    others = (each for each in LANGUAGES if each != texts.language)
    return [Button(Texts(each)("start.language.value").capitalize(), language=each) for each in others]


def welcome(texts: Texts, laptop: str, problem: str = "") -> View:
    """Build the first screen, which asks for a name and explains the game. `laptop` is its owner's name."""
    steps = [
        Line(texts(f"phone.how.{step}"), texts(f"phone.how.{step}.name")) for step in ("bid", "play", "score")
    ]
    blocks = [
        Block(texts("tui.help.heading.play"), steps),
        _text(texts("phone.trust", name=laptop), tone="quiet"),
    ]
    field = Field("name", texts("phone.name"), MAX_NAME, Button(texts("phone.join"), "join", tone="main"))
    sheet = Sheet("welcome", NAME, blocks, field=field, intro=texts("draw.motto"))
    toast = Line(problem, tone="bad") if problem else None
    return View(
        texts.language, NAME, texts("phone.offline.over"), tools=languages(texts), sheet=sheet, toast=toast
    )


def message(texts: Texts, text: str) -> View:
    """Build a view that says one thing, and offers nothing."""
    return View(texts.language, NAME, texts("phone.offline.over"), sheet=Sheet("message", NAME, intro=text))


def arriving(state: ClientState, status: str, texts: Texts) -> Sheet:
    """Build what is shown while the seat looks for its table."""
    return Sheet("message", NAME, _rematch_answers(state, texts), intro=status or texts("tui.starting"))


def lobby(state: ClientState, table: Lobby, offers: Offers) -> Sheet:
    texts, count = offers.texts, len(table.players)
    players = [_player(table, place, texts) for place in range(count)]
    rules = [rules_text.length(table.rules, table.bots, texts), *rules_text.house_rules(table.rules, texts)]
    rules += filter(None, [lobby_text.older_releases(None, table, texts)])
    seats, change, start, offered = [], [], [], choices.offered(state)
    if commands.Begin() in offered:
        start = [offers.button(texts("phone.start"), commands.Begin(), tone="main")]
    if state.is_host:  # as a phone is when the rematch falls to it
        seats = [offers.button(texts("tui.lobby.add-bot"), Open("bots"))]
        seats += [offers.button(texts("tui.lobby.remove"), Open("remove"))] if count > 1 else []
        change = [offers.button(texts("tui.rule.preset"), Open("presets"))]
        intro = texts("phone.host")
    elif table.starts_at:
        intro = texts("describe.starts-at", count=table.starts_at)
    else:
        intro = texts("tui.lobby.waiting", name=table.players[0])
    told = lobby_text.headline(table, texts), *lobby_text.game_lines(table, texts)
    games = [Line(line) for line in told if line]
    ticks = [offers.button(texts("phone.games"), Open("games"))] if state.is_host and table.games else []
    blocks = [
        Block(
            texts("draw.lobby.players", count=count, of=table.starts_at or MAX_SEATS), players, buttons=seats
        ),
        Block(texts("tui.title.rules"), [Line(rule[0].upper() + rule[1:]) for rule in rules], buttons=change),
        *([Block(texts("phone.tonight"), games, buttons=ticks)] if games else []),
        *_evening(state, texts),
        Block(buttons=[offers.button(texts("tui.help.heading.play"), Open("help"))]),
    ]
    return Sheet("lobby", texts("phone.lobby") if state.holds_seat else NAME, blocks, start, intro=intro)


def ending(scene: Scene, end: End, offers: Offers, *, has_rematch: bool) -> Sheet:
    game, texts = scene.game, offers.texts
    notes = [texts("describe.end.margin", margin=end.result.margin)] if end.result.complete else []
    notes += [describe.all_time(each, game, texts, scene.seat) for each in end.all_time]
    notes += describe.disputed(end.disputed, texts) + captions.titles_explained(game, texts)
    blocks = [_standings(scene, texts), *_evening(scene.state, texts), _text(*notes)]
    blocks += _rematch_answers(scene.state, texts)
    buttons = [
        offers.button(texts("tui.menu.leave"), Open("quit")),
        offers.button(texts("phone.rematch"), Rematch(True), tone="main"),
    ] if has_rematch else []  # fmt: skip
    intro = captions.end_title(game, texts)
    return Sheet("end", captions.winners(game, scene.seat, texts), blocks, buttons, intro=intro)


def scores(scene: Scene, texts: Texts) -> Sheet:
    game, seats = scene.game, scene.game.seats_so_far
    rows = [[Line(texts("sheet.round")), *(Line(game.players[seat]) for seat in seats)]]
    for score, size in reversed(list(zip(game.sheet, game.hand_sizes, strict=False))):
        first = Line(str(score.round), note=texts("draw.cards", count=size))
        rows.append([first, *(_entry(score, seat) for seat in seats)])
    notes = [Line(describe.seated(each, game, texts)) for each in game.seated if each.how != "moved"]
    notes += [Line(texts("draw.sheet.charged"))] * any(score.charged for score in game.sheet)
    sheet = [Block(texts("tui.title.sheet"), notes, grid=rows)] if game.sheet else []
    blocks = [_standings(scene, texts), *sheet, *_evening(scene.state, texts)]
    return Sheet("scores", texts("tui.title.standings"), blocks)


def last_trick(scene: Scene, texts: Texts) -> Sheet:
    title, players = texts("draw.last-trick"), scene.game.players
    if not (trick := scene.state.last_trick):
        return Sheet("last", title, intro=texts("tui.no-trick-yet"))
    cards = [
        face(each.card, texts, players[each.seat], is_lit=each.seat == trick.winner) for each in trick.plays
    ]
    intro = captions.takes_trick(trick.winner, scene, texts)
    return Sheet("last", title, [Block(cards=cards)], intro=intro)


def help_(state: ClientState, laptop: str, texts: Texts) -> Sheet:
    steps = (step.partition(": ") for step in rulebook.how_to_play(texts))
    rules = rules_text.house_rules(state.lobby.rules, texts) if state.lobby else []
    if state.view:
        rules = rules_text.house_rules(state.view.game.rules, texts, state.view.game.starters)
    blocks = [
        Block(texts("tui.title.rules"), [Line("; ".join(rules))]),
        Block(texts("tui.help.heading.play"), [Line(text, name) for name, _, text in steps]),
        Block(texts("tui.help.heading.marks"), [Line(texts("phone.marks"))]),
        Block(
            texts("tui.help.heading.glossary"), [Line(text, name) for name, text in rulebook.glossary(texts)]
        ),
        _text(texts("phone.trust", name=laptop), tone="quiet"),
    ]
    return Sheet("help", texts("tui.title.help"), blocks)


def opening_code(state: ClientState, texts: Texts) -> Sheet:
    """Build the page that has the table code by itself, before the first hand."""
    cards = [face(card, texts) for card in state.table_code]
    blocks = [Block(cards=cards), _text(texts("draw.code.why"))]
    return Sheet("code", texts("draw.code.read"), blocks)


def code(state: ClientState, texts: Texts) -> Sheet:
    cards = [face(card, texts) for card in state.table_code]
    blocks = [Block(cards=cards, lines=[Line(texts("draw.code.about"))])] if cards else []
    about = texts("draw.long-code.only" if state.has_only_long_code else "draw.long-code.about")
    blocks.append(Block(texts("draw.long-code"), [Line(about), Line("", state.fingerprint or "")]))
    return Sheet("code", texts("draw.code"), blocks)


def _text(*lines: str, tone: Tone = "") -> Block:
    return Block(lines=[Line(line, tone=tone) for line in lines])


def _player(table: Lobby, place: int, texts: Texts) -> Line:
    notes = [texts("describe.you")] * (place == table.you) + [texts("describe.host")] * (place == 0)
    notes += ["bot"] * bool(table.bots[place])
    notes += [texts("phone.via", name=via) for via in table.via[place : place + 1] if via]
    return Line("", table.players[place], ", ".join(notes), "main" if place == table.you else "")


def _standings(scene: Scene, texts: Texts) -> Block:
    game = scene.game
    heads = "phone.player", "draw.end.made", *["draw.end.difference"] * bool(game.result), "draw.end.total"
    rows: list[Sequence[Line]] = [[Line(texts(key)) for key in heads]]
    for place, seat in ranking(game):
        tone: Tone = "main" if seat == scene.seat else ""
        via = [texts("phone.via", name=laptop)] if (laptop := game.via_of(seat)) else []
        notes = ", ".join(filter(None, [captions.end_note(game, seat, texts), *via]))
        name = Line(game.players[seat], f"{place}." if place else "–", notes, tone)
        figures = [f"{game.bids_made(seat)}/{game.rounds_scored(seat)}"]
        if game.result:
            figures.append(
                "–" if game.result.differences[seat] is None else str(game.result.differences[seat])
            )
        rows.append([name, *map(Line, figures), Line("", str(game.totals[seat]), tone=tone)])
    return Block(grid=rows)


def _entry(score: Score, seat: Seat) -> Line:
    if (bid := score.bids[seat]) is None:
        return Line("")
    note = (
        f"{bid}✗"
        if seat in score.charged
        else f"{bid}✓"
        if score.made(seat)
        else f"{score.tricks[seat]}/{bid}"
    )
    return Line(str(score.totals[seat]), note=note, tone="good" if score.made(seat) else "")


def _evening(state: ClientState, texts: Texts) -> list[Block]:
    lines = settlement.evening_lines(state.evening, texts) if state.evening else []
    return [Block(texts("tui.title.evening"), [Line(line) for line in lines if line])] if lines else []


def _rematch_answers(state: ClientState, texts: Texts) -> list[Block]:
    answers = state.rematch and describe.rematch(state.rematch, "tui.rematch", texts)
    return [_text(answers, tone="main")] if answers else []
