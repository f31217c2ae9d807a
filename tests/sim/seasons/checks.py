"""Compares what the laptops show with `expected`."""

from collections import Counter

from tests.sim.seasons import expected


def the_one(values, what):
    first, *others = values
    assert all(other == first for other in others), f"{what} differs: {[first, *others]}"
    return first


def _name(label):
    return label.split()[0]


def _check_sums(shown, due, tolerance):
    """`shown` is by label. Namesakes' labels are fixed only if they differed in their first games."""
    assert len(shown) == len(due), f"the bill has {list(shown)}, not {[each.name for each in due]}"
    for name in {person.name for person in due}:
        people = [person for person in due if person.name == name]
        labels = [name] if len(people) == 1 else [person.first_label for person in people]
        if len(set(labels)) < len(people):
            people.sort(key=due.get)
            labels = sorted((label for label in shown if _name(label) == name), key=shown.get)
        for person, label in zip(people, labels, strict=True):
            assert label in shown and abs(shown[label] - due[person]) <= tolerance, (
                f"the bill has {shown}, and {label} is due {due[person]}"
            )


def _check_money(balances, payments, due):
    """All is in øre, and a payment is from, to and the amount."""
    _check_sums(balances, due, 0.999)
    rest = Counter(balances)
    for payer, payee, amount in payments:
        assert amount > 0
        rest[payer] += amount
        rest[payee] -= amount
    assert not any(rest.values()) and len(payments) < len(balances), f"{payments} do not settle {balances}"


def check_screen(shown, games, missing, *, is_own):
    """Check the end screen of the last of `games`, where `missing` others are named and lacking."""
    assert shown and shown.missing == missing, f"{missing} games are missing, and the screen has {shown}"
    if missing:
        assert not (shown.points or shown.payments or shown.kroner or shown.due), (
            "a part is shown as the bill"
        )
        return
    assert shown.games == len(games), f"the bill has {shown.games} games, not {len(games)}"
    assert is_own is None or shown.is_own == is_own, "the bill is headed wrongly"
    points, ore = expected.bill(games)
    _check_sums(dict(shown.points), points, 0)
    if has_stake := any(game.stake for game in games):
        _check_money(dict(shown.kroner), [(p.payer, p.payee, p.ore) for p in shown.due], ore)
    assert bool(shown.kroner) == has_stake, "kroner are shown with no stake"

    def noted(key, fact):
        return [note.facts[fact] for note in shown.notes if note.key == key]

    joined = {person.name for person in points if len(person.keys) > 1}
    assert set(noted("settle.other-laptop", "name")) == joined, f"{joined} are joined by name: {shown.notes}"
    here = {seat.key for seat in games[-1].seats if 2 in seat.totals}
    absent = sorted(person.name for person in points if not person.keys & here and not shown.is_own)
    named = sorted(_name(label) for labels in noted("settle.absent", "names") for label in labels)
    assert named == absent, f"{absent} are not at the table: {shown.notes}"
    free = [number for number, game in enumerate(games, 1) if has_stake and not game.stake]
    assert noted("settle.no-stake", "number") == free, f"games {free} had no stake: {shown.notes}"


def check_settle(report, games, missing):
    assert sorted(report["missing"]) == sorted(name.hash.hex() for name in missing), f"settle has {report}"
    if missing:
        assert not report["payments"] and not report["balances"], "settle shows a part as the bill"
        return
    assert report["games"] == [game.name.hash.hex() for game in games], "settle has other games"
    balances = {label: round(kroner * 100) for label, kroner in report["balances"].items()}
    payments = [(each["from"], each["to"], round(each["amount"] * 100)) for each in report["payments"]]
    _check_money(balances, payments, expected.bill(games)[1])


def check_league(reports, games):
    for report in reports:
        for game in report["games"]:
            del game["record"]
    report = the_one(reports, "the club's history")
    assert {game["hash"] for game in report["games"]} == {game.name.hash.hex() for game in games}
    rows = sorted((_name(row["name"]), row["games"], row["wins"], row["balance"]) for row in report["people"])
    due = expected.league(games)
    assert rows == due, f"the league is {rows}, not {due}"
