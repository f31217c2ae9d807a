"""What the laptop's page answers, and what it refuses."""

import json
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

import pytest

from p2p_selbu.client.notices import Status
from p2p_selbu.ui.web import connections, seat, server
from tests.phones.phone import PAGE, PATIENCE, request, until

JOIN = {"choice": "join", "text": "Ola"}


def connect(url):
    return socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), PATIENCE)


def head(url, *lines, method="POST"):
    parts = urlsplit(url)
    first = f"{method} {parts.path} HTTP/1.1", f"Host: {parts.netloc}", "Content-Type: application/json"
    return "\r\n".join([*first, *lines, "", ""]).encode()


def raw(url, data):
    """Send these bytes, and give all that comes back before the laptop closes the connection."""
    answer = b""
    with connect(url) as connection, suppress(ConnectionError):
        connection.sendall(data)
        while more := connection.recv(4096):
            answer += more
    return answer


def test_every_file_of_the_page_is_served_under_a_policy_that_allows_no_other_source(laptops):
    url = laptops.host().url
    for path in PAGE.iterdir():
        answer = request(urljoin(url, f"/page/{path.name}"))
        assert answer.body == path.read_bytes()
        policy = answer.headers["Content-Security-Policy"].split("; ")
        assert "default-src 'none'" in policy and {rule.split(" ", 1)[1] for rule in policy} == {
            "'none'",
            "'self'",
        }
    assert request(urljoin(url, "/page/main.js")).headers["Content-Type"].startswith("text/javascript")
    assert sum(path.stat().st_size for path in PAGE.iterdir()) < 150_000
    for name in "..%2Fserver.py", "..%5Cserver.py", "nothing.js":
        assert request(urljoin(url, f"/page/{name}")).status == 404


def test_an_address_that_is_typed_in_capitals_or_without_its_last_slash_works(laptops):
    url = laptops.host().url
    assert request(url.upper()).status == 200
    assert request(url[:-1]).headers["Location"].rstrip("?") == url
    assert b"Skann koden" in request(urljoin(url, "/"), Accept_Language="nb-NO,nb").body


def test_a_request_from_another_sites_page_is_refused(laptops):
    kari = laptops.host()
    port = urlsplit(kari.url).port
    for headers in (
        {"Host": f"cards.example:{port}"},
        {"Host": f"cards.example:{port}", "Origin": f"http://cards.example:{port}"},
        {"Origin": "http://cards.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
    ):
        assert request(kari.url + "act", JOIN, **headers).status == 403
        assert request(kari.url + "events", **headers).status == 403
    assert request(kari.url + "act", JOIN, Content_Type="text/plain").status == 415  # as a form would send
    assert kari.state.phones.seats == ()
    assert request(kari.url + "act", JOIN, Origin=f"http://127.0.0.1:{port}").status == 200


def test_a_bad_or_huge_request_is_refused_and_the_seat_goes_on(laptops):
    kari = laptops.host()
    ola = kari.phone("Ola").sees("lobby")
    act = ola.url + "act"
    for body in b"", b"{", b"[]", b'{"choice": 1}', b'{"choice": "\xff"}', b"[" * 4000:
        assert request(act, body).status == 400
    assert raw(act, head(act, "Content-Length: 1000000000")).startswith(b"HTTP/1.1 413")
    assert raw(act, head(act, "Transfer-Encoding: chunked")).startswith(b"HTTP/1.1 411")
    assert raw(act, b"GET / HTTP/1.1\r\nX: " + b"x" * 10_000).startswith(b"HTTP/1.1 431")
    assert raw(act, b"\x16\x03\x01\r\n\r\n").startswith(b"HTTP/1.1 400")
    upgrade = "Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13", "Sec-WebSocket-Key: a"
    assert raw(act, head(act, *upgrade, method="GET")).startswith(b"HTTP/1.1 403")
    raw(act, b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\xff" * 20_000)
    raw(act, head(act, "Content-Length: 1000000") + b"x" * 1_000_000)
    assert request(act).status == 405
    for odd in "/%ff%00/", "/%0d%0a", "/%ed%a0%80/events?lang=%ff{0}", "/../../page/":
        assert request(f"http://{urlsplit(act).netloc}{odd}", Cookie='seat="\\; =').status in (307, 404)
    kari.phone("Per")
    until(lambda: ola.shows("Per"), ola)


def test_a_slow_request_is_cut_off(laptops, monkeypatch):
    monkeypatch.setattr(connections, "HEAD_SECONDS", 0.2)
    monkeypatch.setattr(server, "BODY_SECONDS", 0.2)
    act = laptops.host().url + "act"
    assert raw(act, head(act)[:-2]) == b""
    assert raw(act, head(act, "Content-Length: 20") + b"{").startswith(b"HTTP/1.1 408")


def test_idle_connections_give_way_to_new_ones(laptops, monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 8)
    monkeypatch.setattr(connections, "HEAD_SECONDS", 10 * PATIENCE)
    url = laptops.host().url
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(url)) for _ in range(20)]
        assert request(url).status == 200
        idle[0].settimeout(10)  # less than any connection's life
        with suppress(ConnectionResetError):
            assert idle[0].recv(1) == b""


def test_one_seat_cannot_keep_the_laptop_busy_with_many_streams_of_views(laptops, monkeypatch):
    monkeypatch.setattr(seat, "STREAM_SECONDS", 10 * PATIENCE)
    ola = laptops.host().phone("Ola").sees("lobby")
    ola.lock()
    with ExitStack() as stack:
        streams = []
        for _ in range(6):
            streams.append(stack.enter_context(closing(HTTPConnection(urlsplit(ola.url).netloc, timeout=10))))
            streams[-1].request("GET", urlsplit(ola.url).path + "events")
            streams[-1] = stack.enter_context(streams[-1].getresponse())
            assert streams[-1].readline().startswith(b"data:")
        ola.post("Open(dialog='help')")
        sent = [next((line for line in each if b'"dialog"' in line), None) for each in streams]
    assert [line is not None for line in sent] == [False] * 2 + [True] * 4


def test_guessing_is_slowed_down_without_slowing_a_seat_on_the_same_host(laptops, monkeypatch):
    monkeypatch.setattr(server, "STRANGERS_RATE", {"burst": 10, "per_second": 0})
    kari = laptops.host()
    ola = kari.phone("Ola").sees("lobby")
    statuses = [request(urljoin(kari.url, f"/{guess:032x}/events")).status for guess in range(12)]
    assert statuses == [404] * 9 + [429] * 3  # joining took one
    assert ola.post("nothing") == 204


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "x" * 25, "OLA"])
def test_a_name_that_is_empty_too_long_or_another_phones_is_asked_for_again(laptops, name):
    kari = laptops.host()
    kari.phone("Ola")
    answer = request(kari.url + "act", {"choice": "join", "text": name})
    view = json.loads(answer.body)
    assert (answer.status, view["sheet"]["kind"], answer.headers["Set-Cookie"]) == (409, "welcome", None)
    assert ("already called" if name == "OLA" else "at most 24") in view["toast"]["text"]


def test_a_second_laptop_on_one_machine_takes_the_next_port(laptops):
    first = urlsplit(laptops.host("Kari").url)
    second = urlsplit(laptops.host("Per").url)
    assert (first.hostname, second.hostname) == ("127.0.0.1", "127.0.0.1")
    assert server.FIRST_PORT <= first.port < second.port < server.FIRST_PORT + 100


def test_the_owner_is_told_why_when_no_phone_comes(laptops, monkeypatch):
    monkeypatch.setattr(server, "QUIET_SECONDS", 0.05)
    kari = laptops.host()
    assert until(lambda: kari.heard(Status)) == [Status("phones.loopback", port=urlsplit(kari.url).port)]
