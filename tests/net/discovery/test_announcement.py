from ipaddress import ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.client.notices import FoundTable
from p2p_selbu.net.discovery.announcement import (
    MAX_ADDRESSES,
    MAX_TABLES,
    Announcement,
    Sighting,
    merge,
    properties_of,
)
from p2p_selbu.net.interfaces import Interface

HERE = [
    Interface(("wlan0",), ip_address("192.168.1.9"), 24),
    Interface(("docker0",), ip_address("172.17.0.1"), 16),
]
FIELDS = {b"table": b"t", b"host": b"Kari", b"players": b"2", b"started": b"0", b"password": b"1"}


def sighting(*hosts, port=7580, **changes):
    return Sighting(
        FIELDS | {key.encode(): value for key, value in changes.items()}, hosts or ("192.168.1.2",), port
    )


def test_an_announcement_has_the_fields_of_the_specification():
    assert properties_of(Announcement("t", "Kari", 2, False, True)) == FIELDS


def test_an_address_on_our_own_lan_comes_first_and_a_container_bridge_last():
    assert merge([sighting("172.17.0.1", "10.8.0.2", "192.168.1.2")], HERE) == (
        FoundTable("Kari", ("192.168.1.2:7580", "10.8.0.2:7580", "172.17.0.1:7580"), 2, False, True),
    )


def test_a_table_has_started_when_any_of_its_peers_says_so():
    [table] = merge([sighting(), sighting(port=1), sighting(port=2, started=b"1", players=b"3")], HERE)
    assert (table.started, table.players, len(table.addresses)) == (True, 3, 3)


def test_two_hosts_with_one_name_are_two_tables():
    assert len(merge([sighting(), sighting(port=7581, table=b"other")], HERE)) == 2


def test_an_announced_name_cannot_give_orders_to_the_terminal():
    [table] = merge([sighting(host="\x1b[2JÅse\u202e\n".encode() + b"\xff" + b"x" * 200)], HERE)
    assert table.host == "[2JÅse \ufffd" + "x" * 16


@pytest.mark.parametrize(
    "bad",
    [
        sighting(table=None),
        sighting(host=b"\x00"),
        sighting(players=b"-1"),
        sighting(players=b"9" * 200),
        sighting(players="²".encode()),
        sighting(port=0),
        sighting(
            "127.0.0.1",
            "::1",
            "::ffff:127.0.0.1",
            "0.0.0.0",
            "224.0.0.251",
            "255.255.255.255",
            "fe80::1%eth0",
        ),
    ],
)
def test_a_senseless_announcement_is_passed_over(bad):
    assert merge([bad], HERE) == ()


def test_a_flood_of_announcements_gives_a_bounded_list():
    assert len(merge([sighting(table=b"%d" % n) for n in range(100)], HERE)) == MAX_TABLES
    assert len(merge([sighting(port=n) for n in range(100)], HERE)[0].addresses) == MAX_ADDRESSES


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dictionaries(st.sampled_from(list(FIELDS)), st.none() | st.binary()))
def test_any_bytes_give_a_short_name_or_no_table(changes):
    for table in merge([Sighting(FIELDS | changes, ("192.168.1.2",), 7580)], HERE):
        assert 0 < len(table.host) <= 24 and "\x1b" not in table.host
