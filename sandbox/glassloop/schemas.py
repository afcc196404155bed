"""A function's signature and docstring as a tool. It reads the syntax tree only, so none of the code runs."""

import ast
import json
from typing import Any

from . import docstrings, source

Schema = dict[str, Any]

SCALARS = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "NoneType": "null"}
LISTS = {"list", "sequence", "iterable", "set", "frozenset", "tuple"}
NOT_LITERAL = object()


def describe(code: str) -> dict[str, Any]:
    tree = source.parse(code)
    hints = Hints(tree)
    tools = [_tool(function, hints) for function in source.public_functions(tree).values()]
    return {"tools": tools, "notes": source.missing_imports(tree) + hints.notes}


def _tool(function: source.Function, hints: "Hints") -> Schema:
    signature = function.args
    positional = signature.posonlyargs + signature.args
    defaults = [*[None] * (len(positional) - len(signature.defaults)), *signature.defaults, *signature.kw_defaults]
    arguments = positional + signature.kwonlyargs
    description, notes = docstrings.read(ast.get_docstring(function) or "", [argument.arg for argument in arguments])
    properties, required = {}, []
    for argument, default in zip(arguments, defaults, strict=True):
        value = _literal(default)
        schema = hints.read(argument.annotation) if argument.annotation else _scalar(value) if value is not None else {}
        if value is None:
            schema = _either([schema, {"type": "null"}])
        if notes.get(argument.arg):
            schema["description"] = notes[argument.arg]
        if default is None:
            required.append(argument.arg)
        elif value is not NOT_LITERAL:
            schema["default"] = value
        properties[argument.arg] = schema
    parameters = {"type": "object", "properties": properties, "required": required, "additionalProperties": False}
    return {"name": function.name, "description": description, "parameters": parameters, "runs": "python"}


class Hints:
    """Reads type hints, following the code's own aliases and enums."""

    def __init__(self, tree: ast.Module) -> None:
        self.notes: list[str] = []
        self.aliases: dict[str, ast.expr] = {}
        self.enums: dict[str, list[ast.expr]] = {}
        for node in tree.body:
            match node:
                case ast.Assign(targets=[ast.Name(name)], value=value) | ast.TypeAlias(ast.Name(name), value=value):
                    self.aliases[name] = value
                case ast.ClassDef(name, bases) if any(_name(base).endswith("Enum") for base in bases):
                    self.enums[name] = [member.value for member in node.body if isinstance(member, ast.Assign)]

    def read(self, hint: ast.expr, depth: int = 0) -> Schema:
        def read(inner: ast.expr) -> Schema:
            return self.read(inner, depth + 1)

        inside = hint.slice if isinstance(hint, ast.Subscript) else ast.Tuple([])
        parts = inside.elts if isinstance(inside, ast.Tuple) else [inside]
        name = _name(hint)
        match hint:
            case _ if depth > 8 or name in ("Any", "object"):
                return {}
            case ast.Constant(None):
                return {"type": "null"}
            case ast.Constant(str(text)):
                return read(_quoted_hint(text))
            case ast.BinOp(left, ast.BitOr(), right):
                return _either([read(left), read(right)])
            case _ if name in SCALARS:
                return {"type": SCALARS[name]}
            case _ if name in self.aliases:
                return read(self.aliases[name])
            case _ if name == "Literal" or name in self.enums:
                values = [_literal(part) for part in self.enums.get(name, parts)]
                return {} if NOT_LITERAL in values else _either([_scalar(v) for v in values]) | {"enum": values}
            case _ if name in ("Optional", "Union"):
                return _either([*map(read, parts), *[{"type": "null"}] * (name == "Optional")])
            case _ if name == "Annotated" and parts:
                words = [text for text in map(_literal, parts[1:]) if isinstance(text, str)]
                return read(parts[0]) | ({"description": words[0]} if words else {})
            case _ if name.lower() in LISTS:
                items = [read(part) for part in parts if ast.unparse(part) != "..."]
                return {"type": "array", "items": _either(items)}
            case _ if name.lower() in ("dict", "mapping"):
                return {"type": "object"} | ({"additionalProperties": read(parts[1])} if len(parts) == 2 else {})
        self.notes.append(f"Line {hint.lineno}: {ast.unparse(hint)} is no JSON type, so any value is let through.")
        return {}


def _name(hint: ast.expr) -> str:
    """List, for typing.List[int]."""
    base = hint.value if isinstance(hint, ast.Subscript) else hint
    return base.attr if isinstance(base, ast.Attribute) else base.id if isinstance(base, ast.Name) else ""


def _quoted_hint(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        return ast.Name("Any")


def _literal(node: ast.expr | None) -> Any:
    try:
        return json.loads(json.dumps(ast.literal_eval(node), allow_nan=False)) if node else NOT_LITERAL
    except (ValueError, TypeError):
        return NOT_LITERAL


def _scalar(value: Any) -> Schema:
    kind = SCALARS.get(type(value).__name__)
    return {"type": kind} if kind else {}


def _either(options: list[Schema]) -> Schema:
    options = [option for position, option in enumerate(options) if option not in options[:position]]
    if len(options) < 2 or {} in options:
        return options[0] if len(options) == 1 else {}
    detailed = [option for option in options if option.keys() != {"type"}]
    is_nullable = len(options) == 2 and {"type": "null"} in options
    if not all("type" in option for option in options) or detailed and not is_nullable:
        return {"anyOf": options}
    listed = [option["type"] if isinstance(option["type"], list) else [option["type"]] for option in options]
    kinds = list(dict.fromkeys(kind for kinds in listed for kind in kinds))
    merged = (detailed[0] if detailed else {}) | {"type": kinds}
    if "enum" in merged and None not in merged["enum"]:
        merged["enum"] = [*merged["enum"], None]
    return merged
