"""Who sits down under which lasting key, as the record then tells it."""

from pathlib import Path

import pytest

from p2p_selbu.client.settings import Phone
from p2p_selbu.crypto.signing import Signer
from p2p_selbu.errors import Unreachable
from p2p_selbu.game.holders import holders
from p2p_selbu.net.addresses import parse_address
from p2p_selbu.net.dial import dial
from p2p_selbu.protocol.wire.charter import vouch
from p2p_selbu.protocol.wire.frames import Hello
from p2p_selbu.session.lifecycle import lasting_key
from p2p_selbu.session.rematch import throwaway_auth
from p2p_selbu.store import records
from tests.session.room import admit, play_out, reach


async def keys_by_name(person):
    record = records.read(Path((await person.saw("end"))["record"]))
    keys = (key for seat in record.keys for key in seat)
    return {holder.name: key for holder, key in zip(holders(record.events), keys, strict=True)}


async def test_a_namesake_keeps_their_key_under_a_number_and_in_the_rematch(room):
    first = room.host("Ola", 2, bot="easy")
    second = room.join("Ola", await first.address(), bot="easy", home=room.home("other"))
    expected = {"Ola": lasting_key(first.session.settings), "Ola 2": lasting_key(second.session.settings)}
    for person in first, second:
        await person.finish()
    assert await keys_by_name(first) == expected and len(set(expected.values())) == 2
    again = [room.seat(person.session.rematch()) for person in (first, second)]
    assert await keys_by_name(again[0]) == expected


async def test_a_phone_has_its_own_key_and_everyone_is_shown_whose_laptop_runs_it(room):
    kari = room.host("Kari", 2, rules={"max_cards": 2})
    laptop = lasting_key(kari.session.settings)
    on_phone = {"home": room.home("Kari")}
    ola = room.join("Kari", await kari.address(), phone=Phone("1", laptop), **on_phone)
    assert (await ola.saw("lobby"))["via"] == [None, "Kari"]
    per = room.join("Per", await kari.address(), late=True, phone=Phone("2", laptop), **on_phone)
    await admit("Per", kari, ola)
    await reach(2, kari, ola, per)
    await play_out(kari, ola, per)
    start = [event for event in kari.events if event["event"] == "start"][-1]
    assert dict(zip(start["players"], start["via"], strict=True)) == {
        "Kari": None,
        "Kari 2": "Kari",
        "Per": "Kari",
    }
    keys = await keys_by_name(kari)
    assert list(map(keys.get, ("Kari", "Kari 2", "Per"))) == [
        lasting_key(person.session.settings) for person in (kari, ola, per)
    ]
    assert len(set(keys.values())) == 3


async def test_a_look_shows_no_lasting_key_and_nobody_sits_down_under_a_borrowed_one(room):
    address = parse_address(await room.host("Kari").address())
    link, draft = await dial(address, throwaway_auth(None), Hello("look"))
    await link.aclose()
    assert (draft.charter.version, draft.charter.roster[0].player) == (3, None)
    borrowed = vouch(bytes(32), Signer(bytes(32)).public)
    with pytest.raises(Unreachable):
        await dial(address, throwaway_auth(None), Hello("sit", "Ola", None, *borrowed))


async def test_a_damaged_secret_is_told_after_the_address(room):
    room.home("Kari").mkdir()
    (room.home("Kari") / "players.json").write_text("{")
    kari = room.host("Kari")
    assert "players.json was damaged" in (await kari.saw("status"))["message"]
    assert kari.events[0]["event"] == "listening"
