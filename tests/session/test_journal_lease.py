"""When a journal is deleted."""

import os
from pathlib import Path

import pytest

import p2p_selbu
from p2p_selbu.session.journal_lease import Event, JournalLease
from p2p_selbu.store.journal.file import JournalFile
from p2p_selbu.store.journal.format import Owner


@pytest.mark.parametrize(
    ("events", "is_kept"),
    [
        ("CREATED", False),
        ("OPENED", True),
        ("CREATED KEY_OFFERED", True),
        ("CREATED KEY_OFFERED TURNED_AWAY", False),
        ("CREATED KEY_OFFERED LEFT", False),
        ("CREATED SEATED", True),
        ("OPENED LEFT", False),
        ("CREATED SEATED RECORDED", True),
        ("CREATED SEATED END_DELIVERED", False),
        ("OPENED END_OFFERED_AGAIN", False),
    ],
)
def test_a_journal_is_kept_as_long_as_a_game_can_need_it(tmp_path, events, is_kept):
    file = JournalFile.create(tmp_path, Owner(os.urandom(32), "Kari", None, 0))
    first, *later = (Event[name] for name in events.split())
    lease = JournalLease(file, first)
    for event in later:
        lease.report(event)
    lease.release()
    assert file.path.exists() == is_kept


def test_only_the_lease_deletes_a_journal():
    package = Path(p2p_selbu.__file__).parent
    sources = (
        path for folder in ("session", "store", "peer", "cli") for path in package.glob(f"{folder}/**/*.py")
    )
    assert [path.name for path in sources if ".delete()" in path.read_text("utf-8")] == ["journal_lease.py"]
