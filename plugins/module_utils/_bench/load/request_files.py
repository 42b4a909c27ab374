"""Reads the files that `requests` names, on the controller. Their content travels to the workers with the request."""

from __future__ import annotations

import base64
import csv
import io
import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..._errors import InputError
from ..._yaml import MAX_BYTES, read_bytes
from ..model.endpoints import Endpoint
from ..model.message import Message
from ..model.placeholders import sole_column
from ..model.request import Request, has_own_path
from ..model.secrets import digest, is_credential

MAX_ROWS = 100_000

_DELIMITERS = ",;\t|"
# A title or a `sep=` line may stand above the header.
_LINES_TO_FIND_HEADER = 20

# A row's values by column, and its line in the file.
_Rows = Iterator[tuple[dict[str, str], int]]


def with_files_read(request: Request, locustfile: str | None, prefix: str = "") -> Request:
    """The request as it can be sent, or an error. `prefix` makes the settings' names those that the user knows.

    No error quotes a file's content, which may be secret.
    """
    if not request.requests:
        return request
    if locustfile:
        raise InputError(f"{prefix}requests and {prefix}locustfile both say what to send. Set only one.")
    if request.url and has_own_path(request.url) and any("path" in each for each in request.requests):
        raise InputError(f"{prefix}requests has paths, and {prefix}url has a path of its own. Give the URL without it.")
    size = 0

    def read(path: str) -> bytes:
        nonlocal size
        content = read_bytes(path)
        size += len(content)
        if size > MAX_BYTES:
            raise InputError(f"With {path}, the files of {prefix}requests pass the limit of {MAX_BYTES >> 20} MiB.")
        return content

    endpoints = [
        _with_files(endpoint, Message(request, endpoint), read, f"{prefix}requests[{index}]")
        for index, endpoint in enumerate(request.requests)
    ]
    return replace(request, requests=endpoints)


def with_last_rows(request: Request) -> Request:
    """For the probe. The load begins with the first row, which may be good for one use only."""
    endpoints = [each | {"rows": each.get("rows", [])[-1:]} for each in request.requests or ()]
    return replace(request, requests=endpoints or None)


def files_identity(request: Request) -> dict[str, Any]:
    """Digests of what was read, by endpoint. A column of credentials does not count, as a header of one does not."""
    found: dict[str, Any] = {}
    for endpoint in request.requests or ():
        if "content" in endpoint:
            found[f"{endpoint['name']}.body_file"] = digest(endpoint["content"])
        if rows := endpoint.get("rows"):
            columns = [column for column in sorted(rows[0]) if not is_credential(column)]
            found[f"{endpoint['name']}.csv"] = digest([[row[column] for column in columns] for row in rows])
    return found


def _with_files(endpoint: Endpoint, message: Message, read: Callable[[str], bytes], name: str) -> Endpoint:
    endpoint = endpoint.copy()
    if "body_file" in endpoint:
        endpoint["content"] = base64.b64encode(read(endpoint["body_file"])).decode()
    if "csv" not in endpoint:
        if message.columns:
            raise InputError(f"{name} has a ${{column}} and no csv to fill it. For the characters ${{, write $${{.")
        return endpoint
    if not message.columns:
        raise InputError(f"{name} has a csv and uses none of its values. Write ${{column}} where one belongs.")
    endpoint["rows"] = _read_rows(read(endpoint["csv"]), endpoint["csv"], message)
    return endpoint


def _read_rows(content: bytes, path: str, message: Message) -> list[dict[str, str]]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from None
    rows = []
    for row, line in _rows(text, path, message.columns):
        if fault := _fault_of(row, message):
            raise InputError(f"In line {line} of {path}, {fault}.")
        rows.append(row)
        if len(rows) > MAX_ROWS:
            raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows.")
    if not rows:
        raise InputError(f"{path} has no row below its header.")
    return rows


def _rows(text: str, path: str, columns: set[str]) -> _Rows:
    csv.field_size_limit(MAX_BYTES)  # A prompt can be longer than the default allows.
    delimiter, header_line = _find_header(text, path, columns)
    lines = itertools.islice(io.StringIO(text, newline=""), header_line, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        header = _names(next(reader))
        for column in columns:
            if header.count(column.casefold()) > 1:
                raise InputError(f"{path} has two columns named {column}.")
        places = {column: header.index(column.casefold()) for column in columns}
        for cells in reader:
            line = header_line + reader.line_num
            if not "".join(cells).strip() or _names(cells) == header:
                continue
            if len(cells) <= max(places.values()) or "".join(cells[len(header) :]).strip():
                raise InputError(
                    f"Line {line} of {path} has {len(cells)} values, and the header has {len(header)}. "
                    f"A value that holds {delimiter!r} needs double quotes around it."
                )
            yield {column: cells[place].strip() for column, place in places.items()}, line
    except csv.Error as error:
        raise InputError(f"Line {header_line + reader.line_num} of {path} is not valid CSV: {error}.") from None


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def _find_header(text: str, path: str, columns: set[str]) -> tuple[str, int]:
    """The delimiter, and the index of the first line that names all the columns."""
    fewest_missing = sorted(columns)
    for index, line in enumerate(itertools.islice(io.StringIO(text, newline=""), _LINES_TO_FIND_HEADER)):
        for delimiter in _DELIMITERS:
            names = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
            missing = sorted(column for column in columns if column.casefold() not in names)
            if not missing:
                return delimiter, index
            fewest_missing = min(fewest_missing, missing, key=len)
    raise InputError(f"{path} has no column {fewest_missing[0]}. Its first line must name the columns.")


def _fault_of(row: dict[str, str], message: Message) -> str | None:
    """Why a value does not fit its place, if one does not."""
    for column in message.headers.columns:
        if not row[column].isprintable():
            return f"{column} goes into a header, so it must be one line with no invisible character"
    whole_path = sole_column(message.path)
    if whole_path and not row[whole_path].startswith("/"):
        return f"{whole_path} is the request's path, so it must begin with a slash"
    for column in message.body.json_columns if message.body else ():
        try:
            json.dumps(json.loads(row[column]), allow_nan=False)
        except (ValueError, RecursionError):
            return f"{column} must be JSON, such as 12.5, true or [1, 2]"
    return None
