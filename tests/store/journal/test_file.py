import errno
import os
import sys

import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.session.journal_lease import release_unused
from p2p_selbu.store.journal import file as journal_file
from p2p_selbu.store.journal import lookup
from p2p_selbu.store.journal.file import JournalFile, list_journals
from p2p_selbu.store.journal.format import Opened, Owner, Reached, first_bytes

HOST = bytes(32)


def guest(home, name, created=1):
    file = JournalFile.create(home, Owner(os.urandom(32), name, None, created))
    file.journal.note(Reached(HOST, "127.0.0.1:1"))
    file.journal.sync()
    return file


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_only_its_owner_can_read_a_journal(tmp_path):
    file = guest(tmp_path, "Kari")
    file.close()
    assert (file.path.stat().st_mode & 0o777, file.path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_nothing_is_written_after_a_write_that_failed(tmp_path, monkeypatch):
    def fail(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = guest(tmp_path, "Kari")
    file.journal.note(Opened(None, 1))
    with monkeypatch.context() as patched, pytest.raises(Problem):
        patched.setattr(journal_file, "sync", fail)
        file.journal.sync()
    size = file.path.stat().st_size
    with pytest.raises(Problem, match="No space"):
        file.journal.sync()
    file.close()
    assert file.path.stat().st_size == size


def test_a_home_that_is_a_file_is_refused(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(Problem, match=r"home\.unwritable"):
        guest(tmp_path / "home", "Kari")


def test_only_a_key_that_was_shown_to_nobody_is_deleted_after_a_day(tmp_path):
    old, held, new = (JournalFile.create(tmp_path, Owner(os.urandom(32), "Kari", None, 1)) for _ in range(3))
    offered = guest(tmp_path, "Ola")
    for file in old, held, offered:
        os.utime(file.path, (0, 0))
    for file in old, new, offered:
        file.close()
    release_unused(tmp_path)
    held.close()
    assert set(tmp_path.glob("journals*/*.journal")) == {held.path, new.path, offered.path}


def test_guests_who_fell_out_of_one_lobby_go_by_name(tmp_path):
    for name in "Ola", "Kari":
        guest(tmp_path, name).close()
    with pytest.raises(Problem) as raised:
        lookup.last_lobby(tmp_path, None)
    assert (raised.value.key, raised.value.facts) == ("resume.which", {"names": ["Kari", "Ola"]})
    assert lookup.last_lobby(tmp_path, "ola").owner.name == "Ola"
    assert lookup.in_lobby(tmp_path, b"another host".ljust(32), "Ola") is None


def test_release_1_0_finds_no_new_journal_and_its_own_never_get_a_charter_that_it_cannot_read(tmp_path):
    new = guest(tmp_path, "Kari")
    new.close()
    assert list(tmp_path.glob("journals/*")) == []
    owner = new.journal.contents.owner
    (old := tmp_path / "journals" / "2-old.journal").parent.mkdir()
    old.write_bytes(first_bytes(owner, 1) + new.path.read_bytes().removeprefix(first_bytes(owner)))
    assert [each.contents.version for each in list_journals(tmp_path)] == [1, 3]
    taken = lookup.in_lobby(tmp_path, HOST, "Kari")
    taken.close()
    assert taken.path == new.path
