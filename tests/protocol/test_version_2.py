"""Bids in turn, forehead rounds, and what keeps the two versions apart."""

import pytest

from p2p_selbu.crypto.deck import Ciphertext, open_with, pack_cards, unpack_deck
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import POINT_SIZE, G, Point, secret_times
from p2p_selbu.errors import StorageError
from p2p_selbu.game.events import Play
from p2p_selbu.game.presets import PRESETS
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.protocol.record import MAGIC, check_record, story
from p2p_selbu.protocol.versions import unknown_rules
from p2p_selbu.protocol.wire.codec import unpack
from p2p_selbu.protocol.wire.messages import Ballot, Ground, OpenBid, Show, StepBody
from tests.protocol.stage import Stage
from tests.sim.shortcuts import shortcuts


@pytest.fixture(autouse=True)
def small_deck():
    with shortcuts(12):
        yield


def offence_in_record(stage, evidence):
    """What a stranger with the record is told, once the others have put the author out."""
    stage.put_out(stage.cheated(evidence))
    (out,) = check_record(stage.record())[1].position.game.out
    return out.offence


def test_a_bid_out_of_turn_is_evidence():
    stage = Stage(3, max_cards=1, bidding="in-turn").play_to("bid")
    early = stage.position.seating[stage.position.round.dealer]
    bid = stage.say(early, OpenBid(0, stage.position.hand_digest(early)))
    assert offence_in_record(stage, bid) == "out-of-turn"


@pytest.mark.parametrize(
    ("change", "offence"),
    [({"bid": 1}, "hooked-bid"), ({"bid": 2}, "illegal-bid"), ({"hand_digest": bytes(32)}, "false-hand")],
)
def test_a_bad_bid_in_turn_is_evidence(change, offence):
    stage = Stage(3, max_cards=1, bidding="hook").play_to("bid")
    for _ in range(2):
        stage.say(stage.speaker, bid=0)
    assert offence_in_record(stage, stage.say(stage.speaker, **change)) == offence


def test_after_a_redeal_the_hook_falls_on_the_last_seat_still_in():
    stage = Stage(3, max_cards=1, bidding="hook").play_to("bid")
    first, second, dealer = (stage.position.seating[seat] for seat in stage.position.round.order)
    stage.put_out(stage.left(dealer)).play_to("bid")
    assert stage.say(stage.speaker, bid=0).member == second
    assert (stage.speaker, stage.position.round.legal_bids) == (first, (0,))


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_on_the_forehead_each_seat_sees_just_the_cards_that_the_others_then_play(seats):
    stage = Stage(seats, max_cards=1, forehead=True).play_to("commit")
    views = [prover.view(stage.position) for prover in stage.seats]
    played = {event.seat: event.card for event in stage.play_to("seal").tip.events if isinstance(event, Play)}
    for view in views:
        assert view.hand == ()
        assert view.foreheads == tuple(None if seat == view.seat else played[seat] for seat in range(seats))
    assert story(check_record(stage.record())[1]) == story(stage.tip)


def points_in(log):
    """Every point that stands anywhere in the signed bytes, apart from the shuffles."""
    for entry in log.entries:
        body = unpack(entry.message.body, StepBody)
        for data in (body.shares, body.for_viewers) if isinstance(body, Show) else ():
            yield from (Point.decode(data[at : at + POINT_SIZE]) for at in range(0, len(data), POINT_SIZE))


def opens(card, share):
    try:
        open_with(card, share)
    except Unsound:
        return False
    return True


def test_the_bytes_that_an_owner_holds_before_the_bids_close_do_not_open_its_card():
    stage = Stage(4, max_cards=1, forehead=True).play_to("reveal")
    position, points = stage.position, list(points_in(stage.log))
    assert len(points) == 4 * (3 + 2 * 2)

    def can_open(member, owner):
        """With its own key and any one or two of the points that are public."""
        secret, (card,) = stage.seats[member].deck_key.secret, position.hands[owner]
        own = [secret_times(secret, point) for point in (card.a, *points)]
        return any(opens(card, share) for share in (*points, *own, *(v - u for v in points for u in own)))

    for owner in range(4):
        assert [can_open(member, owner) for member in range(4)] == [member != owner for member in range(4)]
        keeper = next(member for member in range(4) if position.kept_by(member) == owner)
        kept = secret_times(stage.seats[keeper].deck_key.secret, position.hands[owner][0].a)
        assert not any(kept.encoded[1:33] in entry.blob for entry in stage.log.entries)


@pytest.mark.parametrize("fault", ["false share", "another card as U", "viewers swapped"])
def test_a_false_share_for_a_viewer_is_evidence(fault):
    stage = Stage(4, max_cards=1, forehead=True).play_to("show")
    first, second = unpack_deck(stage.honest(0).for_viewers, 2)
    false = {
        "false share": (Ciphertext(first.a, first.b + G), second),
        "another card as U": (Ciphertext(stage.position.dealt()[0][0].a, first.b), second),
        "viewers swapped": (second, first),
    }[fault]
    assert offence_in_record(stage, stage.say(0, for_viewers=pack_cards(false))) == "false-share"


def test_a_false_opening_of_a_forehead_card_is_evidence():
    stage = Stage(3, max_cards=1, forehead=True).play_to("open")
    assert offence_in_record(stage, stage.say(0, share=G.encoded)) == "false-share"


def test_opening_a_forehead_card_before_the_bids_close_is_evidence():
    stage = Stage(3, max_cards=1, forehead=True).play_to("commit")
    later = Stage(3, max_cards=1, forehead=True).play_to("open")
    assert offence_in_record(stage, stage.say(0, later.honest(0))) == "out-of-turn"


@pytest.mark.parametrize(("version", "offence"), [(1, "malformed"), (2, "out-of-turn")])
def test_at_a_version_1_table_a_new_body_is_malformed_as_release_1_finds_it(version, offence):
    stage = Stage(2, version=version).play_to("commit")
    stage.say(0, OpenBid(0, stage.position.hand_digest(0)))
    assert stage.log.proven[0].offence == offence


@pytest.mark.parametrize(("version", "hashes"), [(1, 1), (2, 2)])
def test_only_version_2_hashes_who_is_disputed(version, hashes):
    left, walked = (Stage(2, version=version).play_until(lambda at: at.is_base) for _ in range(2))
    left.put_out(left.left(1))
    (vote,) = walked.voted(0)
    ballot = walked.seats[1].sign_aside(walked.log.table_id, Ballot(walked.tip.hash, (0,), (vote,), ()))
    walked.put_out(Ground(1, "walked", (walked.send(ballot).id, *vote.exhibits)))
    assert (left.tip.disputed, walked.tip.disputed) == (set(), {1})
    assert len({left.tip.hash, walked.tip.hash}) == hashes


@pytest.mark.parametrize("version", [1, 2])
def test_a_record_has_the_version_of_its_table_and_no_other(version):
    record = Stage(2, max_cards=1, version=version).record()
    assert record.startswith(MAGIC + version.to_bytes(2))
    with pytest.raises(StorageError):
        check_record(MAGIC + (3 - version).to_bytes(2) + record[len(MAGIC) + 2 :])


@pytest.mark.parametrize(
    ("rules", "new"),
    [
        (PRESETS["setesdal"], []),
        (HouseRules(trump="none", made=(1,) * 11, rounds="down-up"), []),
        (HouseRules(max_cards=11, made=(1,) * 12), ["max_cards", "made"]),
        (PRESETS["bondebridge"], ["trump", "mover"]),
        (HouseRules(forehead=True, rounds="up"), ["rounds", "forehead"]),
    ],
)
def test_which_rules_version_1_cannot_carry(rules, new):
    assert (unknown_rules(1, rules), unknown_rules(2, rules)) == (new, [])
