"""A lab's Python tools, as sandbox/glassloop/serve.py calls them."""

import asyncio
import functools
import multiprocessing.pool
import sys
import traceback
from collections.abc import Callable
from types import CoroutineType, ModuleType
from typing import Any

from .common import ToolError, to_json
from .settings import TOOL_SECONDS, YOUR_CODE, as_json, invoke


@functools.cache
def your_module() -> ModuleType:
    """A module of its own, so that its names and this script's cannot replace each other."""
    module = sys.modules["tools"] = ModuleType("tools")
    exec(compile(YOUR_CODE.removeprefix("\n"), "<your code>", "exec"), vars(module))  # noqa: S102
    return module


@functools.cache
def your_thread() -> multiprocessing.pool.ThreadPool:
    """A thread can be left behind when its time is up, and can run async code inside a notebook."""
    return multiprocessing.pool.ThreadPool(1)


def your_function(name: str) -> Callable[..., Any]:
    def call(arguments: dict[str, Any]) -> Any:
        try:
            result = invoke(getattr(your_module(), name), arguments)
            result = as_json(asyncio.run(result) if isinstance(result, CoroutineType) else result)
            to_json(result)
            return result
        except BaseException as error:  # noqa: BLE001 - sys.exit() too is a result to report
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<your code>"]
            line = f" (line {frames[-1].lineno})" if frames else ""
            raise ToolError(f"{type(error).__name__}: {error}".removesuffix(": ") + line) from None

    def function(**arguments: Any) -> Any:
        try:
            return your_thread().apply_async(call, [arguments]).get(TOOL_SECONDS)
        except multiprocessing.TimeoutError:
            your_thread().terminate()
            your_thread.cache_clear()
            your_module.cache_clear()
            raise TimeoutError from None

    return function
