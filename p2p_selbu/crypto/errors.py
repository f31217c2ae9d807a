"""The one error that a check raises, whatever bytes it is given."""


class Unsound(Exception):
    """Another seat's value is malformed, or its proof does not hold. The argument says which."""
