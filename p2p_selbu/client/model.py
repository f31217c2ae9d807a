"""Gives the parts of a screen one scene to draw from, and one way to send commands."""

from collections.abc import Callable
from dataclasses import replace

from p2p_selbu.client.commands import Command
from p2p_selbu.client.pace import CountWord, Retold, Turn, Update
from p2p_selbu.client.scene import Scene
from p2p_selbu.client.state import ClientState


class Model:
    """Holds the scene that is on view, and sends commands to the session."""

    def __init__(self, state: ClientState, send: Callable[[Command], object]) -> None:
        self.scene = Scene(state)
        self._send = send

    @property
    def state(self) -> ClientState:
        return self.scene.state

    def apply(self, update: Update) -> None:
        if isinstance(update, Retold):
            on_view = self.scene.changes
            for notice in update.notices:
                self.apply(notice)
            news = tuple(change for change in self.scene.changes if change in on_view)
            self.scene = replace(self.scene, changes=news)
        elif isinstance(update, CountWord):
            self.scene = replace(self.scene, count=update.word)
        else:
            self.scene = self.scene.after(update.ask if isinstance(update, Turn) else update)

    def send(self, command: Command) -> None:
        self.scene = replace(self.scene, state=self.state.after_sending(command))
        self._send(command)
