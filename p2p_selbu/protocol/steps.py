"""From one position to the next: what a closed step, or a closed ballot, does to the table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from p2p_selbu.crypto.deck import Ciphertext, Deck, strip
from p2p_selbu.crypto.forehead import for_viewer
from p2p_selbu.crypto.hashing import Stream, digest
from p2p_selbu.game import engine
from p2p_selbu.game.events import Charged, Committed, GameEvent, Out, Score, Start
from p2p_selbu.game.state import Game
from p2p_selbu.game.trick import draw_trump
from p2p_selbu.protocol import roster
from p2p_selbu.protocol.position import Phase, Pledge, Position
from p2p_selbu.protocol.referee import Said
from p2p_selbu.protocol.wire.charter import Members

Transition = tuple[Position, Sequence[GameEvent]]


def close(position: Position, ids: Sequence[bytes], said: Mapping[int, Said]) -> Transition:
    """Give the position and the events that follow a step.

    `ids` and `said` hold one sound message from each who owes one, in member order.
    """
    if position.phase == "seal":
        # The seals themselves stay out of the hash, so it cannot matter which copies a peer holds.
        hash_ = digest("sealed", position.hash)
    else:
        hash_ = digest("step", position.hash, *ids)
    changed, events = _apply(position, said)
    if position.phase == "seal" and not events:
        return replace(
            changed, step=position.step + 1, hash=hash_, phase="over", owing=(), is_base=True
        ), events
    return _onward(changed, hash_, position.phase, events), events


def new_epoch(base: Position, gone: Members, outs: Sequence[Out], disputed: Members) -> Transition:
    """Go on from a sealed position without those who are `gone`. `outs` are the ones still in there."""
    reasons = (part for out in outs for part in (out.seat, out.why.encode(), (out.offence or "").encode()))
    sets = (gone, disputed) if base.charter.abilities.hashes_disputes else (gone,)
    hash_ = digest("epoch", base.hash, *(bytes(sorted(each)) for each in sets), *reasons)
    voted_out = base.voted_out | {base.seating[out.seat] for out in outs if out.why == "voted"}
    charges = _charges(base, gone, outs) if base.charter.abilities.charges_owners else []
    events: list[GameEvent] = [*(_with_signer(base, out) for out in outs), *charges]
    epoch = replace(base, gone=gone, voted_out=voted_out)
    return _onward(epoch, hash_, "seal", events), events


def successor(end: Position) -> Transition:
    """The first position of the table that follows this end.

    It has no muster, so that nobody can keep a game from its next deal by changing the roster again.
    """
    change, table_id = end.change, end.successor
    assert change is not None and table_id is not None
    root = Position(
        change.charter,
        table_id,
        step=0,
        hash=table_id,
        phase="over",
        owing=(),
        is_base=True,
        gone=change.gone,
        held=change.held,
        deck_keys=change.deck_keys,
        seating=change.seating,
        game=end.seated_game.after(*change.events),
    )
    return root if root.seated_game.is_over else _owed(root, *_dealing(root)), change.events


def _with_signer(base: Position, out: Out) -> Out:
    """Name the person who ran a bot that has cheated. The seat's name may be that of one who is away."""
    owner = base.charter.roster[base.seating[out.seat]].owner
    if out.why != "cheated" or owner is None:
        return out
    return replace(out, by=base.seat(owner), by_name=base.seated_game.players[base.seat(owner)])


def _charges(base: Position, gone: Members, outs: Sequence[Out]) -> list[Charged]:
    """Charge each owner who stays while their bot is put out.

    A bot that is knocked out already gets no `Out`, but a ballot on it forces a redeal all the same.
    """
    bots = sorted(gone - base.gone - base.members, key=base.seat)
    # The roster says who runs it. The game is not told when a knocked-out bot moves.
    owners = ((base.charter.roster[bot].owner, bot) for bot in bots)
    return engine.charge(base.seated_game, outs) + [
        Charged(base.seat(owner), base.seat(bot))
        for owner, bot in owners
        if owner is not None and owner in base.members - gone
    ]


def _apply(position: Position, said: Mapping[int, Said]) -> Transition:
    pledges = {member: Pledge(position.context(member), each.commitment) for member, each in said.items()}
    member, only = next(iter(said.items()))
    match position.phase:
        case "charter":
            keys = {member: each.points[0] for member, each in said.items()}
            return replace(position, deck_keys=keys, lots=pledges), []
        case "lot":
            return _seat(position, _lot(position, said))
        case "muster" if position.may_finish and all(
            each.muster and each.muster.finish for each in said.values()
        ):
            # Nobody comes or goes, as after any last round.
            return replace(position, game=replace(position.seated_game, ends_early=True)), []
        case "muster":
            return replace(position, change=roster.change(position, said)), []
        case "key":
            keys = {member: each.points[0] for member, each in said.items()}
            return replace(position, deck_keys={**position.deck_keys, **keys}), []
        case "shuffle":
            return replace(position, shuffled=only.deck, lots={**position.lots, **pledges}), []
        case "shares" | "show":
            return _deal(position, said)
        case "commit":
            return replace(position, bids=pledges), [Committed(seat) for seat in position.round.seats]
        case "reveal":
            bids = {position.seat(member): each.number for member, each in said.items()}
            return position, [engine.reveal(position.seated_game, bids)]
        case "bid":
            return position, engine.bid_in_turn(position.seated_game, position.seat(member), only.number)
        case "adjust":
            return position, [engine.adjust(position.seated_game, position.seat(member), only.number)]
        case "play":
            assert only.card is not None
            events = engine.play(position.seated_game, position.seat(member), only.card)
            return replace(position, played=position.played | {(member, only.number)}), events
        case "open":
            cards = {
                position.seat(position.kept_by(keeper)): each.card
                for keeper, each in said.items()
                if each.card
            }
            return position, engine.play_foreheads(position.seated_game, cards)
        case "seal" if position.seated_game.round is None:
            return position, []  # of a muster
        case "seal":
            return replace(position, voted_out=frozenset()), engine.score(
                position.seated_game, position.unlucky
            )
        case "over":
            raise AssertionError("nobody owes a message once the game is over")


def _onward(position: Position, hash_: bytes, closed: Phase, events: Sequence[GameEvent]) -> Position:
    """Make the next position: fold the events in, and say who owes what."""
    game, is_base = position.game and position.game.after(*events), closed in ("lot", "seal")
    # Not at an epoch: whoever forced a redeal could then be rid of the round, and of its charge.
    may_finish = any(isinstance(event, Score) for event in events)
    position = replace(
        position, step=position.step + 1, hash=hash_, game=game, is_base=is_base, may_finish=may_finish
    )
    if is_base:
        position = replace(
            position, lots={}, shuffled=b"", hands={}, foreheads={}, unlucky=(), bids={}, played=frozenset()
        )
    return _owed(position, *_next_phase(position, closed))


def _owed(position: Position, phase: Phase, seat: int | None) -> Position:
    if phase == "over":
        return replace(position, phase=phase, owing=())
    if seat is not None:
        return replace(position, phase=phase, owing=(position.seating[seat],))
    owing = position.members.difference(position.deck_keys if phase == "key" else ())
    return replace(position, phase=phase, owing=tuple(sorted(owing)))


def _next_phase(position: Position, closed: Phase) -> tuple[Phase, int | None]:
    """The phase after the `closed` one, and the one seat that speaks in it, or None if all do."""
    match closed:
        case "charter":
            return "lot", None
        case "lot" | "seal":
            # Even one who is left alone musters, and can go on with a stand-in.
            if position.charter.abilities.can_change_roster and not position.seated_game.is_played_out:
                return "muster", None
            return ("over", None) if position.seated_game.is_over else _dealing(position)
        case "muster":
            # A cheat can sign two musters. The seal lets only one of them end the table.
            return ("seal", None) if position.change or position.seated_game.is_over else _dealing(position)
        case "key" | "shuffle":
            return _dealing(position)
        case "commit":
            return "reveal", None
    round_ = position.round
    if not round_.bids:
        return "commit" if round_.bidder is None else "bid", round_.bidder
    if round_.adjuster is not None:
        return "adjust", round_.adjuster
    if not round_.tricks_left:
        return "seal", None
    return ("open", None) if round_.is_forehead else ("play", round_.turn)


def _dealing(position: Position) -> tuple[Phase, int | None]:
    game, shuffled = position.seated_game, len(position.lots)
    if not position.members.issubset(position.deck_keys):
        return "key", None
    if shuffled < len(game.seats):
        return "shuffle", game.order[shuffled]
    return "show" if position.is_forehead else "shares", None


def _lot(position: Position, said: Mapping[int, Said]) -> Stream:
    return Stream("lot", position.table_id, *(each.lot for each in said.values()))


def _seat(position: Position, lot: Stream) -> Transition:
    charter = position.charter
    seating = tuple(lot.permutation(len(charter.roster)))
    owners = (charter.roster[member].owner for member in seating)
    names, via = charter.names, charter.via_names
    start = Start(
        table=position.table_id.hex(),
        players=tuple(names[member] for member in seating),
        rules=charter.rules,
        dealer=lot.below(len(seating)),
        owners=tuple(None if owner is None else seating.index(owner) for owner in owners),
        protocol=charter.version,
        club=charter.club.name if charter.club else None,
        tonight=tuple(game.hash.hex() for game in charter.tonight),
        via=tuple(via[member] for member in seating) if any(via) else (),
    )
    return replace(position, seating=seating, game=Game.begin(start)), [start]


def _deal(position: Position, said: Mapping[int, Said]) -> Transition:
    game, lot = position.seated_game, _lot(position, said)
    shown = draw_trump(game.rules.trump, lot.below)
    unlucky = tuple(lot.permutation(len(game.players)))
    # Each member's shares come in the order of the deal, with the hand that it keeps left out.
    shares = [(position.kept_by(member), iter(each.points)) for member, each in said.items()]
    hands: dict[int, Deck] = {}
    for owner, cards in position.dealt().items():
        others = [share for kept, share in shares if kept != owner]
        hands[owner] = tuple(strip(card, [next(share) for share in others]) for card in cards)
    foreheads = _foreheads(position, hands, said) if position.is_forehead else {}
    return replace(position, hands=hands, foreheads=foreheads, unlucky=unlucky), [engine.deal(game, shown)]


def _foreheads(
    position: Position, hands: Mapping[int, Deck], said: Mapping[int, Said]
) -> dict[int, dict[int, Ciphertext]]:
    seen: dict[int, dict[int, Ciphertext]] = {member: {} for member in said}
    for keeper, each in said.items():
        owner = position.kept_by(keeper)
        seen[keeper][owner] = card = hands[owner][0]
        for viewer, share in zip(position.viewers(keeper), each.for_viewers, strict=True):
            seen[viewer][owner] = for_viewer(card, share)
    return seen
