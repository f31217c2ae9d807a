import subprocess
import sys

import pytest

from p2p_selbu import __version__
from p2p_selbu.cli import usage
from p2p_selbu.cli.app import COMMANDS
from p2p_selbu.game.rules import HouseRules


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("hots", "Did you mean host?"),
        ("xyzzy", "The commands are learn, play, host"),
        ("play --max-card 3", "Did you mean --max-cards?"),
        ("play --jokers", "no option --jokers"),
        ("--ui plain history", "only after these commands"),
        ("play -x", "no option -x"),
        ("join --trump none", "only after these commands: play, host"),
        ("play --name", "--name needs a value"),
        ("play --name --ui json", "--name needs a value"),
        ("play --opp-ned=maybe", "on or off, not 'maybe'"),
        ("host --port 7600", "--listen :7600"),
        ("join --port 7600", "join 192.168.1.20:7581"),
        ("192.168.1.20", "selbu-p2p join 192.168.1.20"),
        ("join --name Kari Nordmann 127.0.0.1", "'Nordmann' could belong"),
        ("join 127.0.0.1 --name Kari Nordmann", "'Nordmann' could belong"),
        ("join 127.0.0.1 or 127.0.0.2", "more than one address"),
        ("play --name '\u2800\u3164'", "--name cannot be empty"),
        ("play --vri-points 1,000", "thousands"),
        ("play --made 1,000", "thousands"),
        ("play --made 10-15", "could be a minus"),
        ("play --turn-seconds 1,5s", "whole number"),
        ("play --turn-seconds 3 weeks", "'weeks' is one word too many"),
        ("play --name Kari Nordmann", "'Nordmann' is one word too many"),
        ("play --name ' \x1b '", "--name cannot be empty"),
        ("play --name " + "x" * 25, "at most 24"),
        ("play --home ''", "--home cannot be empty"),
        ("play --bots 0", "from 1 to 9"),
        ("play --bots 10", "from 1 to 9"),
        ("play --bots two", "whole number"),
        ("play --bots 1.5", "whole number"),
        ("play --bot clever", "easy, normal, strong, sjobaep"),
        ("play --max-cards 14", "from 1 to 13"),
        ("play --max-cards 0", "from 1 to 13"),
        ("play --bidding hook --opp-ned", "cannot go together"),
        ("play --trump clubs,jokers", "a list of clubs"),
        ("play --trump two", "one, none, setesdal"),
        ("play --made 10,,15", "whole numbers"),
        ("play --made ''", "whole numbers"),
        ("play --vri-points -1", "--vri-points must be"),
        ("play --turn-seconds 0", "--turn-seconds must be"),
        ("play --bot easy --patience nan", "number of seconds"),
        ("play --bot easy --patience -1", "number of seconds"),
        ("play --ui tui", "needs a terminal"),
        ("play --lang sv", "en, nb"),
        ("host --players 1", "from 2 to 10"),
        ("host --players 11", "from 2 to 10"),
        ("host --players 3 --bots 3", "need 4 seats"),
        ("host --password ''", "--password cannot be empty"),
        ("host --listen 127.0.0.1:70000", "70000"),
        ("join 127.0.0.1:70000", "70000"),
        ("join --watch --bot easy", "cannot be used together"),
        ("join --late --watch", "--watch and --late cannot"),
        ("history --json --csv", "cannot be used together"),
        ("verify", "verify FILE"),
        ("verify a b", "'b' is one word too many"),
    ],
)
@pytest.mark.usefixtures("seated")  # or a line that was wrongly accepted would open a table on the LAN
def test_wrong_usage_exits_2_with_its_cause_in_one_line(selbu, line, cause):
    status, out, error = selbu(line)
    assert (status, out, error.count("\n")) == (2, "", 1)
    assert cause in error


@pytest.mark.parametrize("line", ["--lang nb play --bots x", "play --bots x --lang=NB"])
def test_wrong_usage_is_told_in_the_language_asked_for(selbu, line):
    assert selbu(line) == (2, "", "selbu-p2p: --bots tar et helt tall, ikke «x».\n")


def test_values_are_read_as_people_type_them(seated):
    _, settings, table = seated("Host --bot Sjøbæp --missed '-5, -15' --rounds=DOWN_UP --patience 0,5")
    assert (settings.bot, settings.patience) == ("sjobaep", 0.5)
    assert table.rules == HouseRules(missed=(-5, -15), rounds="down-up")


def test_a_name_from_a_latin_1_console_keeps_its_letters(seated):
    assert seated("play --name ' Bj\udcf8rn '")[1].name == "Bjørn"


def test_rules_that_are_merely_idle_are_accepted(seated):
    *_, table = seated("host --players 2 --no-knockout --scoring squares --made 10")
    assert table.rules == HouseRules(knockout=False, scoring="squares", made=(10,))


@pytest.mark.parametrize("command", list(filter(None, COMMANDS)))
def test_home_and_lang_go_before_or_after_any_command(command):
    line = [command, "1.2.3.4" if command == "join" else "1"] if COMMANDS[command].arguments else [command]
    common = ["--home", "somewhere", "--lang", "nb"]
    assert usage.parse(COMMANDS, [*common, *line]) == usage.parse(COMMANDS, [*line, *common])
    assert usage.parse(COMMANDS, [*line, *common]).values["home"].name == "somewhere"


def test_reading_a_commands_values_loads_no_library_that_the_help_does_not():
    """Typer 0.29 would load pydantic here, and slow every start."""
    script = (
        "import sys; from p2p_selbu.cli import app, program, usage\n"
        "program.run(['--help']); before = set(sys.modules)\n"
        "usage.parse(app.COMMANDS, ['play', '--bots', '2', '--lang', 'nb'])\n"
        "print(*set(sys.modules) - before, file=sys.stderr)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr.decode()
    assert {name.partition(".")[0] for name in loaded.split()} - {"typer", *sys.stdlib_module_names} == set()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("h", "host history"),
        ("--lang nb re", "resume replay"),
        ("host --pl", "--players --play-forced"),
        ("play --no-k", "--no-knockout"),
        ("play --bidding ", "together in-turn hook"),
        ("play --trump s", "setesdal spades"),
        ("join --bot s", "strong sjobaep"),
        ("--ui ", "tui plain json"),
        ("history --lang ", "en nb"),
        ("play --name ", ""),
    ],
)
def test_the_shell_is_offered_commands_options_and_choices(selbu, monkeypatch, capsys, typed, offered):
    monkeypatch.setenv("_SELBU_P2P_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"selbu-p2p {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split(" "))))
    with pytest.raises(SystemExit, match="0"):
        selbu("")
    assert set(capsys.readouterr().out.split()) == set(offered.split())


@pytest.mark.parametrize(
    ("line", "is_terminal", "opens"),
    [
        ("", True, True),
        ("--ui plain", True, True),
        ("", False, False),
        ("--ui json", True, False),
        ("-h", True, False),
    ],
)
def test_no_command_opens_the_menu_for_a_person_and_else_prints_the_help(
    selbu, monkeypatch, line, is_terminal, opens
):
    opened = []
    monkeypatch.setattr("p2p_selbu.cli.console.is_terminal", lambda: is_terminal)
    monkeypatch.setattr(COMMANDS[""], "function", lambda **options: opened.append(options))
    status, out, _ = selbu(line)
    assert (status, bool(opened), out.startswith("Usage:")) == (0, opens, not opens)


def test_version(selbu):
    assert selbu("--version") == (0, f"selbu-p2p {__version__}\n", "")


@pytest.mark.parametrize("line", ["verify --help", "verify -h", "help verify", "--help verify"])
def test_help_needs_none_of_the_commands_arguments(selbu, line):
    status, out, _ = selbu(line)
    assert (status, out.splitlines()[0]) == (0, "Usage: selbu-p2p verify FILE [OPTIONS]")


def test_help_loads_no_cryptography_network_or_screen_code():
    script = (
        "import sys; from p2p_selbu.cli.program import run\n"
        "assert run(['--help']) == run(['host', '--help']) == 0\n"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stderr.decode()
    heavy = (
        "trio", "ssl", "socket", "asyncio", "zeroconf", "cryptography", "btclib", "spake2", "textual", "rich",
        "numpy", "p2p_selbu.crypto", "p2p_selbu.net", "p2p_selbu.protocol", "p2p_selbu.ui.tui",
        "p2p_selbu.ui.plain", "msgspec",
    )  # fmt: skip
    assert "typer" in loaded.split()
    assert [module for module in loaded.split() if module.startswith(heavy)] == []
