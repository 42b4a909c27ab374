"""Stands in for Locust's own image, where there is no registry: this Python, with Locust and what that imports."""

import importlib.metadata
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from ansible_collections.scalebench.kube.plugins.module_utils._local.image_build import pack

NAME = f"docker.io/locustio/locust:{importlib.metadata.version('locust')}"
_LOADED = (
    "import sys, locust.runners; print(*(getattr(m, '__file__', None) for m in [*sys.modules.values()]), sep='\\n')"
)
_LEFT_OUT = shutil.ignore_patterns(
    *("site-packages", "test", "tests", "config-3*", "idlelib", "ensurepip", "lib2to3", "webui", "_tkinter*"),
    *("__pycache__", "*.c", "*.html"),
)


def build(folder):
    root, site, library = folder / "root", *(Path(sysconfig.get_path(name)) for name in ("purelib", "stdlib"))
    python = Path(sys.executable).resolve()
    loaded = [Path(line) for line in subprocess.check_output([sys.executable, "-c", _LOADED], text=True).splitlines()]
    packages = {path.relative_to(site).parts[0] for path in loaded if path.is_relative_to(site)} | {"pyzmq.libs"}

    def inside(path):
        target = root / "site" / path.relative_to(site) if path.is_relative_to(site) else root / path.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    binaries = [python, *library.glob("lib-dynload/*.so"), *(path for path in loaded if path.suffix == ".so")]
    linked = re.findall(r"^\t(?:\S+ => )?(/.*) \(0x", subprocess.check_output(["ldd", *binaries], text=True), re.M)
    for path in {python, library, *(site / name for name in packages), *(Path(os.path.normpath(p)) for p in linked)}:
        if path.is_dir():
            shutil.copytree(path, inside(path), ignore=_LEFT_OUT, dirs_exist_ok=True)
        else:
            shutil.copy(path, inside(path))
    for path in (path for path in loaded if path.suffix == ".py"):
        if (compiled := Path(importlib.util.cache_from_source(path))).exists():
            data = compiled.read_bytes()  # Marked as valid whatever the source's time, which packing resets.
            inside(compiled).write_bytes(data[:4] + b"\1\0\0\0" + data[8:])
    inside(Path("/opt/bin/python3")).symlink_to(python)
    folders = ":".join(sorted({str(Path(path).parent) for path in linked}))
    env = ["PATH=/opt/bin", "PYTHONPATH=/site", f"LD_LIBRARY_PATH={folders}"]
    pack(root, NAME, {"Entrypoint": ["locust"], "Env": env}, folder / "locust.tar")
    return folder / "locust.tar"
