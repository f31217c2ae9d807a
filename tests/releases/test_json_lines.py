"""Every JSON event and field that a release prints is still printed, with values of the same type."""

import re

from tests.releases.builds import TODAY
from tests.releases.compare import fields
from tests.releases.games import play_every_event


def fields_of(events):
    return set().union(*(fields(event, event["event"]) for event in events))


def test_the_games_make_the_release_print_every_event_in_its_manual(release, played):
    page = next((release.source / "docs").rglob("json.md")).read_text(encoding="utf-8")
    tables = re.findall(r"^\| `event` \|.*?\n\n", page, re.MULTILINE | re.DOTALL)
    documented = set(re.findall(r"^\| `(\w+)` \|", "".join(tables), re.MULTILINE)) - {"event"}
    assert {event["event"] for event in played[1]} == documented
    assert "end.all_time[].previous: int" in fields_of(played[1])


def test_todays_build_prints_every_event_and_field_in_the_same_games(played, party):
    assert fields_of(played[1]) - fields_of(play_every_event(TODAY, party)) == set()
