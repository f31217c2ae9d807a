"""Which protocol version a link gets."""

import pytest
import trio

from p2p_selbu.net import handshake
from p2p_selbu.net.addresses import parse_listen
from p2p_selbu.net.dial import dial
from p2p_selbu.net.endpoint import Endpoint
from p2p_selbu.net.handshake import OtherVersion
from p2p_selbu.net.listener import turn_away
from p2p_selbu.protocol.wire.frames import Hello, Welcome
from tests.net.linked import identity


async def versions_at_both_ends(*, oldest=1, **options):
    """Or the two versions that the refusal names."""
    seen, auth = [], identity("blåbær")

    async def handler(link, hello):
        seen.append(link.version)
        await turn_away(link, Welcome())

    settings = {"oldest_version": lambda: oldest, "prefer": None, "search": False}
    async with Endpoint.open(parse_listen("127.0.0.1:0"), auth, handler, **settings) as endpoint:
        try:
            link, _ = await dial(endpoint.addresses[0], identity("blåbær"), Hello("look"), **options)
        except OtherVersion as refusal:
            return refusal.facts
        await link.aclose()
        return [link.version, *seen]


async def test_a_link_has_the_newest_version_unless_its_table_is_older():
    assert await versions_at_both_ends() == await versions_at_both_ends(oldest=3) == [3, 3]
    assert await versions_at_both_ends(oldest=2, version=2) == [2, 2]
    assert await versions_at_both_ends(version=1) == [1, 1]


async def test_a_table_that_needs_a_later_version_names_our_newest_to_an_older_dialer():
    assert await versions_at_both_ends(oldest=2, version=1) == {"ours": 1, "theirs": 3}
    assert await versions_at_both_ends(oldest=3, version=2) == {"ours": 2, "theirs": 3}


@pytest.mark.parametrize(("table", "outcome"), [(None, [1, 1]), (2, {"ours": 2, "theirs": 1})])
async def test_a_listener_with_only_version_1_is_dialled_again_unless_the_table_has_2(
    monkeypatch, table, outcome
):
    monkeypatch.setattr(handshake, "VERSIONS", (1,))
    monkeypatch.setattr(handshake, "newest", lambda: 1)
    with trio.fail_after(30):
        assert await versions_at_both_ends(version=table) == outcome
