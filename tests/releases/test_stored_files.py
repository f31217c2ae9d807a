"""Today's build opens what a release has stored, with the same results."""

import re
import shutil
import zlib

import pytest

from tests.processes.party import first_legal
from tests.processes.story import last_telling
from tests.releases.builds import TODAY
from tests.releases.compare import check_events_kept, check_kept, check_one_game
from tests.releases.games import play_first_trick

VECTORS = TODAY.source / "protocol" / "vectors"


@pytest.fixture
def home(played, party):
    """A copy of the home that the release has played in."""
    return shutil.copytree(played[0], party.home("Kari"))


def test_a_releases_records_and_the_sound_vectors_verify_and_replay_alike(release, home):
    own = sorted(home.glob("records/*.selbu"))
    assert len(own) == 3
    # The vectors that it came with. Later ones may have a version that it does not know.
    vectors = sorted(release.source.glob("protocol/vectors/*.selbu"))
    assert vectors
    for record in *own, *vectors:
        for words in ("verify", record, "--json"), ("replay", record, "--ui", "json"):
            check_events_kept(release.report(*words, home=home), TODAY.report(*words, home=home))


def test_both_builds_refuse_the_unsound_vectors(release, tmp_path):
    records = sorted(VECTORS.glob("*refused/*.selbu" if release.protocol > 1 else "refused/*.selbu"))
    assert records
    for record in records:
        for build in release, TODAY:
            done = build.run("verify", record, "--json", home=tmp_path)
            assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1), (build.name, record)


@pytest.mark.parametrize("has_index", [True, False], ids=["index", "no-index"])
def test_the_history_is_the_same(release, home, has_index):
    newer = ("v2-disputed", "v2-evening", "v2-held", "v2-redeal") if release.protocol > 1 else ()
    for name in "cheat", "vote", "bot", "disputed", *newer:
        shutil.copy(VECTORS / f"{name}.selbu", home / "records")
    [history] = release.report("history", "--json", home=home)
    sheets = release.output("history", "--csv", home=home)
    assert (len(history["games"]), history["skipped"]) == (7 + len(newer), [])
    if not has_index:
        (home / "history.index").unlink()
    [today] = TODAY.report("history", "--json", home=home)
    check_kept(history, today)
    disputed = [game["disputed"] for game in today["games"] if game["disputed"]]
    assert disputed == [["Bjørn", "Åse"]] * release.protocol  # one vector of each version
    assert TODAY.output("history", "--csv", home=home) == sheets


def test_a_releases_index_is_read_and_not_just_rebuilt(release, home):
    """A start time that only the index has shows where the listing came from."""
    release.output("history", home=home)
    first_line, _, body = (home / "history.index").read_bytes().partition(b"\n")
    body = re.sub(rb'"started":\d+', b'"started":1234567890', body)
    (home / "history.index").write_bytes(b"%s%08x\n%s" % (first_line[:-8], zlib.crc32(body), body))
    [history] = TODAY.report("history", "--json", home=home)
    assert [game["started"] for game in history["games"]] == [1234567890] * 3


def test_again_gives_the_rules_in_a_releases_last_game_file(release, played, party):
    rules = []
    for build, name in (release, "Ola"), (TODAY, "Per"):
        party.home(name).mkdir()  # with no record to fall back on
        shutil.copy(played[0] / "last-game.json", party.home(name))
        rules.append(build.seat(party, name, "host", "--again").saw("lobby")["rules"])
    check_kept({"rounds": "down-up", "made": [10, 100], "missed": [-5, -15], "hints": True}, rules[0])
    check_kept(*rules)


def two_at_a_table(release, party):
    """Kari and Ola, who are asked for their first bids."""
    rules = "--rounds", "down-up", "--max-cards", 2, "--password", "blåbær"
    kari = release.seat(party, "Kari", "host", "--players", 2, *rules)
    ola = release.seat(party, "Ola", "join", kari.address, "--password", "blåbær")
    for player in kari, ola:
        player.next("ask", what="bid")
    return kari, ola


def check_told_again(before, after):
    """The hands too. Locked bids come in any order."""
    old, new = ([e for e in last_telling(p.events) if e["event"] != "committed"] for p in (before, after))
    check_kept(old, new[: len(old)])


def test_a_hosts_journal_resumes_in_the_middle_of_a_trick_beside_the_release(release, party):
    kari, ola = two_at_a_table(release, party)
    for player in kari, ola:
        player.send(bid=1)
    play_first_trick(kari, ola)
    winner = kari if kari.next("trick")["winner"] == kari.seat else ola
    winner.send(**first_legal(winner.next("ask", what="card")))
    kari.next("play", seat=winner.seat)
    kari.close()
    again = TODAY.seat(party, "Kari", "resume", "--bot", "easy")
    ola.play_on()
    check_one_game(ola.finish(), again.finish())
    check_told_again(kari, again)


def test_two_journals_alone_give_back_the_table_and_a_bid_that_was_still_secret(release, party):
    kari, ola = two_at_a_table(release, party)
    ola.send(bid=2)
    kari.saw("committed", seat=ola.seat)
    for player in kari, ola:
        player.close()
    again = [TODAY.seat(party, name, "resume", "--bot", "easy") for name in ("Kari", "Ola")]
    check_one_game(*(player.finish() for player in again))
    for before, after in zip((kari, ola), again, strict=True):
        check_told_again(before, after)
    assert again[0].saw("bids")["bids"][ola.seat] == 2
