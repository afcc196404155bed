"""What both protocols share: as protocol/quirks.rs and protocol/ending.rs."""

import copy
import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import openai

from .common import Json, from_json
from .execute import Call
from .settings import BASE_URL, ENDINGS, KEY_VARIABLE, MODEL, NEEDS_KEY, QUIRKS, REMEDIES

if not MODEL:
    sys.exit(f"No model is chosen. Set LLM_MODEL, or MODEL above, to the name of a model at {BASE_URL}.")
if NEEDS_KEY and not os.environ.get(KEY_VARIABLE):
    sys.exit(f"There is no key. Put yours in the environment variable {KEY_VARIABLE}.")
CLIENT = openai.OpenAI(base_url=BASE_URL, api_key=os.environ.get(KEY_VARIABLE) or "none", max_retries=3)


@dataclass
class Reply:
    text: str
    calls: list[Call]
    # Adds a call's result to the messages.
    save: Callable[[Call, str], None]


# Makes one request from messages, tools and a tool choice, and adds the reply to the messages.
Ask = Callable[[list[Json], list[Json], str | None], Reply]


def send(create: Callable[..., Any], request: Json) -> Any:
    """Gives the reply's JSON. If the server refuses a setting, the request goes again without it."""
    sent = fitted(request, QUIRKS)
    try:
        body = json.loads(create(model=MODEL, **sent).text)
    except (openai.BadRequestError, openai.UnprocessableEntityError, openai.NotFoundError) as refusal:
        said = refusal.body if isinstance(refusal.body, dict) else {}
        complaint = f"{said.get('message', refusal)} {said.get('param')} {said.get('metadata')}".lower()
        for words, quirk, remedy in REMEDIES:
            if any(word in complaint for word in words) and fitted(request, [*QUIRKS, quirk]) != sent:
                print(f"Refused, so it is sent again {remedy}.")
                QUIRKS.append(quirk)
                return send(create, request)
        sys.exit(f"Failed: {refusal}")
    except (openai.APIError, ValueError) as error:
        sys.exit(f"Failed: {error}")
    if body.get("error"):
        sys.exit(f"Failed: {body['error']}")
    return body


def fitted(request: Json, quirks: list[str]) -> Json:
    """The request as a server with these quirks takes it."""
    request = copy.deepcopy(request)
    tools, choice = request.pop("tools", []), request.pop("tool_choice", None)
    if choice == "none" and {"no_tool_choice", "omit_tools_for_none"} & set(quirks):
        tools = []
    if "no_tool_choice" in quirks:
        choice = None
    if isinstance(choice, dict) and "no_named_choice" in quirks:
        name = choice.get("function", choice)["name"]
        tools, choice = [tool for tool in tools if tool.get("function", tool)["name"] == name], "required"
    for tool in tools if "no_strict" in quirks else []:
        if "function" in tool:
            tool["function"].pop("strict", None)
        else:
            tool["strict"] = False
    if tools:
        request |= {"tools": tools, "tool_choice": choice} if choice else {"tools": tools}
    if not tools or "no_parallel_switch" in quirks:
        request.pop("parallel_tool_calls", None)
    if "no_temperature" in quirks:
        request.pop("temperature", None)
    if "no_max_tokens" in quirks:
        request.pop("max_tokens", None)
        request.pop("max_output_tokens", None)
    if "max_completion_tokens" in quirks and "max_tokens" in request:
        request["max_completion_tokens"] = request.pop("max_tokens")
    if "messages" in request:
        fit_chat(request, quirks)
    return request


def fit_chat(request: Json, quirks: list[str]) -> None:
    if "effort_none" in quirks:
        request["reasoning_effort"] = "none"
    if "thinking_off_when_forced" in quirks and request.get("tool_choice") not in (None, "auto", "none"):
        request["extra_body"] = {"thinking": {"type": "disabled"}}
    messages: list[Json] = []
    for message in request["messages"]:
        roles = [own.get("role") for own in [*messages[-1:], message]]
        if "assistant_after_results" in quirks and roles == ["tool", "user"]:
            messages.append({"role": "assistant", "content": "(no answer)"})
        if "reasoning_field" in quirks and roles[-1] == "assistant":
            message.setdefault("reasoning_content", "")
        messages.append(message)
    request["messages"] = messages


def split_thinking(text: str) -> tuple[str, str]:
    """Some servers leave a model's thinking in its text. Gives the thinking, and the rest."""
    if text.lstrip().startswith("<think>"):
        thought, _, text = text.lstrip().removeprefix("<think>").partition("</think>")
        return thought, text.lstrip()
    thought, end, rest = text.partition("\n</think>\n")
    return (thought, rest.lstrip()) if end and "<think>" not in thought else ("", text)


def judge(finish: str, text: str, calls: list[Call], has_thought: bool) -> None:
    """Marks the calls that were cut short, and stops if the reply is no answer."""
    ending = next((ending for ending, words in ENDINGS.items() if finish.lower() in words.split()), "normal")
    if ending == "broken_off" or ending == "withheld" and not calls:
        sys.exit(f"Failed: the provider ended the reply with {finish}.")
    if ending == "length" and not calls and (has_thought or not text.strip()):
        sys.exit("Failed: the token limit ran out before the answer. Thinking counts too, so raise it in OPTIONS.")
    if ending == "length" and calls:
        calls[-1].fault = "Not run: the length limit cut this call short. Make it again."
    for call in calls if ending == "withheld" else []:
        call.fault = "Not run: the provider withheld the rest of this reply."
    if ending == "length":
        print("The length limit cut this reply short.")


def sendable(arguments: str) -> str:
    """Servers refuse a history whose arguments are no object, so those go back empty. The result quotes them."""
    try:
        return arguments if isinstance(from_json(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
