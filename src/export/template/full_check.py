"""As workers/schema, for a schema that `check` does not understand."""

from typing import Any

import jsonschema

from .common import Json, ToolError


def check_fully(schema: Json, arguments: Any) -> None:
    if "additionalProperties" not in schema:
        # An unknown key is an error unless the schema allows it. Older drafts lack the second keyword.
        is_old = "draft-0" in schema.get("$schema", "")
        schema = schema | {"additionalProperties" if is_old else "unevaluatedProperties": False}
    validator = jsonschema.validators.validator_for(schema)
    try:
        validator.check_schema(schema)
        validator(schema, format_checker=validator.FORMAT_CHECKER).validate(arguments)
    except jsonschema.SchemaError as error:
        raise ToolError(f"The tool's schema is not valid: {error.message}.") from None
    except jsonschema.ValidationError as error:
        path = ".".join(map(str, error.absolute_path))
        subject = f'The argument "{path}" does' if path else "The arguments do"
        raise ToolError(f"{subject} not fit the schema: {error.message}.") from None
