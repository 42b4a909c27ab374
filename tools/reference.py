"""Writes the settings' documentation for Ansible, and docs/reference/ from all of that: python -m tools.reference"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import yaml

from . import declarations

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "docs/reference"
_PREFIX = "scalebench.kube."
_MARKUP = re.compile(r"\b(RV|[BCEIMOUV])\(((?:\\.|[^\\)])*)\)")

Doc = dict[str, Any]


def pages() -> dict[str, str]:
    """The text of each file, by its name."""
    found, modules, roles = {}, [], []
    for path in sorted((ROOT / "plugins/modules").glob("[!_]*.py")):
        texts = vars(import_module(f"plugins.modules.{path.stem}"))
        doc = _with_fragments(_load(texts["DOCUMENTATION"]))
        found[f"{path.stem}.md"] = _page(f"{_PREFIX}{path.stem}", path, _module(doc, texts))
        modules.append(f"| [`{path.stem}`]({path.stem}.md) | {_text(doc['short_description'])} |")
    for path in sorted(ROOT.glob("roles/*/meta/argument_specs.yml")):
        name, entries = path.parts[-3], _load(path.read_text())["argument_specs"]
        found[f"role-{name}.md"] = _page(f"The role {_PREFIX}{name}", path, _role(entries))
        roles.append(f"| [`{name}`](role-{name}.md) | {_text(entries['main']['short_description'])} |")
    index = [
        "# Reference",
        f"`ansible-doc {_PREFIX}NAME` and `ansible-doc -t role {_PREFIX}NAME` show the same.",
        "\n".join(["| module | what it does |", "|---|---|", *modules]),
        "\n".join(["| role | what it does |", "|---|---|", *roles]),
    ]
    return found | {"README.md": "\n\n".join(index) + "\n"}


def _load(text: str) -> Doc:
    return dict(yaml.load(text, yaml.CSafeLoader) or {})


def _with_fragments(doc: Doc) -> Doc:
    for name in doc.get("extends_documentation_fragment", ()):
        file, _, part = name.removeprefix(_PREFIX).partition(".")
        texts = vars(import_module(f"plugins.doc_fragments.{file}").ModuleDocFragment)
        for key, shared in _load(texts[part.upper() or "DOCUMENTATION"]).items():
            own = doc.get(key, type(shared)())
            doc[key] = own | shared | own if isinstance(shared, dict) else own + shared
    return doc


def _page(title: str, source: Path, blocks: Iterator[str]) -> str:
    note = f"<!-- Made from {source.relative_to(ROOT)} by tools/reference.py. -->"
    return "\n\n".join([note, f"# {title}", *blocks]) + "\n"


def _module(doc: Doc, texts: dict[str, str]) -> Iterator[str]:
    yield from _introduction(doc)
    if needs := doc.get("requirements"):
        yield f"Needs {', '.join(map(_text, needs))}."
    if attributes := doc.get("attributes"):
        rows = [f"| `{name}` | {each['support']} | {_cell(each['description'])} |" for name, each in attributes.items()]
        yield "\n".join(["| mode | support | |", "|---|---|---|", *rows])
    if doc.get("options"):
        yield from ("## Options", _options(doc["options"]))
    if notes := doc.get("notes"):
        yield from ("## Notes", "\n".join(f"- {_text(each)}" for each in notes))
    yield from ("## Examples", f"```yaml\n{texts['EXAMPLES'].strip()}\n```")
    if returns := _load(texts["RETURN"]):
        rows = [
            f"| `{name}` | {_type(each)} | {_cell(each.get('returned', ''))} | {_cell(each['description'])} |"
            for name, each in _nested(returns)
        ]
        yield from ("## Returns", "\n".join(["| key | type | when | meaning |", "|---|---|---|---|", *rows]))
    if others := [f"M({each['module']})" for each in doc.get("seealso", ()) if "module" in each]:
        yield _text(f"See also {', '.join(others)}.")


def _role(entries: Doc) -> Iterator[str]:
    for name, entry in entries.items():
        if name != "main":
            yield f"## `tasks_from: {name}`"
        yield from _introduction(entry)
        same = name != "main" and entry["options"] == entries["main"]["options"]
        yield "It takes the variables above." if same else _options(entry["options"])


def _introduction(doc: Doc) -> Iterator[str]:
    yield f"{_text(doc['short_description'])}."
    description = doc.get("description", [])
    yield from map(_text, [description] if isinstance(description, str) else description)


def _options(options: Doc) -> str:
    rows = ["| name | type | default | meaning |", "|---|---|---|---|"]
    for name, option in _nested(options):
        default = "required" if option.get("required") else _value(option["default"]) if "default" in option else ""
        meaning = _cell(option["description"])
        for key, words in (("choices", "One of"), ("aliases", "Also called")):
            meaning += f" {words} {', '.join(map(_value, option[key]))}." if key in option else ""
        rows.append(f"| `{name}` | {_type(option)} | {default} | {meaning} |")
    return "\n".join(rows)


def _nested(entries: Doc, prefix: str = "") -> Iterator[tuple[str, Doc]]:
    for name, entry in entries.items():
        yield prefix + name, entry
        inner = entry.get("suboptions") or entry.get("options") or entry.get("contains") or {}
        yield from _nested(inner, f"{prefix}{name}{'[]' if entry.get('type') == 'list' else ''}.")


def _type(entry: Doc) -> str:
    return f"list of {entry['elements']}" if "elements" in entry else str(entry.get("type", "str"))


def _value(value: Any) -> str:
    return f"`{value if value and isinstance(value, str) else json.dumps(value)}`"


def _cell(description: str | list[str]) -> str:
    return _text(description if isinstance(description, str) else " ".join(description)).replace("|", r"\|")


def _text(text: str) -> str:
    """Ansible's markup as Markdown."""

    def piece(found: re.Match[str]) -> str:
        kind, inside = found[1], re.sub(r"\\(.)", r"\1", found[2]) if found[1] != "C" else found[2]
        if kind == "M" and inside.startswith(_PREFIX):
            return "[`{0}`]({0}.md)".format(inside.removeprefix(_PREFIX))
        return {"B": "**{}**", "I": "*{}*", "U": "<{}>"}.get(kind, "`{}`").format(inside)

    return _MARKUP.sub(piece, " ".join(text.split()))


if __name__ == "__main__":
    for generated, text in declarations.files().items():
        generated.write_text(text)
    made = pages()
    FOLDER.mkdir(exist_ok=True)
    for stale in [path for path in FOLDER.glob("*.md") if path.name not in made]:
        stale.unlink()
    for file_name, content in made.items():
        (FOLDER / file_name).write_text(content)
