"""As schema.rs."""

from typing import Any

from .common import Json, ToolError, excerpt, to_json

TYPE_NAMES = {
    "string": "a string",
    "number": "a number",
    "integer": "an integer",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "null": "null",
}


def check(schema: Json, value: Any, path: tuple[str, ...] = ()) -> None:
    """Raises at the first argument that does not fit its schema."""
    if wanted := unmet(schema, value):
        subject = f'The argument "{".".join(path)}"' if path else "The arguments"
        kind = {str: "the string ", int: "the number ", float: "the number ", list: "the list ", dict: "the object "}
        raise ToolError(f"{subject} must be {wanted}, not {kind.get(type(value), '')}{excerpt(to_json(value), 60)}.")
    if isinstance(value, dict):
        known = schema.get("properties", {})
        for key, item in value.items():
            rule = known.get(key, schema.get("additionalProperties", True))
            if rule is False:
                name = excerpt(".".join([*path, key]), 80)
                raise ToolError(f'Unknown argument "{name}". Allowed: {", ".join(known) or "none"}.')
            check({} if rule is True else rule, item, (*path, key))
        for key in schema.get("required", []):
            if key not in value:
                owner = f' from "{".".join(path)}"' if path else ""
                raise ToolError(f"The argument {to_json(key)} is missing{owner}.")
    if isinstance(value, list):
        for position, item in enumerate(value):
            check(schema.get("items", {}), item, (*path, str(position)))


def types_in(schema: Json) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def unmet(schema: Json, value: Any) -> str:
    """What the value should have been, if it is not."""
    names = {str: "string", int: "number", float: "number", bool: "boolean", list: "array", dict: "object"}
    kind, types = names.get(type(value), "null"), types_in(schema)
    if types and kind not in types and not (kind == "number" and "integer" in types and value % 1 == 0):
        return " or ".join(TYPE_NAMES[name] for name in types)
    if "enum" in schema and value not in schema["enum"]:
        return "one of " + ", ".join(map(to_json, schema["enum"]))
    if kind == "number" and value < schema.get("minimum", value):
        return f"at least {schema['minimum']}"
    if kind == "number" and value > schema.get("maximum", value):
        return f"at most {schema['maximum']}"
    if kind == "array" and len(value) < schema.get("minItems", 0):
        return f"a list of at least {schema['minItems']}"
    return ""
