"""The errors that models raise when they cannot do what was asked."""


class NotEnoughData(Exception):
    """Says what is missing and how to get it. It is shown without a traceback."""


class NotFitted(RuntimeError):
    """A simulator was asked for something that it has yet to learn."""


class InvalidPaths(ValueError):
    """Paths that were made outside GitEvolve do not fit the window that they are scored on."""
