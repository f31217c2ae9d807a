"""What terminals send, by the kitty keyboard protocol and xterm's control sequences."""

import pytest

from p2p_selbu.ui.tui.ascii import KEEP_CELLS
from p2p_selbu.ui.tui.input.keyboard import KeyboardDecoder

REPORTS = {
    "\x1b[97u": "a", "\x1b[32u": " ", "\x1b[32;2u": " ", "\x1b[44u": ",", "\x1b[97;2u": "A",
    "\x1b[97;65u": "A", "\x1b[97;66u": "a", "\x1b[97;129u": "a", "\x1b[49:33;2u": "!",
    "\x1b[50;3;64u": "@", "\x1b[229;2;197u": "Å",
    "\x1b[0;;104:101:105:32:112:229:32:100:101:103:33u": "hei på deg!", "\x1b[97;1:3u": "",
    "\x1b[97;1:2u": "a", "\x1b[57441;2u": "", "\x1b[13;2u": "\r", "\x1b[57414;129u": "\r",
    "\x1b[57408;129u": "9", "\x1b[127;2u": "\x7f", "\x1b[127;5u": "\x17", "\x1b[27;2;65~": "A",
    "\x1b[27;2;13~": "\r", "\x1b[1;129:1D": "\x1b[1;1D", "\x1b[1089::99;5u": "\x1b[99;5u",
    "\x1b[9999999u": "", "\x1b[200~": "\x1b[200~", "blå 🃏": "blå 🃏",
}  # fmt: skip


@pytest.mark.parametrize(("sent", "meant"), REPORTS.items(), ids=ascii)
def test_a_key_is_read_as_what_it_types_however_its_bytes_are_split(sent, meant):
    data = sent.encode()
    for cut in range(1, len(data)):
        decoder = KeyboardDecoder()
        assert decoder.decode(data[:cut]) + decoder.decode(data[cut:]) == meant


def test_a_latin_1_letter_and_a_lone_escape_come_out_once_the_keyboard_is_quiet():
    decoder = KeyboardDecoder()
    pieces = [decoder.decode(data) for data in (b"bl\xe5", b"", b"\x1b", b"")]
    assert pieces == ["bl", "å", "", "\x1b[27u"]


def test_what_an_encoding_lacks_is_drawn_in_as_many_cells_of_ascii():
    assert "╭─9♠ ✓ Bjørn é 寿…".encode("ascii", KEEP_CELLS) == b"+-9S + Bjorn e ??."
    assert "♥ Bjørn".encode("latin-1", KEEP_CELLS) == "H Bjørn".encode("latin-1")
