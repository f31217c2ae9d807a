"""The requests that change who sits at the table: answering a knock, voting, and the ways to go."""

import re
from collections.abc import Sequence

from p2p_selbu.client import commands
from p2p_selbu.client.notices import Way
from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.text import fold, read_name
from p2p_selbu.ui import describe, typed
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import Confirm, Response, ScreenAction, in_game, place_of

_A_BOT = ("bot", "a bot", "the bot", "my bot", "en bot", "boten", "boten min")


def admit(rest: str, narrator: Narrator, *, yes: bool = True) -> Response:
    """The name may be left out where only one can be meant."""
    if rest:
        return [commands.Admit(_knocking(rest, narrator), yes)]
    knocks = [knock for knock in narrator.state.knocks if not knock.is_ours]
    names = [knock.name for knock in knocks if knock.answer is None] or [knock.name for knock in knocks]
    if len(names) != 1:
        raise CommandRefused("plain.which-knock" if names else "plain.no-knock", names=names)
    return [commands.Admit(names[0], yes)]


def yes_or_no_to_knock(line: str, narrator: Narrator, *, is_typed: bool) -> Response | None:
    """`yes Per` or `nei til Per`. A bare yes or no counts only while it can answer nothing else."""
    word, _, rest = line.strip().partition(" ")
    names = [knock.name for knock in narrator.state.knocks if not knock.is_ours]
    named = [name for name in names if fold(name) == fold(read_name(_without_to(rest, names).rstrip(".!")))]
    if len(named) == 1 and (answer := typed.yes_or_no(word)) is not None:
        return [commands.Admit(named[0], answer)]
    answer, unanswered = typed.yes_or_no(line), narrator.state.unanswered
    if answer is None or not unanswered or typed.could_be_move(line):  # `j` is also a jack
        return None
    if is_typed and unanswered == [narrator.just_knocked]:
        return [commands.Admit(unanswered[0], answer)]
    raise InvalidInput("plain.yes-to-what", name=unanswered[0])


def drop(rest: str, narrator: Narrator, *, stand_in: bool = False) -> Response | Confirm:
    if narrator.is_starting:
        raise CommandRefused("table.starting")
    say, state, texts = in_game(narrator), narrator.state, narrator.texts
    players = say.view.game.players
    missing = describe.without_their_bots(state.missing, say.view.game) if stand_in else state.missing
    seats = (place_of(_without_to(rest, players), players),) if rest else missing
    if not seats:
        raise CommandRefused("plain.nobody-missing")
    votes = [commands.Drop(seat, stand_in) for seat in seats]
    # With a bot in the seat there are enough to play on, but the others may be doing the same.
    if risk := "splits" if stand_in and state.drop_risk else state.drop_risk:
        instead = [texts("plain.ask.stand-in-instead")] * (risk == "ends" and narrator.can_change_seats)
        question = " ".join([texts(f"vote.{risk}"), *instead, texts("plain.ask.vote-anyway")])
    elif not rest:  # `vote` or `stem` alone may be a stray word
        question = texts("plain.ask.stand-in" if stand_in else "plain.ask.vote", names=say.names(seats))
    else:
        return votes
    return Confirm(question, votes, texts("plain.no-vote"), offers=("pause", "standin"))


def retire(rest: str, narrator: Narrator) -> Response | Confirm:
    return _asked_first(commands.Retire(), "retire", narrator.texts("plain.ask.retire"), narrator)


def hand_over(rest: str, narrator: Narrator) -> Response | Confirm:
    texts, names = narrator.texts, [knock.name for knock in narrator.state.knocks]
    rest = _without_to(rest, names)
    if not rest or fold(rest).rstrip(".!") in _A_BOT:
        is_in_doubt = bool(names) and not rest
        if not (is_in_doubt or narrator.state.warnings("bot")):
            return [commands.HandOver()]
        question = texts("plain.ask.hand-over.bot" if is_in_doubt else "leaving.plain.anyway")
        return _asked_first(commands.HandOver(), "bot", question, narrator)
    name = _knocking(rest, narrator)
    return _asked_first(
        commands.HandOver(name), "friend", texts("plain.ask.hand-over.friend", name=name), narrator
    )


def leave(rest: str, narrator: Narrator) -> Response | Confirm:
    state, texts = narrator.state, narrator.texts
    if state.end:
        return [ScreenAction.STOP]
    at_once: Response = [texts("plain.leaving"), commands.LeaveTable()]
    if state.is_tutorial or not (state.holds_seat or state.warnings("at-once")):
        return at_once
    if not state.holds_seat:
        question = _warned("at-once", texts("leaving.plain.anyway"), narrator)
        return Confirm(question, at_once, texts("plain.staying"))
    if not narrator.can_change_seats:
        question = texts("plain.ask.leave" if state.view else "plain.ask.leave-lobby")
        question = _warned("at-once", question, narrator)
        return Confirm(question, at_once, texts("plain.staying"), offers=("pause", "auto"))
    friends = [knock.name for knock in state.knocks]
    ways = [texts("plain.help.retire"), texts("plain.leave.bot")]
    ways += [texts("plain.leave.friend", name=name) for name in friends]
    ways += [texts("plain.help.pause"), _warned("at-once", texts("plain.ask.leave-at-once"), narrator)]
    question = "\n".join(ways)
    choices: dict[str, Response] = {fold(name): [commands.HandOver(name)] for name in friends}
    choices |= {word: [commands.HandOver()] for word in _A_BOT}
    otherwise = texts("plain.still-going" if state.going else "plain.staying")
    return Confirm(
        question, at_once, otherwise, offers=("pause", "auto", "retire", "handover"), choices=choices
    )


def pause(rest: str, narrator: Narrator) -> Response | Confirm:
    """Only a game that has started has a seat to keep."""
    state, texts = narrator.state, narrator.texts
    if state.warnings("pause"):
        question = _warned("pause", texts("leaving.plain.pause"), narrator)
        return Confirm(question, [ScreenAction.STOP], texts("plain.staying"), offers=("auto", "handover"))
    return [ScreenAction.STOP] if state.view and not state.is_tutorial else leave(rest, narrator)


def quit_(rest: str, narrator: Narrator) -> Response | Confirm:
    state = narrator.state
    if state.view and state.holds_seat and not (state.end or state.is_tutorial):
        raise InvalidInput("plain.how-to-quit")
    return pause(rest, narrator)


def _asked_first(
    command: commands.RosterCommand, way: Way, question: str, narrator: Narrator
) -> Response | Confirm:
    """What the session is sure to refuse goes straight there, since it knows best why."""
    if not (narrator.can_change_seats and narrator.state.holds_seat):
        return [command]
    otherwise = narrator.texts("plain.still-going" if narrator.state.going else "plain.staying")
    return Confirm(_warned(way, question, narrator), [command], otherwise, offers=("pause", "handover"))


def _warned(way: Way, question: str, narrator: Narrator) -> str:
    return f"{describe.warning(way, narrator.state, narrator.texts)}\n{question}".lstrip()


def _knocking(text: str, narrator: Narrator) -> str:
    names = [knock.name for knock in narrator.state.knocks if not knock.is_ours]
    if not names:
        raise CommandRefused("plain.no-knock")
    return names[place_of(text, names, "plain.no-such-knock")]


def _without_to(text: str, names: Sequence[str]) -> str:
    """`Per` for `to Per`, unless that is the whole of somebody's name."""
    text = text.strip()
    return text if fold(text) in map(fold, names) else re.sub(r"(?i)^(to|til|for) +", "", text)
