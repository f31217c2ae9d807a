"""A test cannot pass while the program logs an error that the test has not asked for."""

import subprocess
import sys
from pathlib import Path

import pytest

from p2p_selbu import unforeseen
from tests.logged_errors import raising_logged_errors

TESTS = """
import subprocess, sys
REPORT = "from p2p_selbu import unforeseen; unforeseen.report(ZeroDivisionError(), 'testing')"
def test_here(): exec(REPORT)
def test_in_a_child(): subprocess.run([sys.executable, "-c", REPORT], check=True)
def test_that_asks(errors): exec(REPORT)
def test_with_none(): pass
"""


def test_an_error_in_this_process_or_a_child_fails_the_test(tmp_path, monkeypatch):
    monkeypatch.delenv("SELBU_TEST_ERRORS")  # those errors are the inner run's
    (tmp_path / "test_it.py").write_text(TESTS)
    words = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "tests.conftest",
        str(tmp_path),
        "--rootdir",
        tmp_path,
    ]
    done = subprocess.run(words, cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=120)
    failed = {
        line.split("::")[1].split()[0]
        for line in done.stdout.splitlines()
        if line.startswith("ERROR ") and "::" in line
    }
    assert failed == {"test_here", "test_in_a_child"}, done.stdout


def test_a_fuzz_target_raises_what_was_caught(errors):
    with pytest.raises(ZeroDivisionError), raising_logged_errors(), unforeseen.contained("testing"):
        raise ZeroDivisionError
