"""Runs a notebook's code as pasted: its imports, globals and functions, but not the lines that try the functions out."""

import ast
import sys
from types import ModuleType
from typing import Any

from . import source


def load(code: str) -> dict[str, Any]:
    tree = source.parse(code)
    tree.body = _without_trials(tree)
    # A real module, because dataclasses and type hints look their names up in one.
    module = sys.modules["tools"] = ModuleType("tools")
    exec(compile(tree, source.FILE, "exec"), vars(module))  # noqa: S102 - running it is the point
    return vars(module)


def trial_notes(code: str) -> list[str]:
    tree = source.parse(code)
    kept = _without_trials(tree)
    lines = ", ".join(str(node.lineno) for node in tree.body if node not in kept)
    return [f"Not run, because it only tries a function out: line {lines}."] if lines else []


def as_script(code: str) -> str:
    """The code as `load` runs it, for export: the rest becomes comments."""
    tree = source.parse(code)
    kept = {line for node in _without_trials(tree) for line in _lines(node)}
    dropped = {line for node in tree.body for line in _lines(node)} - kept
    lines = enumerate(code.split("\n"), start=1)
    return "\n".join(
        f"# {line}" if n in dropped or n not in kept and line[:1] in ("!", "%") else line for n, line in lines
    )


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _names(node: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, context)}


def _without_trials(tree: ast.Module) -> list[ast.stmt]:
    """A trial uses a tool, or another trial's result, and sets up nothing that a function reads."""
    definitions = [node for node in tree.body if isinstance(node, source.Function | ast.ClassDef)]
    tools = source.public_functions(tree)
    needed = set().union(*(_names(node, ast.Load) - _own_names(node) for node in definitions))
    # What a needed global is made from is needed too.
    for node in reversed(tree.body):
        if node not in definitions and _changed_names(node) & needed:
            needed |= _names(node, ast.Load)
    tainted, kept = set(tools), []
    for node in tree.body:
        is_set_up = node in definitions or _changed_names(node) & needed or _calls_a_procedure(node, tools)
        if is_set_up or _fills_a_global(node, tools) or not _names(node, ast.Load) & tainted:
            kept.append(node)
        else:
            tainted |= _names(node, ast.Store)
    return kept


def _own_names(definition: ast.AST) -> set[str]:
    nodes = list(ast.walk(definition))
    shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return (_names(definition, ast.Store) | {node.arg for node in nodes if isinstance(node, ast.arg)}) - shared


def _changed_names(statement: ast.stmt) -> set[str]:
    """x, in x = ..., x[key] = ... and x.append(...)."""
    changed = _names(statement, ast.Store)
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ast.Name(name), ctx=ast.Store()) | ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                changed.add(name)
    return changed


def _calls_a_procedure(statement: ast.stmt, tools: dict[str, source.Function]) -> bool:
    """Such as create_tables(): it returns nothing, so it is there for what it does."""
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))) if name in tools:
            return not any(isinstance(node, ast.Return) and node.value for node in ast.walk(tools[name]))
    return False


def _fills_a_global(statement: ast.stmt, tools: dict[str, source.Function]) -> bool:
    """Such as load_stock(): it is given nothing to try, and it changes something outside itself."""
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Name(name), [], []) if name in tools:
                if _changed_names(tools[name]) - _own_names(tools[name]):
                    return True
    return False
