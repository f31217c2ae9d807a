"""Fails any test during which the program logs an error, in this process or in one that the test starts."""

import logging
import os
import tempfile
import uuid
from pathlib import Path

import pytest

from tests.logged_errors import logged_errors

pytest.register_assert_rewrite("tests.sim.story")

_FOR_CHILDREN = str(Path(__file__).with_name("child_errors"))


@pytest.fixture(scope="session", autouse=True)
def _errors_so_far():
    """For the whole run, so that an error in a fixture of any scope fails the test that needed it."""
    from_children = Path(tempfile.gettempdir(), f"selbu-errors-{uuid.uuid4().hex}")
    paths = filter(None, [os.environ.get("PYTHONPATH"), _FOR_CHILDREN])
    with logged_errors() as records, pytest.MonkeyPatch.context() as patch:
        patch.setenv("SELBU_TEST_ERRORS", str(from_children))
        patch.setenv("PYTHONPATH", os.pathsep.join(paths))
        yield records, from_children


@pytest.fixture(autouse=True)
def _no_logged_errors(_errors_so_far, request):
    yield
    records, from_children = _errors_so_far
    found = list(map(logging.Formatter().format, records[:3]))
    records.clear()
    if from_children.exists():
        found.append(from_children.read_text(encoding="utf-8"))
        from_children.unlink()
    if found and "errors" not in request.fixturenames:
        pytest.fail("The program logged an error:\n" + "\n".join(found), pytrace=False)


@pytest.fixture
def errors(_errors_so_far):
    """The records of the errors that this process has logged. A test that asks for them may have some."""
    return _errors_so_far[0]
