"""One request to a tool's service."""

from decimal import Decimal
from typing import Any

import requests

from .common import ToolError
from .settings import TOOL_SECONDS


def fetch(service: str, method: str, url: str, **options: Any) -> tuple[int, Any]:
    """The status, and the JSON with its numbers as they are written, or None."""
    try:
        response = requests.request(method, url, timeout=TOOL_SECONDS, **options)
    except requests.Timeout:
        raise TimeoutError from None
    except requests.RequestException:
        raise ToolError(f"{service} cannot be reached.") from None
    try:
        return response.status_code, response.json(parse_float=Decimal)
    except ValueError:
        return response.status_code, None
