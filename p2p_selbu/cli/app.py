"""The commands, in the order in which the help lists them. The one with no name is the start menu."""

from p2p_selbu.cli import play, reports, settle, start
from p2p_selbu.cli.usage import Subcommand

COMMANDS = {
    command.name: command
    for command in (
        Subcommand("", start.menu),
        Subcommand("learn", start.learn),
        Subcommand("play", play.play),
        Subcommand("host", play.host),
        Subcommand("join [ADDR]", play.join),
        Subcommand("resume [N]", play.resume),
        Subcommand("tables", reports.tables),
        Subcommand("rules [WORD...]", reports.rules),
        Subcommand("presets", reports.presets),
        Subcommand("history [NAME...]", reports.history),
        Subcommand("settle", settle.settle),
        Subcommand("replay [N|FILE]", reports.replay),
        Subcommand("verify FILE", reports.verify),
    )
}
