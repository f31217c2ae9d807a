import errno
import os
import random
import stat
import sys
from itertools import accumulate

import pytest

from p2p_selbu.errors import Problem
from p2p_selbu.protocol.wire.codec import pack
from p2p_selbu.store.journal import file as journal_file
from p2p_selbu.store.journal import format as journal_format
from p2p_selbu.store.journal.file import JournalFile, list_journals
from p2p_selbu.store.journal.format import (
    CharterNote,
    Contents,
    Journal,
    Opened,
    Owner,
    Reached,
    first_bytes,
    parse,
)
from tests.protocol.playing import make_charter

OWNER = Owner(bytes(range(32)), "Bjørn", "blåbær", 1_800_000_000_000)
CHARTER = make_charter(2)
HEAD = b"SELBU-JOURNAL\n\x00\x03"
BATCHES = [[b"\x01one"], [b"\x01two", b"\x02three"], [b"\x01" + bytes(100)], [b"\x02five", b"\x01six"]]


def blocks_of(batches, owner=OWNER):
    """One block for each sync, with the file's head apart."""
    disk = [HEAD, first_bytes(owner).removeprefix(HEAD)]
    journal = Journal(disk, Contents(owner))
    for batch in batches:
        for item in batch:
            (journal.add if isinstance(item, bytes) else journal.note)(item)
        journal.sync()
    return disk


BLOCKS = blocks_of(BATCHES)
WHOLE = b"".join(BLOCKS)
ENDS = list(accumulate(map(len, BLOCKS)))


def blobs(batches):
    return [blob for batch in batches for blob in batch]


def refusal(data):
    with pytest.raises(Problem) as caught:
        parse(data)
    return caught.value.key, caught.value.facts


def test_everything_that_was_synced_comes_back():
    key = CHARTER.roster[0].key
    batches = [
        [Opened(None, 7580), Reached(key, "old:7580")],
        [CharterNote(pack(CHARTER)), b"\x01step"],
        [Opened("127.0.0.1:0", 4711), Reached(key, "new:7580"), b"\x02aside"],
    ]
    data = b"".join(blocks_of(batches))
    runs = [Opened(None, 7580), Opened("127.0.0.1:0", 4711)]
    assert parse(data) == Contents(
        OWNER, CHARTER, runs, {key: "new:7580"}, [b"\x01step", b"\x02aside"], len(data)
    )


def test_a_sync_is_one_write_and_an_idle_one_is_none():
    disk = []
    journal = Journal(disk, Contents(OWNER))
    journal.add(b"\x01one")
    journal.add(b"\x01two")
    assert disk == []
    journal.sync()
    journal.sync()
    assert len(disk) == 1


@pytest.mark.parametrize("tail", ["nothing", "zeros", "garbage"])
def test_a_write_torn_at_any_length_loses_only_its_own_block(tail):
    rng = random.Random(0)
    for size in range(ENDS[1], len(WHOLE) + 1):
        # The file may have grown although its data never reached the disk.
        rest = {"nothing": b"", "zeros": bytes(4096), "garbage": rng.randbytes(300)}[tail]
        data = WHOLE[:size] + rest
        whole = sum(data.startswith(WHOLE[:end]) for end in ENDS[2:])
        contents = parse(data)
        assert (contents.blobs, contents.sound_bytes) == (blobs(BATCHES[:whole]), ENDS[1 + whole])


def test_a_last_block_whose_start_never_reached_the_disk_is_torn():
    for lost in range(1, len(BLOCKS[-1])):
        contents = parse(WHOLE[: ENDS[-2]] + bytes(lost) + BLOCKS[-1][lost:])
        assert contents.blobs == blobs(BATCHES[:-1])


def test_a_block_hidden_in_a_cheats_message_does_not_make_a_tear_look_like_damage():
    cheats_own = b"".join(blocks_of(BATCHES, Owner(bytes(32), "Ola", None, 0)))
    data = b"".join(blocks_of([*BATCHES, [b"\x01" + cheats_own + bytes(50)]]))
    assert parse(data[:-30]).blobs == blobs(BATCHES)


def test_a_flipped_bit_before_the_last_block_is_damage_at_its_block():
    for at in range(len(HEAD), ENDS[-2]):
        for bit in range(8):
            damaged = bytearray(WHOLE)
            damaged[at] ^= 1 << bit
            start = max(end for end in ENDS if end <= at)
            assert refusal(bytes(damaged)) == ("journal.damaged", {"offset": start})


def test_a_hole_in_the_middle_is_damage():
    start, end = ENDS[2:4]
    for middle in (bytes(end - start), WHOLE[start : end - 7], b"junk" + WHOLE[start:end]):
        assert refusal(WHOLE[:start] + middle + WHOLE[end:]) == ("journal.damaged", {"offset": start})


def test_a_journal_without_its_whole_first_block_is_refused():
    for size in range(ENDS[1]):
        assert refusal(WHOLE[:size])[0] == (
            "journal.not-a-journal" if size < len(HEAD) else "journal.damaged"
        )


@pytest.mark.parametrize(
    "note", [pack(OWNER), pack(CharterNote(pack(CHARTER))), pack(["unknown"]), b""], ids=range(4)
)
def test_a_second_owner_a_second_charter_or_an_unknown_note_is_damage(note):
    *before, last = blocks_of([[CharterNote(pack(CHARTER))], [b"\x00" + note]])
    sound = b"".join(before)
    assert refusal(sound + last) == ("journal.damaged", {"offset": len(sound)})


def test_another_file_or_a_later_version_is_named():
    assert refusal(b"SELBU-RECORD\n\x00\x01" + bytes(50))[0] == "journal.not-a-journal"
    assert refusal(HEAD[:-1] + b"\x04" + WHOLE[len(HEAD) :]) == ("journal.version", {"found": 4, "known": 3})


@pytest.fixture
def path(tmp_path):
    file = JournalFile.create(tmp_path, OWNER)
    file.close()
    return file.path


def test_opening_cuts_a_torn_tail_off_so_that_new_blocks_can_follow(path):
    path.write_bytes(WHOLE[:-5])
    file = JournalFile(path)
    file.journal.add(b"\x01after")
    file.journal.sync()
    file.close()
    assert path.read_bytes() == b"".join(blocks_of([*BATCHES[:-1], [b"\x01after"]]))


def test_a_damaged_file_is_named_and_left_as_it_is(path):
    damaged = WHOLE.replace(b"three", b"THREE")
    path.write_bytes(damaged)
    for _ in range(2):  # the first failure must let go of the lock
        with pytest.raises(Problem) as caught:
            JournalFile(path)
        assert (caught.value.facts["path"], caught.value.facts["problem"].key) == (path, "journal.damaged")
    assert path.read_bytes() == damaged


def test_one_process_holds_a_journal_at_a_time(path, tmp_path):
    file = JournalFile(path)
    assert [each.in_use for each in list_journals(tmp_path)] == [True]
    with pytest.raises(Problem, match=r"journal\.in-use"):
        JournalFile(path)
    file.close()
    assert [each.in_use for each in list_journals(tmp_path)] == [False]


def test_a_full_disk_is_a_problem_and_what_was_synced_is_kept(path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path.write_bytes(WHOLE)
    file = JournalFile(path)
    monkeypatch.setattr(journal_file, "sync", full)
    file.journal.add(b"\x01unsent")
    with pytest.raises(Problem, match=r"home\.unwritable"):
        file.journal.sync()
    file.close()
    assert path.read_bytes().startswith(WHOLE)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_its_owner_can_read_a_journal(path):
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700


def test_a_deleted_journal_leaves_no_secret_behind(path):
    JournalFile(path).delete()
    assert list(path.parent.iterdir()) == []


def false_headers(size, claim):
    """Marks whose lengths each `claim` so much of what is left of `size` bytes."""
    return b"".join(b"SJB\xff" + claim(size - at).to_bytes(4) for at in range(0, size, 8))


@pytest.mark.parametrize("claim", [lambda left: max(0, left - 32), lambda left: 1, lambda left: 2**32 - 1])
def test_false_headers_are_damage_and_cost_a_bounded_search(claim, monkeypatch):
    hashed, check = [], journal_format._check
    monkeypatch.setattr(
        journal_format, "_check", lambda data, key: hashed.append(len(data)) or check(data, key)
    )
    assert refusal(WHOLE + false_headers(1_600_000, claim)) == ("journal.damaged", {"offset": len(WHOLE)})
    assert sum(hashed) < 20_000_000 and len(hashed) < 1100


@pytest.mark.parametrize("unwritten", [b"", bytes(5000)])
def test_false_headers_in_a_cheats_messages_do_not_make_a_tear_look_like_damage(unwritten):
    data = b"".join(blocks_of([*BATCHES, [b"\x01" + false_headers(20_000, lambda left: left)] * 12]))
    assert parse(data[:-5000] + unwritten).blobs == blobs(BATCHES)


@pytest.mark.skipif(sys.platform == "win32", reason="the file would not be sparse")
def test_a_journal_of_three_gigabytes_is_named_and_left_and_never_read(path, monkeypatch):
    os.truncate(path, 3 * 2**30)
    monkeypatch.setattr(type(path), "read_bytes", None)
    with pytest.raises(Problem) as caught:
        JournalFile(path)
    assert (caught.value.facts["path"], caught.value.facts["problem"].key) == (path, "journal.too-big")
    assert path.stat().st_size == 3 * 2**30


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such pipes")
def test_a_pipe_among_the_journals_is_refused_and_not_waited_for(path, tmp_path):
    path.unlink()
    os.mkfifo(path)
    assert list_journals(tmp_path)[0].contents.facts["problem"].key == "journal.not-a-journal"
