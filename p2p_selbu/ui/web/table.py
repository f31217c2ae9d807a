"""Builds the phone's view of a game under way, from the scene of its own seat and nothing else."""

from p2p_selbu.client import choices, commands
from p2p_selbu.client.scene import Scene
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import Seat
from p2p_selbu.game.round import Round
from p2p_selbu.game.standings import in_danger
from p2p_selbu.game.view import Ask, Move
from p2p_selbu.ui import captions, describe
from p2p_selbu.ui.plain import sentences
from p2p_selbu.ui.texts import Texts
from p2p_selbu.ui.web.offers import Offers, Open
from p2p_selbu.ui.web.view import Block, Line, Option, Place, Table, Tone


def value_of(move: Move) -> str:
    return move.code if isinstance(move, Card) else str(move)


def face(card: Card, texts: Texts, note: str = "", *, is_lit: bool = False) -> Option:
    return Option(card.code, sentences.move(card, texts), note=note, is_lit=is_lit)


def heading(scene: Scene, texts: Texts) -> str:
    number, size = _round_on_view(scene)
    cards = texts("draw.cards", count=size).replace(" ", "\N{NO-BREAK SPACE}")
    return f"{texts('draw.round', round=number, of=len(scene.game.hand_sizes))} · {cards}"


def _round_on_view(scene: Scene) -> tuple[int, int]:
    """Give the number and the hand size of the round that is on the table, or else of the coming one."""
    if scene.round:
        return scene.round.number, scene.round.cards
    number = min(len(scene.game.sheet) + 1, len(scene.game.hand_sizes))
    return number, scene.game.hand_sizes[number - 1]


def table(scene: Scene, ask: Ask | None, seconds: int | None, offers: Offers) -> Table:
    """Build the table. `ask` is the question that can be answered now, with `seconds` on its clock."""
    state, round_, texts = scene.state, scene.round, offers.texts
    own = (state.held.seat if state.held else scene.seat) or 0
    seats = sorted(
        {*(round_.seats if round_ else scene.game.seats), own}, key=lambda seat: (seat < own, seat)
    )
    bids = ask.legal if ask and ask.what != "card" else ()
    has_hint = ask and commands.WantHint() in choices.offered(state)
    said = [texts(f"draw.call.{call.term}") for call in scene.calls if call.seat is None]
    return Table(
        seats=[_place(seat, scene, seconds if seat == own else None, texts) for seat in seats],
        hand_size=0 if round_ and round_.is_forehead else _round_on_view(scene)[1],
        trumps=_trumps(round_, texts) if round_ else (),
        facts=_facts(scene, texts),
        caption=_caption(scene, texts),
        shout=" ".join(captions.COUNT[: scene.count] or said),
        alerts=_alerts(scene, offers),
        need=_need(scene, texts),
        prompt=_prompt(scene, ask, texts),
        confirm=texts("phone.choose.bid" if bids else "phone.choose.card") if ask else "",
        hint=offers.tool("hint", texts("phone.hint"), commands.WantHint()) if has_hint else None,
        bids=[_option(bid, scene, ask, texts) for bid in bids],
        hand=[_option(card, scene, ask, texts) for card in scene.view.hand],
    )


def _option(move: Move, scene: Scene, ask: Ask | None, texts: Texts) -> Option:
    trumps = [card.suit for card in scene.round.trump] if scene.round else []
    stars = trumps.index(move.suit) + 1 if isinstance(move, Card) and move.suit in trumps else 0
    label = sentences.move(move, texts) + f", {texts('draw.trump').lower()}" * bool(stars)
    confirm = texts("phone.play" if isinstance(move, Card) else "phone.bid", move=move)
    is_hint = scene.state.hint is not None and scene.state.hint.move == move
    return Option(
        value_of(move), label, confirm if ask and move in ask.legal else "", "★" * stars, "", is_hint
    )


def _trumps(round_: Round, texts: Texts) -> list[Option]:
    """List the trump suits, each by its letter and with a short `note`. No trump is one with no letter."""
    label = sentences.trump(round_, texts)
    notes = ["under", "over"] if round_.trump[1:] else [texts("draw.trump")]
    found = [Option(card.code[0], label, note=note) for card, note in zip(round_.trump, notes, strict=False)]
    return found or [Option("", label, note=texts("draw.no-trump"))]


def _facts(scene: Scene, texts: Texts) -> str:
    round_ = scene.round
    if round_ and round_.bids:
        return describe.balance(round_, texts)
    if round_ and round_.heard:
        return texts("draw.sums.so-far", bids=sum(each.bid for each in round_.heard), count=round_.cards)
    danger = in_danger(scene.game)
    return texts("draw.knockout", count=danger.count, round=danger.after_round) if danger else ""


def _caption(scene: Scene, texts: Texts) -> str:
    round_ = scene.round
    if round_ is None or (scene.state.shuffling and not scene.score):
        return texts("draw.shuffling") + "…"
    if scene.score:
        return texts("draw.scored", round=round_.number)
    if round_.bids:
        return texts("draw.trick", trick=len(round_.taken) + (not scene.finished), of=round_.cards)
    return texts("draw.locked", count=len(round_.committed), of=len(round_.seats))


def _need(scene: Scene, texts: Texts) -> str:
    round_, seat = scene.round, scene.seat
    if round_ is None or seat is None or seat not in round_.seats or scene.score:
        return ""
    if round_.bids:
        return sentences.needs(round_, seat, texts) if round_.tricks_left else ""
    if seat in scene.game.charged:
        return texts("phone.charged")
    return texts("phone.forehead") if round_.is_forehead else ""


def _prompt(scene: Scene, ask: Ask | None, texts: Texts) -> Line:
    round_, seat = scene.round, scene.seat
    if ask and round_ and seat is not None:
        if ask.what == "card":
            task = captions.task(scene, round_, texts)
        elif ask.what == "adjust":
            task = texts("tui.prompt.adjust", bid=round_.bid(seat))
        elif round_.hooked_bid is None:
            task = texts("tui.prompt.bid")
        else:
            task = texts("tui.guide.hooked", bid=round_.hooked_bid)
        return Line(task, texts("tui.your-turn"), tone="main")
    if scene.finished:
        return Line(captions.takes_trick(scene.finished.winner, scene, texts))
    if scene.score and seat is not None and (outcome := captions.own_score(scene, texts)):
        return Line(outcome, tone="good" if scene.score.made(seat) else "")
    return Line(captions.others_turn(scene, texts), tone="quiet")


def _alerts(scene: Scene, offers: Offers) -> list[Block]:
    """List what stands above the table until it is over or answered, each with at most one button."""
    state, texts, offered = scene.state, offers.texts, choices.offered(scene.state)
    found: list[Block] = []

    def add(
        text: str, tone: Tone = "", label: str = "", action: commands.Command | Open | None = None
    ) -> None:
        buttons = [] if action is None else [offers.button(label, action)]
        found.append(Block(lines=[Line(text, tone=tone)], buttons=buttons))

    if state.split_from:
        add(texts("leaving.split.short", names=state.split_from), "bad")
    if state.missing:
        text = captions.cut_off(state, texts) if state.reaches_nobody else captions.awaited(scene, texts)
        add(text, "bad", texts("phone.vote"), Open("vote") if choices.votes(state) else None)
    if names := state.unanswered:
        add(texts("tui.knock.line", count=len(names), names=names), "", texts("phone.answer"), Open("knocks"))
    if proposal := describe.finishing(state, texts):
        label = texts("phone.answer" if state.is_asked_to_finish else "phone.change")
        add(proposal, "", label, Open("finish") if choices.finish_answers(state) else None)
    take_seat = commands.TakeSeat() if commands.TakeSeat() in offered else None
    if state.going:
        add(describe.going(state.going, texts), "", texts("tui.stay.yes"), take_seat)
    elif state.offer:
        add(captions.onlooker(scene, texts), "", texts("phone.answer"), Open("offer"))
    elif not state.holds_seat:
        add(captions.onlooker(scene, texts), "", texts("tui.held.take"), take_seat)
    elif state.auto:
        add(texts("tui.auto"), "", texts("phone.take-over"), commands.Auto(False))
    elif state.hint:
        add(" ".join(describe.hint(state.hint, texts)), "good")
    if changes := captions.seat_changes(scene, texts):
        add(changes)
    if not found and state.word_to_explain not in (None, "doske"):  # which the page does not mark
        add(texts(f"talk.{state.word_to_explain}"), "quiet")
    return found


def _place(seat: Seat, scene: Scene, seconds: int | None, texts: Texts) -> Place:
    game, round_ = scene.game, scene.round
    is_in = round_ is not None and seat in round_.seats
    progress, tone = _progress(seat, scene, round_, texts) if round_ and is_in else ("", "")
    card, chip = _laid(seat, scene, round_, texts) if round_ and is_in else (None, None)
    flag, words = _flag(seat, scene, seconds, texts), captions.seat_words(seat, scene, texts)
    is_dealer = round_ is not None and seat == round_.dealer
    told = [game.players[seat], *words, texts("describe.end.total", count=game.totals[seat])]
    if round_ and is_in and round_.bids:
        told.append(texts("phone.progress", bid=round_.bid(seat), tricks=round_.tricks(seat)))
    else:
        told.append(progress)
    told += [texts("draw.dealer") * is_dealer, flag.text if flag else "", card.label if card else ""]
    return Place(
        name=game.players[seat],
        total=f"{game.totals[seat]}p",
        label=", ".join(filter(None, told)),
        progress=progress,
        words=" · ".join(words[seat == scene.seat :]),
        flag=flag,
        tone="main" if scene.has_turn(seat) else tone,
        dealer=texts("draw.dealer-button") * is_dealer,
        card=card,
        chip=chip,
    )


def _progress(seat: Seat, scene: Scene, round_: Round, texts: Texts) -> tuple[str, Tone]:
    """Give a seat's tricks of its bid, with a cross or a tick once the outcome is certain."""
    if not round_.bids:
        if (bid := round_.open_bid(seat)) is not None:
            return f"{texts('draw.seat.bid')} {bid}", ""
        if seat in round_.committed:
            return texts("draw.seat.locked"), ""
        return texts("draw.seat.thinking") * (seat in scene.owing), ""
    count = f"{round_.tricks(seat)}/{round_.bid(seat)}"
    if round_.is_bust(seat) or seat in (scene.score or scene.game).charged:
        return f"{count} ✗", "bad"
    return count + " ✓" * (not round_.tricks_left), "" if round_.needs(seat) else "good"


def _laid(seat: Seat, scene: Scene, round_: Round, texts: Texts) -> tuple[Option | None, Line | None]:
    """Give the card and the chip that lie before a seat."""
    if scene.score:
        points = scene.score.points[seat]
        return None, Line(f"{points:+}" if points else "0", tone="good" if scene.score.made(seat) else "bad")
    plays = scene.finished.plays if scene.finished else round_.trick
    if card := next((play.card for play in plays if play.seat == seat), None):
        holder = scene.finished.winner if scene.finished else round_.winning.seat
        return face(
            card, texts, texts("draw.led.short") * (seat == plays[0].seat), is_lit=seat == holder
        ), None
    forehead = None
    if round_.is_forehead:
        seen = scene.view.foreheads[seat] if scene.view.foreheads else None
        forehead = face(seen, texts) if seen else Option("back", "")
    if round_.taken or round_.trick:
        return forehead, None
    if (bid := round_.open_bid(seat)) is not None:
        return forehead, Line(str(bid), tone="main")
    own = scene.state.secret_bid if seat == scene.seat else None
    return forehead, Line("" if own is None else str(own), tone="quiet") if seat in round_.committed else None


def _flag(seat: Seat, scene: Scene, seconds: int | None, texts: Texts) -> Line | None:
    if seconds is not None:
        return Line(texts("draw.seconds-left", seconds=seconds), tone="bad" if seconds <= 5 else "main")
    if seat in scene.state.waiting:
        return Line(texts("draw.seat.awaited"), tone="bad")
    if terms := [call.term for call in scene.calls if call.seat == seat]:
        return Line(
            " ".join(texts(f"draw.call.{term}") for term in terms), tone="good" if "staa" in terms else "bad"
        )
    danger = in_danger(scene.game)
    return Line(texts("draw.seat.danger"), tone="bad") if danger and seat in danger.seats else None
