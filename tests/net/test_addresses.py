import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from p2p_selbu.errors import Problem
from p2p_selbu.net.addresses import Listen, find_address, parse_address, parse_listen
from p2p_selbu.ui.texts import Texts


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("192.168.1.20", "192.168.1.20:7580"),
        ("  192.168.1.20:7581\r\n", "192.168.1.20:7581"),
        ("192. 168. 1. 20 : 7581", "192.168.1.20:7581"),
        ("192.168.1.20 7581", "192.168.1.20:7581"),
        ("192,168,1,20", "192.168.1.20:7580"),
        ("192.168.001.020", "192.168.1.20:7580"),
        ("192.168.1.20:7581.", "192.168.1.20:7581"),
        ("192.168.1.20:", "192.168.1.20:7580"),
        ("１９２.168.1.20：7581", "192.168.1.20:7581"),
        ("\u200b192.168.1.20\u00a0", "192.168.1.20:7580"),
        ("selbu-p2p join 192.168.1.20:7581", "192.168.1.20:7581"),
        ("http://192.168.1.20:7581/", "192.168.1.20:7581"),
        ("'kari'", "kari:7580"),
        ("Kari-PC.local.", "kari-pc.local:7580"),
        (unicodedata.normalize("NFD", "Åses-Mac.local:9"), "åses-mac.local:9"),
        ("::1", "[::1]:7580"),
        ("FD00:0::20", "[fd00::20]:7580"),
        ("fd00::20:7581", "[fd00::20:7581]:7580"),
        ("fd00::20 7581", "[fd00::20]:7581"),
        ("[fd00::20]", "[fd00::20]:7580"),
        ("[ fd00::20 ] : 7581", "[fd00::20]:7581"),
        ("[fe80::1%Wlan0]:7581", "[fe80::1%Wlan0]:7581"),
        ("::ffff:192.168.1.20", "192.168.1.20:7580"),
        ("“kari–pc”", "kari-pc:7580"),
        ("(192.168.1.20:7581).", "192.168.1.20:7581"),
        ("Adresse: 192.168.1.20", "192.168.1.20:7580"),
        ("ip:192.168.1.20:7581", "192.168.1.20:7581"),
        ("192.168.1.20/24", "192.168.1.20:7580"),
        ("192.168.1.20, port 7581", "192.168.1.20:7581"),
        ("**192.168.1.20:7581**🎉", "192.168.1.20:7581"),
        ("[20:15] Kari: kom til 192.168.1.20 7581!", "192.168.1.20:7581"),
        ("192.168.1.20 2 seats left", "192.168.1.20:7580"),
        ("Åse's table (1 player, password): selbu-p2p join 192.168.1.20:7581", "192.168.1.20:7581"),
        ("│ The others run: selbu-p2p join [fe80::1%wlan0]:7581 │", "[fe80::1%wlan0]:7581"),
        ("try kari-pc.local, ok?", "kari-pc.local:7580"),
        ("at 20:15 on kari-pc:7581", "kari-pc:7581"),
        ("it is fd00::20, I think", "[fd00::20]:7580"),
    ],
)
def test_an_address_is_read_as_it_was_meant(typed, meant):
    assert str(parse_address(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        (" ", "address.missing"),
        (":7580", "address.missing"),
        ("7580", "address.unreadable"),
        ("192.168.1", "address.unreadable"),
        ("192.168.1.256", "address.unreadable"),
        ("192.168.1.20.7580", "address.unreadable"),
        ("karis maskin", "address.unreadable"),
        ("kari..local", "address.unreadable"),
        ("a" * 64, "address.unreadable"),
        ("9" * 5000, "address.unreadable"),
        ("[fd00::20", "address.unreadable"),
        ("fd00::g", "address.unreadable"),
        ("fe80::1%[bold]", "address.unreadable"),
        ("kari:0", "address.port"),
        ("at 192.168.1.20:70000", "address.port"),
        ("192.168.1.20:75x1", "address.port"),
        ("192.168.1.20:-1", "address.port"),
        ("192.168.1.20:7580 or 10.0.0.5:7580", "address.several"),
        ("192.168.1.20 or kari.local", "address.several"),
        ("10.0.0.5, or else fd00::20", "address.several"),
        *(
            (f"192.168.1.20{rest}", "address.left-over")
            for rest in (
                "/7581",
                ";7581",
                "#80",
                "/80",
                " - 7581",
                " 75 81",
                ":7581 7582",
                ":75 81",
                ":7581/abc",
                " and the port is 7581",
                " : abc 7581",
            )
        ),
        ("port 7581 at 192.168.1.20", "address.left-over"),
        ("[fd00::20]/7581", "address.left-over"),
        ("kari:65536", "address.port"),
        ("kari:-1", "address.port"),
        ("kari:http", "address.port"),
        ("0.0.0.0:7580", "address.no-machine"),
        ("[::]", "address.no-machine"),
        ("224.0.0.251", "address.no-machine"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_address_is_refused_with_its_cause(typed, key):
    with pytest.raises(Problem) as refusal:
        parse_address(typed)
    assert refusal.value.key == key
    assert Texts("en").problem(refusal.value) != Texts("nb").problem(refusal.value)


@pytest.mark.parametrize(
    ("typed", "rest"),
    [
        ("192.168.1.20 Kari", "Kari"),
        ("192.168.1.20/24", "/24"),
        ("kari@192.168.1.20", "kari@"),
        ("selbu-p2p join 192.168.1.20:7581", ""),
        ("**192.168.1.20:7581**", ""),
    ],
)
def test_the_words_that_are_not_used_are_given_back(typed, rest):
    assert find_address(typed)[1] == rest


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(max_size=12) | st.text("01f:.[]% ,æ", max_size=12))
def test_any_text_is_refused_or_reads_back_as_it_is_shown(text):
    try:
        address = parse_address(text)
    except Problem:
        return
    assert parse_address(str(address)) == address


@pytest.mark.parametrize(
    ("typed", "host", "port", "is_loopback"),
    [
        (None, None, None, False),
        ("", None, None, False),
        (":0", None, 0, False),
        ("7600", None, 7600, False),
        ("*:7600", None, 7600, False),
        ("[::]:7600", None, 7600, False),
        ("0.0.0.0", "0.0.0.0", None, False),
        ("192.168.1.20", "192.168.1.20", None, False),
        ("127.0.0.1:0", "127.0.0.1", 0, True),
        ("127.0.0.2", "127.0.0.2", None, True),
        ("LocalHost:7600", "localhost", 7600, True),
        ("::1", "::1", None, True),
    ],
)
def test_listen_may_leave_out_the_address_or_the_port(typed, host, port, is_loopback):
    assert parse_listen(typed) == Listen(host, port)
    assert parse_listen(typed).is_loopback == is_loopback
