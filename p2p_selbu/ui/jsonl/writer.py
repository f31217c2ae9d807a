"""Turns notices into the JSON objects that docs/reference/json.md promises."""

import json
from collections.abc import Iterator, Sequence
from typing import assert_never

from p2p_selbu.client import notices
from p2p_selbu.client.notices import Notice
from p2p_selbu.game import events, hindsight
from p2p_selbu.game.cards import Card
from p2p_selbu.game.events import GameEvent
from p2p_selbu.game.view import Ask, Move
from p2p_selbu.ui import describe
from p2p_selbu.ui.options.house_rules import kroner_value, rule_values
from p2p_selbu.ui.texts import Texts

Object = dict[str, object]


def line(value: Object) -> str:
    return json.dumps(value, ensure_ascii=False)


def of_notice(notice: Notice, texts: Texts) -> Object | None:
    """Returns the JSON object for a notice, or None for one that is only meant for a person."""
    match notice:
        case Ask():
            return _event("ask", what=notice.what, legal=[_move(move) for move in notice.legal])
        case notices.Listening():
            return _event("listening", address=notice.address, others=notice.others)
        case notices.Status():
            return _event("status", message=texts(notice.key, **notice.facts))
        case notices.Lobby():
            return _event(
                "lobby",
                players=notice.players,
                rules=rule_values(notice.rules),
                bots=notice.bots,
                you=notice.you,
                starts_at=notice.starts_at,
                fingerprint=notice.fingerprint,
                address=notice.address,
                password=notice.password,
                protocol=notice.protocol,
                old_release=notice.old_release,
                club=notice.club,
                tonight=[game.name.hash.hex() for game in notice.games if game.is_in],
                games=[_lobby_game(game) for game in notice.games],
                release_2=notice.release_2,
                via=notice.via or (None,) * len(notice.players),
            )
        case notices.Fingerprint():
            return _event("fingerprint", text=notice.text)
        case notices.TableCode():
            return _event("code", cards=_codes(notice.cards), reliable=notice.is_reliable)
        case notices.BotPlaying():
            return _event("bot_playing", seats=notice.seats)
        case notices.Answered():
            return _event("timeout", move=_move(notice.move)) if notice.by == "clock" else None
        case notices.AutoChanged():
            return _event("auto", on=notice.on)
        case notices.Hint():
            reason = " ".join(describe.hint(notice, texts)[1:])
            return _event("hint", move=_move(notice.move), chance=round(notice.chance, 3), reason=reason)
        case notices.Waiting():
            return _event("waiting", seats=notice.seats)
        case notices.Voted():
            return _event("vote", seat=notice.seat, without=notice.without, stand_in=notice.stand_in)
        case notices.Knocks():
            return _event("knocks", open=[_knock(knock) for knock in notice.open])
        case notices.Finishing():
            return _event("finish", agreed=notice.agreed, waiting_for=notice.waiting_for)
        case notices.Going():
            relay = {"relay_for": notice.relay_for} if notice.relay_for else {}
            put_off = {"put_off": True} if notice.is_put_off else {}
            return _event("going", how=notice.how, friend=notice.friend, **relay, **put_off)
        case notices.Cautions():
            return _event("cautions", open=[_caution(each, texts) for each in notice.open])
        case notices.Split():
            message = texts("leaving.split", names=texts.listed(notice.names)) if notice.names else None
            return _event("split", names=notice.names, message=message)
        case notices.SeatHeld():
            return _event("held", seat=notice.seat, asked_for=notice.is_asked_for)
        case notices.Evening():
            return None if notice.is_empty else _evening(notice, texts)
        case notices.Phones():
            seats = [
                {
                    "name": each.name,
                    "connected": each.is_connected,
                    "auto": each.is_auto,
                    "url": each.transfer_url,
                }
                for each in notice.seats
            ]
            return _event("phones", url=notice.url, seats=seats, others=notice.other_hosts)
        case notices.Chat():
            return _event("chat", name=notice.name, text=notice.text)
        case notices.Refused():
            return _event("error", message=texts.problem(notice.problem))
        case notices.End():
            all_time = [
                {"kind": each.kind, "total": each.total, "seats": each.seats, "previous": each.previous}
                for each in notice.all_time
            ]
            more = {"all_time": all_time, "disputed": notice.disputed}
            return end(notice.result, notice.hash, notice.record) | more
        case notices.ChooseTable() | notices.NeedPassword() | notices.GameRunning() | notices.Lesson():
            return None
        case (
            notices.NeedName()
            | notices.CatchingUp()
            | notices.Shuffling()
            | notices.PlayForcedChanged()
            | notices.RematchAnswers()
            | notices.SeatOffer()
        ):
            return None
    return of_game_event(notice) if isinstance(notice, GameEvent) else assert_never(notice)


def _lobby_game(game: notices.LobbyGame) -> Object:
    return {
        "hash": game.name.hash.hex(),
        "players": game.players,
        "stake": game.stake and kroner_value(game.stake),
        "brought_by": game.brought_by,
        "checked": game.is_checked,
    }


def new_knocks(
    before: Sequence[notices.Knock], now: Sequence[notices.Knock], own: str | None
) -> list[Object]:
    """Make an event for each of the others who has just asked for a seat, or begun to wait for `own`.

    Whoever saw the knock without a seat could not answer it then.
    """
    waited = {knock.name: own in knock.waiting_for for knock in before}
    return [
        _event("knock", name=knock.name, **_held_seat(knock))
        for knock in now
        if not knock.is_ours
        and (knock.name not in waited or (own in knock.waiting_for and not waited[knock.name]))
    ]


def of_game_event(event: GameEvent) -> Object | None:
    match event:
        case events.Start():
            return _event(
                "start",
                table=event.table,
                players=event.players,
                seat=event.seat,
                rules=rule_values(event.rules),
                owners=event.owners,
                protocol=event.protocol,
                club=event.club,
                tonight=event.tonight,
                hand_sizes=event.hand_sizes or event.rules.hand_sizes(len(event.players)),
                via=event.via or (None,) * len(event.players),
            )
        case events.Deal():
            return _event(
                "deal",
                round=event.round,
                cards=event.cards,
                dealer=event.dealer,
                seats=event.seats,
                trump=_codes(event.trump),
                hand=_codes(event.hand),
                shown=_codes(event.shown),
                foreheads=[None if card is None else card.code for card in event.foreheads],
            )
        case events.Committed():
            return _event("committed", seat=event.seat)
        case events.Bid():
            return _event("bid", seat=event.seat, bid=event.bid)
        case events.Bids():
            return _event("bids", bids=event.bids, balance=event.balance)
        case events.Adjusted():
            return _event("adjusted", seat=event.seat, bid=event.bid)
        case events.Play():
            return _event("play", seat=event.seat, card=event.card.code)
        case events.Trick():
            return _event("trick", winner=event.winner)
        case events.Call():
            return _event("call", term=event.term, seat=event.seat)
        case events.Score():
            return _event(
                "score", round=event.round, tricks=event.tricks, points=event.points, totals=event.totals
            )
        case events.Out():
            return _event("out", **out(event))
        case events.Charged():
            return _event("charged", seat=event.seat, bot=event.bot)
        case events.Seated():
            return _event(
                "seated",
                seat=event.seat,
                name=event.name,
                bot=event.bot,
                total=event.total,
                round=event.round,
                how=event.how,
                owner=event.owner,
                before=event.before,
                via=event.via,
            )
        case events.Result():
            return None  # `end` tells it, with the hash and the record
        case _:
            assert_never(event)


def with_open_hands(game: Sequence[GameEvent]) -> Iterator[Object]:
    """Yield a finished game's events as JSON objects, where each `deal` also shows every seat's hand."""
    hands = hindsight.hands(game)
    seats = range(0)
    for event in game:
        value = of_game_event(event)
        if isinstance(event, events.Start):
            seats = range(len(event.players))
        if isinstance(event, events.Seated):
            seats = range(max(len(seats), event.seat + 1))
        if value and isinstance(event, events.Deal):
            value["hands"] = [_codes(hands.get(event.round, {}).get(seat)) for seat in seats]
        if value:
            yield value


def out(event: events.Out) -> Object:
    of_a_cheat = {"offence": event.offence, "by": event.by}
    return {"seat": event.seat, "why": event.why} | {k: v for k, v in of_a_cheat.items() if v is not None}


def end(result: events.Result, hash_: str, record: str) -> Object:
    return _event(
        "end",
        totals=result.totals,
        winners=result.winners,
        differences=result.differences,
        margin=result.margin,
        complete=result.complete,
        early=result.early,
        hash=hash_,
        record=record,
    )


def found_table(table: notices.FoundTable) -> Object:
    return {
        "host": table.host,
        "addresses": table.addresses,
        "players": table.players,
        "started": table.started,
        "password": table.password,
    }


def _event(event: str, /, **fields: object) -> Object:
    return {"event": event, **fields}


def _knock(knock: notices.Knock) -> Object:
    return {
        "name": knock.name,
        "waiting_for": knock.waiting_for,
        "answer": knock.answer,
        "yours": knock.is_ours,
        "room": knock.has_room,
        **_held_seat(knock),
    }


def _held_seat(knock: notices.Knock) -> Object:
    return {"take_over": knock.take_over} if knock.take_over else {}


def _evening(evening: notices.Evening, texts: Texts) -> Object:
    from p2p_selbu.ui.reports import settlement

    if evening.missing:
        return _event("status", message=settlement.score_line(evening, texts))
    return _event(
        "evening",
        games=evening.games,
        points={name: round(float(points), 2) for name, points in evening.points},
        payments=settlement.payments_json(evening.payments),
        notes=settlement.note_lines(evening, texts),
        agreed=not evening.is_own,
        at_stakes=settlement.money_json(evening.kroner, evening.due) if evening.kroner else None,
    )


def _caution(caution: notices.Caution, texts: Texts) -> Object:
    message = texts(caution.key, names=texts.listed(caution.names))
    return {"way": caution.way, "names": caution.names, "refused": caution.is_refusal, "message": message}


def _move(move: Move) -> int | str:
    return move.code if isinstance(move, Card) else move


def _codes(cards: Sequence[Card] | None) -> list[str] | None:
    return None if cards is None else [card.code for card in cards]
