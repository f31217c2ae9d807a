"""Names and clubs in a lobby that is shared with a release."""

from p2p_selbu.client.clubs import find_club
from p2p_selbu.store import clubs
from tests.releases.builds import TODAY
from tests.releases.compare import check_one_game

BOT = ("--bot", "easy")


def test_a_guest_changes_name_at_a_releases_table(release, party):
    host = release.seat(party, "Kari", "host", "--max-cards", 1, *BOT)
    guest = TODAY.seat(party, "Nina", "join", host.address, *BOT)
    guest.saw("lobby")
    guest.send(rename="Gro")
    host.saw("lobby", players=["Kari", "Gro"])
    host.send(start=True)
    check_one_game(host.finish(), guest.finish())


def test_a_game_that_a_release_holds_back_is_the_clubs_on_every_newer_laptop(release, party):
    host = TODAY.seat(party, "Kari", "host", "--club", "Tirsdag", "--players", 3, "--max-cards", 1, *BOT)
    old = release.seat(party, "Per", "join", host.address, *BOT)
    old.saw("lobby")
    new = TODAY.seat(party, "Ola", "join", host.address, *BOT)
    for each in host, new:
        check_one_game(old.finish(), each.finish())
    for home in party.home("Kari"), party.home("Ola"):
        games = clubs.games(home, find_club(clubs.known(party.home("Kari")), "Tirsdag").club.id)
        assert [game.hash.hex() for game in games] == [old.saw("end")["hash"]]
