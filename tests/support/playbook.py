"""Runs ansible-playbook from the checkout, as a user does."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Inventory lines that turn `become` on for every host, in a way that fails any module that runs under it.
FAILING_BECOME = "[all:vars]\nansible_become=true\nansible_become_user=nobody\nansible_become_exe=/bin/false\n"


def start(playbook, *args, cwd, variables=None, env=None):
    command = [Path(sys.executable).with_name("ansible-playbook"), playbook, *args]
    if variables:
        command += ["-e", json.dumps(variables, default=str)]
    return subprocess.Popen(
        command,
        cwd=cwd,
        env={**os.environ, "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"), "ANSIBLE_NOCOLOR": "1", **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def run(playbook, *args, timeout=300, **options):
    """The exit code and the output."""
    with start(playbook, *args, **options) as process:
        try:
            output = process.communicate(timeout=timeout)[0]
        finally:
            process.kill()
    return process.returncode, output


def run_tasks(text, *args, cwd, **options):
    """`text` is the body of a play on localhost."""
    playbook = cwd / "play.yml"
    head = "- hosts: localhost\n  gather_facts: false\n"
    playbook.write_text(head + "".join(f"  {line}\n" for line in text.splitlines()))
    return run(playbook, *args, cwd=cwd, **options)
