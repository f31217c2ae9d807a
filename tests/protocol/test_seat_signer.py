"""What a seat keeps to itself, and that a restart makes it say nothing new."""

import pytest

from p2p_selbu.crypto.deck import open_own, strip
from p2p_selbu.crypto.errors import Unsound
from p2p_selbu.crypto.group import Point, secret_times
from p2p_selbu.game.cards import DECK
from p2p_selbu.game.events import Bids, Play
from p2p_selbu.protocol.position import Pledge
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.codec import unpack
from p2p_selbu.protocol.wire.messages import Lay, Muster, Reveal, Seal, Shares, StepBody
from tests.protocol.playing import seed_of
from tests.protocol.stage import Stage, plain_move

HONEST, CURIOUS = 0, (1, 2)


@pytest.fixture(scope="module")
def stage():
    """Four tricks into a round of ten."""
    return Stage(3, rounds="down-up").play_until(lambda position: len(position.played) == 12)


def bodies(entries, member):
    return [unpack(entry.message.body, StepBody) for entry in entries if entry.member == member]


def seated(stage, member, entries=()):
    table = Replica(stage.charter, seed_of(member), member)
    for entry in entries:
        table.receive(entry.blob)
    return table


def test_all_the_other_seats_together_open_no_unplayed_card_of_ours_and_no_undealt_card(stage):
    position = stage.position
    said = bodies(stage.log.entries, HONEST)
    joined = b"".join(
        [body.shares for body in said if isinstance(body, Shares)]
        + [body.share for body in said if isinstance(body, Lay)]
    )
    published = [Point.decode(joined[at : at + 65]) for at in range(0, len(joined), 65)]
    first, second = (stage.seats[member].deck_key for member in CURIOUS)

    def opened(card):
        """Their own keys, and every share that the honest seat ever sent."""
        stripped = strip(card, [secret_times(second.secret, card.a)])
        for shares in ([], *([share] for share in published)):
            try:
                return DECK[open_own(first, strip(stripped, shares) if shares else stripped)]
            except Unsound:
                pass
        return None

    theirs = {card for member in CURIOUS for card in stage.seats[member].cards(position)}
    events = [event for node in stage.tip.lineage() for event in node.events]
    played = {event.card for event in events if isinstance(event, Play)}
    assert len(theirs | played) == 24
    assert set(map(opened, position.deck)) - {None} == theirs | played


def test_the_hands_are_thirty_different_cards(stage):
    assert len({card for seat in stage.seats for card in seat.cards(stage.position)}) == 30


def test_places_in_a_hand_do_not_follow_the_sorted_order(stage):
    for seat in stage.seats:
        cards = list(seat.cards(stage.position))
        assert cards != sorted(cards)


def test_the_seed_and_the_deck_secret_are_in_no_message(stage):
    everything = b"".join(entry.blob for entry in stage.log.entries)
    assert stage.seats[HONEST].deck_key.public.encoded in everything
    assert stage.seats[HONEST].deck_key.secret.to_bytes(32) not in everything
    assert seed_of(HONEST) not in everything


def test_no_reveal_is_due_before_the_last_commitment_and_no_bid_is_told_before_the_last_reveal(stage):
    def of_step(phase):
        return [stage.log.slots[member, stage.at(phase).hash] for member in range(3)]

    commits, reveals = of_step("commit"), of_step("reveal")
    table = seated(stage, HONEST, stage.log.entries[: stage.log.entries.index(commits[0])])
    # The others' reveals come early, as bait.
    for entry in (commits[0], commits[1], reveals[1], reveals[2]):
        table.receive(entry.blob)
        assert table.due() is None
    table.receive(commits[2].blob)
    assert table.viewpoint.tip.position.round.bids == ()
    reveal = table.due()
    assert isinstance(unpack(reveal.message.body, StepBody), Reveal)
    table.add(reveal)
    assert isinstance(table.viewpoint.tip.events[0], Bids)


def test_no_shares_are_due_on_a_deck_whose_last_shuffle_is_false():
    stage = Stage(2).play_to("shuffle")
    honest = stage.speaker
    stage.say(honest)
    deck = stage.honest(1 - honest).deck
    stage.say(1 - honest, deck=deck[130:] + deck[:130])
    table = seated(stage, honest, stage.log.entries)
    while entry := table.due():
        assert entry.aside or isinstance(unpack(entry.message.body, StepBody), Muster | Seal)
        table.add(entry)
    assert table.final.gone == {1 - honest}


def test_the_same_bid_is_hidden_differently_by_each_seat_and_in_each_round():
    stage = Stage(2, max_cards=1).play_to("commit", sealed=1)
    positions = stage.at("commit"), stage.position
    assert len({seat.chosen(each, 0).bid_commitment for seat in stage.seats for each in positions}) == 4


def test_a_seat_restarted_before_any_of_its_messages_says_the_same_bytes_again():
    stage = Stage(2, max_cards=2, rounds="down-up").play_to("shuffle", sealed=1)
    entries = stage.log.entries
    own = [at for at, entry in enumerate(entries) if entry.member == HONEST]
    assert len(own) == 11
    for at in own:
        table = seated(stage, HONEST, entries[:at])
        entry = table.due() or table.answer(HONEST, plain_move(table.questions()[HONEST]))
        assert entry.blob == entries[at].blob


def test_a_seat_that_finds_its_own_message_in_the_log_does_not_speak_again():
    stage = Stage(2).play_to("commit")
    stage.say(HONEST)
    table = seated(stage, HONEST, stage.log.entries)
    assert table.questions() == {}
    assert table.due() is None


def test_every_bid_is_recovered_from_its_commitment(stage):
    position, seat = stage.at("commit"), stage.seats[HONEST]
    for bid in range(11):
        commitment = seat.chosen(position, bid).bid_commitment
        assert seat.committed_bid(position, Pledge(position.context(HONEST), commitment)) == bid
