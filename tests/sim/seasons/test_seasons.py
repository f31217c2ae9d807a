from unittest.mock import patch

import pytest
from msgspec.structs import replace

from p2p_selbu.peer.fetch.asking import Fetcher
from p2p_selbu.peer.lobby import tonight
from p2p_selbu.store.history import bill, evening, people
from tests.sim.seasons.season import simulate


@pytest.mark.parametrize("seed", range(1, 6))
def test_all_who_end_a_game_together_have_the_bill_that_is_due_and_then_one_league(seed):
    assert simulate(seed, is_signed=False)["bills compared"]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 3))
def test_that_holds_with_real_proofs_too(seed):
    assert simulate(seed, is_signed=True)["bills compared"]


def _by_the_clock(last, have, real=bill.agreed):
    have = list(have)
    near = [past for past in have if past != last and 0 <= last.started - past.started < 8 * 3600]
    return real(replace(last, tonight=tuple(past.name for past in near)), have)


def _without_the_missing(last, have, real=bill.agreed):
    names = {past.name for past in have}
    return real(replace(last, tonight=tuple(name for name in last.tonight if name in names)), have)


def _by_name_blindly(identities, names, together):
    return {place: (None, names[place]) for place in identities}


def _the_hosts_list(lists, *rest, real=tonight.choose, **options):
    return real(lists[:1], *rest, **options)


BUGS = {
    "a bill by the clock": (bill, "agreed", _by_the_clock),
    "a missing game is ignored": (bill, "agreed", _without_the_missing),
    "names are joined blindly": (people, "_joined_by_name", _by_name_blindly),
    "names are never joined": (people, "_joined_by_name", lambda identities, *_: identities),
    "joining by name is not noted": (bill, "_who_is_who_notes", lambda *_: ()),
    "the host's list decides": (tonight, "choose", _the_hosts_list),
    "an evening never ends": (evening.GameList, "open_names", lambda self, now: self.names),
    "any sound file is kept": (Fetcher, "accepts", lambda *_: True),
    "nothing is asked for again at the end": (Fetcher, "ask_again", lambda _: None),
}


@pytest.mark.slow
@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_fails_a_season_that_passes_without_it(bug):
    for seed in range(100):
        try:
            with patch.object(*BUGS[bug]):
                simulate(seed, is_signed=False)
        except AssertionError as error:
            print(f"seed {seed}: {error}")
            simulate(seed, is_signed=False)
            return
    pytest.fail("100 seasons let it pass")
