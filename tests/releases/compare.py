"""What "the same" means between two builds: a later one may add fields and events, and change none."""

from tests.processes.story import check_story, last_telling, named


def as_known_to(old, new):
    """`new` without the fields that `old` lacks."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_known_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_known_to, old, new))
    return new


def check_kept(old, new):
    assert as_known_to(old, new) == old


def check_events_kept(old, new):
    known = {event["event"] for event in old}
    check_kept(old, [event for event in new if event["event"] in known])


def check_one_game(old, new):
    """Two players' whole outputs tell one finished game."""
    ends = [check_story(events) for events in (old, new)]
    assert ends[0]["complete"]
    check_kept({key: value for key, value in ends[0].items() if key not in ("record", "all_time")}, ends[1])
    for name in "bids", "play", "score":
        check_kept(*(named(last_telling(events), name) for events in (old, new)))


def fields(value, path):
    """The path of each field, and the path and type of each value that is not null."""
    found = {path} if value is None else {path, f"{path}: {type(value).__name__}"}
    if isinstance(value, dict):
        return found.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        return found.union(*(fields(item, f"{path}[]") for item in value))
    return found
