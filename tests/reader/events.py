"""Checks a game's events against the rules of the card game."""

from tests.reader.game import Game


def check_events(rules, events, lots):
    """Take the bids, the cards and the ballots as told, and work out all else.

    `lots` has each deal's permutation of the seats. Every round that is dealt must be played out.
    """
    start, *told = (event for event in events if event["event"] not in ("call", "committed"))
    count, owners, lots = len(start["players"]), list(start["owners"]), iter(lots)
    game = Game(rules, count - start.get("late", 0), start["dealer"])

    def take(name, **expected):
        event = told.pop(0)
        assert event == event | {"event": name, **expected}
        return event

    def epoch_or_retirements():
        outs, is_retired = [], told[0].get("is_retired")
        while told[0]["event"] == "out" and told[0].get("is_retired") == is_retired:
            game.still_in.remove(out := told[0]["seat"])
            assert take("out", seat=out)["why"] != "knockout"
            outs.append(out)
        for bot in outs if "late" in start and not is_retired else ():
            if owners[bot] in game.still_in:
                game.charged.add(take("charged", seat=owners[bot], bot=bot)["seat"])

    def new_holder():
        game.seat(seat := told[0]["seat"])
        owners[seat] = take("seated", total=game.totals[seat], round=game.sealed + 1)["owner"]

    def by_seat(values):
        return [values.get(seat) for seat in range(count)]

    while not game.is_complete:
        while told[0]["event"] in ("out", "seated"):
            epoch_or_retirements() if told[0]["event"] == "out" else new_holder()
        if len(game.still_in) < 2:
            break
        if told[0].get("early"):
            game.is_early = True
            break
        seats = sorted(game.still_in)
        deal = take("deal", round=game.sealed + 1, cards=game.size, dealer=game.dealer, seats=seats)
        game.deal(deal.get("shown", deal["trump"]), next(lots))
        assert game.trumps[-1] == deal["trump"]
        while game.rules["bidding"] != "together" and (seat := game.bidder) is not None:
            bid = take("bid", seat=seat)["bid"]
            assert not game.is_hooked(bid)
            game.bids[seat] = bid
        shown = take("bids")["bids"]
        game.bids = {seat: shown[seat] for seat in seats}
        if (mover := game.mover) is not None:
            game.bids[mover] = take("adjusted", seat=mover)["bid"]
        while game.turn is not None:
            game.play(take("play", seat=game.turn)["card"])
            if not game.trick:
                take("trick", winner=game.winners[-1])
        scored, outs = game.score()
        take("score", points=by_seat(scored), totals=game.totals + [0] * (count - len(game.totals)))
        for seat in outs:
            take("out", seat=seat, why="knockout")

    assert start.get("hand_sizes", []) in ([], game.sizes)
    take("result", **game.result())
