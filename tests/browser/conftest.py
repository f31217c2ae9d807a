"""The page for phones in a real browser. It takes Playwright, and `chromium` and `npm` on the PATH."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.handset import ARGUMENTS, Handset
from tests.processes.conftest import party  # noqa: F401

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def npm_packages(tmp_path_factory):
    """The packages of `package.json`. `SELBU_NPM` may name a folder where they are installed already."""
    if not (folder := os.environ.get("SELBU_NPM")):
        folder = tmp_path_factory.mktemp("npm")
        shutil.copy(Path(__file__).with_name("package.json"), folder)
        subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=folder, check=True)
    return Path(folder, "node_modules")


@pytest.fixture(scope="session")
def playwright():
    assert shutil.which("chromium"), "these tests need Chromium: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    with playwright.chromium.launch(executable_path=shutil.which("chromium"), args=ARGUMENTS) as browser:
        yield browser


@pytest.fixture
def handset(browser):
    """Makes phones. A test fails if a script on one of their pages does, or breaks the security policy."""
    made = []

    def handset(browser=browser, **options):
        made.append(Handset(browser, **options))
        return made[-1]

    yield handset
    for each in made:
        each.close()
    assert [error for each in made for error in each.errors] == []
