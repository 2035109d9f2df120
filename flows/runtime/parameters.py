"""Spreads a settings class over a flow's parameters, one for each field, and back.

Prefect merges the parameters of a deployment, a schedule and a run only at the top level, and
builds its forms from them, so a single `settings` parameter would serve both badly.
"""

import inspect
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic.fields import FieldInfo

from flows.settings.base import ModelRunSettings, RunSettings
from flows.settings.problems import problems

Settings = TypeVar("Settings", bound=BaseModel)
USUAL = ("cohort", "origin", "days", "windows", "paths", "model")


def signature_of(settings: type[BaseModel]) -> inspect.Signature:
    fields = sorted(settings.model_fields.items(), key=lambda item: _rank(*item))
    return inspect.Signature([_parameter(name, field) for name, field in fields])


def settings_from(settings: type[Settings], parameters: dict[str, Any]) -> Settings:
    defaults = {name: _default(field) for name, field in settings.model_fields.items()}
    given = {name: value for name, value in parameters.items() if value != defaults[name]}
    try:
        return settings.model_validate(_without_blanks(given), by_name=True)
    except ValidationError as error:
        raise problems(error, lambda place: ".".join(map(str, place))) from None


def _rank(name: str, field: FieldInfo) -> tuple[int, int]:
    """What must be given comes first, then the usual, and how to run it last."""
    if field.is_required():
        return 0, 0
    if name in USUAL:
        return 1, USUAL.index(name)
    if name in RunSettings.model_fields:
        return 5, 0
    if name in ModelRunSettings.model_fields:
        return 3, 0
    return (4 if isinstance(_default(field), BaseModel) else 2), 0


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    default = _default(field)
    annotation: Any = field.rebuild_annotation()
    if default is None:
        annotation = annotation | None
    described = Field(description=field.description, json_schema_extra=field.json_schema_extra)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[annotation, described],
    )


def _default(field: FieldInfo) -> Any:
    if field.is_required():
        return inspect.Parameter.empty
    default = field.get_default(call_default_factory=True)
    # A single value from a factory comes from the environment: that of the run, not of today.
    if field.default_factory and not isinstance(default, BaseModel | list | tuple | dict):
        return None
    return default


def _without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    """A form sends a field that was cleared as empty text."""
    return {
        name: _without_blanks(value) if isinstance(value, dict) else value
        for name, value in values.items()
        if value != ""
    }
