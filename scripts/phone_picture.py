"""Play a real game on a phone in Chromium, and save three of its screens side by side in docs/phone.png.

    python scripts/phone_picture.py [FILE]

It needs the `browser` extra, and `chromium` on the PATH. No two runs give the same cards.
"""

import base64
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

WIDTH, HEIGHT, GAP = 360, 640, 16
TABLE = "--players", "5", "--bots", "3", "--rounds", "down", "--max-cards", "7", "--bot", "normal"
MOVES = "[data-bid]:enabled, [data-card]:enabled"


def screens(page: Page, url: str) -> list[bytes]:
    """Take a picture of the first screen, of a bid, and of a turn with at least three cards on the table."""
    page.goto(url)
    page.locator("input[name=name]").fill("Åse")
    taken = [page.screenshot()]
    page.keyboard.press("Enter")
    page.locator("[data-bid='2']").tap()
    taken.append(page.screenshot())
    while page.locator(".laid").count() < 3:
        page.locator("[data-confirm]").tap()
        page.locator(MOVES).last.tap()
    return [*taken, page.screenshot()]


def side_by_side(page: Page, pictures: list[bytes]) -> bytes:
    style = f"width: {WIDTH}px; border-radius: 18px"
    images = (
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(each).decode()}">'
        for each in pictures
    )
    page.set_content(f'<body style="margin: 0; display: flex; gap: {GAP}px">{"".join(images)}</body>')
    return page.screenshot(omit_background=True)


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        options = "--phones", "--ui", "json", "--name", "Kari", "--listen", "127.0.0.1:0", "--home", home
        words = [sys.executable, "-m", "p2p_selbu", "host", *TABLE, *options]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as laptop:
            try:
                assert laptop.stdout is not None
                url = next(
                    event["url"] for event in map(json.loads, laptop.stdout) if event["event"] == "phones"
                )
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=["--disable-gpu"]
                )
                phone = browser.new_page(
                    viewport={"width": WIDTH, "height": HEIGHT},
                    has_touch=True,
                    locale="en",
                    reduced_motion="reduce",
                )
                phone.set_default_timeout(120_000)
                sheet = browser.new_page(viewport={"width": 3 * WIDTH + 2 * GAP, "height": HEIGHT})
                target.write_bytes(side_by_side(sheet, screens(phone, url)))
            finally:
                laptop.kill()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent.parent / "docs" / "phone.png")
