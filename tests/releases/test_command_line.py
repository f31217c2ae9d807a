"""Every command and option in a release's --help is still listed and accepted."""

import re
import socket
from itertools import product

from tests.releases.builds import TODAY

WRONG_USAGE = 2
# Values for what the help names by a word. Where it lists the values, as in `en|nb`, each is tried.
VALUES = {
    "N": ["2"],
    "--players": ["4"],
    "LEVEL": ["easy", "normal", "strong", "sjobaep"],
    "KIND": ["standard", "zero-five", "squares"],
    "LIST": ["-5,15", "none"],
    "SECONDS": ["0.5"],
    "NAME": ["Åse"],
    "TEXT": ["blåbær"],
    "ADDR[:PORT]": ["127.0.0.1:0"],
    "--preset": ["selbu", "setesdal", "bondebridge", "plump", "oh-hell"],
    "KIND|SUITS": ["one", "none", "setesdal", "pictures-none", "rotating", "clubs,none"],
    "ORDER": ["up-down", "down-up", "up", "down"],
    "WAY": ["together", "hook", "in-turn", "hook"],  # each hook on a line with --no-opp-ned
    "KR": ["2", "0,50"],
    "DATE": ["2026-12-24", "yesterday"],
    "--ui": ["plain", "json"],  # `tui` needs a terminal
}
# These rule out others, or end the run before them.
ALONE = ("--watch", "--csv", "--again", "--help", "--preset", "--list", "--merge", "--split")
NAMES_AFTER = {"--merge": ["Bjorn", "Bjørn"], "--split": ["Bjørn"]}


def commands_of(build, home):
    section = build.output("--help", home=home).partition("Commands:")[2].partition("\n\n")[0]
    return re.findall(r"^  ([a-z]+)", section, re.MULTILINE)


def options_of(build, command, home):
    """Each row of the help, as the ways to give that option."""
    options = {}
    page = build.output(command, "--help", home=home)
    for flags, value in re.findall(r"^  (--[\w-]+(?:, --[\w-]+)?)(?: (\S+))?", page, re.MULTILINE):
        flag, *opposite = flags.split(", ")
        if not value:
            options[flag] = [[each, *NAMES_AFTER.get(flag, ())] for each in (flag, *opposite)]
        elif flag != "--home":  # every run has it
            values = VALUES.get(flag) or (VALUES[value] if value.isupper() else value.split("|"))
            values = [*values, "tricks"] if flag == "--scoring" and build.protocol > 1 else values
            values = ["plain"] if (command, flag) == ("learn", "--ui") else values  # a lesson is for people
            options[flag] = [[flag, each] for each in values]
    if "--list" in options:  # `resume` takes --json only with that
        options["--list"] += [["--list", *way] for way in options.pop("--json")]
    return options


def command_lines(options):
    """A few lines that hold every way to give every option."""
    together = [ways for flag, ways in options.items() if flag not in ALONE]
    for turn in range(max(map(len, together))):
        yield [word for ways in together for word in ways[turn % len(ways)]]
    for flag in ALONE:
        yield from ([*way, *options.get("--listen", [[]])[0]] for way in options.get(flag, ()))


def test_the_help_still_lists_every_command_and_option(release, tmp_path):
    commands = commands_of(release, tmp_path)
    assert {"play", "verify"} < set(commands)
    for words in [], *([command] for command in commands):
        old, new = (build.output(*words, "--help", home=tmp_path) for build in (release, TODAY))
        wanted = {*re.findall(r"--[a-z][a-z-]*", old), *(words or commands)}
        assert wanted - set(re.findall(r"[a-z-]+", new)) == set()
    assert re.search(r"\d+\.\d+", TODAY.output("--version", home=tmp_path))


def test_every_option_is_still_accepted_with_each_of_its_values(release, tmp_path):
    """The home cannot be written, so a game stops after its arguments are read and before it sends."""
    home = tmp_path / "a-file"
    home.touch()
    record = release.source / "protocol" / "vectors" / "vote.selbu"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        arguments = {
            "join": [f"127.0.0.1:{unused.getsockname()[1]}"],
            "replay": [record],
            "verify": [record],
            "rules": ["flat", "out"],
            "tables": ["--help"],  # it would search the LAN
        }
        for command in commands_of(release, tmp_path):
            lines = list(command_lines(options_of(release, command, tmp_path)))
            for build, line in product((release, TODAY), lines):
                done = build.run(command, *line, *arguments.get(command, ()), home=home)
                assert done.returncode in (0, 1), (build.name, command, line, done.stderr)
                assert done.stderr.count("\n") <= 1, done.stderr
            spoilt = TODAY.run(command, "--no-such", *lines[0], *arguments.get(command, ()), home=home)
            assert spoilt.returncode == WRONG_USAGE, command
