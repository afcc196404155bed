"""As Job::admit and ToolResult in tools/mod.rs."""

import json
from dataclasses import dataclass
from typing import Any

from .check import check
from .common import Json, ToolError, excerpt, from_json, to_json
from .settings import FULL_CHECKS, FUNCTIONS, TOOL_SECONDS, TOOLS

SCHEMAS: Json = {tool["function"]["name"]: tool["function"]["parameters"] for tool in TOOLS}


@dataclass
class Call:
    name: str
    arguments: str
    id: str = ""
    # Why this call cannot run, whatever its arguments are.
    fault: str = ""


def execute(call: Call) -> str:
    """The model only asks. This is where the program checks the call and runs it. A failure is a result too."""
    result = result_of(call)
    content = result if isinstance(result, str) else to_json(result)
    print(f"{call.name}({call.arguments}) -> {content}")
    return content


def result_of(call: Call) -> Any:
    try:
        arguments = admit(call, SCHEMAS)
        result = FUNCTIONS[call.name](**arguments)
        if len((result if isinstance(result, str) else to_json(result)).encode()) > 256 * 1024:
            raise ToolError("One tool result can be at most 256 KB.")
        return result
    except ToolError as error:
        reason = str(error)
    except TimeoutError:
        reason = f"{call.name} timed out after {TOOL_SECONDS:g} s."
    except Exception as error:  # noqa: BLE001
        reason = f"{type(error).__name__}: {error}"
    return {"error": excerpt(reason, 2000)}


def admit(call: Call, schemas: Json) -> Any:
    """The one gate between what a model asks for and what runs. Gives the arguments."""
    if call.fault:
        raise ToolError(call.fault)
    if call.name not in schemas:
        raise ToolError(f'Unknown tool "{excerpt(call.name, 80)}". Available tools: {", ".join(schemas) or "none"}.')
    try:
        arguments = from_json(call.arguments.strip() or "{}")
    except (ValueError, RecursionError) as error:
        reason = error.msg if isinstance(error, json.JSONDecodeError) else error
        raise ToolError(
            f"The arguments are not valid JSON ({reason}). They were: {excerpt(call.arguments, 300)}"
        ) from None
    check({"type": "object"}, arguments)
    if call.name in FULL_CHECKS:
        FULL_CHECKS[call.name](schemas[call.name], arguments)
    else:
        check({"additionalProperties": False} | schemas[call.name], arguments)
    return arguments
