"""The public checks on a ballot, which are all that stands between a record and a false story."""

import pytest
from msgspec.structs import replace

from p2p_selbu.protocol.node import Unfounded
from p2p_selbu.protocol.wire.messages import Ballot, Ground, Leave, Seal, Vote
from tests.protocol.stage import Stage


@pytest.fixture
def stage():
    return Stage(4).play_to("muster")


def ballot(stage, *grounds, **changes):
    out = tuple(ground.member for ground in grounds)
    return replace(Ballot(stage.tip.hash, out, grounds, ()), **changes)


def fault(stage, body, author=0):
    """Why the ballot is unsound, or None."""
    try:
        stage.log.tree.ballot(stage.aside(author, body))
    except Unfounded as error:
        return str(error)
    return None


def votes(stage, voters, without, gone=()):
    vote = Vote(stage.tip.hash, stage.tip.hash, gone, without)
    return tuple(stage.aside(voter, vote).id for voter in voters)


def test_each_member_that_goes_needs_a_ground_of_its_own(stage):
    left = stage.left(3)
    assert fault(stage, ballot(stage, left), author=1) is None
    assert fault(stage, ballot(stage, left, out=(2, 3))) == "grounds are missing"
    assert fault(stage, ballot(stage)) == "the ballot puts nobody new out"
    assert fault(stage, ballot(stage, left), author=3) == "its author is out"
    assert fault(stage, ballot(stage, left, left)) == "members are not in rising order"
    assert fault(stage, ballot(stage, replace(left, member=4))) == "no such member"


def test_a_ballot_starts_only_from_where_a_round_is_dealt(stage):
    left = stage.left(3)
    assert fault(stage, ballot(stage, left, base=stage.at("lot").hash)) == "no round is dealt from there"


def test_the_loser_cannot_vote_the_winner_out_of_a_finished_game():
    stage = Stage(2, max_cards=1).play_to("over")
    assert fault(stage, ballot(stage, *stage.voted(1))) == "no round is dealt from there"


def test_one_members_leave_or_offence_is_no_ground_against_another(stage):
    for ground in (stage.left(3), stage.cheated(stage.say(3, Seal()))):
        assert fault(stage, ballot(stage, replace(ground, member=2))) == "the exhibit is somebody else's"


def test_what_an_honest_member_signs_is_no_evidence(stage):
    consent, lot = (stage.log.slots[1, stage.at(phase).hash] for phase in ("charter", "lot"))
    leave, theirs = stage.aside(1, Leave()), stage.log.slots[2, stage.at("lot").hash]
    for evidence in ([lot], [leave], [lot, lot], [consent, lot], [lot, theirs], [leave, leave]):
        assert fault(stage, ballot(stage, stage.cheated(*evidence))) == "the evidence shows no offence"
    assert fault(stage, ballot(stage, Ground(1, "left", (lot.id,)))) == "not a leave"
    assert fault(stage, ballot(stage, Ground(1, "bot", ()))) == "not a bot"


def test_a_vote_needs_every_voter_once_and_counts_only_against_those_it_names(stage):
    first, second, third = votes(stage, (0, 1, 2), (3,))
    (other,) = votes(stage, (2,), (1,))

    def voted(*exhibits, member=3):
        return fault(stage, ballot(stage, Ground(member, "voted", exhibits)))

    assert voted(first, second) == voted(first, second, second) == "not everyone voted"
    assert voted() == voted(first, second, other) == "not one and the same vote"
    assert voted(first, second, third, member=2) == "not what was voted"
    assert voted(first, second, third) is None


def test_two_cheats_cannot_vote_the_rest_out_one_at_a_time(stage):
    grounds = [
        Ground(one, "voted", votes(stage, (0, 1), (one,), (other,))) for one, other in ((2, 3), (3, 2))
    ]
    assert fault(stage, ballot(stage, *grounds)) == "its grounds rest on each other"


def test_a_majority_of_those_whom_a_minority_kept_is_no_majority(stage):
    first = Ground(2, "voted", votes(stage, (0, 1), (2, 3)))
    second = Ground(3, "voted", votes(stage, (0, 1), (3,), gone=(2,)))
    assert stage.put_out(first, second).tip.disputed == {2, 3}


@pytest.mark.parametrize(("without", "disputed"), [((3,), set()), ((2, 3), {2, 3}), ((1, 2, 3), {1, 2, 3})])
def test_those_voted_out_by_no_more_people_than_they_are_stay_disputed(stage, without, disputed):
    assert stage.put_out(*stage.voted(*without)).tip.disputed == disputed


def test_acting_on_a_majoritys_vote_is_not_walking_out(stage):
    (ground,) = stage.voted(3)
    theirs = stage.aside(1, ballot(stage, ground))
    walked = Ground(1, "walked", (theirs.id, *ground.exhibits))
    assert fault(stage, ballot(stage, walked)) == "those votes were a majority"


def test_casting_a_minoritys_vote_without_acting_on_it_is_not_walking_out(stage):
    cast = votes(stage, (0, 1), (2, 3))
    unrelated = stage.aside(1, ballot(stage, stage.left(3)))
    for exhibit in (cast[1], unrelated.id):
        assert (
            fault(stage, ballot(stage, Ground(1, "walked", (exhibit, *cast))))
            == "not a ballot on these votes"
        )


def test_a_ballot_that_cites_an_unsound_one_is_sound_whichever_came_first(stage):
    unsound = stage.aside(1, ballot(stage, Ground(2, "bot", ())))
    assert unsound.id not in stage.log.kept
    assert stage.aside(1, ballot(stage, stage.left(3), backing=(unsound.id,))).id in stage.log.kept
