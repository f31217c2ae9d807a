"""Tells a sound frame from garbage. It knows the shapes and the signatures, and not when a frame may come."""

import msgpack

from tests.crypto.reference import hash_of
from tests.reader.wire import (
    CLUB,
    COUNT,
    HASH,
    LASTING,
    MEMBER,
    MEMBERS,
    NAME,
    array,
    check_lasting,
    fields,
    fingerprint,
    is_boolean,
    is_games,
    is_signed,
    maybe,
    need,
    number,
    one_of,
    passes,
    read_charter,
    read_entry,
    read_request,
    sized,
    tagged,
    unpack,
)


def ids(most):
    return lambda value: type(value) is bytes and len(value) in range(0, 32 * most + 1, 32)


def is_charter(value):
    return passes(read_charter, msgpack.packb(value))


def is_draft(value):
    return passes(read_charter, msgpack.packb(value), True)


NAMES, TEXT, ADDRESS = array(NAME, 0, 10), sized(str, 1, 400), sized(str, 0, 300)
SUMMARIES = array(fields(NAMES, maybe(number(1, 1_000_000))), 0, 32)
CONTROLS = {
    "knock": (one_of("look", "sit", "watch", "link", "late"), maybe(NAME), maybe(HASH)),
    "lobby": (is_draft, maybe(COUNT), ADDRESS),
    "started": (is_charter,),
    "elsewhere": (ADDRESS,),
    "welcome": (),
    "refusal": (one_of("full", "crowded", "removed", "closed", "not-yet", "other-table"),),
    "say": (NAME, TEXT),
    "brought": (HASH, is_games, SUMMARIES),
    "rename": (NAME,),
    "club": (CLUB,),
    "old-release": (NAMES,),
    "have": (ids(1024),),
    "want": (ids(64),),
    "pulse": (MEMBERS, MEMBERS, array(fields(MEMBER, COUNT), 0, 10), COUNT),
}
APPENDED_TO_CONTROLS = {
    "knock": (*LASTING, maybe(HASH), is_games, SUMMARIES, maybe(NAME)),
    "old-release": (NAMES,),
}
GET = {"get": (one_of("tonight", "left", "list", "club"), sized(bytes, 0, 64), COUNT)}
FETCHING = GET | {"piece": (tagged(GET), COUNT, sized(bytes, 0, 60000)), "stay": (is_boolean,)}


def _control(data, version, key):
    tag, *body = unpack(data, tagged(CONTROLS, APPENDED_TO_CONTROLS))
    if tag == "knock" and body[3:]:
        need(version >= 3, "long-hello-at-version-2")
        check_lasting(key, *body[3:5])
    if tag == "lobby":
        _, rules, roster, _, *evening = body[0]
        rounds = rules["rounds"] or ("up-down" if len(roster) <= 5 else "down-up")
        return {"fingerprint": fingerprint(rules | {"rounds": rounds}, roster, evening)}
    return {}


def _chat(frame, table):
    named, key, *_ = unpack(frame[65:], fields(HASH, HASH, COUNT, NAME, TEXT))
    need(named == table, "foreign-chat")
    need(is_signed(key, "chat", frame), "forged-chat")


def read_frame(frame, charter, key):
    """Give a sound frame's outcome, or raise `Refused`. It comes from `key`, on a link of this table."""
    (version, _, roster, _), table = read_charter(charter), hash_of("table", charter)
    need(frame[0] <= 5, "frame-class")
    if frame[0] == 0:
        return _control(frame[1:], version, key)
    if frame[0] in (1, 2):
        read_entry(frame, version, table, roster)
    elif frame[0] == 3:
        _chat(frame, table)
    elif frame[0] == 4:
        read_request(frame, table, version)
    else:
        unpack(frame[1:], tagged(FETCHING))
    return {}
