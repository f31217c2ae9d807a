"""Games in which a build prints every JSON event and takes every JSON command, whatever cards are dealt."""

from tests.processes.party import first_legal
from tests.processes.story import named


def play_every_event(build, party):
    players = [
        *_lobby_that_loses_its_host(build, party),
        *_turn_that_runs_out(build, party),
        *_game_with_a_vote(build, party),
        *_game_of_two(build, party, bid=0),
        *_game_of_two(build, party, bid=1),  # one trick now gives 100, which is an all-time-high
    ]
    if build.protocol == 1:
        return [event for player in players for event in player.events]
    players += game_with_coming_and_going(party, build, build)
    # Only an altered program loses a bot and stays, so `charged` comes from a saved game.
    redeal = build.source / "protocol" / "vectors" / "v2-redeal.selbu"
    replayed = build.report("replay", redeal, "--ui", "json", home=party.home("Tor"))
    return [*(event for player in players for event in player.events), *named(replayed, "charged")]


def game_with_coming_and_going(party, hosts, joins):
    """Eva hands her seat to a bot and takes it back, Åse comes late, and Tor gives his seat to Jon.

    Eva and Åse have the build `joins`, and the others `hosts`. Gives all five, and then Eva's second run.
    """
    rules = "--rounds", "up", "--max-cards", 3, "--bidding", "in-turn"
    tor = hosts.seat(party, "Tor", "host", "--players", 3, *rules)
    eva = joins.seat(party, "Eva", "join", tor.address)
    # Each round waits for Ida's bid, until the test lets her make it.
    ida = hosts.seat(party, "Ida", "join", tor.address)
    ida.play_cards()
    for player in tor, eva:
        player.saw("deal")
        player.play_on()
    ida.saw("bot_playing", seats=sorted([tor.seat, eva.seat]))
    eva.send(hand_over=True)
    eva.saw("going", how="bot")
    aase = joins.seat(party, "Åse", "join", ida.address, "--late", "--bot", "easy")
    ida.saw("knock", name="Åse")
    ida.send(admit="Åse")
    _wait_for_every_yes("Åse", tor, eva, ida)
    ida.send(**first_legal(ida.saw("ask", what="bid")))
    eva.finish()
    ida.next("seated", name="Åse", how="late")

    again = joins.seat(party, "Eva", "resume", "--bot", "easy")
    again.saw("held", asked_for=True)
    jon = hosts.seat(party, "Jon", "join", ida.address, "--late", "--bot", "easy")
    for player in tor, ida:
        player.saw("knock", name="Jon")
    tor.send(hand_over="Jon")
    tor.saw("going", how="friend", friend="Jon")
    ida.send(admit="Jon")
    _wait_for_every_yes("Jon", tor, ida, aase)
    ida.play_on()
    for player in tor, ida, aase, jon, again:
        player.finish()
    return tor, eva, ida, aase, jon, again


def _wait_for_every_yes(name, *players):
    for player in players:
        while not any(k["name"] == name and not k["waiting_for"] for k in player.next("knocks")["open"]):
            pass


def _lobby_that_loses_its_host(build, party):
    host = build.seat(party, "Liv", "host")
    guest = build.seat(party, "Nils", "join", host.address)
    host.next("lobby", players=["Liv", "Nils"])
    host.send(add_bot="easy")
    guest.next("lobby", bots=[None, None, "easy"])
    host.send(remove=2)
    guest.next("lobby", bots=[None, None])
    host.send(rules={"turn_seconds": 30})
    while guest.next("lobby")["rules"]["turn_seconds"] != 30:
        pass
    host.process.kill()
    guest.next("status")
    guest.close()
    return host, guest


def _turn_that_runs_out(build, party):
    player = build.seat(party, "Siri", "play", "--bots", 1, "--max-cards", 2, "--turn-seconds", 1)
    player.next("timeout")
    player.send(leave=True)
    player.finish()
    return [player]


def _game_with_a_vote(build, party):
    kari = build.seat(party, "Kari", "host", "--max-cards", 1, "--opp-ned", "--hints")
    ola, per = (build.seat(party, name, "join", kari.address) for name in ("Ola", "Per"))
    while len(kari.next("lobby")["players"]) < 3:
        pass
    kari.send(start=True)
    for player in kari, ola, per:
        player.next("ask", what="bid")
    kari.send(hint=True)
    kari.next("hint")
    kari.send(bid=9)
    kari.next("error")
    kari.send(chat="Hei på deg")
    ola.saw("chat", text="Hei på deg")
    for player in kari, ola:
        player.send(sjobaep=per.seat)
    kari.saw("call", term="sjobaep", seat=per.seat)
    for player, bid in (kari, 1), (ola, 0), (per, 0):
        player.send(bid=bid)
    kari.next("ask", what="adjust")
    kari.send(bid=0)
    kari.next("adjusted")
    per.process.kill()
    for player in kari, ola:
        player.next("waiting", seats=[per.seat])
        player.send(drop=per.seat)
        ola.saw("vote", seat=kari.seat, without=[per.seat])
    for player in kari, ola:
        player.next("out", seat=per.seat, why="voted")
        player.play_on()
    for player in kari, ola:
        player.finish()
    return kari, ola, per


def _game_of_two(build, party, bid):
    rules = "--rounds", "down-up", "--max-cards", 1, "--made", "10,100", "--missed=-5,-15", "--hints"
    kari = build.seat(party, "Kari", "host", "--players", 2, *rules)
    ola = build.seat(party, "Ola", "join", kari.address)
    for _ in range(2):
        for player in kari, ola:
            player.next("ask", what="bid")
            player.send(bid=bid)
        play_first_trick(kari, ola)
    for player in kari, ola:
        player.finish()
    return kari, ola


def play_first_trick(one, other):
    """At a table of two, once both have bid."""
    one.next("bids")
    is_dealer = named(one.events, "deal")[-1]["dealer"] == one.seat
    for player in (other, one) if is_dealer else (one, other):
        player.send(**first_legal(player.next("ask", what="card")))
