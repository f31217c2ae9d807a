"""Decides what our seat may do now, and at what risk. Every screen asks here, and only words the answer.

The session has the last word: it refuses what is not possible, and says why. What takes the signed log
to know, such as who else is leaving or needs us as a relay, reaches this module as `Cautions`.
"""

from typing import Literal

from p2p_selbu.client import commands
from p2p_selbu.client.commands import Drop, Finish, HandOver, Retire
from p2p_selbu.client.notices import Caution, Lobby, Way
from p2p_selbu.client.state import ClientState
from p2p_selbu.game.rules import MIN_SEATS

Loss = Literal["seat", "bots", "host"]  # the last is the lobby that we host


def offered(state: ClientState) -> list[commands.Command]:
    """List the commands to offer in a lobby or a game, apart from moves, chat and leaving at once."""
    view, going, held = state.view, state.going, state.held
    if view is None:
        return _in_lobby(state.lobby) if state.lobby else []
    if state.end:
        return []
    found: list[commands.Command] = [commands.Relay(False)] if going and going.relay_for else []
    can_stay = going and (state.holds_seat or not going.relay_for)
    if can_stay or (held and not held.is_asked_for):
        found.append(commands.TakeSeat())
    if not state.holds_seat:
        return [*found, commands.TakeOver(True), commands.TakeOver(False)] if state.offer else found
    if state.is_tutorial:
        return [commands.WantHint()]
    if not going:
        found.append(commands.Auto(not state.auto))
    if not going and (view.game.is_solo or view.game.rules.hints):
        found.append(commands.WantHint())
    found += [commands.Admit(name, yes) for name in state.knocking for yes in (True, False)]
    found += [commands.NameSjobaep(seat) for seat in view.game.seats if seat != view.seat]
    return [*found, *votes(state), *finish_answers(state), *ways_to_go(state)]


def _in_lobby(lobby: Lobby) -> list[commands.Command]:
    """List what we can do in a lobby. A command with a level, a name or rules stands for any of them."""
    rename: list[commands.Command] = [] if lobby.you is None else [commands.Rename(lobby.players[lobby.you])]
    if lobby.you != 0:
        return rename
    begin = [commands.Begin()] if len(lobby.players) >= MIN_SEATS else []
    removals = map(commands.Remove, range(1, len(lobby.players)))
    ticks = (commands.TickGame(game.name, not game.is_in) for game in lobby.games)
    settings = commands.AddBot(), commands.SetRules(lobby.rules), commands.SetClub(lobby.club_label)
    return [*begin, *settings, *removals, *ticks, *rename]


def for_phones(state: ClientState) -> list[commands.ManagePhones]:
    """List what the laptop's owner can do about phones: let them in, or else manage those that have come."""
    do = commands.ManagePhones
    if state.phones is None:
        return [do("open")] if state.listening and (state.lobby or state.view) and not state.end else []
    found = [do("renew"), *(do("address", host) for host in state.phones.other_hosts)]
    for seat in state.phones.seats:
        found += [do("manual" if seat.is_auto else "auto", seat.name), do("code", seat.name)]
        found += [] if seat.is_playing else [do("remove", seat.name)]
    return found


def auto_ends_game(state: ClientState) -> bool:
    """Whether the session's bot, given our seat, would finish the game at once, with nobody to wait for."""
    return state.view is not None and state.view.game.is_solo


def can_come_and_go(state: ClientState) -> bool:
    """Whether seats can be handed over, held by bots and taken back. That takes another person's program."""
    return state.can_change_roster and bool(state.other_people)


def votes(state: ClientState) -> list[Drop]:
    """List our possible votes on those who are missing, stand-ins first. A bot goes with its owner."""
    if not (state.view and state.holds_seat):
        return []
    game = state.view.game
    missing = game.without_their_bots(state.missing)
    people = [seat for seat in missing if game.owners[seat] is None and state.can_change_roster]
    return [*(Drop(seat, stand_in=True) for seat in people), *map(Drop, missing)]


def vote_risk(state: ClientState, *, stand_in: bool) -> Literal["ends", "splits"] | None:
    """Say what going on without all who are missing would do to us.

    It "ends" our game if fewer than two seats are left, which a stand-in prevents. It "splits" the table
    if we are no more people than they are: should they be playing on, we have then left their game.
    """
    if not (state.view and state.missing):
        return None
    game, missing = state.view.game, set(state.missing)
    staying = [seat for seat in game.seats if not {seat, game.owners[seat]} & missing]
    if len(staying) < MIN_SEATS:
        return "splits" if stand_in else "ends"
    people = {seat if game.owners[seat] is None else game.owners[seat] for seat in staying}
    return "splits" if len(people) <= sum(game.owners[seat] is None for seat in missing) else None


def finish_answers(state: ClientState) -> list[Finish]:
    """List what we can say to making this round the last. The ways to leave offer a yes before any other."""
    if (
        not (state.can_finish_early and state.holds_seat)
        or state.is_last_round
        or state.end
        or state.is_tutorial
    ):
        return []
    yes = [] if state.has_said_finish else [Finish(True)]
    return [*yes, Finish(False)] if state.finishing else yes


def ways_to_go(state: ClientState) -> list[HandOver | Retire]:
    """List the ways to leave that let the round be finished. Bots need another person's program to run in."""
    if not (state.can_change_roster and state.holds_seat) or state.end:
        return []
    friends = [HandOver(each.name) for each in state.knocks if not (each.is_ours or each.take_over)]
    return [*friends, HandOver(), Retire()] if can_come_and_go(state) else [*friends]


def way_of(command: HandOver | Retire) -> Way:
    """Name the way of leaving that this command asks for, as `warnings` takes it."""
    return "retire" if isinstance(command, Retire) else "friend" if command.to else "bot"


def retiring_ends_game(state: ClientState) -> bool:
    return state.view is not None and (len(state.view.game.seats) <= MIN_SEATS or not state.other_people)


def losses(state: ClientState) -> list[Loss]:
    """List what leaving at once gives up for good. A screen asks first if there is anything."""
    if state.view is None:
        return ["host"] if state.is_host else []
    if state.end or state.is_tutorial:
        return []
    seat: list[Loss] = ["seat"] if state.holds_seat else []
    return [*seat, "bots"] if state.own_bots else seat


def can_pause(state: ClientState) -> bool:
    """Whether we have a seat or a bot in a running game, which a pause would keep."""
    return bool(state.view and losses(state))


def warnings(state: ClientState, way: Way) -> list[Caution]:
    """List what to show before leaving in this way. Nothing if it is refused, since the refusal says why."""
    found = [each for each in state.cautions if each.way == way]
    closes_lobby = way == "at-once" and "host" in losses(state)
    if state.own_phones and (closes_lobby or (way == "pause" and state.view)):
        found.append(Caution(way, "phones.taken-along", state.own_phones))
    return [] if any(each.is_refusal for each in found) else found
