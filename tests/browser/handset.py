"""A phone in Chromium, with a touch screen."""

from pathlib import Path
from urllib.parse import urlsplit

import p2p_selbu.ui.web

PAGE = Path(p2p_selbu.ui.web.__file__).with_name("page")
ARGUMENTS = ["--disable-gpu"]  # for Chromium, which would otherwise imitate one, slowly
MOVES = "button[data-bid]:enabled, button[data-card]:enabled"


class Handset:
    def __init__(self, browser, size=(360, 640), locale="en-GB", motion="reduce", scale=1):
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]},
            device_scale_factor=scale,
            has_touch=True,
            is_mobile=True,
            locale=locale,
            reduced_motion=motion,
        )
        self.page, self.errors, self.posted = self.context.new_page(), [], []
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", self.errors.append)
        self.page.on("console", lambda said: "Security Policy" in said.text and self.errors.append(said.text))
        self._view = None

    def close(self):
        if self.context.browser.is_connected():
            self.context.close()

    def join(self, url, name):
        self.page.goto(url)
        self.page.locator("input[name=name]").fill(name)
        self.page.keyboard.press("Enter")
        self.page.locator("input[name=name]").wait_for(state="detached")
        return self

    def tap(self, *labels):
        for label in labels:
            self.page.get_by_role("button", name=label).first.tap()
            self.page.wait_for_timeout(600)  # or the next might count as meant for what was there before

    def move(self):
        """Play the first card or bid that can be chosen, and give its value."""
        option = self.page.locator(MOVES).first
        value = option.get_attribute("data-key")
        option.tap()
        self.page.locator("button[data-confirm]").tap()
        return value

    @property
    def hand(self):
        return self.page.locator("button[data-card]").evaluate_all(
            "all => all.map(each => each.dataset.card)"
        )

    def show(self, view):
        """Draw this view, with no laptop: the browser's requests are answered here, and never sent."""
        is_first, self._view = self._view is None, view
        if is_first:
            self.page.route("**/*", self._answer)
            self.page.goto("http://127.0.0.1:7590/")
            self.page.locator(".bar").wait_for()
        else:
            self.page.evaluate("""() => new Promise(drawn => {
                new MutationObserver(drawn).observe(document.documentElement, {attributeFilter: ["lang"]});
                dispatchEvent(new Event("online"));
            }).then(() => {})""")
        return self.page

    def _answer(self, route):
        name = urlsplit(route.request.url).path.rpartition("/")[2]
        if name == "events":
            route.fulfill(json=self._view)
        elif name == "act":
            self.posted.append(route.request.post_data_json)
            route.fulfill(status=204)
        else:
            route.fulfill(path=PAGE / (name or "index.html"))
