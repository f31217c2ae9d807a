import threading

from p2p_selbu.store import tonight

TABLES = "aa" * 32, "bb" * 32


def test_two_programs_that_change_the_evening_at_once_lose_neither_change(tmp_path):
    def sit_down(table):
        return lambda own: own.after_sitting_down(table, (), 0)

    other = threading.Thread(target=tonight.update, args=(tmp_path, sit_down(TABLES[1])))

    def while_the_other_tries(own):
        other.start()
        other.join(0.2)
        return sit_down(TABLES[0])(own)

    tonight.update(tmp_path, while_the_other_tries)
    other.join()
    assert set(tonight.read(tmp_path).left) == set(TABLES)
