"""Runs on a host, read from standard input. It starts a worker in a folder that lasts as long as the worker does."""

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

START = "import sys; sys.path.append(sys.argv.pop()); from module_utils._bench.load.engine.worker import main; main()"


def _tell(kind: str, text: str) -> None:
    print(json.dumps({"type": kind, "reason": text}), flush=True)


def _has_locust(version: str) -> bool:
    try:
        return importlib.metadata.version("locust") == version
    except importlib.metadata.PackageNotFoundError:
        return False


def main(order: dict[str, str]) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, frame: sys.exit(1))
    with tempfile.TemporaryDirectory(prefix="scalebench-") as folder:
        env = {**os.environ, "TMPDIR": folder}
        if not _has_locust(order["locust"]):
            _tell("preparing", f"it installs Locust {order['locust']} for this run")
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--disable-pip-version-check"]
            pip += ["--target", f"{folder}/libraries", f"locust=={order['locust']}"]
            done = subprocess.run(pip, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            if done.returncode:
                advice = "Install that version there, or give the host pip and a way to PyPI"
                said = done.stderr.strip()[-300:]
                _tell("refused", f"{sys.executable} lacks Locust {order['locust']}. {advice}. pip said: {said}")
                return 1
            env["PYTHONPATH"] = os.pathsep.join(filter(None, (f"{folder}/libraries", env.get("PYTHONPATH"))))
        (code := Path(folder, "code.zip")).write_bytes(base64.b64decode(order["code"]))
        return subprocess.call([sys.executable, "-B", "-P", "-c", START, str(code)], env=env, cwd=folder)
