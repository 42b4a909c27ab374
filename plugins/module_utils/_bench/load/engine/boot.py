"""Starts a worker on a host, in a folder that lasts as long as the worker does.

The host reads this file from standard input, before it has our other modules or Locust. Standard library only.
"""

from __future__ import annotations

import base64
import importlib.metadata
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

_START = (
    "import sys; sys.path.append(sys.argv.pop()); from module_utils._bench.load.engine.worker_main import main; main()"
)


def _report(state: str, reason: str) -> None:
    print(json.dumps({"type": state, "reason": reason}), flush=True)


def _has_locust(version: str) -> bool:
    try:
        return importlib.metadata.version("locust") == version
    except importlib.metadata.PackageNotFoundError:
        return False


def _install_locust(version: str, target: str, env: dict[str, str]) -> bool:
    _report("preparing", f"it installs Locust {version} for this run")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--disable-pip-version-check"]
    pip += ["--target", target, f"locust=={version}"]
    done = subprocess.run(pip, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        _report(
            "refused",
            f"{sys.executable} lacks Locust {version}. Install that version there, or give the host pip and a way to "
            f"PyPI. pip said: {done.stderr.strip()[-300:]}",
        )
    return done.returncode == 0


def main(bundle: dict[str, str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: sys.exit(1))  # So that the folder is removed.
    with tempfile.TemporaryDirectory(prefix="scalebench-") as folder:
        env = {**os.environ, "TMPDIR": folder}
        if not _has_locust(bundle["locust"]):
            libraries = f"{folder}/libraries"
            if not _install_locust(bundle["locust"], libraries, env):
                return 1
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (libraries, env.get("PYTHONPATH"))))
        code = Path(folder, "code.zip")
        code.write_bytes(base64.b64decode(bundle["code"]))
        return subprocess.call([sys.executable, "-B", "-P", "-c", _START, str(code)], env=env, cwd=folder)
