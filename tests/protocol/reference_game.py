"""protocol/game.md and version 2's additions with none of the program's code, as a check on events."""

VERSION_1 = {"bidding": "together", "mover": "highest", "middle": "twice", "lead": "first", "dealer": "left"}


def hand_sizes(rules, seats):
    fits = min(rules["max_cards"], 52 // seats)
    up = list(range(1, (max(fits, min(rules["max_cards"], 10)) if rules["knockout"] else fits) + 1))
    down, times = up[:fits][::-1], {"twice": 2, "once": 1, "each": seats}[rules["middle"]]
    return {
        "up": up,
        "down": down,
        "up-down": up[:-1] + up[-1:] * times + up[:-1][::-1],
        "down-up": down[:-1] + [1] * times + up[1:],
    }[rules["rounds"]]


def trump_cards(rule, number, shown):
    if rule in ("one", "setesdal", "pictures-none"):
        return [card for card in shown if rule != "pictures-none" or card[1] not in "JQK"]
    suit = (rule.split(",") * number)[number - 1]
    return [] if suit == "none" else [suit[0].upper() + "A"]


def winning_card(cards, trump):
    suits = [card[0] for card in trump]
    trumps = [card for card in cards if card[0] in suits]
    rivals = trumps or [card for card in cards if card[0] == cards[0][0]]
    return max(rivals, key=lambda card: ("23456789TJQKA".index(card[1]), [card[0]] == suits[1:]))


def item(values, index):
    last = len(values) - 1
    if index <= last:
        return values[index]
    return values[last] + (index - last) * (values[last] - values[max(last - 1, 0)])


def for_tricks(rules, tricks):
    return tricks if rules["scoring"] == "tricks" and not rules["missed"] else 0


def points(rules, bid, tricks):
    if bid != tricks:
        return item(rules["missed"], abs(bid - tricks) - 1) if rules["missed"] else for_tricks(rules, tricks)
    if rules["made"]:
        return item(rules["made"], bid)
    if rules["scoring"] == "squares":
        return 10 + bid**2
    return 5 if (bid, rules["scoring"]) == (0, "zero-five") else 10 + bid


def on_the_vri(bids, winners):
    for done in range(1, len(winners)):
        lacks = {seat: bid - winners[:done].count(seat) for seat, bid in bids.items()}
        if bust := [seat for seat in bids if lacks[seat] < 0 or lacks[seat] > len(winners) - done]:
            return bust[0] if len(bust) == 1 else None
    return None


def check_events(rules, events, lots):
    """Take the bids, the cards and the ballots as told, and work out all else.

    `lots` has each deal's permutation of the seats. Every round that is dealt must be played out.
    """
    rules = VERSION_1 | rules
    start, *told = (event for event in events if event["event"] not in ("call", "committed"))
    count, first, lots = len(start["players"]), start["dealer"], iter(lots)
    begun, owners, charged = count - start.get("late", 0), list(start["owners"]), set()
    still_in, knocked_out, totals, made = set(range(begun)), [], [0] * count, [0] * count
    sizes = hand_sizes(rules, begun)

    def take(name, **expected):
        event = told.pop(0)
        assert event == event | {"event": name, **expected}
        return event

    def clockwise(seat):
        return sorted(still_in, key=lambda each: (each < seat, each))

    def epoch_or_retirements():
        outs, is_retired = [], told[0].get("is_retired")
        while told[0]["event"] == "out" and told[0].get("is_retired") == is_retired:
            still_in.remove(out := told[0]["seat"])
            assert take("out", seat=out)["why"] != "knockout"
            outs.append(out)
        for bot in outs if "late" in start and not is_retired else ():
            if owners[bot] in still_in:
                charged.add(take("charged", seat=owners[bot], bot=bot)["seat"])

    def new_holder(number):
        seat = told[0]["seat"]
        if told[0]["how"] == "late":
            totals[seat] = min((totals[each] for each in still_in), default=0)
            sizes[number - 1 :] = [min(size, 52 // (len(still_in) + 1)) for size in sizes[number - 1 :]]
        still_in.add(seat)
        owners[seat] = take("seated", total=totals[seat], round=number)["owner"]

    for number in range(1, len(sizes) + 1):
        while told[0]["event"] in ("out", "seated"):
            epoch_or_retirements() if told[0]["event"] == "out" else new_holder(number)
        size = sizes[number - 1]
        if len(still_in) < 2:
            take("result", totals=totals, winners=[], differences=[None] * count, margin=0, complete=False)
            return
        dealer = clockwise(first)[0]
        deal = take("deal", round=number, cards=size, dealer=dealer, seats=sorted(still_in))
        trump = trump_cards(rules["trump"], number, deal.get("shown", deal["trump"]))
        assert trump == deal["trump"]
        for seat in clockwise(dealer + 1) if rules["bidding"] != "together" else ():
            take("bid", seat=seat)
        shown = take("bids")["bids"]
        bids = {seat: shown[seat] for seat in clockwise(dealer + 1)}
        if rules["opp_ned"] and sum(bids.values()) == size:
            mover = max(bids, key=bids.get) if rules["mover"] == "highest" else next(iter(bids))
            bids[mover] = take("adjusted", seat=mover)["bid"]
        assert rules["bidding"] != "hook" or sum(bids.values()) != size
        leader = max(bids, key=bids.get) if rules["lead"] == "highest-bid" else dealer + 1
        winners = []
        for _ in range(size):
            order = clockwise(winners[-1] if winners else leader)
            cards = [take("play", seat=seat)["card"] for seat in order]
            winners.append(order[cards.index(winning_card(cards, trump))])
            take("trick", winner=winners[-1])

        scored = {seat: points(rules, bid, winners.count(seat)) for seat, bid in bids.items()}
        makers = [seat for seat, bid in bids.items() if bid == winners.count(seat)]
        if not makers and (vri := on_the_vri(bids, winners)) is not None:
            scored[vri] = rules["vri_points"] + for_tricks(rules, winners.count(vri))
        for seat in bids:
            if seat in charged:
                tricks = winners.count(seat)
                scored[seat] = points(rules, bids[seat] + (seat in makers), tricks)
            totals[seat] += scored[seat]
            made[seat] += seat in makers and seat not in charged
        charged.clear()
        take("score", points=[scored.get(seat) for seat in range(count)], totals=totals)

        misses = {seat: abs(bid - winners.count(seat)) for seat, bid in bids.items()}
        first = max(misses, key=misses.get) if rules["dealer"] == "worst-miss" else dealer + 1
        lot = next(lots)
        while number < len(sizes) and len(still_in) > 52 // sizes[number]:
            knocked_out.append(min((totals[s], made[s], lot.index(s), s) for s in still_in)[-1])
            still_in.remove(take("out", seat=knocked_out[-1], why="knockout")["seat"])

    assert start.get("hand_sizes", []) in ([], sizes)
    best = max(totals[seat] for seat in still_in)
    behind = {seat: max(best - totals[seat], 0) for seat in (*still_in, *knocked_out)}
    take(
        "result",
        totals=totals,
        winners=[seat for seat in sorted(still_in) if totals[seat] == best],
        differences=[behind.get(seat) for seat in range(count)],
        margin=sum(behind.values()),
        complete=True,
    )
