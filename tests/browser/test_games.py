"""Whole games, between real laptops and phones in Chromium."""

import re
import shlex
import shutil
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.browser.camera import Terminal
from tests.browser.handset import ARGUMENTS, MOVES
from tests.netns import open_lan
from tests.processes.party import PATIENCE, PROGRAM


def play_out(*phones):
    play_until(lambda: all(phone.page.locator("[data-end]").count() for phone in phones), *phones)


def play_until(is_done, *phones):
    deadline = time.monotonic() + PATIENCE
    while not is_done():
        assert time.monotonic() < deadline, [phone.page.inner_text("main") for phone in phones]
        for phone in phones:
            if phone.page.locator(MOVES).count():
                phone.move()
        time.sleep(0.2)


def totals(phone):
    rows = phone.page.locator("[data-end] tbody tr").all_inner_texts()
    return {row.split()[1]: int(row.split()[-1]) for row in rows}


def test_a_phone_keeps_its_hand_and_bid_through_a_reload_a_lost_network_and_a_killed_laptop(party, handset):
    rules = "--rounds", "down", "--max-cards", 2
    kari = party.seat("Kari", "host", "--phones", "--players", 2, *rules)
    phone = handset(motion="no-preference").join(kari.saw("phones")["url"], "Åse")
    page = phone.page
    page.locator("[data-bid='2']").tap()
    page.locator("[data-confirm]").tap()
    hand, own_bid, toast = phone.hand, page.locator(".seat.own .chip"), page.locator("#toast")
    assert len(hand) == 2
    expect(page.locator(".seat.own")).to_have_attribute("aria-label", re.compile("locked in"))

    def check_same_seat():
        expect(toast).not_to_contain_text("No contact")
        expect(own_bid).to_have_text("2")
        assert phone.hand == hand

    page.reload()
    check_same_seat()
    phone.context.set_offline(True)
    expect(toast).to_contain_text("No contact")
    phone.context.set_offline(False)
    check_same_seat()
    kari.close()
    expect(toast).to_contain_text("No contact")
    kari = party.seat("Kari", "resume")
    kari.saw("ask")
    check_same_seat()
    kari.play_on()
    play_out(phone)
    players = kari.saw("start")["players"]
    assert kari.saw("bids")["bids"][players.index("Åse")] == 2
    assert totals(phone) == dict(zip(players, kari.saw("end")["totals"], strict=True))


def test_the_page_has_the_phones_language_and_a_switch_that_outlasts_a_reload(party, handset):
    kari = party.seat("Kari", "host", "--phones")
    phone = handset(locale="nb-NO").join(kari.saw("phones")["url"], "<i>Åse")
    expect(phone.page.locator("main")).to_contain_text("Husregler")
    expect(phone.page.locator("main")).to_contain_text("<i>Åse")
    phone.tap("Meny", "English", "Close")
    phone.page.reload()
    expect(phone.page.locator("main")).to_contain_text("House rules")
    phone.tap("Chat and news")
    phone.page.locator("input").fill("hei på deg")
    phone.page.keyboard.press("Enter")
    assert kari.saw("chat", text="hei på deg")["name"] == "<i>Åse"


def test_two_laptops_and_three_phones_play_across_a_network_and_on_to_the_rematch(
    party, handset, playwright, tmp_path
):
    def plain(host, name, *words):
        options = "--phones", "--ui", "plain", "--lang", "en", "--name", name, "--home", tmp_path / name
        return Terminal(host.command([*PROGRAM, *words, *options]))

    with open_lan() as lan, ExitStack() as stack:
        first, second, wifi = (lan.add_host() for _ in range(3))
        chromium = tmp_path / "chromium"
        chromium.write_text(f'#!/bin/sh\nexec {shlex.join(wifi.command([shutil.which("chromium")]))} "$@"\n')
        chromium.chmod(0o755)
        browser = stack.enter_context(playwright.chromium.launch(executable_path=chromium, args=ARGUMENTS))
        kari = stack.enter_context(plain(first, "Kari", "host", "--players", 5, "--max-cards", 1))
        urls = [kari.scan()]
        ola = stack.enter_context(plain(second, "Ola", "join", first.address))
        urls += [ola.scan()] * 2
        assert [urlsplit(url).hostname for url in urls] == [first.address, second.address, second.address]
        phones = [
            handset(browser).join(url, name) for url, name in zip(urls, ("Åse", "Per", "Liv"), strict=True)
        ]
        for laptop in kari, ola:
            laptop.shows("Your bid")
            laptop.type("auto\r")
        play_out(*phones)
        [record] = (tmp_path / "Kari" / "records").glob("*.selbu")
        verified = party.report("verify", record)
        signed = dict(zip(verified["players"], verified["totals"], strict=True))
        assert [totals(phone) for phone in phones] == [signed] * 3
        for laptop in kari, ola:
            laptop.type("yes\r")
        for phone in phones:
            phone.tap("Play again")
        for phone in phones:
            expect(phone.page.locator("[data-end]")).to_have_count(0)
            expect(phone.page.locator("main")).to_contain_text(re.compile("At the table: 5|Round 1/"))


def test_one_whose_laptop_has_died_takes_over_the_seat_on_a_phone_and_the_table_finishes_early(
    party, handset
):
    kari = party.seat("Kari", "host", "--phones", "--players", 3, "--max-cards", 3)
    url = kari.saw("phones")["url"]
    ola = party.seat("Ola", "join", kari.address)
    aase = handset().join(url, "Åse")
    aase.page.locator(MOVES).first.wait_for()
    seat = ola.seat
    ola.close()
    kari.saw("waiting", seats=[seat])
    kari.send(stand_in=seat)
    aase.tap("Vote…", "Let a bot stand in for Ola")
    kari.saw("seated", how="stand-in")
    taker = handset().join(url, "Ola")
    taker.tap("Take over Ola's seat")
    aase.tap("Answer…", "Yes, give Ola the seat held for Ola")
    kari.saw("knock")
    kari.send(admit="Ola")
    kari.play_on()
    play_until(lambda: taker.page.locator(MOVES).count(), aase)
    taker.tap("Menu", "Finish early", "Propose that this round is the last")
    aase.tap("Answer…", "Yes, this round is the last")
    play_out(aase, taker)
    end = kari.saw("end")
    assert end["early"] and totals(taker)["Ola"] == end["totals"][seat]
    expect(taker.page.locator("[data-end]")).to_contain_text("ended early")
