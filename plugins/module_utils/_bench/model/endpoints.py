"""The setting `requests`: a weighted mix of endpoints. Standard library only, since it goes to every load worker."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import replace
from typing import Any, Literal, Required, TypedDict, cast

from ..._errors import InputError
from ..._values import Range, as_text
from . import kinds
from .headers import HEADERS, headers_identity, titled
from .kinds import Key
from .placeholders import sole_column
from .secrets import digest, masked
from .setting import Kind

MAX_ENDPOINTS = 100
MAX_NAME_LENGTH = 100
BODY_KEYS = ("body", "json", "form", "body_file")
FILE_KEYS: tuple[Literal["csv", "body_file"], ...] = ("csv", "body_file")


class Endpoint(TypedDict, total=False):
    """One entry of `requests`. `_KEYS` describes its keys."""

    name: Required[str]
    method: Required[str]
    weight: Required[float]
    path: str
    headers: dict[str, str]
    body: str
    json: Any
    form: dict[str, str]
    body_file: str
    csv: str
    status: list[int]
    stream: bool
    # What the controller has read from the files, since the workers do not have them.
    content: str  # Of `body_file`, in base64.
    rows: list[dict[str, str]]  # Of `csv`, with only the columns that are used.


def default_name(method: str, path: str) -> str:
    """Such as `POST /cart`. It is recorded, so it leaves out the query and what looks like a key."""
    shown = masked(re.split(r"[?#]", path, maxsplit=1)[0])
    return f"{method} {shown}".strip()[:MAX_NAME_LENGTH]


# The errors below quote no path and no body, which may hold a secret.


def _check_name(text: str, name: str) -> str:
    if not text or len(text) > MAX_NAME_LENGTH or not text.isprintable():
        raise InputError(f"{name} must be one line of at most {MAX_NAME_LENGTH} characters.")
    return text


def _check_method(method: str, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z-]{3,20}", method):
        raise InputError(f"{name} must be one word, such as GET or POST.")
    return method.upper()


def _check_path(path: str, name: str) -> str:
    if not (path.startswith("/") or sole_column(path)):
        raise InputError(f"{name} must begin with a slash, as in /search?q=socks. All requests go to the same host.")
    return path


def _check_headers(headers: dict[str, str], name: str) -> dict[str, str]:
    for header in titled(headers).keys() & {"Content-Length", "Transfer-Encoding"}:
        raise InputError(f"{name} has {header}, which follows from the body. Remove it.")
    return headers


def _read_body(given: Any, name: str) -> str:
    if isinstance(given, dict | list):
        raise InputError(f"{name} must be text. For a dictionary or a list, use the key json or form.")
    return as_text(given)


def _read_json(given: Any, name: str) -> Any:
    try:
        value = json.loads(given) if isinstance(given, str) else given
        json.dumps(value, allow_nan=False)
    except (ValueError, TypeError) as error:
        raise InputError(
            f'{name} is not valid JSON: {error}. A value from a CSV needs quotes: "${{user}}", or "${{count:json}}".'
        ) from None
    if not isinstance(value, dict | list):
        raise InputError(f"{name} must be a dictionary or a list. For anything else, use the key body.")
    return value


def _check_form(form: dict[str, Any], name: str) -> dict[str, str]:
    if any(isinstance(value, dict | list) for value in form.values()):
        raise InputError(f"{name} must have one text or number for each field.")
    return {str(key): as_text(value) for key, value in form.items()}


_KEYS = {
    "name": Key(
        kinds.then(kinds.TEXT, _check_name), "Its name in figures and thresholds. By default such as C(POST /cart)."
    ),
    "method": Key(kinds.then(kinds.TEXT, _check_method), "By default V(POST) if it has a body, else V(GET)."),
    "path": Key(kinds.then(kinds.TEXT, _check_path), "Its path and query. By default those of the run."),
    "headers": Key(kinds.then(HEADERS, _check_headers), "Headers on top of the run's."),
    "body": Key(Kind({"type": "raw"}, _read_body), "A body of text, sent as UTF-8."),
    "json": Key(Kind({"type": "raw"}, _read_json), "A dictionary or a list, sent as C(application/json)."),
    "form": Key(kinds.then(kinds.TEXT_DICTIONARY, _check_form), "Fields, sent as a URL-encoded form."),
    "body_file": Key(kinds.FILE, "A file that is sent as the body, byte for byte."),
    "csv": Key(
        kinds.FILE,
        "A CSV file with a header. Each request takes the next row, whose values replace C(${column}) in the path, the "
        "headers and the body.",
    ),
    "weight": Key(kinds.number(Range(0)), "Its share of the load, relative to the other weights. By default 1."),
    "status": Key(
        kinds.list_of(kinds.whole_number(Range(200, 599))), "The statuses of a good answer. By default 200 to 299."
    ),
    "stream": Key(
        kinds.BOOLEAN,
        "Whether to time the answer's chunks. By default they are timed for server-sent events and JSON lines.",
    ),
}
_ENTRY = kinds.dictionary_of(_KEYS)


def _read_entry(given: dict[str, Any], name: str) -> Endpoint:
    entry = _ENTRY.read(given, name)
    bodies = [key for key in BODY_KEYS if key in entry]
    if len(bodies) > 1:
        raise InputError(f"{name} has both {bodies[0]} and {bodies[1]}. A request has one body.")
    method = entry.get("method", "POST" if bodies else "GET")
    defaults = {"name": default_name(method, entry.get("path", "")), "method": method, "weight": 1.0}
    return cast(Endpoint, defaults | entry)


def _entries(given: Any, name: str) -> list[dict[str, Any]]:
    """From text, each value stays as it was typed, but for `json`: there 9.90 is a number, as its sender means it."""
    entries: list[dict[str, Any]] = kinds.list_of(kinds.DICTIONARY).read(given, name) or []
    if isinstance(given, str) and any(isinstance(entry.get("json"), dict | list) for entry in entries):
        for entry, parsed in zip(entries, kinds.untyped_list(given, name), strict=True):
            if "json" in entry:
                entry["json"] = parsed["json"]
    return entries


def _read(given: Any, name: str) -> list[Endpoint] | None:
    entries = _entries(given, name)
    if not entries:
        return None
    if len(entries) > MAX_ENDPOINTS:
        raise InputError(f"{name} has {len(entries)} entries; the limit is {MAX_ENDPOINTS}. A csv can vary one entry.")
    endpoints = [_read_entry(entry, f"{name}[{index}]") for index, entry in enumerate(entries)]
    repeated, times = Counter(each["name"] for each in endpoints).most_common(1)[0]
    if times > 1:
        raise InputError(f"{name} has {times} entries named {repeated!r}. Give each a name of its own.")
    if not any(each["weight"] for each in endpoints):
        raise InputError(f"{name} has nothing to send: every weight is 0.")
    return endpoints


ENDPOINTS = replace(kinds.list_of(_ENTRY), read=_read)


def public_endpoints(endpoints: list[Endpoint]) -> list[dict[str, Any]]:
    """Without the bodies, and with only the names of the headers."""
    found = []
    for endpoint in endpoints:
        shown = _pick(endpoint, "name", "method", "weight", "status", "stream", *FILE_KEYS)
        if "path" in endpoint:
            shown["path"] = masked(endpoint["path"])
        if "headers" in endpoint:
            shown["headers"] = sorted(endpoint["headers"])
        found.append(shown)
    return found


def endpoints_identity(endpoints: list[Endpoint]) -> dict[str, Any]:
    """By name. The files count by their content, which `load.request_files` adds."""
    found = {}
    for endpoint in endpoints:
        counted = _pick(endpoint, "method", "weight", "status", "stream")
        counted |= {key: digest(body) for key, body in _pick(endpoint, "body", "json", "form").items()}
        counted["path"] = masked(endpoint.get("path", ""), digests=True)
        counted["headers"] = headers_identity(endpoint.get("headers", {}))
        found[endpoint["name"]] = counted
    return found


def _pick(endpoint: Endpoint, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in endpoint.items() if key in keys}
