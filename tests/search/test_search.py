"""The smallest searches of recovery, and proof that they can fail."""

import pytest

from tests.search import properties
from tests.search.bounds import SEARCHES, Bounds, at_the_last_seal
from tests.search.explore import search
from tests.search.rules import RULES, without

ONE_VOTE = Bounds("hhc", votes=1, against="0:1", votes_in=(1,))


@pytest.mark.parametrize(
    "name", ["3-leave", "3-knockout", "muster-bot", "half-honest", "half-cheat", "finish-vote"]
)
def test_no_order_of_events_breaks_a_promise(name):
    result = search(SEARCHES[name])
    assert result.is_complete and result.endings["together"]
    assert result.faults == {}


def test_a_vote_in_the_last_round_splits_only_as_the_threat_model_admits():
    result = search(ONE_VOTE)
    assert result.faults == {}
    assert result.endings[properties.LAST_ROUND]


def test_a_vote_that_races_a_muster_ends_in_the_same_ways_as_at_the_last_seal():
    bounds = SEARCHES["muster-4-vote"]
    muster, last_seal = search(bounds), search(at_the_last_seal(bounds))
    assert muster.faults == {} and muster.endings[properties.LAST_ROUND]
    assert (muster.states, muster.endings) == (last_seal.states, last_seal.endings)


@pytest.mark.parametrize(
    ("rules", "bounds", "fault"),
    [
        # Release 1.0 had none of these three rules.
        ("timely-votes", SEARCHES["3-stale"], properties.STALE),
        ("timely-base keep-own-deal", SEARCHES["3-stale"], properties.LOST),
        ("refuse-disputed", SEARCHES["3-ballot"], properties.MINORITY),
        ("own-vote", SEARCHES["3-ballot"], properties.STALL),
        ("done-cancels", SEARCHES["3-leave"], properties.SPLIT),
        ("fresh-votes", SEARCHES["3-cheat-voted-out"], properties.UNVOTED),
        ("seal-after-muster", SEARCHES["muster-retire"], properties.TWO_SUCCESSORS),
        ("half-after-restart", SEARCHES["half-cheat"], properties.MINORITY),
        ("half-at-least", SEARCHES["half-minority"], properties.MINORITY),
    ],
)
def test_the_search_finds_a_rule_that_is_switched_off(rules, bounds, fault):
    with without(*rules.split()):
        assert fault in search(bounds, until=lambda result: fault in result.faults).faults


@pytest.mark.parametrize("rule", RULES)
def test_every_listed_rule_can_be_switched_off(rule):
    with without(rule):
        assert RULES[rule][2] in SEARCHES


def test_merging_logs_that_differ_only_in_order_loses_nothing_that_seats_sign():
    bounds = SEARCHES["3-leave"]
    merged, apart = search(bounds), search(bounds, merge=False)
    assert merged.states < apart.states
    assert merged.signed == apart.signed
