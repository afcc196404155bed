"""What every piece uses."""

import io
import json
import sys
from decimal import Decimal
from typing import Any

Json = dict[str, Any]

# On Windows, output to a file or an editor has the system's encoding, in which an emoji would end the script.
if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(errors="backslashreplace")


class ToolError(Exception):
    """Its words are the result that the model is sent."""


def excerpt(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters] + "…"


def to_json(value: Any) -> str:
    """Without spaces, and with every digit of a Decimal."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(key)}:{to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def from_json(text: str) -> Any:
    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)
