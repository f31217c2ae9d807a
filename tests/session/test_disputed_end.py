"""The end of a game that a minority has finished says so."""

from tests.session.test_saved_end import finish_without


async def test_two_who_each_take_a_stand_in_for_the_other_are_both_told_of_the_dispute(room, clock):
    kari, ola = await room.table("Kari", "Ola")
    first = await finish_without(clock, [ola], kari)
    ola = room.resume("Ola")
    await ola.saw("start")
    second = await finish_without(clock, [kari], ola)
    assert first["hash"] != second["hash"]
    assert (first["disputed"], second["disputed"]) == (["Ola"], ["Kari"])
    for person, absent in (kari, "Ola"), (ola, "Kari"):
        note, gone = (await person.saw("evening"))["notes"]
        assert f"without {absent}" in note and gone.startswith(f"{absent} is not at the table")
