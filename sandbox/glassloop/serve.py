"""Answers the page's requests: describe some code, call one of its functions, or run a student's loop."""

import inspect
import io
import json
import sys
from typing import Any

from . import calling, notebook, own_loop, page, schemas, source

# An experiment has several conversations under way at once.
MOST_LOADED = 32
# Namespaces by code and conversation. Globals last for one conversation, as they would in a notebook.
loaded: dict[tuple[str, str], dict[str, Any]] = {}


async def handle(text: str) -> str:
    sys.stdout = sys.stderr = page.Output()
    sys.stdin = io.StringIO()
    try:
        return json.dumps(await _answer(json.loads(text)))
    except BaseException as error:  # noqa: BLE001 - sys.exit() too is a result to report
        return json.dumps({"error": source.summary(error), "traceback": source.own_traceback(error)})


async def _answer(request: dict[str, Any]) -> dict[str, Any]:
    code = request["code"]
    if "given" in request:
        own_loop.run(code, request["given"], request["parameters"])
        return {}
    if "call" not in request:
        found = schemas.describe(code)
        return found | {
            "notes": found["notes"] + notebook.trial_notes(code),
            "without_trials": notebook.as_script(code),
        }
    key = (code, request["conversation"])
    if key not in loaded:
        if len(loaded) >= MOST_LOADED:
            del loaded[next(iter(loaded))]
        loaded[key] = notebook.load(code)
    result = calling.invoke(loaded[key][request["call"]], request["arguments"])
    value = calling.as_json(await result if inspect.isawaitable(result) else result)
    return {"result": json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))}
