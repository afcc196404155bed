"""As protocol/openai_responses.rs."""

from .client import CLIENT, Reply, judge, send, sendable, split_thinking
from .common import Json
from .execute import Call
from .settings import OPTIONS, SYSTEM


def ask_responses(messages: list[Json], tools: list[Json], choice: str | None) -> Reply:
    request: Json = {"input": messages, "store": False, **OPTIONS} | ({"instructions": SYSTEM} if SYSTEM else {})
    request["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in tools]
    named = {"type": "function", "name": choice}
    request["tool_choice"] = choice if choice in (None, "auto", "none", "required") else named
    body = send(CLIENT.responses.with_raw_response.create, request)
    texts, calls = [], []
    for item in body["output"]:
        if item["type"] == "message":
            texts.append("".join(part.get("text") or part.get("refusal") or "" for part in item["content"]))
        elif item["type"] == "function_call":
            calls.append(Call(item["name"], item["arguments"], item["call_id"]))
            item["arguments"] = sendable(item["arguments"])
    thought, text = split_thinking("\n\n".join(texts))
    finish = (body.get("incomplete_details") or {}).get("reason") or body.get("status") or ""
    judge(finish, text, calls, bool(thought.strip()) or any(item["type"] == "reasoning" for item in body["output"]))
    # Servers refuse an empty reply.
    if calls or text.strip():
        messages.extend(body["output"])

    def save(call: Call, output: str) -> None:
        messages.append({"type": "function_call_output", "call_id": call.id, "output": output})

    return Reply(text, calls, save)
