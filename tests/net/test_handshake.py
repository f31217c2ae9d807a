import os
import ssl
import struct
import tempfile
import unicodedata

import pytest
import trio
import trio.testing
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from p2p_selbu.errors import Problem
from p2p_selbu.net.link import Link
from p2p_selbu.net.password import SECONDS_FOR_A_GUESS, Guesses
from tests.net.linked import answer, both, certificate_for, dial, identity, key_of_problem, shake

DER = serialization.Encoding.DER


def greeting(certificate, version=3):
    return b"selbup2p" + struct.pack(">HH", version, len(certificate)) + certificate


async def read_greeting(stream):
    data = b""
    while len(data) < 12 or len(data) < 12 + int.from_bytes(data[10:12]):
        data += await stream.receive_some(1)
    return data[12:]


async def without_password_step(stream, me, *, greets_as=None):
    """A dialer that stops after TLS, so that a test can say what comes next."""
    await stream.send_all(greeting(greets_as or me.credentials.certificate))
    tls = trio.SSLStream(stream, me.credentials.context(await read_greeting(stream), server=False))
    await tls.do_handshake()
    return Link(tls, b"", 2)


@pytest.mark.parametrize("password", [None, "blåbær"])
async def test_each_end_learns_the_others_key(password):
    kari, ola = identity(password), identity(password)
    dialed, answered = await shake(kari, ola)
    assert (dialed.key, answered.key) == (ola.key, kari.key)
    await dialed.send([bytes(1000)])
    assert await answered.receive() == bytes(1000)


@pytest.mark.parametrize(
    ("given", "wanted", "key"),
    [
        (None, "blåbær", "link.password-needed"),
        ("", "blåbær", "link.password-needed"),
        ("Blåbær", "blåbær", "link.password-wrong"),
        ("bl\udce5b\udce6r", "blåbær", "link.password-wrong"),
        ("blåbær", None, "link.password-unwanted"),
    ],
)
async def test_both_ends_name_what_is_wrong_with_the_password(given, wanted, key):
    outcomes = await shake(identity(given), identity(wanted))
    assert list(map(key_of_problem, outcomes)) == [key, key]


async def test_a_password_works_however_the_keyboard_composed_it():
    outcomes = await shake(identity(unicodedata.normalize("NFD", "blåbær") + "１"), identity("blåbær1"))
    assert list(map(type, outcomes)) == [Link, Link]


async def test_a_password_exchange_cannot_be_passed_on_to_another_link():
    guest_end, front = trio.testing.memory_stream_pair()
    back, table_end = trio.testing.memory_stream_pair()
    middle = identity()

    async def pass_on():
        certificate = await read_greeting(front)
        await front.send_all(greeting(middle.credentials.certificate))
        context = middle.credentials.context(certificate, server=True)
        guest = Link(trio.SSLStream(front, context, server_side=True), b"", 2)
        table = await without_password_step(back, middle)
        await table.send([await guest.receive()])
        await guest.send([await table.receive(), await table.receive()])
        await table.send([await guest.receive()])

    guest, table, _ = await both(dial(guest_end, identity("x")), answer(table_end, identity("x")), pass_on())
    assert key_of_problem(guest) == key_of_problem(table) == "link.password-wrong"


async def test_the_answerers_own_confirmation_does_not_open_the_table():
    import spake2

    near, far = trio.testing.memory_stream_pair()

    async def echo():
        link = await without_password_step(near, identity())
        await link.send([spake2.SPAKE2_A(b"guess").start()])
        await link.receive()
        await link.send([await link.receive()])

    _, outcome = await both(echo(), answer(far, identity("x")))
    assert key_of_problem(outcome) == "link.password-wrong"


@pytest.mark.parametrize(
    "element",
    [
        b"A",
        b"A" + (1).to_bytes(32, "little"),
        b"A" + (2).to_bytes(32, "little"),
        b"A" + bytes(32),
        b"B\x58" + b"\x66" * 31,
        b"A\x58" + b"\x66" * 32,
    ],
    ids=["short", "identity", "off the curve", "small order", "wrong side", "long"],
)
async def test_a_malformed_password_element_is_refused(element):
    near, far = trio.testing.memory_stream_pair()

    async def send():
        await (await without_password_step(near, identity())).send([element])

    _, outcome = await both(send(), answer(far, identity("x")))
    assert key_of_problem(outcome) == "link.not-selbu"


async def test_only_a_guess_that_is_not_proved_right_delays_the_next(mock_clock):
    guesses = Guesses()
    _, was_right = await guesses.take(list)
    was_right.set()
    await guesses.take(list)
    taken = []
    async with trio.open_nursery() as nursery:
        nursery.start_soon(guesses.take, lambda: taken.append(True))
        await trio.testing.wait_all_tasks_blocked(0.05)
        assert not taken
        mock_clock.jump(SECONDS_FOR_A_GUESS)
    assert taken


@pytest.mark.parametrize("side", [dial, answer])
async def test_another_version_is_refused_and_told_ours(side):
    near, far = trio.testing.memory_stream_pair()
    await near.send_all(greeting(b"whatever a later version sends", version=7))
    with pytest.raises(Problem) as refusal:
        await side(far, identity())
    assert (refusal.value.key, refusal.value.facts) == ("link.version", {"ours": 3, "theirs": 7})
    assert (await near.receive_some()).startswith(b"selbup2p\x00\x03")


@pytest.mark.parametrize("side", [dial, answer])
@pytest.mark.parametrize(
    "garbage",
    [b"G", b"SSH-2.0-OpenSSH\r\n", b"selbup2p\x00\x01\x04\x01", greeting(b""), greeting(b"\x30\x03abc")],
)
async def test_garbage_is_refused_without_waiting_for_more(side, garbage, autojump_clock):
    near, far = trio.testing.memory_stream_pair()
    await near.send_all(garbage)
    with trio.fail_after(1), pytest.raises(Problem, match=r"link\.not-selbu"):
        await side(far, identity())
    with pytest.raises(trio.BrokenResourceError):
        await near.send_all(b"more")


async def test_a_silent_connection_gets_no_word_and_is_closed_when_time_is_up(autojump_clock):
    near, far = trio.testing.memory_stream_pair()
    with trio.move_on_after(5):
        await answer(far, identity())
    assert await near.receive_some() == b""


@pytest.mark.parametrize("length", [0, 5, 12, 100, None])
async def test_a_connection_that_ends_midway_is_lost(length):
    near, far = trio.testing.memory_stream_pair()
    await near.send_all(greeting(identity().credentials.certificate)[:length])
    await near.send_eof()
    with pytest.raises(Problem, match=r"link\.lost"):
        await answer(far, identity())


async def test_greeting_with_anothers_certificate_gives_no_link():
    near, far = trio.testing.memory_stream_pair()
    impostor = without_password_step(near, identity(), greets_as=identity().credentials.certificate)
    _, outcome = await both(impostor, answer(far, identity()))
    assert key_of_problem(outcome) == "link.lost"


async def test_a_certificate_signed_by_the_greeted_one_is_not_that_one(tmp_path):
    greeted, used = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (tmp_path / "used.pem").write_bytes(
        certificate_for(used, "used", greeted, "greeted").public_bytes(pem)
        + used.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.load_cert_chain(tmp_path / "used.pem")
    near, far = trio.testing.memory_stream_pair()

    async def swap():
        authority = certificate_for(greeted, "greeted", greeted, "greeted", authority=True)
        await near.send_all(greeting(authority.public_bytes(DER)))
        await read_greeting(near)
        await trio.SSLStream(near, context).do_handshake()

    _, outcome = await both(swap(), answer(far, identity()))
    assert key_of_problem(outcome) == "link.not-selbu"


async def test_only_ed25519_keys_are_taken():
    key = ec.generate_private_key(ec.SECP256R1())
    near, far = trio.testing.memory_stream_pair()
    await near.send_all(greeting(certificate_for(key, "a", key, "a").public_bytes(DER)))
    with pytest.raises(Problem, match=r"link\.not-selbu"):
        await answer(far, identity())


async def test_without_memory_files_the_key_file_is_gone_at_once(monkeypatch, tmp_path):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert list(map(type, await shake(identity(), identity()))) == [Link, Link]
    assert os.listdir(tmp_path) == []


@pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="needs files in memory")
async def test_linux_needs_no_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert list(map(type, await shake(identity(), identity()))) == [Link, Link]


def test_having_nowhere_to_put_the_key_is_told_before_any_guest_comes(monkeypatch, tmp_path):
    monkeypatch.delattr(os, "memfd_create", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with pytest.raises(Problem, match=r"link\.no-temp"):
        identity()
