"""The referee on musters and keys, signed requests, and a version 1 table that has none of them."""

import pytest
from msgspec.structs import replace

from p2p_selbu.crypto.signing import Signer
from p2p_selbu.peer.mesh import Mesh
from p2p_selbu.protocol.replica import Replica
from p2p_selbu.protocol.wire.codec import Garbled, pack
from p2p_selbu.protocol.wire.frames import CHAT, KNOCK
from p2p_selbu.protocol.wire.messages import MAX_REQUESTS, Muster, NewDeckKey, Reply, split
from p2p_selbu.protocol.wire.request import Request, read_request, sign_request
from scripts.vectors.signed_game import SEEDS, SignedGame
from tests.protocol.stage import Stage
from tests.protocol.test_referee import offence

PER = Signer(SEEDS[4])
REQUEST = Request(bytes(32), PER.public, "Per", 1)


@pytest.fixture
def game():
    return SignedGame(3, owners={2: 0}, version=2).play("muster")


@pytest.fixture
def keying(game):
    """Åse has come late, and Kari's bot has moved to Ola."""
    yes = Muster(requests=(game.request(3),))
    game.muster(yes, {0: replace(yes, going="retire")}).move_on()
    assert (game.position.phase, game.position.owing) == ("key", (2, 3))
    return game


def test_no_byte_of_a_request_can_change():
    frame = sign_request(PER, REQUEST)
    assert read_request(frame) == REQUEST
    for at in range(len(frame)):
        for damaged in frame[:at], frame[:at] + bytes([frame[at] ^ 1 << at % 8]) + frame[at + 1 :]:
            with pytest.raises(Garbled):
                read_request(damaged)


@pytest.mark.parametrize(
    "frame",
    [
        sign_request(Signer(SEEDS[0]), REQUEST),
        KNOCK + PER.sign("chat", pack(REQUEST)) + pack(REQUEST),
        CHAT + sign_request(PER, REQUEST)[1:],
        sign_request(PER, replace(REQUEST, name="")),
        sign_request(PER, replace(REQUEST, name="x" * 25)),
        KNOCK + bytes(64) + pack(replace(REQUEST, key=bytes(32))),
    ],
    ids=["another's key", "another tag", "another class", "no name", "long name", "the key of an old seat"],
)
def test_a_request_holds_only_as_its_own_key_signed_it(frame):
    with pytest.raises(Garbled):
        read_request(frame)


def test_a_muster_may_wish_for_what_cannot_be(game):
    knocks = (game.request(0), *[game.request(4)] * (MAX_REQUESTS - 1))
    assert offence(game.position, 2, Muster("friend", bytes(32), knocks, (9, 0, 0))) is None


def test_a_muster_that_carries_anything_but_this_tables_requests_is_malformed(game):
    sound = game.request(4)
    forged = sound[:1] + bytes(64) + split(sound)[2]
    for knocks in [b""], [sound, forged], [sign_request(PER, REQUEST)], [sound] * (MAX_REQUESTS + 1):
        assert offence(game.position, 0, Muster(requests=tuple(knocks))) == "malformed"
    for body in ["muster"], ["muster", "leave", None, [], []], ["muster", "stay", None, [], [10]]:
        assert offence(game.position, 0, pack(body)) == "malformed"


def test_a_request_dies_with_its_table(game):
    early = game.request(4)
    game.muster(by={1: Muster("bot")}).move_on()
    game.put_out(game.left(2))
    assert offence(game.position, 0, Muster(requests=(game.request(4),))) is None
    assert offence(game.position, 0, Muster(requests=(early,))) == "malformed"


def test_only_a_seat_with_a_new_holder_gives_a_key_and_nobody_musters_there(keying):
    position = keying.position
    assert [offence(position, m, keying.owed(m)) for m in (1, 2, 3)] == ["out-of-turn", None, None]
    assert offence(position, 3, Muster("retire")) == "out-of-turn"


def test_a_deck_key_needs_its_own_proof_for_this_seat_and_table(keying):
    position, own, other = keying.position, keying.owed(3), keying.owed(2)
    old = SignedGame(4, version=2).owed(3)
    assert old.deck_key == own.deck_key
    for body in (
        other,
        replace(own, deck_key=other.deck_key),
        replace(own, proof=old.proof),
        NewDeckKey(b"", b""),
    ):
        assert offence(position, 3, body) == "false-key"


def test_a_bot_that_moves_has_a_deck_key_that_is_neither_its_old_one_nor_its_owners(keying):
    before = keying.runs[0].after.deck_keys
    after = keying.play("shuffle").position.deck_keys
    assert after[1] == before[1]
    assert after[2] not in before.values()


@pytest.mark.parametrize("body", [Muster(), NewDeckKey(b"", b"")])
def test_at_a_version_1_table_a_muster_or_a_key_is_malformed(body):
    position = SignedGame(2).play("shuffle").position
    assert offence(position, position.owing[0], body) == "malformed"


def test_at_a_version_1_table_a_reply_is_garbage():
    reply = Reply(0, bytes(32), "admit")
    stage = Stage(2, version=2)
    assert stage.aside(0, reply).id in stage.log.kept
    with pytest.raises(Garbled, match="version 1"):
        Stage(2, version=1).aside(0, reply)


class Wire:
    is_closed = False

    def send(self, frame):
        pass

    def close(self):
        self.is_closed = True


@pytest.mark.parametrize("version", [1, 2])
def test_at_a_version_1_table_a_knock_costs_the_link(version):
    game, wire, heard = SignedGame(2, version=version), Wire(), []
    mesh = Mesh(Replica(game.charter, SEEDS[0], 0), lambda _, frame, now: heard.append(frame))
    mesh.receive(mesh.attach(wire, PER.public, 0), game.request(4), 0)
    assert (wire.is_closed, len(heard)) == ((True, 0) if version == 1 else (False, 1))


def test_at_a_version_1_table_nobody_is_charged_for_a_bot():
    game = SignedGame(3, owners={2: 0}).play("shuffle")
    assert game.put_out(game.left(2)).position.game.charged == ()
