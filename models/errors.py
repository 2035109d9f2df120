"""The error that models raise when the data cannot support what was asked."""


class NotEnoughData(Exception):
    """Says what is missing and how to get it. It is shown without a traceback."""
