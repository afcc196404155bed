"""As run/react.rs."""

import contextlib

from .check import types_in
from .client import Ask
from .common import Json, ToolError, from_json, to_json
from .execute import SCHEMAS, Call, admit, execute
from .settings import ACT, MAX_TURNS, REMINDER


def run_react(ask: Ask, messages: list[Json]) -> str | None:
    for _ in range(MAX_TURNS):
        reply, answers = ask(messages, [ACT], "required"), []
        if not reply.calls:
            messages.append({"role": "user", "content": REMINDER})
        for call in reply.calls:
            try:
                step = admit(call, {"act": ACT["function"]["parameters"]})
                action, given = step["action"], step["action_input"]
                if action != "finish":
                    reply.save(call, execute(action_call(action, given)))
                elif given.strip():
                    answers.append(str(given))
                    reply.save(call, to_json({"answer": given}))
                else:
                    raise ToolError("finish needs the answer as action_input, which is blank.")
            except ToolError as error:
                reply.save(call, to_json({"error": str(error)}))
        if answers:
            return answers[0]
    return None


def action_call(action: str, given: str) -> Call:
    """An action's input is always text. It is read as the type that the tool's one parameter has."""
    [(name, rule)] = SCHEMAS[action]["properties"].items()
    arguments = {name: given}
    if types_in(rule) and "string" not in types_in(rule):
        with contextlib.suppress(ValueError):
            arguments = {name: from_json(given)}
    return Call(action, to_json(arguments))
