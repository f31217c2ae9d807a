"""Tests of the file that `scripts/make_app.py` has built. `SELBU_APP` gives its path.

On Linux, a file whose name ends in .exe is run under Wine.
"""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from tests.processes.party import Party
from tests.releases.builds import Build


@pytest.fixture
def party(tmp_path):
    with Party(tmp_path) as party:
        yield party
        # The file unpacks itself and runs the game in a second process, which would outlive a kill.
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()


@pytest.fixture
def app_on(party, tmp_path, monkeypatch):
    """Gives the file as a build on that host of a `netns.Lan`, away from the checkout and from any Python."""
    assert "SELBU_APP" in os.environ, "Set SELBU_APP to the file that scripts/make_app.py has built."
    path = Path(os.environ["SELBU_APP"]).resolve(strict=True)
    monkeypatch.chdir(tmp_path)

    def app_on(host):
        if sys.platform == "win32":
            monkeypatch.setenv("PATH", str(tmp_path))
            return Build("the file", (str(path),), tmp_path)
        if path.suffix == ".exe":
            from tests.windows.builds import under_wine

            return stack.enter_context(under_wine(("wine", str(path)), on=host))
        bare = (
            "env",
            "-i",
            f"PATH={tmp_path}",
            f"HOME={tmp_path}",
            f"TMPDIR={tmp_path}",
            "TERM=xterm-256color",
        )
        return Build("the file", (*(host.command([]) if host else ()), *bare, str(path)), tmp_path)

    with ExitStack() as stack:
        yield app_on


@pytest.fixture
def app(app_on):
    return app_on(None)
