"""Text with places for the values of a CSV's row. Standard library only, since it goes to every load worker.

    ${user}         the value of the column `user`
    ${count:json}   in a JSON body, as a whole string: the value as JSON, such as a number or a list
    $${             the characters ${

Ansible would take {{ user }} for one of its own variables.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

Row = Mapping[str, str]
# Makes a value fit for its place, such as a URL's query.
Escape = Callable[[str], str]

_IN_TEXT = re.compile(r"\$(?P<escaped>\$\{)|\$\{(?P<column>[^{}\"\\]+)\}")
_IN_JSON = re.compile(rf'(?<!\\)"\$\{{(?P<json>[^{{}}"\\]+):json\}}"(?!:)|{_IN_TEXT.pattern}')


def _in_json_string(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1]


class Template:
    """Parsed once, since it is filled for every request."""

    def __init__(self, text: str, escape: Escape = str, pattern: re.Pattern[str] = _IN_TEXT) -> None:
        self.json_columns: set[str] = set()  # Those whose values must be JSON.
        self._places: list[tuple[str, str, Escape]] = []  # The text before each, its column, and its escape.
        before = ""
        position = 0
        for found in pattern.finditer(text):
            before += text[position : found.start()]
            position = found.end()
            if found["escaped"]:
                before += found["escaped"]
                continue
            column = (found["column"] or found["json"]).strip()
            if found["column"]:
                self._places.append((before, column, escape))
            else:
                self._places.append((before, column, str))
                self.json_columns.add(column)
            before = ""
        self._end = before + text[position:]

    @classmethod
    def of_json(cls, value: Any) -> Template:
        return cls(json.dumps(value, ensure_ascii=False, separators=(",", ":")), _in_json_string, _IN_JSON)

    @property
    def columns(self) -> set[str]:
        return {column for _, column, _ in self._places}

    def fill(self, row: Row) -> str:
        return "".join([before + escape(row[column]) for before, column, escape in self._places]) + self._end


def sole_column(text: str) -> str | None:
    """The column, if the text is one placeholder and nothing else."""
    found = _IN_TEXT.fullmatch(text)
    return found["column"].strip() if found and found["column"] else None
