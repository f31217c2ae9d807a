"""These tests install each release, so they run only when this folder or a file in it is named."""

import pytest

from tests.processes.party import Party
from tests.releases.builds import RELEASES, install
from tests.releases.games import play_every_event


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _never_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _never_skipped((yield))


def _never_skipped(report):
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"A release test may not be skipped: {report.longrepr}"
        vars(report).pop("wasxfail", None)
    return report


@pytest.fixture(scope="session", params=RELEASES)
def release(request):
    return install(request.param)


@pytest.fixture(scope="session")
def release_1():
    """The release that speaks only version 1: it has no newer house rules, and nobody comes or goes."""
    return install("1.0")


@pytest.fixture(scope="session")
def release_2():
    return install("2.0")


@pytest.fixture(scope="session")
def played(release, tmp_path_factory):
    """Kari's home after some games with the release, and all that the release printed in them."""
    with Party(tmp_path_factory.mktemp("played")) as party:
        return party.home("Kari"), play_every_event(release, party)


@pytest.fixture
def party(tmp_path):
    with Party(tmp_path) as party:
        yield party
