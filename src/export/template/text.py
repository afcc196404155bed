"""As run/text_style.rs."""

import ast
import contextlib
import itertools
import json
import re
from typing import Any

from .client import Ask
from .common import Json, from_json, to_json
from .execute import SCHEMAS, Call, execute
from .settings import MAX_TURNS

# What Markdown and prose put around a call.
DECORATION = " \t\r`*->[].,;"
MADE: list[Call] = []


def run_text(ask: Ask, messages: list[Json]) -> str | None:
    for turn in range(MAX_TURNS):
        length = len(messages)
        reply = ask(messages, [], None)
        calls = reply.calls or find_calls(reply.text, MADE if turn else [])
        if not calls:
            return reply.text
        # A server may have turned the model's text into calls. They go back as text.
        text = "\n".join([reply.text, *map(spell, reply.calls)]).strip() if reply.calls else reply.text
        messages[length:] = [{"role": "assistant", "content": text}]
        MADE.extend(calls)
        messages.append({"role": "user", "content": "\n".join(f"Tool result: {execute(call)}" for call in calls)})
    return None


def spell(call: Call) -> str:
    arguments = call.arguments
    with contextlib.suppress(ValueError, AttributeError):
        arguments = ", ".join(f"{key}={to_json(value)}" for key, value in from_json(arguments).items())
    return f"{call.name}({arguments})"


def find_calls(text: str, made: list[Call]) -> list[Call]:
    """Many models write JSON between <tool_call> tags, whatever the prompt asks for."""
    calls = []
    for block in text.split("<tool_call>")[1:]:
        inside = block.partition("</tool_call>")[0].strip()
        calls += [tagged_call(inside)] if inside.startswith(("{", "<function")) else python_calls(inside, None)
    return calls or python_calls(text, made)


def tagged_call(inside: str) -> Call:
    with contextlib.suppress(ValueError):
        call = from_json(inside)
        if isinstance(call.get("name"), str):
            given = call.get("arguments", call.get("parameters")) or ""
            return Call(call["name"], given if isinstance(given, str) else to_json(given))
    return Call("tool_call", "", fault='The call cannot be read: write it as in Python: name("value").')


def python_calls(text: str, made: list[Call] | None) -> list[Call]:
    """One inside a sentence counts only if it is not among `made`: an answer often quotes the call that it rests on."""
    names = "|".join([*map(re.escape, SCHEMAS), r"\w+"])
    calls: list[Call] = []
    position = 0
    while (found := re.compile(rf"(?<!\w)({names})\(", re.ASCII).search(text, position)) and len(calls) <= 64:
        name, before, position = found[1], text[: found.start()], found.end()
        # An unknown name is a call only when it is the whole reply: code in an answer is not.
        if name not in SCHEMAS and (before.strip(DECORATION + "\n") or "```" in before):
            continue
        lead = before.rstrip(DECORATION)
        opens_line = not lead or lead.endswith(("\n", ":")) or bool(calls) and lead.endswith(")")
        try:
            positional, named, length = read_arguments(text[position:])
        except ValueError as error:
            # A list of the tools, such as "get_weather(city): gives ...", is no failed call.
            if name in SCHEMAS and opens_line and "):" not in text[position:].partition("\n")[0]:
                calls.append(Call(name, "", fault=f"The call cannot be read: {error}"))
            continue
        position += length
        call, after = bind(name, positional, named), text[position:].lstrip(DECORATION)
        if name not in SCHEMAS:
            counts = not after.strip(DECORATION + "\n")
        else:
            is_new = made is not None and not call.fault and not any(is_same(call, own) for own in made)
            counts = is_new or opens_line and (not after or after.startswith(("\n", *SCHEMAS)))
        if counts:
            calls.append(call)
    return calls


def is_same(call: Call, other: Call) -> bool:
    with contextlib.suppress(ValueError):
        return call.name == other.name and from_json(call.arguments) == from_json(other.arguments)
    return False


def read_arguments(text: str) -> tuple[list[Any], Json, int]:
    """The arguments up to the closing bracket, and their length. They are parsed as literals, never evaluated."""
    for closer in itertools.islice(re.finditer(r"\)", text), 500):
        written = text[: closer.end()]
        for source in (written, re.sub("[“”]", '"', written), written.replace("\n", "\\n")):
            with contextlib.suppress(SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
                call = JsonWords().visit(ast.parse("f(" + source, mode="eval").body)
                named = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
                given = json.loads(json.dumps([[ast.literal_eval(node) for node in call.args], named]))
                return given[0], given[1], closer.end()
    raise ValueError("its arguments must be literals, with text in quotes.")


class JsonWords(ast.NodeTransformer):
    """Models write true, false and null in Python too."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(from_json(node.id)) if node.id in ("true", "false", "null") else node


def bind(name: str, positional: list[Any], named: Json) -> Call:
    """Gives positional arguments their parameters' names."""
    if name not in SCHEMAS:
        return Call(name, "{}")
    parameters = list(SCHEMAS[name].get("properties", {}))
    bound = dict(zip(parameters, positional, strict=False))
    if len(positional) > len(parameters):
        reason = f"{name} takes {len(parameters)} argument{'s' * (len(parameters) != 1)}."
    elif twice := [key for key in named if key in bound]:
        reason = f"{twice[0]} is given twice."
    else:
        return Call(name, to_json(bound | named))
    return Call(name, "", fault=f"The call cannot be read: {reason}")
