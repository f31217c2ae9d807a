"""Saving respects what the user has made of a file."""

import errno
import json
import os
import sys
from types import SimpleNamespace

import pytest

from p2p_selbu.cli import remembered
from p2p_selbu.client.preferences import Profile
from p2p_selbu.errors import StorageError
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.store import edited
from p2p_selbu.store.history import names
from p2p_selbu.ui.options.presets import Presets

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix's links and modes")

# Each file's name, its text with a blank for the value, the old and the new value, and how it is saved.
FILES = [
    ("settings.json", '{\n\t"min": "blå",\n\t"version": 1,\n\t"language": "norsk",\n\t"name": "%s"\n}\n',
     "Kari", "Åse", lambda home: remembered.save(home, Profile("Åse", "nb"))),
    ("names.json", '{"version": 1, "same": {%s}, "min": "blå"}\n',
     '"bjorn": "Bjørn"', "", lambda home: names.split(home, "Bjorn")),
    ("presets/hytta.toml", "# Vår hytte\nversion = 1\n\nmax-cards = %s  # så vi rekker alt\nopp_ned='ja'\n",
     "5", "7", lambda home: Presets(home).save("hytta", HouseRules(max_cards=7, opp_ned=True))),
]  # fmt: skip


@pytest.fixture(params=FILES, ids=lambda each: each[0])
def file(request, tmp_path):
    name, text, old, new, save = request.param
    (path := tmp_path / "home" / name).parent.mkdir(parents=True)
    path.write_bytes((text % old).encode())
    return SimpleNamespace(path=path, old=text % old, new=text % new, save=lambda: save(tmp_path / "home"))


@pytest.mark.parametrize(
    ("mark", "encoding", "end"),
    [("", "utf-8", "\n"), ("\ufeff", "utf-8", "\r\n"), ("\ufeff", "utf-16-le", "\r\n"),
     ("\ufeff", "utf-16-be", "\n"), ("", "cp1252", "\r")],
)  # fmt: skip
def test_only_the_changed_value_is_changed(file, mark, encoding, end):
    file.path.write_bytes((mark + file.old.replace("\n", end)).encode(encoding))
    file.save()
    assert file.path.read_bytes() == (mark + file.new.replace("\n", end)).encode(encoding)


@on_unix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_and_the_permissions_stay(file, tmp_path, link):
    real = file.path.rename(tmp_path / "dotfile")
    real.chmod(0o664)
    link(real, file.path)
    file.save()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (file.new.encode(), 0o664)
    assert file.path.samefile(real)


def test_a_read_only_file_is_left_alone_and_named(file):
    file.path.chmod(0o444)
    with pytest.raises(StorageError) as refusal:
        file.save()
    assert (refusal.value.key, file.path.read_bytes()) == ("home.read-only", file.old.encode())


@pytest.mark.parametrize("has_hard_link", [False, pytest.param(True, marks=on_unix)])
def test_a_save_that_fails_leaves_the_file_as_it_was(file, tmp_path, monkeypatch, has_hard_link):
    def sync(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    if has_hard_link:
        os.link(file.path, tmp_path / "other")
    monkeypatch.setattr(edited, "sync", sync)
    with pytest.raises(StorageError):
        file.save()
    assert (list(file.path.parent.iterdir()), file.path.read_bytes()) == ([file.path], file.old.encode())


@on_unix
@pytest.mark.parametrize("target", ["unmounted/settings.json", "damaged.json", os.devnull])
def test_a_link_to_what_cannot_be_saved_in_stays(tmp_path, target):
    (tmp_path / "damaged.json").write_text("// mine")
    (tmp_path / "settings.json").symlink_to(target)
    with pytest.raises(StorageError):
        remembered.save(tmp_path, Profile("Ola"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["damaged.json", "settings.json"]
    assert (os.readlink(tmp_path / "settings.json"), (tmp_path / "damaged.json").read_text()) == (
        target,
        "// mine",
    )


def test_a_second_damaged_file_does_not_replace_the_first(tmp_path):
    for junk in "one", "two":
        (tmp_path / "settings.json").write_text(junk)
        remembered.save(tmp_path, Profile("Ola"))
    assert sorted(path.read_text() for path in tmp_path.glob("*.damaged*")) == ["one", "two"]


def test_a_value_that_was_edited_while_the_menu_was_open_stays(tmp_path):
    (path := tmp_path / "settings.json").write_text('{"version": 1, "name": "Gro"}')
    remembered.save(tmp_path, Profile("Kari", "nb"), Profile("Kari"))
    assert json.loads(path.read_text()) == {"version": 1, "name": "Gro", "language": "nb"}


def test_a_rule_that_goes_leaves_its_comments_and_a_new_one_comes_last(tmp_path):
    (path := tmp_path / "presets" / "hytta.toml").parent.mkdir()
    path.write_bytes(b"missed = [-5, # mild\n  -15] # hard\nknockout = false\nhints = true")
    Presets(tmp_path).save("hytta", rules := HouseRules(knockout=False, trump="none"))
    assert path.read_bytes() == b'# mild\n # hard\nknockout = false\nversion = 1\ntrump = "none"\n'
    assert Presets(tmp_path).find("hytta") == rules
