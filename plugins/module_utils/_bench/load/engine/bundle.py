"""Packs the code that a worker needs beyond Locust: ours, and the locustfile."""

from __future__ import annotations

import base64
import inspect
import io
import sys
import zipfile
from pathlib import Path

import locust

from . import boot, worker_main  # noqa: F401 - to be among the modules that are packed
from .protocol import Bundle


def bundle(locustfile: str | None) -> Bundle:
    return {
        "locust": locust.__version__,
        "boot": inspect.getsource(boot),
        "code": base64.b64encode(_our_modules()).decode(),
        "files": _locustfile_and_modules(Path(locustfile).absolute()) if locustfile else {},
    }


def _our_modules() -> bytes:
    """A zip archive of the modules of ours that this process has imported."""
    top_package = __name__.partition(".")[0]
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as code:
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] != top_package:
                continue
            path = name.replace(".", "/")
            if hasattr(module, "__path__"):
                code.writestr(f"{path}/__init__.py", "")
            else:
                code.writestr(f"{path}.py", inspect.getsource(module))
    return archive.getvalue()


def _locustfile_and_modules(locustfile: Path) -> dict[str, str]:
    """The locustfile, and the modules beside it that it has imported, by their paths in its folder."""
    folder = locustfile.parent
    paths = {locustfile}
    for name, module in list(sys.modules.items()):
        path = Path(inspect.getattr_static(module, "__file__", None) or "")
        stem = folder.joinpath(*name.split("."))
        if path in (stem.with_suffix(".py"), stem / "__init__.py"):
            paths.add(path)
    return {str(path.relative_to(folder)): base64.b64encode(path.read_bytes()).decode() for path in paths}
