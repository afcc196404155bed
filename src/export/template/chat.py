"""As protocol/openai_chat.rs."""

import secrets
from typing import Any

from .client import CLIENT, Reply, judge, send, sendable, split_thinking
from .common import Json, to_json
from .execute import Call
from .settings import OPTIONS, SYSTEM

CALL_IDS: set[str] = set()


def ask_chat(messages: list[Json], tools: list[Json], choice: str | None) -> Reply:
    system = [{"role": "system", "content": SYSTEM}] if SYSTEM else []
    named = {"type": "function", "function": {"name": choice}}
    forced = choice if choice in (None, "auto", "none", "required") else named
    body, calls = complete({"messages": system + messages, "tools": tools, "tool_choice": forced, **OPTIONS})
    message = body["choices"][0]["message"]
    text = message["content"] or ""
    for own in message.get("tool_calls", []):
        own["function"]["arguments"] = sendable(own["function"]["arguments"])
    # Servers refuse an empty reply.
    if calls or text.strip():
        messages.append(message)

    def save(call: Call, content: str) -> None:
        messages.append({"role": "tool", "tool_call_id": call.id, "content": content})

    return Reply(text, calls, save)


def complete(request: Json) -> tuple[Any, list[Call]]:
    """One request. Gives the reply in OpenAI's own shape, however this server writes it, and its calls."""
    body = send(CLIENT.chat.completions.with_raw_response.create, request)
    choice = body["choices"][0]
    given, calls = choice["message"], []
    content = given.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    thought, text = split_thinking(content + (given.get("refusal") or ""))
    for own in given.get("tool_calls") or []:
        name, arguments = own["function"].get("name") or "", own["function"].get("arguments") or ""
        # Servers send empty ids, and the same id twice.
        call_id = own["id"] if own.get("id") and own["id"] not in CALL_IDS else secrets.token_hex(5)[:9]
        CALL_IDS.add(call_id)
        calls.append(Call(name, arguments if isinstance(arguments, str) else to_json(arguments), call_id))
        own.pop("index", None)
        own.update(id=call_id, type="function", function={"name": name, "arguments": calls[-1].arguments})
    # Reasoning and signatures go back as they came.
    kept = ("reasoning", "reasoning_content", "reasoning_details", "extra_content")
    message = {"role": "assistant", "content": text or (None if calls else "")}
    message |= {"tool_calls": given["tool_calls"]} if calls else {}
    choice["message"] = message | {key: given[key] for key in kept if given.get(key) is not None}
    tokens = ((body.get("usage") or {}).get("completion_tokens_details") or {}).get("reasoning_tokens")
    judge(choice.get("finish_reason") or "", text, calls, any([thought.strip(), tokens, *map(given.get, kept[:3])]))
    return body, calls
