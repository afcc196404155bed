"""Between JSON and a student's function. Exported scripts hold this file too."""

import dataclasses
import enum
import inspect
import typing
from typing import Any


def invoke(function: Any, arguments: dict[str, Any]) -> Any:
    try:
        hints = typing.get_type_hints(function)
    except NameError:
        hints = {}
    given = {name: with_enums(value, hints.get(name)) for name, value in arguments.items()}
    parameters = inspect.signature(function).parameters.values()
    positional = [given.pop(own.name, own.default) for own in parameters if own.kind is own.POSITIONAL_ONLY]
    return function(*positional, **given)


def with_enums(value: Any, hint: Any) -> Any:
    """An enum arrives as its value, also inside a list, a dict or an Optional."""
    if isinstance(hint, enum.EnumType):
        members: list[enum.Enum] = list(hint)
        return next((member for member in members if member.value == value), value)
    for inner in typing.get_args(hint):
        if isinstance(value, list) and typing.get_origin(hint) in (list, set, tuple):
            value = [with_enums(item, inner) for item in value]
        elif isinstance(value, dict) and typing.get_origin(hint) is dict:
            value = {key: with_enums(item, inner) for key, item in value.items()}
        else:
            value = with_enums(value, inner)
    return value


def as_json(value: Any) -> Any:
    """Whatever JSON has no word for, such as a date, becomes its text."""
    if isinstance(value, enum.Enum):
        return as_json(value.value)
    if value is None or isinstance(value, str | int | float):
        return value
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return as_json(dataclasses.asdict(value))
    if hasattr(value, "items"):
        return {str(as_json(key)): as_json(item) for key, item in value.items()}
    is_collection = hasattr(value, "__iter__") and not isinstance(value, bytes)
    return [as_json(item) for item in value] if is_collection else str(value)
