"""Games made by the engine, as one seat is told of them."""

import random
from dataclasses import replace

from p2p_selbu.client.notices import CatchingUp, Lobby
from p2p_selbu.game import engine
from p2p_selbu.game.cards import BY_CODE, DECK
from p2p_selbu.game.events import Charged, Committed, Deal, Out, Score, Seated, Start
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.game.state import Game
from p2p_selbu.game.story import retold
from p2p_selbu.game.trick import draw_trump, legal_cards
from p2p_selbu.game.view import View

NAMES = ("Kari", "Ola", "Bjørn", "Ingrid", "Per", "Åse", "Sindre", "Marit", "Torbjørn", "Live")
AWKWARD_NAMES = (
    "[bold red]Kari[/]", "W" * 24, "寿司" * 12, "👨‍👩‍👧 familien", "[@click=app.quit]x", "e\u0301" * 12,
    "{name}", "🃏" * 24, "\\", "Bjørnstjerne Bjørnson 24",
)  # fmt: skip


def cards(codes):
    return tuple(BY_CODE[code] for code in codes.split())


def start(seats=4, *, seat=0, names=NAMES, owners=None, **rules):
    """The last seat deals, so seat 0 leads."""
    settled = HouseRules(**rules).for_seats(seats)
    return Start("ab" * 32, names[:seats], settled, seats - 1, owners or (None,) * seats, seat)


def deal(hand, *, seats=4, trump="S7"):
    held = tuple(sorted(cards(hand)))
    return Deal(1, len(held), seats - 1, tuple(range(seats)), cards(trump), held, cards(trump))


def lobby(players=NAMES[:2], *, you=0, bots=None, starts_at=None, password=False, **rules):
    bots = bots or (None,) * len(players)
    return Lobby(players, bots, HouseRules(**rules), "7F3K-92QD", "192.168.1.23", you, starts_at, password)


def whole_game(opening, seed=1, changes=lambda game: ()):
    """`changes` gives the events that come before a deal."""
    rng = random.Random(seed)
    events, game = [opening], Game.begin(opening)

    def tell(*more):
        nonlocal game
        events.extend(more)
        game = game.after(*more)

    while not game.is_over:
        tell(*changes(game))
        dealt = engine.deal(game, draw_trump(game.rules.trump, rng.randrange))
        deck = rng.sample(DECK, len(DECK))
        hands = {seat: sorted(deck.pop() for _ in range(dealt.cards)) for seat in game.seats}
        dealt = replace(dealt, hand=tuple(hands[opening.seat]) if opening.seat in hands else None)
        if game.rules.is_forehead(dealt.cards) and dealt.hand:
            others = {seat: hand[0] for seat, hand in hands.items() if seat != opening.seat}
            dealt = replace(dealt, hand=(), foreheads=tuple(map(others.get, range(len(game.players)))))
        tell(dealt)
        most = min(dealt.cards, 2 * dealt.cards // len(hands) + 1)
        while (seat := game.round.bidder) is not None:
            bid = rng.choice([bid for bid in game.round.legal_bids if bid <= most])
            tell(*engine.bid_in_turn(game, seat, bid))
        if not game.round.bids:
            tell(*map(Committed, game.seats))
            tell(engine.reveal(game, {seat: rng.randint(0, most) for seat in game.seats}))
        if game.round.adjuster is not None:
            tell(engine.adjust(game, game.round.adjuster, game.round.legal_adjustments[0]))
        while (seat := game.round.turn) is not None:
            card = rng.choice(legal_cards(hands[seat], game.round.led))
            hands[seat].remove(card)
            tell(*engine.play(game, seat, card))
        tell(*engine.score(game, game.seats))
    tell(*engine.finish(game))
    return events


def comings_and_goings(game):
    """For six rounds at a table of four or more, where seat 0 runs the bot in seat 3."""
    number, totals = len(game.sheet) + 1, game.totals
    lowest = min(totals[seat] for seat in game.seats)
    return {
        2: [Seated(len(totals), "Sent", None, lowest, 2, "late")],
        3: [Out(1, "voted"), Seated(1, game.players[1], "normal", totals[1], 3, "stand-in", owner=0)],
        4: [Seated(2, "Venn", None, totals[2], 4, "friend", before=game.players[2])],
        5: [Out(3, "voted"), Charged(0, 3)],
        6: [Out(2, "left", is_retired=True)],
    }.get(number, ())


def changing_game(seats=4, seed=1, **more):
    opening = start(seats, owners=(None, None, None, 0, *[None] * (seats - 4)), max_cards=3, **more)
    return whole_game(replace(opening, protocol=2), seed, comings_and_goings)


def as_told_live(events):
    """With the story told again before each change of roster."""
    told, game = [], Game.begin(events[0])
    for at, event in enumerate(events):
        game = game.after(event)
        if isinstance(event, Seated) or (isinstance(event, Out) and event.is_retired):
            told += [CatchingUp(True), *(retold(old, game) for old in events[:at]), CatchingUp(False)]
        told.append(event)
    return told


def scored(*totals):
    """Three seats whose rounds ended on these totals. A seat that gained had bid and taken one."""
    events, before = [start(3, max_cards=2)], (0, 0, 0)
    for number, after in enumerate(totals, 1):
        points = tuple(new - old for new, old in zip(after, before, strict=True))
        events.append(Score(number, (1, 1, 1), tuple(int(bool(gain)) for gain in points), points, after))
        before = after
    return events


def view_after(events):
    view = View.begin(events[0])
    for event in events[1:]:
        view = view.after(event)
    return view


def until(events, holds):
    """The events up to the first after which `holds(view, event)`."""
    view = View.begin(events[0])
    for count, event in enumerate(events, 1):
        view = view.after(event)
        if holds(view, event):
            return events[:count]
    raise AssertionError("the game has no such moment")
