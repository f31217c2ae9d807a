import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from p2p_selbu.store import home

RECORD, JOURNAL, SETTINGS = "records/a.selbu", "journals-2/a.journal", "settings.json"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such variable")
@pytest.mark.parametrize(
    ("system", "usual"), [("darwin", "Library/Application Support"), ("linux", ".local/share")]
)
@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        ({}, "moved"),
        ({"usual": RECORD}, "usual"),
        ({"usual": SETTINGS}, "usual"),
        ({"usual": JOURNAL, "moved": SETTINGS}, "usual"),
        ({"usual": SETTINGS, "moved": RECORD}, "moved"),
        ({"usual": RECORD, "moved": RECORD}, "moved"),
    ],
)
def test_xdg_data_home_never_moves_the_folder_away_from_the_games(
    tmp_path, monkeypatch, system, usual, stored, meant
):
    places = {"usual": tmp_path / usual / "selbu-p2p", "moved": tmp_path / "xdg" / "selbu-p2p"}
    monkeypatch.setattr(home, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.delenv("SELBU_HOME", raising=False)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "xdg"))
    for place, name in stored.items():
        (places[place] / name).parent.mkdir(parents=True)
        (places[place] / name).touch()
    assert home.find_home(None) == places[meant]
    monkeypatch.setenv("XDG_DATA_HOME", "")
    assert home.find_home(None) == places["usual"]
