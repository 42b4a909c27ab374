"""Google's discovery documents: which method a URL is, and whether a message fits its schema."""

import importlib.util
import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

DOCUMENTS = Path(importlib.util.find_spec("googleapiclient").origin).parent / "discovery_cache/documents"
TYPES = {"string": str, "boolean": bool, "integer": int, "number": int | float, "array": list, "object": dict}


@cache
def document(api):
    return json.loads((DOCUMENTS / f"{api}.{'v2' if api == 'bigquery' else 'v1'}.json").read_bytes())


@cache
def method(method_id):
    api, *resources, name = method_id.split(".")
    node = document(api)
    for resource in resources:
        node = node["resources"][resource]
    return node["methods"][name]


@cache
def _patterns(method_id):
    described = method(method_id)

    def group(piece):
        name = piece.strip("{+}")
        inside = described["parameters"][name].get("pattern", ".+").strip("^$") if "+" in piece else "[^/]+"
        return f"(?P<{name}>{inside})"

    paths = [document(method_id.partition(".")[0])["servicePath"] + described["path"]]
    if described.get("useMediaDownloadService"):
        paths.append(f"download/{paths[0]}")
    if upload := described.get("mediaUpload"):
        paths.append(upload["protocols"]["simple"]["path"].lstrip("/"))
    return [
        re.compile("".join(group(s) if s.startswith("{") else re.escape(s) for s in re.split(r"(\{.*?\})", path)))
        for path in paths
    ]


def match(method_ids, verb, path):
    """The method and its path parameters, or None."""
    for method_id in sorted(method_ids, key=lambda each: -len(method(each)["path"])):
        if method(method_id)["httpMethod"] == verb:
            for pattern in _patterns(method_id):
                if found := pattern.fullmatch(path):
                    whole = re.findall(r"\{\+(\w+)\}", method(method_id)["path"])  # In these, %2F is not a slash.
                    return method_id, {k: v if k in whole else unquote(v) for k, v in found.groupdict().items()}
    return None


def request_faults(method_id, params, query, body):
    api, described = method_id.partition(".")[0], method(method_id)
    known = {"uploadType": {}, **document(api)["parameters"], **described.get("parameters", {})}
    given = {**query, **params}
    yield from (f"unknown parameter {name}" for name in given.keys() - known.keys())
    for name, parameter in known.items():
        if name not in given:
            if parameter.get("required"):
                yield f"parameter {name} is missing"
            continue
        listed = name == "alt" or given[name] in parameter.get("enum", [given[name]])
        if not (listed and re.fullmatch(parameter.get("pattern", ".*"), given[name], re.DOTALL)):
            yield f"parameter {name} cannot be {given[name]!r}"
    if body is not None:
        yield from faults(api, described["request"], body, "body") if "request" in described else ["takes no body"]


def faults(api, schema, value, where):
    """Stricter than Google, which also takes a 64-bit integer as a number, and null for any field."""
    schema = document(api)["schemas"][schema["$ref"]] if "$ref" in schema else schema
    kind = schema["type"]
    if kind == "any":
        return
    if not isinstance(value, TYPES[kind]) or (isinstance(value, bool) and kind != "boolean"):
        yield f"{where} must be of type {kind}, not {value!r}"
    elif value not in schema.get("enum", [value]):
        yield f"{where} cannot be {value!r}"
    elif schema.get("format") in ("int64", "uint64") and not re.fullmatch(r"-?\d+", value):
        yield f"{where} must be an integer, not {value!r}"
    elif kind == "array":
        for index, item in enumerate(value):
            yield from faults(api, schema["items"], item, f"{where}[{index}]")
    elif kind == "object":
        for key, item in value.items():
            if inner := schema.get("properties", {}).get(key) or schema.get("additionalProperties"):
                yield from faults(api, inner, item, f"{where}.{key}")
            else:
                yield f"{where} has no field {key}"
