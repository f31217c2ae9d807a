import pytest

from p2p_selbu.store import tonight
from p2p_selbu.store.history import lookup
from p2p_selbu.store.history.fetched import HomeGames
from tests.peer.laptops import CLUB, game, table


@pytest.mark.parametrize("reason", ["tonight", "left", None])
def test_a_game_from_the_list_of_a_strangers_table_is_kept_only_if_we_need_it_anyway(tmp_path, reason):
    past, file = saved = game("listed", club=CLUB)
    if reason == "left":
        tonight.update(tmp_path, lambda own: own.after_sitting_down(past.table, (), 0))
    games = HomeGames(tmp_path, table(2, [saved] if reason == "tonight" else []))
    assert games.keep(file, past, is_for_club=True) == bool(reason)
    assert list(lookup.find(tmp_path, [past.name.table])) == ([past.name] if reason else [])
