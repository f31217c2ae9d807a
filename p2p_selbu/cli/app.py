"""The commands, in the order in which the help lists them. Each is a typed function that typer reads."""

import typer

from p2p_selbu.cli import play, reports, settle, start
from p2p_selbu.cli.options import Home, Lang, Ui

app = typer.Typer(add_completion=False)


@app.callback()
def no_command(*, ui: Ui = None, home: Home = None, lang: Lang = None) -> None:
    """The start menu. These options may also stand before a command."""
    start.menu(ui=ui, home=home, lang=lang)


for _command in (
    start.learn,
    play.play,
    play.host,
    play.join,
    play.resume,
    reports.tables,
    reports.rules,
    reports.presets,
    reports.history,
    settle.settle,
    reports.replay,
    reports.verify,
):
    app.command()(_command)
