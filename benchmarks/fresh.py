"""`make bench` in a fresh clone with empty caches."""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIMIT_SECONDS = 360


def run() -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, "clone")
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        env = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "MAKEFLAGS", "ARGS")}
        env["PATH"] = os.pathsep.join(each for each in env["PATH"].split(os.pathsep) if not each.startswith(str(ROOT)))
        env["PIP_NO_CACHE_DIR"] = "1"
        began = time.monotonic()
        command = ["make", "bench", f"ARGS=-e hpa_bench_local_cache_dir={scratch}/cache"]
        with subprocess.Popen(
            command, cwd=clone, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        ) as make:
            for line in make.stdout or ():
                print(f"{time.monotonic() - began:5.0f} s  {line}", end="", flush=True)
        seconds = time.monotonic() - began
    print(f"make bench ended with {make.returncode} after {seconds:.0f} s; the limit is {LIMIT_SECONDS} s.")
    return make.returncode == 0 and seconds <= LIMIT_SECONDS
