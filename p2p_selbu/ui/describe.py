"""Puts what happens in a game into sentences for every screen: calls, who came and went, and the end."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from p2p_selbu.client import choices, notices
from p2p_selbu.client.notices import (
    FoundTable,
    Going,
    Knock,
    PhoneSeat,
    RematchAnswers,
    SeatHeld,
    Voted,
    Way,
)
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Call, Charged, Out, Result, Seat, Seated
from p2p_selbu.game.round import Round
from p2p_selbu.game.round import balance as balance_of
from p2p_selbu.game.rules import MAX_SEATS
from p2p_selbu.game.standings import AllTime, Danger, ranking
from p2p_selbu.game.state import Game
from p2p_selbu.ui.texts import Texts, card_label

if TYPE_CHECKING:
    from p2p_selbu.bots.coach import Mistake


def balance(round_: Round, texts: Texts) -> str:
    """Say how the sum of the bids compares with the number of tricks."""
    total = sum(map(round_.bid, round_.seats))
    return texts(f"describe.balance.{balance_of(round_.bids, round_.cards)}", total=total, count=round_.cards)


def names(seats: Iterable[Seat], game: Game, texts: Texts, you: Seat | None = None) -> str:
    """List the seats by name, as in `you, Ola and Per`. Here and below, `you` is the reader's own seat."""
    yours_first = sorted(seats, key=lambda seat: seat != you)
    return texts.listed(texts("describe.you") if seat == you else game.players[seat] for seat in yours_first)


def about(seat: Seat | None, key: str, game: Game, texts: Texts, you: Seat | None, /, **facts: object) -> str:
    """Fill in a sentence that names a seat. The reader's own seat gets the entry `<key>.you`."""
    if seat is None:
        return texts(key, **facts)
    return texts(f"{key}.you" if seat == you else key, name=game.players[seat], **facts)


def danger(danger: Danger, game: Game, texts: Texts, you: Seat | None = None) -> str:
    who = names(danger.seats, game, texts, you)
    return texts("describe.danger", round=danger.after_round, count=danger.count, names=who)


def call(call: Call, game: Game, texts: Texts, you: Seat | None = None) -> str:
    return about(call.seat, f"describe.call.{call.term}", game, texts, you)


def out(out: Out, game: Game, texts: Texts, you: Seat | None = None) -> str:
    if out.offence:
        offence = texts(f"offence.{out.offence}")
        if out.by_name:
            return texts("describe.out.by", by=out.by_name, name=game.players[out.seat], offence=offence)
        return about(out.seat, "describe.out.offence", game, texts, you, offence=offence)
    return about(out.seat, f"describe.out.{out.why}", game, texts, you)


def is_held(game: Game, seat: Seat) -> bool:
    """Whether a bot holds a person's seat."""
    return game.owners[seat] is not None and seat in game.people


def why_out(out: Out, texts: Texts) -> str:
    """Say in a word or two why a seat is out, to stand beside its name."""
    return texts("describe.end.by", by=out.by_name) if out.by_name else texts(f"describe.end.{out.why}")


def seated(seated: Seated, game: Game, texts: Texts, you: Seat | None = None) -> str:
    """Say who now holds the seat, from when, and whose program runs it if it is a bot's."""
    owner = seated.owner
    program = "" if owner is None else about(owner, "describe.program", game, texts, you)
    via = [texts("phones.runs", count=1, laptop=seated.via, names=[seated.name])] if seated.via else []
    told = texts(
        f"describe.seated.{seated.how}" + ".you" * (seated.seat == you and seated.how != "moved"),
        name=seated.name,
        before=seated.before,
        round=seated.round,
        points=texts("describe.end.total", count=seated.total),
        program=program,
    )
    return " ".join([told, *via])


def seat_change(event: Out | Charged | Seated, game: Game, texts: Texts, you: Seat | None = None) -> str:
    if isinstance(event, Charged):
        return about(event.seat, "describe.charged", game, texts, you, bot=game.players[event.bot])
    return out(event, game, texts, you) if isinstance(event, Out) else seated(event, game, texts, you)


def rematch(answers: RematchAnswers, key: str, texts: Texts) -> str:
    """Say who wants a rematch, in the texts that begin with `key`. Empty until somebody has answered."""
    groups = {"yes": answers.yes, "undecided": answers.undecided, "no": answers.no}
    parts = [texts(f"{key}.{answer}", names=who) for answer, who in groups.items() if who]
    return " ".join(parts) if answers.yes or answers.no else ""


def knock(knock: Knock, state: ClientState, texts: Texts) -> str:
    """Say who asks for a seat, and who has yet to answer. A seat is promised only if there is one."""
    seats = len(state.view.game.players) if state.view else 0
    # An agreement can be taken back, so whoever may say yes to taking over must be told that this is asked.
    if state.is_last_round or (state.has_agreed_to_finish and (knock.is_ours or not knock.take_over)):
        how = "last-round"
    elif knock.take_over:
        how = "take-over" if knock.waiting_for else "taking-over"
    elif not knock.has_room:
        how = "full"
    elif knock.waiting_for:
        how = "open"
    else:
        how = "crowded" if seats + len(state.knocks) > MAX_SEATS else "admitted"
    told = texts(f"describe.knock.{how}{'.you' * knock.is_ours}", name=knock.name, seat=knock.take_over)
    if how == "last-round" or not knock.waiting_for:
        return told
    return f"{told} {yet_to_answer(knock, state, texts)}"


def admit(knock: Knock, texts: Texts) -> str:
    """Give the label of the button or row that says yes to this knock."""
    return texts(
        "take-over.admit" if knock.take_over else "tui.knock.yes", name=knock.name, seat=knock.take_over
    )


def offer(offer: notices.SeatOffer, texts: Texts) -> str:
    return texts("take-over.offer" if offer.is_held else "take-over.offer.not-held", name=offer.name)


def finishing(state: ClientState, texts: Texts) -> str:
    """Say how a proposal to make this round the last stands. Empty if there is none, or it is anyway."""
    proposal = state.finishing
    if proposal is None or state.is_last_round:
        return ""
    if not proposal.waiting_for:
        return texts("finish.agreed")
    if state.has_said_finish:
        return texts("finish.waiting", names=proposal.waiting_for)
    return texts("finish.asked", count=len(proposal.agreed), names=proposal.agreed)


def early(game: Game, texts: Texts) -> list[str]:
    """Give the line which says that a game ended early, if it did."""
    return [texts("finish.ended", round=len(game.sheet), of=len(game.hand_sizes))] if game.ends_early else []


def yet_to_answer(knock: Knock, state: ClientState, texts: Texts) -> str:
    own = state.own_name
    waiting = sorted(knock.waiting_for, key=lambda name: name != own)
    who = texts.listed(texts("describe.you") if name == own else name for name in waiting)
    return texts("describe.knock.yet-to-answer", names=who)


def warning(way: Way, state: ClientState, texts: Texts) -> str:
    """Give the warnings about leaving in this way, as one text. Empty if there are none."""
    return " ".join(texts(each.key, names=each.names) for each in choices.warnings(state, way))


def phone(seat: PhoneSeat, texts: Texts) -> str:
    return texts("phones.connected" if seat.is_connected else "phones.away") + ", auto" * seat.is_auto


def phone_seats(game: Game, texts: Texts) -> list[str]:
    """Say whose laptop runs which of the game's seats for phones."""
    laptops = {game.players[seat]: laptop for seat in game.seats if (laptop := game.via_of(seat))}
    groups = {laptop: [name for name in laptops if laptops[name] == laptop] for laptop in laptops.values()}
    return [
        texts("phones.runs", count=len(names), laptop=each, names=names) for each, names in groups.items()
    ]


def awaited_phones(state: ClientState, texts: Texts) -> list[str]:
    """Say which of the missing seats are on one laptop, and which are phones that we could put on auto."""
    if state.view is None:
        return []
    game = state.view.game
    missing = [game.players[seat] for seat in state.missing]
    laptops = [game.via_of(seat) or game.players[seat] for seat in state.missing]
    lines = []
    for laptop in dict.fromkeys(laptops):
        names = [name for name, each in zip(missing, laptops, strict=True) if each == laptop]
        if len(names) > 1 and laptop != state.own_name:
            lines.append(texts("phones.one-laptop", names=names))
    ours = [name for name in missing if name in state.own_phones]
    return [texts("phones.ours-awaited", names=ours)] if ours else lines


def seat_kept(state: ClientState, texts: Texts) -> list[str]:
    """Give the lines for one who closes a game and keeps the seat: any warning, and how to come back."""
    return [*filter(None, [warning("pause", state, texts)]), texts("describe.seat-kept")]


def going(going: Going, texts: Texts) -> str:
    if going.relay_for:
        key = "leaving.relay.seated" if going.is_put_off else "leaving.relay.retired"
        return texts(key, names=going.relay_for)
    if going.is_put_off:
        return texts("leaving.put-off")
    return texts(f"describe.going.{going.how or 'stay'}", name=going.friend)


def seat_held(held: SeatHeld, texts: Texts) -> str:
    return texts("describe.held.asked-for" if held.is_asked_for else "describe.held")


def voted(vote: Voted, game: Game, texts: Texts, you: Seat | None = None) -> str:
    """Say who votes to go on without whom, or for a bot to stand in."""
    seats = game.without_their_bots(vote.without) if vote.stand_in else vote.without
    without = (texts("describe.you-object") if seat == you else game.players[seat] for seat in seats)
    key = "describe.voted.stand-in" if vote.stand_in else "describe.voted"
    return about(vote.seat, key, game, texts, you, names=texts.listed(without))


def ending(game: Game, texts: Texts, you: Seat | None = None) -> list[str]:
    """Describe a finished game: the winner, everybody's standing, the margin and the titles."""
    result = game.result
    assert result is not None
    standings = _standings(game, result, texts, you)
    titles = [call(title, game, texts, you) for title in game.titles]
    if not result.complete:
        return [texts("describe.end.incomplete"), *standings, *titles]
    winners = names(result.winners, game, texts, you)
    headline = texts(
        "describe.end.you-win" if result.winners == (you,) else "describe.end.winners",
        count=len(result.winners),
        names=winners[0].upper() + winners[1:] if you in result.winners else winners,
        total=result.totals[result.winners[0]],
    )
    return [
        *early(game, texts),
        headline,
        *standings,
        texts("describe.end.margin", margin=result.margin),
        *titles,
    ]


def disputed(without: Sequence[str], texts: Texts) -> list[str]:
    """Give the line that marks a game as disputed, if a minority went on without these people."""
    return [texts("dispute.end", names=texts.listed(without))] if without else []


def saved(end: notices.End, texts: Texts) -> str:
    """Say that the game is saved. Only a disputed game's file is named, since it may have to be removed."""
    return texts("describe.record", path=end.record) if end.disputed else texts("describe.saved")


def all_time(all_time: AllTime, game: Game, texts: Texts, you: Seat | None = None) -> str:
    who = names(all_time.seats, game, texts, you)
    return texts(
        f"describe.all-time.{all_time.kind}", names=who, total=all_time.total, previous=all_time.previous
    )


def hint(hint: notices.Hint, texts: Texts, word: Callable[[Card], object] = card_label) -> list[str]:
    """Give the advised move with its chance, and then the reason. `word` is how the screen writes a card."""
    key = "hint.card" if isinstance(hint.move, Card) else "hint.bid"
    facts = {"move": hint.move, "percent": round(100 * hint.chance), **dict(hint.facts)}
    facts = {name: word(fact) if isinstance(fact, Card) else fact for name, fact in facts.items()}
    return [texts(each, **facts) for each in (key, hint.reason) if each]


def mistake(mistake: "Mistake", game: Game, texts: Texts, you: Seat | None = None) -> str:
    return texts(
        "describe.mistake.card" if isinstance(mistake.move, Card) else "describe.mistake.bid",
        name=_subject(mistake.seat, game, texts, you),
        move=mistake.move,
        better=mistake.better,
        cost=decimal(mistake.cost, texts),
    )


def own_mistake(own: "Mistake", game: Game, texts: Texts) -> list[str]:
    """Tell the reader of a move of their own, and on the next line give the reason for the better one."""
    told = mistake(own, game, texts, own.seat)
    if own.reason is None:
        return [told]
    why = texts("describe.mistake.why", better=own.better)
    return [f"{told} {why}", texts(own.reason.key, **dict(own.reason.facts))]


def found_notes(table: FoundTable, texts: Texts) -> list[str]:
    """Say how many players a table on the LAN has, and whether it has started or wants a password."""
    notes = [texts("describe.found.players", count=table.players)]
    notes += [texts("describe.found.started")] if table.started else []
    return notes + ([texts("describe.found.password")] if table.password else [])


def decimal(number: float, texts: Texts) -> str:
    """Write a number to one decimal place, with the language's own decimal sign."""
    return f"{number:z.1f}".replace(".", texts("describe.decimal-sign"))


def _subject(seat: Seat, game: Game, texts: Texts, you: Seat | None) -> str:
    return texts("describe.you").capitalize() if seat == you else game.players[seat]


def _standings(game: Game, result: Result, texts: Texts, you: Seat | None) -> list[str]:
    lines = []
    for _, seat in ranking(game):
        difference, gone = result.differences[seat], game.why_out(seat)
        notes = [texts("describe.end.total", count=result.totals[seat])]
        if difference is not None and seat not in result.winners:
            notes.append(texts("describe.end.difference", difference=difference))
        if gone:
            notes.append(why_out(gone, texts))
        lines.append(f"{_subject(seat, game, texts, you)}: {', '.join(notes)}")
    return lines
