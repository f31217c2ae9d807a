"""One game of a season, from the lobby to the end screens, with what may befall it and what must hold."""

from types import SimpleNamespace

from p2p_selbu.client import commands
from p2p_selbu.client.settings import TableSettings
from p2p_selbu.game.rules import HouseRules
from p2p_selbu.peer.lobby.common import sit_hello
from p2p_selbu.peer.lobby.host import HostLobby
from p2p_selbu.protocol.versions import newest
from p2p_selbu.protocol.wire import frames
from p2p_selbu.protocol.wire.messages import Muster
from p2p_selbu.session.fetching import END_SECONDS
from tests.sim.seasons import checks, expected
from tests.sim.seasons.cheat import Cheat
from tests.sim.seasons.laptop import fetch_among

ROUND, WEEK = 600, 7 * 24 * 3600
STAKES = (None, 50, 100, 333)
CLUB = "Torsdag"

_WIRE = SimpleNamespace(send=lambda _: None)


def _honest(players):
    return [each for each in players if each.is_honest]


class Table:
    def __init__(self, season, here, *, has_cheat=False):
        """Run the lobby for the people `here`. That list is changed if somebody comes or goes."""
        self._season, self._rng, self._here = season, season.rng, here
        self._players = players = [season.player(person) for person in here]  # the host first
        self.accepting = []  # the laptops that must take this table as the club's
        if has_cheat:
            players.insert(self._rng.randrange(len(players) + 1), cheat := Cheat(season))
            season.tally[f"games with a cheat who serves: {cheat.serves}"] += 1
        knowing = [p for p in players if (p.laptop.members is not None if p.is_honest else season.club)]
        self._has_club = season.has_club and bool(knowing or (not season.club and players[0].is_honest))
        if self._has_club and knowing:
            players.insert(0, players.pop(players.index(knowing[0])))
        is_other = season.happens(0.15, "games with a stake drawn anew")
        self._stake = self._rng.choice(STAKES) if is_other else season.stake
        self._first = self._lobby()

    def _lobby(self):
        season, (host, *guests) = self._season, self._players
        settings = TableSettings(
            rules=(rules := HouseRules(max_cards=1, stake=self._stake)),
            bots=int(season.happens(0.1, "games with a bot")),
            club=season.club if self._has_club and not host.is_honest else None,
        )
        clock = host.laptop.now if host.is_honest else lambda: season.now + 99 * WEEK
        lobby = HostLobby(host.owner, settings, "", lambda _: None, clock, remembered=host.recall())
        for guest in guests:
            hello = sit_hello(guest.owner, guest.name, remembered=guest.recall())
            lobby.attach(_WIRE, guest.key, frames.decode(frames.encode(hello)), newest())
        lists = [each.must_bring() for each in self._players]
        is_new = season.happens(0.05, "new evenings by the host's choice")
        ticks = self._ticks(lists, is_new)
        for command in (
            *(
                [commands.SetClub(CLUB), commands.SetRules(rules)]
                if self._has_club and host.is_honest
                else []
            ),
            *([commands.NewEvening(True)] if is_new else []),
            *(commands.TickGame(game, is_in) for game, is_in in ticks.items()),
        ):
            assert lobby.obey(command, 0) is None, f"the lobby refuses {type(command).__name__}"
        charter = lobby.decide()
        assert set(charter.tonight) == expected.vote(lists, ticks, is_new), "the lobby chose other games"
        season.club = season.club or charter.club
        assert charter.club == (season.club if self._has_club else None), "the table has another club"
        return charter

    def _ticks(self, lists, is_new):
        """A host mostly ticks out a game that does not exist, and sometimes ticks in the other table's."""
        season, host = self._season, self._players[0]
        ticks, voted = {}, expected.vote(lists, {}, is_new)
        for game in dict.fromkeys(game for each in lists for game in each if game[1]):
            if not host.is_honest and game in host.lies:
                ticks[game] = True
            elif game not in season.games and game in voted and self._rng.random() < 0.7:
                ticks[game] = False
            elif game in season.games and season.happens(0.03 if game in voted else 0.3, "games ticked"):
                ticks[game] = game not in voted
        return ticks

    def play(self, away=None):
        """Play the two rounds. With `away`, people may come and go between them, and the game may pause."""
        season, first, starters = self._season, self._first, self._players
        self._accept()
        for each in _honest(starters):
            each.sit(first, first, hosts=each is starters[0])
        self._fetch(ROUND, starters)

        leaver, late = (None, None) if away is None else self._comings_and_goings(away)
        self._players = [each for each in starters if each is not leaver]
        pause = (
            self._rng.choice([1, 2]) if away is not None and season.happens(0.15, "pauses of a week") else 0
        )
        season.now += ROUND + WEEK * (pause == 1)
        saying = self._jump_a_clock(set(_honest(starters) if pause == 1 else ()))
        says = {p: Muster("retire" if p is leaver else "stay", paused=p.says_paused()) for p in starters}
        saying |= {each for each in starters if not each.is_honest and says[each].paused}
        played = self._run(says, leaver, late)
        if leaver:
            self._leave(leaver, played.record.name, () if pause == 1 else first.tonight)

        for each in _honest(self._players):
            each.next_round(played.last.charter)
        if late:
            late.sit(first, played.last.charter)
            self._players.append(late)
            self._accept()
            self._fetch(ROUND, [late])
        season.now += ROUND + WEEK * (pause == 2)
        is_own = pause == 2 and not saying
        is_alone = is_own or 2 * len(saying) >= len(starters)
        self._end(played, () if is_alone else first.tonight, is_own if first.tonight else None)

    def _comings_and_goings(self, away):
        """Choose who leaves after round 1 and who comes for round 2, if anyone."""
        season, leaver, coming = self._season, None, None
        if len(self._players) > 2 and season.happens(0.35, "early leavers"):
            leaver = self._rng.choice(_honest(self._players[1:]))
            self._here.remove(gone := season.laptops.index(leaver.laptop))
        if leaver and season.happens(0.25, "leavers who come back on another laptop"):
            season.laptops[gone], coming = season.new_laptop(), gone
        elif away and season.happens(0.3, "latecomers"):
            coming = self._rng.choice(away)
        if coming is None:
            return leaver, None
        self._here.append(coming)
        return leaver, season.player(coming)

    def _jump_a_clock(self, saying):
        """Perhaps move one clock by a week. Gives those who have then measured a pause."""
        if not self._season.happens(0.08, "clocks that jump in a game"):
            return saying
        jumper, jump = self._rng.choice(_honest(self._players)), self._rng.choice([WEEK, -WEEK])
        jumper.laptop.ahead += jump
        return saying | {jumper} if jump > 0 else saying - {jumper}

    def _run(self, says, leaver, late):
        season, first = self._season, self._first
        members, added = {first.person_with(each.key): each for each in says}, len(first.roster)
        owners = {member: each.owner for member, each in members.items()}
        musters = {member: says[each] for member, each in members.items()}
        played = season.play(first, owners, musters, late and late.owner, self._rng)
        people = {m: (each.name, each.lasting) for m, each in (members | {added: late}).items() if each}
        gone = leaver and first.person_with(leaver.key)
        season.note(played, people, self._stake, is_in_club=self._has_club, leaver=gone, latecomer=added)
        return played

    def _accept(self):
        """Add the laptops that must take this table as the club's, and note whom they then know."""
        for each in _honest(self._players) if self._has_club else ():
            laptop, others = each.laptop, {other.lasting for other in self._players if other is not each}
            is_open = each is self._players[0] or laptop.members is None
            if laptop not in self.accepting and (is_open or laptop.members & others):
                self.accepting.append(laptop)
            if laptop in self.accepting:
                laptop.members = (laptop.members or set()) | others

    def _fetch(self, seconds, asking):
        """Let the table fetch. Those who are `asking` must then have all that an honest one owed them."""
        season, tonight = self._season, set(self._first.tonight)
        held = {each: each.laptop.held() for each in _honest(self._players)}
        fetch_among(self._players, season.now, seconds)
        anywhere, in_club = set().union(*held.values()), season.in_club if self._has_club else set()
        of_club = in_club & set().union(*(games for p, games in held.items() if p.laptop in self.accepting))
        for each, before in held.items():
            laptop, after = each.laptop, each.laptop.held()
            left = {game for game, lasting in laptop.left.items() if lasting == each.lasting}
            due = anywhere & (tonight | left) | (of_club if laptop in self.accepting else set())
            assert due <= after or each not in asking, f"{each.name} has not fetched {len(due - after)} games"
            assert after - before <= {*tonight, *laptop.left, *in_club}, f"{each.name} has kept a stray game"
            season.tally["games fetched"] += len(after - before)
            season.tally["games fetched by one who had left them"] += len((after - before) & left)

    def _leave(self, leaver, game, earlier):
        laptop = leaver.laptop
        leaver.next_round(self._first)
        leaver.leave()
        laptop.evening = expected.Evening((*earlier, game), laptop.now(), game)
        laptop.left[game] = leaver.lasting
        self._season.bills.pop(laptop, None)
        brings, report = leaver.recall().games, laptop.settle()
        assert brings == (*earlier, (game.table, bytes(32))), f"the leaver brings {len(brings)} games"
        assert game.table.hex() in report["missing"] and not report["payments"], f"the leaver has {report}"

    def _end(self, played, earlier, is_own):
        """End the game, and check that everyone honest has the one bill that is due."""
        season, honest = self._season, _honest(self._players)
        season.latest = evening = (*earlier, played.record.name)
        for each in honest:
            each.says_paused()
            each.end(played)
            each.laptop.evening = expected.Evening(evening, each.laptop.now())
        self._fetch(END_SECONDS, honest)
        held = {each.laptop: each.laptop.held() for each in honest}
        if of_club := [games & season.in_club for laptop, games in held.items() if laptop in self.accepting]:
            checks.the_one(of_club, "the list of the club's games")
        anywhere = set().union(*held.values())
        named = [season.games[name] for name in evening if name in anywhere]
        missing = [name for name in evening if name not in anywhere]
        screen = checks.the_one([each.end_screen(played) for each in honest], "the bill")
        checks.check_screen(screen, named, len(missing), is_own=is_own)
        season.bills |= dict.fromkeys(held, (named, missing))
        season.tally.update({"games": 1, "bills compared": len(honest)})
        season.tally["games whose bill lacks a game"] += bool(missing)
