"""The commands, in the order in which the help lists them. Each is a typed function that typer reads."""

import typer

from p2p_selbu.cli import play, reports
from p2p_selbu.cli.options import Home, Lang

app = typer.Typer(add_completion=False)


@app.callback()
def no_command(*, home: Home = None, lang: Lang = None) -> None:
    """Declares the options that may also stand before a command."""


for _command in (
    play.play,
    play.host,
    play.join,
    play.resume,
    reports.tables,
    reports.rules,
    reports.presets,
    reports.history,
    reports.replay,
    reports.verify,
):
    app.command()(_command)
