"""The checks on one step message, in the order that names its offence."""

from tests.crypto.reference import hash_of
from tests.reader.proofs import check_possession, check_shares, check_show, check_shuffle, check_void, opened
from tests.reader.wire import APPENDED_TO_STEPS, STEPS, Refused, passes, read_request, tagged, unpack


class Cheat(Refused):
    """Raised with the offence of a signed message that breaks a rule."""


def check(holds, name, offence):
    """Make one check. scripts/plant_errors.py skips each call, and swaps each two that follow each other."""
    if not holds:
        raise Cheat(offence)


def opens(purpose, pledge, value, salt):
    ctx, commitment = pledge
    return hash_of(f"commit/{purpose}", *ctx, value, salt) == commitment


def read_body(data, version):
    return unpack(data, tagged(STEPS[version], APPENDED_TO_STEPS.get(version)))


def judge(at, entry):
    """Give the fields of a sound message's body, or raise `Cheat`."""
    try:
        phase, *body = read_body(entry.body, at.version)
    except Refused:
        raise Cheat("malformed") from None
    check(phase == at.phase, "other-phase", "out-of-turn")
    check(entry.member in at.owing, "not-owed", "out-of-turn")
    check(entry.step == at.step, "step-number", "malformed")
    globals()[f"_{phase}"](at, entry.member, *body)
    return body


def _charter(at, member, key, proof, commitment):
    check(passes(check_possession, at.ctx(member), key, proof), "charter-proof", "false-key")


def _lot(at, member, value, salt):
    check(opens("lot", at.lots[member], value, salt), "lot-opening", "changed-lot")


def _muster(at, member, going, friend, requests, stand_ins, finish=False, paused=False):
    are_sound = all(passes(read_request, each, at.table, at.version) for each in requests)
    check(are_sound, "request-class", "malformed")


def _key(at, member, key, proof):
    check(passes(check_possession, at.ctx(member), key, proof), "key-proof", "false-key")


def _shuffle(at, member, deck, proof, commitment):
    keys = b"".join(at.keys[each] for each in at.members)
    check(passes(check_shuffle, at.ctx(member), keys, at.deck, deck, proof), "shuffle-e1", "stacked-deck")


def _gives_shares(at, member, cards, shares, proof):
    return passes(check_shares, at.ctx(member), at.keys[member], b"".join(cards), shares, proof)


def _shares(at, member, shares, proof, value, salt):
    check(opens("lot", at.lots[member], value, salt), "shares-lot", "changed-lot")
    check(_gives_shares(at, member, at.to_share(member), shares, proof), "shares-proof", "false-share")


def _show(at, member, shares, proof, value, salt, shown, shown_proof):
    viewers = b"".join(at.keys[each] for each in at.members if each not in (member, at.kept_by(member)))
    task = at.ctx(member), at.keys[member], at.dealt(at.kept_by(member))[0], viewers
    check(opens("lot", at.lots[member], value, salt), "show-lot", "changed-lot")
    check(_gives_shares(at, member, at.to_share(member), shares, proof), "show-shares", "false-share")
    check(passes(check_show, *task, shown, shown_proof), "show-proof", "false-share")


def _commit(at, member, commitment, digest):
    check(digest == hash_of("hand", *at.hands[member]), "commit-digest", "false-hand")


def _reveal(at, member, bid, salt):
    check(opens("bid", at.bids[member], bid, salt), "reveal-opening", "changed-bid")
    check(bid <= at.game.size, "reveal-too-high", "illegal-bid")


def _bid(at, member, bid, digest):
    check(digest == hash_of("hand", *at.hands[member]), "bid-digest", "false-hand")
    check(not at.game.is_hooked(bid), "bid-hooked", "hooked-bid")
    check(bid <= at.game.size, "bid-too-high", "illegal-bid")


def _adjust(at, member, bid):
    check(abs(bid - at.game.bids[at.seat(member)]) == 1, "adjust-by-one", "illegal-bid")
    check(bid <= at.game.size, "adjust-too-high", "illegal-bid")


def _play(at, member, place, share, proof, void_proof):
    hand, trick = at.hands[member], at.game.trick
    check(place < len(hand), "play-place", "card-not-held")
    check((member, place) not in at.played, "play-twice", "card-twice")
    check(_gives_shares(at, member, [hand[place]], share, proof), "play-proof", "card-not-held")
    card = opened(hand[place], share)
    check(card is not None, "play-no-card", "card-not-held")
    led = (trick or [card])[0][0]
    rest = b"".join(each for n, each in enumerate(hand) if n != place and (member, n) not in at.played)
    if card[0] != led and (member, led) not in at.voids and rest:
        task = at.ctx(member), at.keys[member], "CDHS".index(led), rest
        check(passes(check_void, *task, void_proof), "void-proof", "revoke")
    else:
        check(not void_proof, "spare-void-proof", "malformed")


def _open(at, member, share, proof):
    check(_gives_shares(at, member, at.hands[at.kept_by(member)], share, proof), "open-proof", "false-share")


def _seal(at, member):
    """A seal has no checks of its own."""
