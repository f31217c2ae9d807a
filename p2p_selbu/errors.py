"""The one kind of error that is meant for the person at the keyboard."""


class Problem(Exception):
    """Something went wrong for a reason that we can name.

    The words are not here: `key` picks a text in `ui/texts`, and `facts` fill its blanks, so that
    the layers below the screen need not know which language is spoken.
    """

    def __init__(self, key: str, /, **facts: object) -> None:
        super().__init__(key, facts)
        self.key = key
        self.facts = facts
