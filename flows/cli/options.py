"""Derives a command's options from its settings class, and builds the settings from them.

Cyclopts only splits the command line. Pydantic converts and checks every value, so the CLI and
the forms of the UI accept and refuse the same things.
"""

import inspect
import re
import types
import typing
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter
from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from flows.settings.base import RunSettings
from flows.settings.order import usual_first
from flows.settings.problems import problems

COHORT_FLAGS = {"saved": "cohort"}
RUNNING = (4, "Running")
METAVARS = {"int": "N", "float": "NUMBER", "str": "TEXT", "datetime": "DATE"}


@dataclass(frozen=True)
class Option:
    """One field of the settings, as an option. `path` leads to it through nested groups."""

    path: tuple[str, ...]
    field: FieldInfo
    default: Any
    positional: bool

    @property
    def key(self) -> str:
        """The name of the option's parameter in Python."""
        return "__".join(self.path)

    @property
    def flag(self) -> str:
        """The option as the user types it."""
        if self.positional:
            return self.path[-1].upper()
        words = self.path
        if len(words) == 2 and words[0] == "cohort":
            words = (COHORT_FLAGS.get(words[1], words[1]),)
        elif len(words) == 1 and self.field.alias:
            words = (self.field.alias,)
        return "--" + ".".join(words).replace("_", "-")

    @property
    def group(self) -> tuple[int, str]:
        """The place and the title of the section of `--help` that lists the option."""
        if self.positional:
            return 0, "Inputs"
        if self.path[0] in RunSettings.model_fields:
            return RUNNING
        if len(self.path) == 1:
            return 1, "Options"
        return 2 if self.path[0] == "cohort" else 3, self.path[0].replace("_", " ").capitalize()

    def parameter(self, groups: dict[tuple[int, str], Group]) -> inspect.Parameter:
        """Return the parameter that tells cyclopts to collect this option as text."""
        kinds = list(_kinds(self.field.annotation))
        many = any(kind in (list, tuple, set, frozenset) for kind in kinds)
        switch = kinds == [bool]
        choices = [kind for kind in kinds if isinstance(kind, str)]
        text: Any = bool if switch else list[str] if many else str
        required = self.field.is_required() and self.default is None
        kind = Path if Path in kinds else kinds[-1]
        kind_name = getattr(kind, "__name__", "name")
        details = [self.field.description or ""]
        if choices:
            details.append(f"[choices: {', '.join(choices)}]")
        if shown := _shown(self.default):
            details.append(f"[default: {shown}]")
        group = groups.setdefault(self.group, Group(self.group[1], sort_key=self.group[0]))
        settings = Parameter(
            name=self.flag,
            help=" ".join(details).strip(),
            group=group,
            metavar=None
            if switch or self.positional
            else METAVARS.get(kind_name, kind_name.upper()),
            negative=None if switch and self.default is not False else (),
            show_default=False,
            json_list=False,
        )
        return inspect.Parameter(
            self.key,
            inspect.Parameter.POSITIONAL_ONLY
            if self.positional
            else inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if required else None,
            annotation=Annotated[text if required else text | None, settings],
        )


class Options:
    """All the options of a settings class."""

    def __init__(self, settings: type[BaseModel], positional: tuple[str, ...]) -> None:
        self._settings = settings
        options = list(_options(settings, (), None, positional))
        self.options = sorted(
            options, key=lambda o: positional.index(o.key) if o.positional else len(positional)
        )

    def signature(self) -> inspect.Signature:
        """Return the signature that cyclopts reads, with `--verbose` last."""
        groups: dict[tuple[int, str], Group] = {}
        parameters = [option.parameter(groups) for option in self.options]
        switch = Parameter(help="Print the details too.", negative=(), group=groups[RUNNING])
        verbose = inspect.Parameter(
            "verbose",
            inspect.Parameter.KEYWORD_ONLY,
            default=False,
            annotation=Annotated[bool, switch],
        )
        return inspect.Signature([*parameters, verbose])

    def settings(self, given: dict[str, Any]) -> Any:
        """Return the settings for the options that were given, or say what is wrong."""
        values: dict[str, Any] = {}
        for option in self.options:
            if given.get(option.key) is not None:
                _place(values, self._settings, None, option.path, given[option.key])
        try:
            return self._settings.model_validate(values, by_name=True)
        except ValidationError as error:
            raise problems(error, self._flag_at) from None

    def for_a_form(self, message: str) -> str:
        """Return the message with each option named as in the UI's form. Commands stay whole."""
        fields = {option.flag: f"`{'.'.join(option.path)}`" for option in self.options}
        return re.sub(r"`[^`]*`|--[\w.-]*\w", lambda found: fields.get(found[0], found[0]), message)

    def _flag_at(self, place: tuple[int | str, ...]) -> str:
        for option in self.options:
            if place[: len(option.path)] in (option.path, (*option.path[:-1], option.field.alias)):
                return option.flag
        return ""


def _options(
    model: type[BaseModel], path: tuple[str, ...], defaults: Any, positional: tuple[str, ...]
) -> Iterator[Option]:
    for name, field in usual_first(model) if not path else model.model_fields.items():
        default = _default(field, name, defaults)
        if nested := _nested(field):
            yield from _options(nested, (*path, name), default, ())
        else:
            yield Option((*path, name), field, default, name in positional)


def _place(
    values: dict[str, Any], model: type[BaseModel], defaults: Any, path: tuple[str, ...], value: Any
) -> None:
    name, *rest = path
    field = model.model_fields[name]
    if nested := _nested(field):
        # Setting one field of a group keeps what the command's own default says of the others.
        default = _default(field, name, defaults)
        start = default.model_dump(exclude_unset=True) if default else {}
        _place(values.setdefault(name, start), nested, default, tuple(rest), value)
    else:
        values[name] = value


def _default(field: FieldInfo, name: str, defaults: Any) -> Any:
    if defaults is not None:
        return getattr(defaults, name)
    return None if field.is_required() else field.get_default(call_default_factory=True)


def _nested(field: FieldInfo) -> type[BaseModel] | None:
    kind = next(_kinds(field.annotation))
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


def _kinds(annotation: Any) -> Iterator[Any]:
    """Yield the containers, types and literal choices in an annotation, outermost first."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        yield from _kinds(arguments[0])
    elif origin is Literal:
        yield from map(str, arguments)
    elif origin:
        if origin not in (typing.Union, types.UnionType):
            yield origin
        for argument in arguments:
            yield from _kinds(argument)
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (str(member.value) for member in annotation)
    elif annotation not in (types.NoneType, Ellipsis):
        yield annotation


def _shown(default: Any) -> str:
    if isinstance(default, list | tuple):
        return ", ".join(map(_shown, default))
    return "" if default is None or default is False else str(getattr(default, "value", default))
