"""The error that storage raises for anything a user can put right."""


class InputError(Exception):
    """Says what was wrong, where, and what to do. It is shown without a traceback."""
