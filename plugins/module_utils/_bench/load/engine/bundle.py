"""The code that a worker needs beyond Locust: ours, and the locustfile."""

from __future__ import annotations

import base64
import inspect
import io
import sys
import zipfile
from pathlib import Path
from typing import Any

from . import boot, worker  # noqa: F401 - to be among the modules that are packed


def bundle(locustfile: str | None) -> dict[str, Any]:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as code:
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == __name__.partition(".")[0]:
                path = name.replace(".", "/")
                if hasattr(module, "__path__"):
                    code.writestr(f"{path}/__init__.py", "")
                else:
                    code.writestr(f"{path}.py", inspect.getsource(module))
    return {
        "boot": inspect.getsource(boot),
        "code": base64.b64encode(archive.getvalue()).decode(),
        "files": _users_files(Path(locustfile).absolute()) if locustfile else {},
    }


def _users_files(locustfile: Path) -> dict[str, str]:
    """The locustfile, and the modules beside it that it has imported, by their paths in its folder."""
    folder, paths = locustfile.parent, {locustfile}
    for name, module in list(sys.modules.items()):
        stem = folder.joinpath(*name.split("."))
        paths |= {stem.with_suffix(".py"), stem / "__init__.py"} & {
            Path(inspect.getattr_static(module, "__file__", None) or "")
        }
    return {str(path.relative_to(folder)): base64.b64encode(path.read_bytes()).decode() for path in paths}
