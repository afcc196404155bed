"""The native call style."""

from .client import Ask
from .common import Json
from .execute import execute
from .settings import MAX_TURNS, TOOL_CHOICE, TOOLS


def run_native(ask: Ask, messages: list[Json]) -> str | None:
    for turn in range(MAX_TURNS):
        # A forced choice holds for the first request only, or the model could never answer.
        reply = ask(messages, TOOLS, TOOL_CHOICE if turn == 0 or TOOL_CHOICE in (None, "none") else "auto")
        if not reply.calls:
            return reply.text
        for call in reply.calls:
            reply.save(call, execute(call))
    return None
