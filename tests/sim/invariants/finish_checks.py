"""The promises of finishing early and of taking over a held seat.

What people want is taken from their commands, and what was agreed from the signed replies and musters.
"""

from p2p_selbu.client.commands import Finish
from p2p_selbu.game.events import Score
from p2p_selbu.protocol.record import story
from p2p_selbu.protocol.wire.request import read_request


class FinishChecks:
    def __init__(self, checks):
        self._checks = checks
        self._says_yes = {}  # each person's last answer

    def on_boot(self, machine):
        """An answer that was not yet on disk is lost."""
        own = (each.body for each in self._replies("finish", "play-on") if each.author is machine)
        self._says_yes[machine] = any(each.answer == "finish" for each in own) or self._is_on_disk(machine)

    def before_command(self, machine, command):
        if isinstance(command, Finish):
            self._says_yes[machine] = command.yes

    def on_muster(self, machine, muster, position):
        if muster.finish and not self._says_yes[machine]:
            self.check_goes_along(machine, position, self._checks.charter.id, "finish")

    def check_goes_along(self, machine, position, subject, yes):
        charter = position.charter
        asked = charter.everyone & position.members or charter.people(position.members)
        said = self._checks.roster.said_by_people(subject, yes)
        was_away = self._checks.roster.was_away(machine, subject, yes)
        may_go_along = machine.autoplay.is_auto or was_away or machine.member not in asked
        assert may_go_along and 2 * len(said & asked) > len(asked), (
            f"{machine} says {yes} without its person's yes, or most people's"
        )

    def at_end(self, final):
        """A game ends early exactly when every muster straight after a score says so."""
        *events, result = story(final)
        finishing = [
            node
            for node in final.history()
            if node.parent
            and any(isinstance(each, Score) for each in node.parent.events)
            and all(getattr(self._checks.read(each.blob).body, "finish", False) for each in node.closing)
        ]
        assert finishing == [final.parent] * result.early, "a game did not end where every muster said so"
        if result.early:
            assert result.complete and result.winners, "a game that ended early is not ranked"
            assert final.members == final.parent.parent.members, "a seat changed as the game ended"
            assert not any(getattr(each, "term", "").endswith("perfect") for each in events), "an early title"

    def check_take_over(self, end, member, key, musters):
        asking = [[read_request(frame) for frame in each.requests] for each in musters.values()]
        assert member in end.position.held, "a seat that no bot held was taken over"
        assert all(any((r.key, r.seat) == (key, member) for r in each) for each in asking), (
            "a seat was taken over without everyone's yes to just that"
        )
        assert all(r.key != end.position.held[member] for each in asking for r in each), (
            "a seat was taken over from one who had asked for it back"
        )

    def _replies(self, *answers):
        return [each for each in self._checks.signed if each.kind == "reply" and each.body.answer in answers]

    def _is_on_disk(self, machine):
        """A yes can be synced, and not yet sent."""
        return self._says_yes.get(machine, False) and b"\xa6finish" in machine.disk
