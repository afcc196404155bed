"""What the page gives a student's loop: as sandbox/glassloop/own_loop.py."""

import json
import re
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import openai
from openai.types.chat import ChatCompletion

from .chat import complete
from .common import Json, from_json, to_json
from .execute import SCHEMAS, Call, result_of
from .settings import MAX_TURNS, MODEL, OPTIONS, PROMPTS, SYSTEM, YOUR_LOOP


def tool_function(name: str) -> Callable[..., Any]:
    """It checks its arguments, and gives {"error": ...} where the tool fails."""
    parameters = list(SCHEMAS[name].get("properties", {}))

    def function(*positional: Any, **named: Any) -> Any:
        if len(positional) > len(parameters):
            raise TypeError(f"{name}() takes {len(parameters)} arguments but {len(positional)} were given")
        arguments = json.dumps(dict(zip(parameters, positional, strict=False)) | named)
        return from_json(to_json(result_of(Call(name, arguments))))

    function.__name__ = name
    return function


def run_your_loop(tools: list[Json]) -> None:
    turns = 0

    def create(**arguments: Any) -> ChatCompletion:
        nonlocal turns
        if (turns := turns + 1) > MAX_TURNS:
            sys.exit("Turn limit reached.")
        given = {name: value for name, value in arguments.items() if value is not None and name != "model"}
        if "max_completion_tokens" in given:
            given["max_tokens"] = given.pop("max_completion_tokens")
        # The messages may hold the SDK's own objects.
        given = json.loads(json.dumps(given, default=lambda message: message.to_dict()))
        return ChatCompletion.model_construct(**complete(OPTIONS | given)[0])

    client = SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    functions = {name: tool_function(name) for name in SCHEMAS}
    given = {"model": MODEL, "system": SYSTEM, "prompt": PROMPTS[0], "max_turns": MAX_TURNS, "tools": tools}
    # A namespace of its own, so that its names and this script's cannot replace each other.
    namespace = {**functions, **given, "__name__": "__main__", "client": client, "functions": functions}
    source = YOUR_LOOP.removeprefix("\n")
    try:
        code = compile(source, "<your code>", "exec")
    except SyntaxError:
        # A notebook's "!pip install" and "%%time" lines are not Python.
        code = compile(re.sub(r"(?m)^[!%].*$", "", source), "<your code>", "exec")
    # As in the page, your own OpenAI() is the lab's server.
    sdk_client = openai.OpenAI
    vars(openai).update(OpenAI=lambda **_: client)
    try:
        exec(code, namespace)  # noqa: S102
    finally:
        vars(openai).update(OpenAI=sdk_client)
