"""The errors that models raise when they cannot do what was asked."""


class NotEnoughData(Exception):
    """The data is too little for what was asked. The message says how to get more."""


class NotFitted(RuntimeError):
    """A simulator was asked for something that it has yet to learn."""


class InvalidPaths(ValueError):
    """Paths that were made outside GitEvolve do not fit the window that they are scored on."""
