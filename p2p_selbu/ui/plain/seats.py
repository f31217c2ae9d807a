"""The requests that change who sits at the table: answering a knock, voting, finishing and the ways to go."""

import re
from collections.abc import Sequence
from dataclasses import replace

from p2p_selbu.client import choices, commands
from p2p_selbu.client.commands import Finish, HandOver, Retire
from p2p_selbu.client.notices import Way
from p2p_selbu.errors import CommandRefused, InvalidInput
from p2p_selbu.text import fold, read_name
from p2p_selbu.ui import describe, typed
from p2p_selbu.ui.plain.narrator import Narrator
from p2p_selbu.ui.plain.replies import Confirm, Response, ScreenAction, in_game, place_of
from p2p_selbu.ui.texts.words import pattern, words


def admit(rest: str, narrator: Narrator, *, yes: bool = True) -> Response:
    """Answer someone who asks for a seat. The name may be left out where only one can be meant."""
    if rest:
        return [commands.Admit(_knocking(rest, narrator), yes)]
    state = narrator.state
    names = [each.name for each in state.knocks if each.answer is None and not each.is_ours] or state.knocking
    if len(names) != 1:
        raise CommandRefused("plain.which-knock" if names else "plain.no-knock", names=names)
    return [commands.Admit(names[0], yes)]


def yes_or_no(line: str, narrator: Narrator, *, is_typed: bool) -> Response | None:
    """Read `yes Per` or `nei til Per`. A bare yes or no counts only while it can answer nothing else."""
    word, _, rest = line.strip().partition(" ")
    names = narrator.state.knocking
    named = [name for name in names if fold(name) == fold(read_name(_without_to(rest, names).rstrip(".!")))]
    if len(named) == 1 and (answer := typed.yes_or_no(word)) is not None:
        return [commands.Admit(named[0], answer)]
    answer, state = typed.yes_or_no(line), narrator.state
    unanswered = state.unanswered
    if answer is not None and state.offer:
        return [commands.TakeOver(answer)]
    if answer is None or typed.could_be_move(line):  # `j` is also a jack
        return None
    if is_typed and unanswered == [narrator.just_knocked] and not state.is_asked_to_finish:
        return [commands.Admit(unanswered[0], answer)]
    if unanswered:
        raise InvalidInput("plain.yes-to-what", name=unanswered[0])
    if state.is_asked_to_finish and not (is_typed and narrator.is_just_asked_to_finish):
        raise InvalidInput("finish.plain.yes-to-what")
    return [Finish(answer)] if state.is_asked_to_finish else None


def finish(rest: str, narrator: Narrator, *, yes: bool = True) -> Response:
    """Answer whether this round is the last. The session is silent on what changes nothing."""
    state, command = narrator.state, Finish(yes)
    if (
        command in choices.finish_answers(state)
        or not (state.can_finish_early and state.holds_seat)
        or state.end
    ):
        return [command]
    if state.is_last_round:
        return [narrator.texts("finish.plain.last-anyway")]
    return narrator.finishing() or [narrator.texts("finish.plain.not-proposed")]


def drop(rest: str, narrator: Narrator, *, stand_in: bool = False) -> Response | Confirm:
    if narrator.is_starting:
        raise CommandRefused("table.starting")
    say, state, texts = in_game(narrator), narrator.state, narrator.texts
    players = say.view.game.players
    missing = say.view.game.without_their_bots(state.missing) if stand_in else state.missing
    seats = (place_of(_without_to(rest, players), players),) if rest else missing
    if not seats:
        raise CommandRefused("plain.nobody-missing")
    votes = [commands.Drop(seat, stand_in) for seat in seats]
    if risk := choices.vote_risk(state, stand_in=stand_in):
        can_stand_in = risk == "ends" and any(vote.stand_in for vote in choices.votes(state))
        instead = [texts("plain.ask.stand-in-instead")] if can_stand_in else []
        question = " ".join([texts(f"vote.{risk}"), *instead, texts("plain.ask.vote-anyway")])
    elif not rest:  # `vote` or `stem` alone may be a stray word
        question = texts("plain.ask.stand-in" if stand_in else "plain.ask.vote", names=say.names(seats))
    else:
        return votes
    return Confirm(question, votes, texts("plain.no-vote"), offers=("pause", "standin"))


def retire(rest: str, narrator: Narrator) -> Response | Confirm:
    return _asked_first(Retire(), narrator.texts("plain.ask.retire"), narrator)


def hand_over(rest: str, narrator: Narrator) -> Response | Confirm:
    texts, names = narrator.texts, narrator.state.knocking
    rest = _without_to(rest, names)
    if not rest or fold(rest).rstrip(".!") in words("around.a-bot"):
        is_in_doubt = bool(names) and not rest
        if not (is_in_doubt or choices.warnings(narrator.state, "bot")):
            return [HandOver()]
        question = texts("plain.ask.hand-over.bot" if is_in_doubt else "leaving.plain.anyway")
        return _asked_first(HandOver(), question, narrator)
    name = _knocking(rest, narrator)
    return _asked_first(HandOver(name), texts("plain.ask.hand-over.friend", name=name), narrator)


def leave(rest: str, narrator: Narrator) -> Response | Confirm:
    state, texts = narrator.state, narrator.texts
    if state.end or state.is_staying_for_phones:
        return [ScreenAction.STOP]
    at_once: Response = [texts("plain.leaving"), commands.LeaveTable()]
    if ways := choices.ways_to_go(state):
        return _ask_which_way(ways, at_once, narrator)
    if choices.losses(state) or (state.holds_seat and not state.view):
        question = texts("plain.ask.leave" if state.view else "plain.ask.leave-lobby")
        question = "\n".join([*_finish_line(narrator), question])
        return _confirm("at-once", question, at_once, narrator, "pause", "auto", "finish")
    if choices.warnings(state, "at-once"):
        return _confirm("at-once", texts("leaving.plain.anyway"), at_once, narrator)
    return at_once


def pause(rest: str, narrator: Narrator) -> Response | Confirm:
    """Stop and keep the seat. Before the game, and in the tutorial, that is to leave."""
    state, stop = narrator.state, [ScreenAction.STOP]
    if choices.warnings(state, "pause"):
        question = "leaving.plain.anyway" if state.is_staying_for_phones else "leaving.plain.pause"
        return _confirm("pause", narrator.texts(question), stop, narrator, "auto", "handover")
    return (
        stop
        if (state.view and not state.is_tutorial) or state.is_staying_for_phones
        else leave(rest, narrator)
    )


def quit_(rest: str, narrator: Narrator) -> Response | Confirm:
    if choices.can_pause(narrator.state):
        raise InvalidInput("plain.how-to-quit")
    return pause(rest, narrator)


def _ask_which_way(ways: Sequence[HandOver | Retire], at_once: Response, narrator: Narrator) -> Confirm:
    """List the ways to go, and ask whether to leave at once. A name or `bot` answers too."""
    texts, offers = narrator.texts, ["pause", "auto", "handover", "finish"]
    anyway = texts("leaving.plain.anyway")
    friends = [way.to for way in ways if isinstance(way, HandOver) and way.to]
    lines = [*(texts("plain.leave.friend", name=name) for name in friends), texts("plain.help.pause")]
    answers = {fold(name): _asked_first(HandOver(name), anyway, narrator) for name in friends}
    if Retire() in ways:
        lines = [texts("plain.help.retire"), texts("plain.leave.bot"), *lines]
        answers |= {word: hand_over(word, narrator) for word in words("around.a-bot")}
        offers.append("retire")
    last = _confirm("at-once", texts("plain.ask.leave-at-once"), at_once, narrator, *offers)
    return replace(
        last, question="\n".join([*_finish_line(narrator), *lines, last.question]), choices=answers
    )


def _finish_line(narrator: Narrator) -> list[str]:
    return [narrator.texts("plain.help.finish")] * (Finish(True) in choices.finish_answers(narrator.state))


def _asked_first(command: HandOver | Retire, question: str, narrator: Narrator) -> Response | Confirm:
    """Ask before going. What the session is sure to refuse goes straight there, since it knows best why."""
    if narrator.state.can_change_roster and choices.losses(narrator.state):
        return _confirm(choices.way_of(command), question, [command], narrator, "pause", "handover")
    return [command]


def _confirm(way: Way, question: str, then: Response, narrator: Narrator, *offers: str) -> Confirm:
    """Ask the question, after any warning about leaving in this way."""
    state, texts = narrator.state, narrator.texts
    warning = describe.warning(way, state, texts)
    otherwise = texts("plain.still-going" if state.going else "plain.staying")
    return Confirm(f"{warning}\n{question}".lstrip(), then, otherwise, offers=offers, warning=warning or None)


def _knocking(text: str, narrator: Narrator) -> str:
    names = narrator.state.knocking
    if not names:
        raise CommandRefused("plain.no-knock")
    return names[place_of(text, names, "plain.no-such-knock")]


def _without_to(text: str, names: Sequence[str]) -> str:
    """Give `Per` for `to Per`, unless that is the whole of somebody's name."""
    text = text.strip()
    return text if fold(text) in map(fold, names) else re.sub(f"(?i)^{pattern('around.to-name')} +", "", text)
