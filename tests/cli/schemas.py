"""The schemas of the manual."""
import json

import jsonschema

from project import SOURCE


def closed(schema):
    """Readers must allow new members, but each that we write has to be described."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {**{key: closed(value) for key, value in schema.items()}, **extra}


def validator(name):
    schema = json.loads((SOURCE / f"docs/{name}.schema.json").read_text())
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(closed(schema))
