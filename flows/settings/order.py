"""The order in which `--help` and the forms of the UI show a command's settings."""

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from flows.settings.base import ModelRunSettings, RunSettings

USUAL = ("data", "files", "fail_on", "lookup", "days", "origin", "windows", "steps", "cohort")


def usual_first(settings: type[BaseModel]) -> list[tuple[str, FieldInfo]]:
    """Return the fields: required ones, usual ones, the rest, and last how to run the command."""
    return sorted(settings.model_fields.items(), key=lambda item: _rank(*item))


def is_tuning(name: str, field: FieldInfo) -> bool:
    """Return whether the field is a group of a model's settings, which few users change."""
    return isinstance(field.default, BaseModel) and name not in USUAL


def _rank(name: str, field: FieldInfo) -> tuple[int, int]:
    if field.is_required():
        return 0, 0
    if name in USUAL:
        return 1, USUAL.index(name)
    if name in RunSettings.model_fields:
        return 5, 0
    if name in ModelRunSettings.model_fields:
        return 3, 0
    return (4 if is_tuning(name, field) else 2), 0
