"""The page alone, drawing a view of each state that `PhoneScreen` has made."""

from functools import cache

import pytest
from playwright.sync_api import expect

from tests.browser.handset import MOVES, PAGE
from tests.ui.web import states

SIZES = {
    "small": (320, 568),
    "usual": (360, 640),
    "tall": (390, 844),
    "landscape": (844, 390),
    "small-landscape": (568, 320),
    "tablet": (768, 1024),
}
# What is wrong with the layout, as a list of sentences.
FAULTS = """mayScroll => {
    const main = document.querySelector("main"), front = document.querySelector("[role=dialog]") ?? main;
    const faults = [], fault = (each, what) => faults.push(`${each.outerHTML.slice(0, 80)} ${what}`);
    const box = each => each.getBoundingClientRect();
    if (!mayScroll && main.scrollHeight > main.clientHeight) faults.push("the page scrolls");
    for (const each of front.querySelectorAll("button, input, .plate, .card")) {
        const {left, right, width, height} = box(each);
        if (left < -0.5 || right > innerWidth + 0.5) fault(each, "is off the side");
        if (each.matches("button, input") && Math.min(width, height) < 43.99) fault(each, "is small");
    }
    for (const each of mayScroll ? [] : front.querySelectorAll("[data-card]")) {
        const {left, top} = box(each);
        const hit = [[1, 3], [42, 42]].map(([x, y]) => document.elementFromPoint(left + x, top + y + 0.5));
        if (hit.some(found => found !== each)) fault(each, "is covered");
    }
    const laid = [...main.querySelectorAll(".felt .plate, .slot")].map(box);
    const reaches = (a, b) => a.left < b.right - 1 && a.top < b.bottom - 1;
    const overlap = (a, b) => a !== b && reaches(a, b) && reaches(b, a);
    if (laid.some(a => laid.some(b => overlap(a, b)))) faults.push("seats overlap");
    return faults;
}"""
views = cache(states.states)


def faults_by_state(phone, language, script, *arguments):
    found = {name: phone.show(view).evaluate(script, *arguments) for name, view in views(language).items()}
    return {name: faults for name, faults in found.items() if faults}


@pytest.mark.parametrize(
    ("size", "language"), [*((size, "nb") for size in SIZES), ("small", "en"), ("usual", "en")]
)
def test_every_state_fits_with_nothing_to_scroll_and_targets_of_44_px(handset, size, language):
    assert faults_by_state(handset(size=SIZES[size]), language, FAULTS, False) == {}


def test_with_text_of_twice_the_size_everything_can_be_reached_by_scrolling_down(handset):
    phone = handset()
    phone.show(views("nb")["welcome"]).evaluate("document.documentElement.style.fontSize = '200%'")
    assert faults_by_state(phone, "nb", FAULTS, True) == {}


def test_axe_finds_nothing_in_any_state(handset, npm_packages):
    phone = handset()
    phone.show(views("en")["welcome"]).add_script_tag(path=npm_packages / "axe-core" / "axe.min.js")
    script = """async () => (await axe.run({resultTypes: ["violations"]})).violations.map(
        ({id, nodes}) => `${id}: ${nodes[0].html}`)"""
    assert faults_by_state(phone, "en", script) == {}


def test_the_page_is_under_150_kb():
    assert sum(path.stat().st_size for path in PAGE.iterdir()) < 150_000


def test_taps_on_a_card_only_choose_it_and_a_double_tap_on_the_button_plays_it_once(handset):
    phone, view = handset(), views("en")["most-turn"]
    page = phone.show(view)
    confirm = page.locator("[data-confirm]")
    expect(confirm).to_be_disabled()
    for code in "D3", "DQ", "DQ", "DQ":
        page.locator(f"[data-card={code}]").tap()
    expect(confirm).to_have_text("Play ♦\ufe0eQ")
    assert phone.posted == []
    box = confirm.bounding_box()
    with page.expect_response("**/act*"):
        for _ in range(2):
            page.touchscreen.tap(box["x"] + 50, box["y"] + 20)
    phone.show(view)
    assert phone.posted == [{"choice": "move:DQ", "question": view["question"], "text": ""}]


@pytest.mark.parametrize("between", ["question", "dialog"])
def test_a_chosen_card_is_dropped_by_a_new_question_or_a_dialog(handset, between):
    phone, view = handset(), views("en")["turn"]
    phone.show(view).locator(MOVES).first.tap()
    expect(phone.show(view).locator("[data-confirm]")).to_be_enabled()
    phone.show(view | {between: views("en")["menu"][between]})
    expect(phone.show(view).locator("[data-confirm]")).to_be_disabled()


def test_a_tap_on_a_button_that_has_just_taken_anothers_place_does_nothing(handset):
    def removing(*names):
        buttons = [{"label": name, "choice": f"remove:{name}"} for name in names]
        dialog = {"kind": "menu", "title": "Remove", "blocks": [{"buttons": buttons}]}
        return views("en")["lobby-host"] | {"dialog": dialog}

    phone = handset()
    page = phone.show(removing("Ola", "Per", "Liv"))
    page.evaluate("() => { window.now = performance.now(); performance.now = () => window.now; }")
    phone.show(removing("Per", "Gro", "Liv"))
    phone.tap("Per", "Gro", "Liv")
    page.evaluate("window.now += 500")
    with page.expect_response("**/act*"):
        phone.tap("Gro")
    assert [each["choice"] for each in phone.posted] == ["remove:Liv", "remove:Gro"]


def test_chat_stays_text_and_a_half_typed_line_outlasts_a_new_view(handset):
    phone = handset()
    page = phone.show(views("en")["chat"])
    expect(page.get_by_role("dialog")).to_contain_text("<b>Not me</b>")
    page.locator("input").fill("hal")
    phone.show(views("en")["chat"] | {"table": views("en")["trick"]["table"]})
    page.keyboard.type("lo")
    page.keyboard.press("Enter")
    expect(page.locator("input")).to_have_value("")
    assert [(each["choice"], each["text"]) for each in phone.posted] == [("say", "hallo")]


@pytest.mark.parametrize(("motion", "moves"), [("no-preference", True), ("reduce", False)])
def test_a_played_card_moves_from_the_hand_unless_motion_is_reduced(handset, motion, moves):
    phone = handset(motion=motion)
    page = phone.show(views("en")["most-turn"])
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        window.moved = [];
        Element.prototype.animate = function (...how) {
            moved.push(this.dataset.face);
            return animate.apply(this, how);
        };
    }""")
    phone.show(views("en")["most-played"])
    assert page.evaluate("moved") == ["DQ"] * moves
    assert moves or page.evaluate("document.getAnimations()") == []


def test_an_amount_stays_on_one_line_with_its_unit(handset):
    page = handset().show(views("en")["end"] | {"toast": {"text": "i " * 9 + "-10.00 kr."}})
    script = """() => {
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        while (!texts.nextNode().data.includes("-10.00"));
        const text = texts.currentNode, amount = new Range(), lines = new Set();
        amount.setStart(text, text.data.indexOf("10.00"));
        amount.setEnd(text, text.length);
        for (let width = 100; width < 300; width += 4) {
            text.parentElement.style.width = `${width}px`;
            lines.add(amount.getClientRects().length);
        }
        return [...lines];
    }"""
    assert page.evaluate(script) == [1]
