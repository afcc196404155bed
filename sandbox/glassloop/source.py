"""A student's code as a syntax tree, and its errors with the student's own line numbers."""

import ast
import importlib.util
import linecache
import re
import traceback

FILE = "<your code>"
SHIPPED = "The standard library, requests and tzdata are available."

Function = ast.FunctionDef | ast.AsyncFunctionDef


def parse(code: str) -> ast.Module:
    # Tracebacks quote the lines from here.
    linecache.cache[FILE] = (len(code), None, code.splitlines(keepends=True), FILE)
    try:
        return ast.parse(code, FILE)
    except SyntaxError:
        # A notebook's "!pip install" and "%%time" lines are not Python.
        return ast.parse(re.sub(r"(?m)^[!%].*$", "", code), FILE)


def public_functions(tree: ast.Module) -> dict[str, Function]:
    """As in a notebook, the last definition of a name counts."""
    return {node.name: node for node in tree.body if isinstance(node, Function) and not node.name.startswith("_")}


def missing_imports(tree: ast.Module) -> list[str]:
    notes = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module or ""]
            # Looking up a top-level name imports nothing.
            for name in filter(None, (name.partition(".")[0] for name in names)):
                if importlib.util.find_spec(name) is None:
                    notes.append(f"Line {node.lineno}: {name} is not available here. {SHIPPED}")
    return notes


def summary(error: BaseException) -> str:
    """One line for the model."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == FILE:
        lines, message = [error.lineno], error.msg
    elif isinstance(error, ModuleNotFoundError):
        message = f"{error.name} is not available here. {SHIPPED}"
    return f"{type(error).__name__}: {message}".removesuffix(": ") + (f" (line {lines[-1]})" if lines else "")


def own_traceback(error: BaseException) -> str:
    """The traceback without Glassloop's frames or a library's."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == FILE]
    stack = traceback.StackSummary.from_list(frames).format()
    return "".join(["Traceback (most recent call last):\n", *stack, summary(error)])
