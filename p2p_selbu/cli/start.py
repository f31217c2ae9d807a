"""The ways in for a newcomer: the start menu, which runs the other commands in turn, and the tutorial."""

from p2p_selbu.cli import console, options
from p2p_selbu.cli.options import Home, Lang, Ui
from p2p_selbu.cli.usage import WrongUsage
from p2p_selbu.errors import Problem


def learn(
    *,
    name: options.Name = None,
    ui: Ui = None,
    pace: options.Pace = None,
    home: Home = None,
    lang: Lang = None,
) -> None:
    if ui == "json":
        raise WrongUsage("learn.no-json")
    from p2p_selbu.cli import launcher, remembered
    from p2p_selbu.store.home import find_home

    folder = find_home(home)
    launcher.learn(folder, ui, remembered.settle(folder, ui, name=name, language=lang, pace=pace))


def menu(*, ui: Ui = None, home: Home = None, lang: Lang = None) -> None:
    """After a game or a failure the person is back at the menu. Only Quit and Ctrl-C end it."""
    from p2p_selbu.cli import remembered
    from p2p_selbu.cli.launcher import CommandLauncher
    from p2p_selbu.client.interface import Paused
    from p2p_selbu.store.home import find_home
    from p2p_selbu.ui.start_menu import StartMenu

    if (ui or console.usual_screen()) == "tui":
        from p2p_selbu.ui.tui.screens.start import run
    else:
        from p2p_selbu.ui.plain.start_screen import run

    launcher = CommandLauncher(find_home(home), ui, lang)
    pages = StartMenu(launcher)
    pages.attempt(lambda: remembered.load(launcher.home))  # tells of a damaged file
    while True:
        pages.reopen()
        run(pages)
        if pages.choice is None or pages.choice == "quit":
            return
        try:
            pages.news = launcher.launch(pages.choice)
        except Paused:
            pages.news = None
        except Problem as problem:
            pages.news = problem
