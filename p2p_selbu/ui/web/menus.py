"""Builds the phone's menus. What they offer in a game comes from `client/choices.py`."""

from dataclasses import replace

from p2p_selbu.bots.levels import LEVELS
from p2p_selbu.client import choices, commands
from p2p_selbu.client.preferences import PACES, Preferences
from p2p_selbu.client.scene import Scene
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.text import MAX_NAME
from p2p_selbu.ui import captions, describe, lobby_text, rules_text
from p2p_selbu.ui.web.offers import Confirm, Offers, Open, Rematch
from p2p_selbu.ui.web.sheets import languages
from p2p_selbu.ui.web.view import Block, Button, Field, Line, Sheet, Tone

# A rematch does not start by itself while one of these is open.
HOST_MENUS = Open("bots"), Open("remove"), Open("presets"), Open("games")


def menu(name: str, scene: Scene, preferences: Preferences, offers: Offers) -> Sheet | None:
    """Build the menu of this name, or give None if it no longer has anything to offer."""
    state, texts = scene.state, offers.texts
    host = state.lobby if state.is_host and not state.view else None
    match name:
        case "menu":
            return _main(state, preferences, offers)
        case "leave" if not state.end:
            return _leave(state, offers)
        case "vote":
            return _vote(scene, offers)
        case "knocks":
            return _knocks(state, offers)
        case "finish" if state.finishing:
            buttons = [
                offers.button(texts("finish.yes" if each.yes else "finish.no"), each)
                for each in choices.finish_answers(state)
            ]
            intro = f"{describe.finishing(state, texts)} {texts('finish.propose.about')}"
            return _list(texts("finish.tui.title"), buttons, intro)
        case "offer" if state.offer:
            yes = offers.button(texts("take-over.yes", name=state.offer.name), commands.TakeOver(True))
            no = offers.button(texts("take-over.no"), commands.TakeOver(False))
            return _list(texts("take-over.title"), [yes, no], describe.offer(state.offer, texts))
        case "rename" if state.lobby and not state.view:
            save = offers.button(texts("phone.save"), commands.Rename(""), name="rename")
            field = Field("name", texts("phone.name"), MAX_NAME, save)
            return Sheet("menu", texts("phone.rename"), field=field)
        case "games" if host:
            ticks = (each for each in choices.offered(state) if isinstance(each, commands.TickGame))
            buttons = [
                offers.button(
                    texts("lobby.game.tick-in" if tick.on else "lobby.game.tick-out").capitalize(), tick, line
                )
                for tick, line in zip(ticks, lobby_text.game_lines(host, texts), strict=True)
            ]
            anew = commands.NewEvening(any(game.is_in for game in host.games))
            key = "lobby.new-evening" if anew.on else "lobby.same-evening"
            buttons.append(offers.button(texts(key), anew, texts(f"{key}.about")))
            return _list(texts("phone.games"), buttons)
        case "quit" if state.end:
            yes = offers.button(texts("tui.menu.leave"), Rematch(False), tone="bad")
            return _list(texts("tui.leave.title"), [yes], texts("tui.quit.about"))
        case "sjobaep":
            named = [each for each in choices.offered(state) if isinstance(each, commands.NameSjobaep)]
            buttons = [offers.button(scene.game.players[each.seat], each) for each in named]
            return _list("Sjøbæp", buttons, texts("tui.sjobaep.intro"))
        case "bots" if host:
            buttons = [
                offers.button(
                    texts(f"tui.level.{each}"), commands.AddBot(each), texts(f"tui.level.{each}.about")
                )
                for each in LEVELS
            ]
            return _list(texts("tui.lobby.add-bot"), buttons)
        case "remove" if host:  # by name, since places shift as guests come and go
            places = list(enumerate(host.players))[1:]
            buttons = [offers.button(who, commands.Remove(at), name=f"remove:{who}") for at, who in places]
            return _list(texts("tui.lobby.remove"), buttons)
        case "presets" if host:
            kept = {field: getattr(host.rules, field) for field in ("hints", "turn_seconds", "stake")}
            buttons = [
                offers.button(
                    each,
                    commands.SetRules(replace(rules, **kept)),
                    "; ".join(rules_text.house_rules(rules, texts)),
                    name=each,
                )
                for each, rules in PRESETS.items()
            ]
            return _list(texts("tui.rule.preset"), buttons)
    return None


def confirmation(asked: Confirm, offers: Offers) -> Sheet | None:
    no, yes = (
        offers.button(offers.texts("phone.cancel"), Open()),
        offers.button(asked.label, asked.command, tone="bad"),
    )
    return _list(offers.texts("phone.sure"), [yes, no], asked.warning)


def _list(title: str, buttons: list[Button], intro: str = "") -> Sheet | None:
    return Sheet("menu", title, [Block(buttons=buttons)], intro=intro) if buttons else None


def _main(state: ClientState, preferences: Preferences, offers: Offers) -> Sheet:
    texts, offered = offers.texts, choices.offered(state)
    rows = [offers.button(texts("tui.title.help"), Open("help"))]
    if commands.Auto(True) in offered:
        rows.append(offers.warned(texts("phone.auto"), commands.Auto(True), texts("tui.bot.warning")))
    if commands.Relay(False) in offered:
        rows.append(offers.button(texts("leaving.tui.no-relay"), commands.Relay(False)))
    for kind, key, name in (
        (commands.Admit, "tui.knock.title", "knocks"),
        (commands.NameSjobaep, "tui.menu.sjobaep", "sjobaep"),
    ):
        if any(isinstance(each, kind) for each in offered):
            rows.append(offers.button(texts(key), Open(name)))
    if any(isinstance(each, commands.Rename) for each in offered):
        rows.append(offers.button(texts("phone.rename"), Open("rename")))
    if state.fingerprint:
        rows.append(offers.button(texts("draw.code"), Open("code")))
    if not state.end:
        rows.append(offers.button(captions.leave_label(state, texts, "tui.menu.leave"), Open("leave")))

    def setting(key: str, wanted: Preferences) -> Button:
        return offers.button(texts(key), wanted, tone="main" if wanted == preferences else "")

    paces = [setting(f"tui.pace.{pace}", replace(preferences, pace=pace)) for pace in PACES]
    forced = [
        setting("tui.rule.on" if on else "tui.rule.off", replace(preferences, play_forced=on))
        for on in (False, True)
    ]
    blocks = [
        Block(buttons=[*rows, *languages(texts)]),
        Block(texts("tui.menu.pace"), switch=paces),
        Block(texts("tui.menu.forced"), switch=forced),
    ]
    return Sheet("menu", texts("tui.menu.title"), blocks)


def _leave(state: ClientState, offers: Offers) -> Sheet | None:
    texts, ways, buttons = offers.texts, choices.ways_to_go(state), []
    if (finish := commands.Finish(True)) in choices.finish_answers(state):
        label, about = captions.finish_choice(state, texts)
        buttons.append(offers.button(label, finish, about))
    for command in ways:
        label, about = captions.leaving_choice(command, state, texts)
        warning = f"{about} {describe.warning(choices.way_of(command), state, texts)}"
        buttons.append(offers.warned(label, command, warning, about))
    warning = captions.at_once_warning(state, texts)
    intro, about = (texts("tui.leave.intro"), texts("tui.leave.at-once.about")) if ways else ("", "")
    buttons.append(offers.warned(texts("tui.leave.yes"), commands.LeaveTable(), warning, about, "bad"))
    return _list(texts("tui.leave.title"), buttons, intro)


def _vote(scene: Scene, offers: Offers) -> Sheet | None:
    texts, votes, buttons = offers.texts, choices.votes(scene.state), []
    for vote in votes:
        label, about = captions.vote_choice(vote, scene, texts)
        risk = choices.vote_risk(scene.state, stand_in=vote.stand_in)
        buttons.append(offers.warned(label, vote, texts(f"vote.{risk}") if risk else "", about))
    buttons += [offers.button(texts("tui.vote.wait"), Open())] if votes else []
    return _list(texts("tui.vote.title"), buttons, captions.vote_intro(votes, texts))


def _knocks(state: ClientState, offers: Offers) -> Sheet | None:
    texts, offered, blocks = offers.texts, choices.offered(state), []
    for knock in state.knocks:
        buttons = []
        for answer in (
            each for each in offered if isinstance(each, commands.Admit) and each.name == knock.name
        ):
            label = describe.admit(knock, texts) if answer.yes else texts("tui.knock.no", name=knock.name)
            tone: Tone = "main" if answer.yes else ""
            buttons.append(
                offers.button(label, answer, texts("tui.knock.yours") * (knock.answer is answer.yes), tone)
            )
        blocks += (
            [Block(lines=[Line(describe.knock(knock, state, texts))], buttons=buttons)] if buttons else []
        )
    title, intro = captions.knocks_heading(state, texts)
    return Sheet("menu", title, blocks, intro=intro) if blocks else None
