"""Spreads a settings class over a flow's parameters, one for each field, and back.

Prefect merges the parameters of a deployment, a schedule and a run only at the top level, and
builds its forms from them, so a single `settings` parameter would serve both badly.
"""

import inspect
from datetime import date
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError
from pydantic.fields import FieldInfo

from flows.settings.order import is_tuning, usual_first
from flows.settings.problems import problems

Settings = TypeVar("Settings", bound=BaseModel)


def signature_of(settings: type[BaseModel]) -> inspect.Signature:
    """Return a keyword parameter for each field. Prefect makes its form from this signature."""
    return inspect.Signature([_parameter(name, field) for name, field in usual_first(settings)])


def settings_from(settings: type[Settings], parameters: dict[str, Any]) -> Settings:
    """Return the settings for a flow's parameters, or say in words what is wrong with them."""
    defaults = {name: _default(name, field) for name, field in settings.model_fields.items()}
    given = {name: value for name, value in parameters.items() if value != defaults[name]}
    try:
        return settings.model_validate(_without_blanks(given), by_name=True)
    except ValidationError as error:
        raise problems(error, lambda place: ".".join(map(str, place))) from None


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    default = _default(name, field)
    annotation: Any = field.rebuild_annotation()
    if field.annotation in (date, date | None):
        # The UI's date field drops, without a word, whatever it cannot read.
        annotation, default = str | None, str(default or "")
    elif default is None:
        annotation = annotation | None
    described = Field(description=field.description, json_schema_extra=field.json_schema_extra)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=default,
        annotation=Annotated[annotation, described],
    )


def _default(name: str, field: FieldInfo) -> Any:
    if is_tuning(name, field):
        # The form then folds the group away, and sends none of its defaults.
        return None
    if field.is_required():
        return inspect.Parameter.empty
    default = field.get_default(call_default_factory=True)
    # A single value from a factory comes from the environment: that of the run, not of today.
    if field.default_factory and not isinstance(default, BaseModel | list | tuple | dict):
        return None
    return default


def _without_blanks(values: dict[str, Any]) -> dict[str, Any]:
    """Drop the fields that were cleared, which a form sends as empty text."""
    return {
        name: _without_blanks(value) if isinstance(value, dict) else value
        for name, value in values.items()
        if value != ""
    }
