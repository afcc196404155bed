"""What a student's loop runs against: a client in the OpenAI SDK's shape, and the lab's tools as functions."""

import json
import sys
from collections.abc import Callable
from types import ModuleType, SimpleNamespace
from typing import Any

from . import page, source


class Halt(BaseException):
    """The page has ended the run. It is no Exception, so that a student's handler lets it pass."""


class Reply:
    """Fields as attributes, as the SDK's objects have them."""

    OPTIONAL = ("content", "tool_calls", "refusal", "usage")

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._fields and name not in self.OPTIONAL:
            raise AttributeError(f"The reply has no attribute {name!r} here")
        return _wrap(self._fields.get(name))

    def model_dump(self, exclude_none: bool = False, **_: Any) -> dict[str, Any]:
        fields = json.loads(json.dumps(self._fields))
        return {name: value for name, value in fields.items() if value is not None or not exclude_none}

    to_dict = model_dump

    def model_dump_json(self, indent: int | None = None, **_: Any) -> str:
        return json.dumps(self._fields, indent=indent, ensure_ascii=False)

    def __repr__(self) -> str:
        return f"Reply({', '.join(f'{name}={_wrap(value)!r}' for name, value in self._fields.items())})"


def _wrap(value: Any) -> Any:
    if isinstance(value, list):
        return [_wrap(item) for item in value]
    return Reply(value) if isinstance(value, dict) else value


def _unwrap(value: Any) -> Any:
    if isinstance(value, Reply):
        return value.model_dump()
    raise TypeError(f"A {type(value).__name__} cannot be sent. Messages and tools must be JSON")


def _ask(question: dict[str, Any]) -> Any:
    answer = page.ask(json.dumps(question, default=_unwrap, allow_nan=False))
    if "halt" in answer:
        raise Halt
    return answer.get("value")


def _create(*, messages: Any, **options: Any) -> Any:
    if options.get("stream"):
        raise ValueError("stream=True is not supported here. The page streams the reply for you")
    if not isinstance(messages, list):
        raise TypeError("messages must be a list")
    given = {name: value for name, value in options.items() if value is not None}
    return _wrap(_ask({"create": {"messages": messages, **given}}))


def _function(name: str, parameters: list[str]) -> Callable[..., Any]:
    def function(*positional: Any, **named: Any) -> Any:
        if len(positional) > len(parameters):
            raise TypeError(f"{name}() takes {len(parameters)} arguments but {len(positional)} were given")
        return _ask({"execute": name, "arguments": dict(zip(parameters, positional, strict=False)) | named})

    function.__name__ = name
    return function


def run(code: str, given: dict[str, Any], parameters: dict[str, list[str]]) -> None:
    client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=_create)))
    # A notebook's own "from openai import OpenAI" gets the same client.
    sdk = sys.modules["openai"] = ModuleType("openai")
    vars(sdk).update(OpenAI=lambda **_: client)
    functions = {name: _function(name, names) for name, names in parameters.items()}
    namespace = {**functions, **given, "__name__": "__main__", "client": client, "functions": functions}
    exec(compile(source.parse(code), source.FILE, "exec"), namespace)  # noqa: S102 - running it is the point
