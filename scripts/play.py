"""Play from a checkout, with no set-up: python3 scripts/play.py [COMMAND] [OPTIONS]

With no command it starts a game against bots. Everything else goes to selbu-p2p as it is.
"""

import sys

from environment import plain_errors, prepare


def with_command(arguments: "list[str]") -> "list[str]":
    first = arguments[0] if arguments else "-"
    names_none = first.startswith("-") and first not in ("-h", "--help", "--version")
    return ["play", *arguments] if names_none else arguments


if __name__ == "__main__":
    with plain_errors():
        prepare("play").become(["-P", "-m", "p2p_selbu", *with_command(sys.argv[1:])])
