"""Keeps text in a CSV file from being run as a formula by a spreadsheet."""

import polars as pl

# The apostrophe is itself guarded, so that `unguard` restores every value exactly.
_RISKY = r"[=+\-@\t\r']"


def guard(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run."""
    return text.str.replace(f"^({_RISKY})", "'${1}")


def unguard(text: pl.Expr) -> pl.Expr:
    """Take off the apostrophe that `guard` added."""
    return text.str.replace(f"^'({_RISKY})", "${1}")
