"""The lab's prompt and its follow-ups."""

from collections.abc import Callable

from .client import Ask
from .common import Json
from .settings import KEEP_HISTORY, PROMPTS


def converse(run: Callable[[Ask, list[Json]], str | None], ask: Ask) -> None:
    """Each follow-up comes after an answer."""
    messages: list[Json] = []
    for prompt in PROMPTS:
        if not KEEP_HISTORY:
            messages.clear()
        messages.append({"role": "user", "content": prompt or input("Prompt: ")})
        answer = run(ask, messages)
        if answer is None:
            print("Turn limit reached.")
            return
        print(answer)
