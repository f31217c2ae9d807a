"""protocol/limits.md gives the figures that the program has."""

import inspect
import re
from pathlib import Path

from p2p_selbu import text
from p2p_selbu.game import evening, rules
from p2p_selbu.net import handshake, listener, queued_link
from p2p_selbu.peer import chat, log_sync, mesh, peer, presence, runner, seat_claim
from p2p_selbu.peer.fetch import asking, link, serving
from p2p_selbu.peer.lobby import guest as guest_lobby
from p2p_selbu.peer.lobby import host as host_lobby
from p2p_selbu.peer.lobby import rematch, tonight
from p2p_selbu.peer.roster import changes as roster_changes
from p2p_selbu.peer.roster import knocks, own_seat, put_off
from p2p_selbu.protocol import chain, intake, log, pending, record
from p2p_selbu.protocol.wire import codec, fetch, frames, messages
from p2p_selbu.session import fetching, probe, reconnect
from p2p_selbu.store import home
from p2p_selbu.store.history import fetched
from p2p_selbu.store.journal import format as journal_format

PAGE = Path(__file__).parents[2] / "protocol" / "limits.md"


def rate(owner, name=""):
    """The one allowance that this class or function makes, or the one that it gives this name."""
    pattern = rf"{name}\b.*TokenBucket\(burst=(\d+), per_second=(\d+)\)"
    (found,) = re.findall(pattern, inspect.getsource(owner))
    return tuple(map(int, found))


LIMITS = {
    "certificate": handshake.MAX_CERTIFICATE,
    "the hello": listener._MAX_HELLO,
    "games in a charter, or in a hello": evening.MAX_TONIGHT,
    "a club's name": evening.MAX_CLUB_NAME,
    "summaries in a hello": (codec.MAX_ITEMS, tonight._SUMMARY_BYTES),
    "any later frame, or any packed value": codec.MAX_BYTES,
    "entry": messages.MAX_MESSAGE_BYTES,
    "items in an array or a map": codec.MAX_ITEMS,
    "members": rules.MAX_SEATS,
    "name": text.MAX_NAME,
    "chat line": text.MAX_CHAT,
    "addresses in a `whereabouts`": messages.MAX_ADDRESSES,
    "backing of a ballot": messages.MAX_BACKING,
    "requests in a `muster`": messages.MAX_REQUESTS,
    "tables in a record": record.MAX_TABLES,
    "open knocks from newcomers": knocks.MAX_KNOCKS,
    "tables that we keep entries for and have not followed": chain.MAX_TABLES_AHEAD,
    f"time between new knocks, after {knocks.MAX_KNOCKS} at once": knocks.NEW_KNOCK_SECONDS,
    "bytes kept for those tables, in all": chain.MAX_BYTES_AHEAD,
    "bytes that one entry counts for there, at least": chain.LEAST_BYTES_AHEAD,
    "bytes taken at tables that we have gone on from": intake.MAX_LATE_BYTES,
    "bytes of asides at the tables after the first": intake.MAX_ASIDE_BYTES,
    "between two knocks for one seat": knocks.REPEAT_SECONDS,
    "a knock not repeated": knocks.FORGET_SECONDS,
    "a ballot against those who have left us out and want a stand-in for us": roster_changes.STAND_IN_SECONDS,
    "a leaver's muster, for another that stays": put_off.MUSTER_WAIT_SECONDS,
    "a leaver waiting for another seat's `done`": own_seat.WITNESS_SECONDS,
    "`have`": frames.MAX_HAVE,
    "`want`": frames.MAX_WANT,
    "record": home.MAX_RECORD_BYTES,
    "journal": journal_format.MAX_BYTES,
    "unfinished handshakes": listener.MAX_HANDSHAKES,
    "spectators at one peer": mesh.MAX_SPECTATORS,
    "links to one key": mesh.MAX_LINKS_PER_KEY,
    "ids that a link has listed and we have not settled": log_sync.MAX_OFFERS,
    "ids fetched from a spectator and not kept": log_sync.MAX_SPECTATOR_DECLINED,
    "ids fetched from a member and not kept, for each on the roster": log_sync.MAX_DECLINED,
    "frames queued for one link": queued_link.MAX_QUEUED,
    "cost of frames on one link": rate(mesh.Neighbour, "budget"),
    "cost of unasked frames of one kind on one link": rate(mesh.Unasked),
    "ids served on one link, past twice the log's length": rate(log_sync.LogSync, "_extra_served"),
    "ids that we ask for again on one link, past one for each listed": rate(log_sync.LogSync, "_extra_asked"),
    "`want`s that we send on one link": rate(log_sync.LogSync, "_wants"),
    "cost of the `have`s that we send on one link": rate(log_sync.LogSync, "_lists"),
    "entries that we relay on one link": rate(mesh.Neighbour, "relays"),
    "guests and spectators let into a lobby, and changes of name": rate(host_lobby.HostLobby, "_arrivals"),
    "guests' chat lines passed on in a lobby": rate(host_lobby.HostLobby, "_lines"),
    "chat lines sent": rate(chat.ChatLimiter),
    "chat lines taken from one member, or from all spectators together": rate(chat.listening_allowance),
    "keep-alives on one link": rate(queued_link.QueuedLink),
    "frames from a lobby's host": rate(guest_lobby.GuestLobby),
    "pending entries": pending.MAX_PENDING,
    "bytes of pending entries": pending.MAX_PENDING_BYTES,
    "bytes off the main line": intake.MAX_SIDELINE_BYTES,
    "checks of messages that were then not kept": intake.MAX_FRUITLESS_CHECKS,
    "entries of one kind that raised an unforeseen error": intake.MAX_FAILURES,
    **{f"`{kind.__struct_config__.tag}`": most for kind, most in log.MAX_ASIDES.items()},
    "handshake and first frame": handshake.HANDSHAKE_SECONDS,
    "an idle link": queued_link._KEEP_ALIVE_SECONDS,
    "a silent link, or a write that does not finish": queued_link.DEAD_SECONDS,
    "between heartbeats": mesh.HEARTBEAT_SECONDS,
    "a push on its way": log_sync.PUSH_SECONDS,
    "another link's `want` for an entry that this link has listed": log_sync.WANT_SECONDS,
    "unasked frames of a kind that a link has overspent on": mesh.UNREAD_SECONDS,
    "answers to one `look`": probe._MAX_ATTEMPTS,
    "a guest's commands, while the game seems about to start": guest_lobby.STARTING_SECONDS,
    "a host who is still at the old table": guest_lobby.OLD_TABLE_SECONDS,
    "an undecided host of a rematch": (rematch.UNDECIDED_HOST_SECONDS, 2 * rematch.UNDECIDED_HOST_SECONDS),
    "a reservation at a rematch": rematch.RESERVATION_SECONDS,
    "catching up after a start": peer.MAX_CATCH_UP_SECONDS,
    "listed entries, before a knock, calling a start off or refusing a stand-in": mesh.BEHIND_SECONDS,
    "listed entries from a dialled peer with no seat at our table yet, before following a minority": (
        presence.BEHIND_NEWCOMER_SECONDS
    ),
    "a resumed seat's `whereabouts`, to be delivered": seat_claim.BUSY_LINK_SECONDS,
    "a spectator's one link, while the table stands still": presence.SILENCE_SECONDS,
    "a fetched entry that is not kept": log_sync.UNKEPT_SECONDS,
    "a person not heard of": mesh.UNREACHABLE_SECONDS,
    "a message, vote or ballot owed": presence.SILENCE_SECONDS,
    "a resumed seat without news": peer._CATCH_UP_SECONDS,
    "a seat resumed at a new address, once its `whereabouts` is delivered": seat_claim.TAKEOVER_SECONDS,
    "a fetched record": fetch.MAX_FILE_BYTES,
    "games in a club's list": fetch.MAX_CLUB_GAMES,
    "bytes fetched": asking.MAX_FETCHED_BYTES,
    "records verified": asking.MAX_CHECKS,
    "games listed and not given": asking.MAX_NOT_GIVEN,
    "records that await verifying": asking.MAX_UNCHECKED,
    "`get`s that we send": rate(asking._Sender),
    f"`get`s and `stay`s on one link, with {link.UNASKED_PIECE_COST} for each `piece` that answers nothing": (
        rate(link.FetchLink)
    ),
    "bytes served": serving.MAX_SERVED_BYTES,
    "files asked for, but for the games of a list": serving.MAX_SEARCHES,
    "free disk that a fetched game leaves": fetched.FREE_BYTES,
    "free disk that a game from a club's list leaves": fetched.FREE_BYTES_FOR_CLUB,
    "a `get` with no answer": asking.REPEAT_SECONDS,
    "a game on its way from one person": asking.RESERVED_SECONDS,
    "a fetched file's coming, and then its verifying": asking.FILE_SECONDS,
    "fetching, during one deal": fetching.PAUSE_SECONDS,
    "fetching and serving after the game": fetching.END_SECONDS,
    "waiting at the end for the others": runner.LINGER_SECONDS,
    "a spectator with no link": runner.STRANDED_SECONDS,
    "a link to an announced key that has had no seat": reconnect.STRANGER_SECONDS,
    "delivering a `leave`": runner._LEAVING_SECONDS,
}


def stated():
    for what, limit in re.findall(r"^\| (.+?) \| (\d.*?) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE):
        figures = tuple(map(float, re.findall(r"[\d.]+", limit.replace(",", ""))))
        yield re.sub(r"\[(.*?)\]\(.*?\)", r"\1", what), figures[0] if len(figures) == 1 else figures


def test_the_table_of_limits_matches_the_constants():
    assert dict(stated()) == LIMITS


def test_the_page_on_versions_gives_the_older_hellos_limit():
    page = PAGE.with_name("versions.md").read_text(encoding="utf-8")
    assert f"| the hello | has at most {listener._MAX_OLD_HELLO} bytes |" in page
