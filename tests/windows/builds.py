"""Windows programs as builds that a test on Linux can seat at a table."""

from contextlib import contextmanager

from scripts import wine
from tests.releases.builds import Build

CHECKOUT = (*wine.PYTHON, "-m", "p2p_selbu")


@contextmanager
def under_wine(program=CHECKOUT, *, on=None):
    """`on` is a host of a `netns.Lan`."""
    wine.prepare()
    launcher = on.command([]) if on else []
    with wine.running(launcher) as variables:
        # With buffers, as a user has them.
        settings = ["PYTHONUNBUFFERED=", *(f"{name}={value}" for name, value in variables.items())]
        yield Build("Windows", (*launcher, "env", *settings, *program), wine.ROOT)
