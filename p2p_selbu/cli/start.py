"""The command `learn`, and the start menu, which runs the other commands in turn."""

from p2p_selbu.cli import console
from p2p_selbu.cli.options import CommonOptions, NameOption, PaceOption, UiOption
from p2p_selbu.cli.usage import WrongUsage
from p2p_selbu.errors import Problem


def learn(
    *, name: NameOption = None, ui: UiOption = None, pace: PaceOption = None, common: CommonOptions
) -> None:
    if ui == "json":
        raise WrongUsage("learn.no-json")
    from p2p_selbu.cli import launcher, remembered

    folder = common.folder()
    launcher.learn(folder, ui, remembered.settle(folder, ui, name=name, language=common.lang, pace=pace))


def menu(*, ui: UiOption = None, common: CommonOptions) -> None:
    """Shows the start menu, and again after each game or failure, until Quit or Ctrl-C."""
    from p2p_selbu.cli import remembered
    from p2p_selbu.cli.launcher import CommandLauncher
    from p2p_selbu.client.interface import Paused
    from p2p_selbu.ui.start_menu import StartMenu
    from p2p_selbu.ui.terminal.echo import drop_typed

    if (ui or console.usual_screen()) == "tui":
        from p2p_selbu.ui.tui.screens.start import run
    else:
        from p2p_selbu.ui.plain.start_screen import run

    launcher = CommandLauncher(common.folder(), ui, common.lang)
    pages = StartMenu(launcher)
    pages.attempt(lambda: remembered.load(launcher.home))  # tells of a damaged file
    while True:
        pages.reopen()
        run(pages)
        if pages.choice is None or pages.choice == "quit":
            return
        try:
            pages.show_news(launcher.launch(pages.choice))
        except Paused:
            pages.show_news(None)
        except Problem as problem:
            pages.show_news(problem)
        drop_typed()
