"""Runs the templates of awx/import.yml through ansible-runner, with the files and variables that AWX gives a job."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from tests.support.playbook import ROOT

IMPORT = yaml.safe_load((ROOT / "awx/import.yml").read_text())
TEMPLATES = {each["name"].removeprefix("scalebench "): each for each in IMPORT["job_templates"]}
EVENT_LIMIT = 700_000
NOBODY = 65534
_PROJECT = ("awx", "collections", "meta", "playbooks", "plugins", "roles")


def questions(template):
    return template.get("related", {}).get("survey_spec", {}).get("spec", [])


@dataclass
class Job:
    code: int
    output: str
    events: list
    _arrivals: dict
    _limit: int

    @property
    def artifacts(self):
        return next(each for each in self.events if each["event"] == "playbook_on_stats")["event_data"]["artifact_data"]

    def time_of(self, event):
        """When ansible-runner passed the event on."""
        return self._arrivals[event["uuid"]]

    def check_events(self):
        """None is too large, and none was emptied for its size."""
        sizes = {len(json.dumps(each)): each.get("event_data", {}).get("task") for each in self.events}
        assert max(sizes) < self._limit, sizes[max(sizes)]
        assert [each["event_data"]["task"] for each in self.events if each.get("event_data", {}).get("res") == {}] == []


class _Unsafe(yaml.SafeDumper):
    """AWX lets nothing be templated but the template's own variables. Ansible reads such an "" as null."""


_Unsafe.add_representer(str, lambda dumper, text: dumper.represent_scalar("!unsafe", text))


class Pod:
    """A job's folder with a copy of the project. With `user`, jobs run as that user, who has nothing else."""

    def __init__(self, directory, user=None, programs=None):
        self.directory, self.project, self._user, self._jobs = directory, directory / "project", user, 0
        for name in _PROJECT:
            shutil.copytree(ROOT / name, self.project / name, symlinks=True)
        for path in (*ROOT.glob("*.yml"), ROOT / "ansible.cfg"):
            shutil.copy(path, self.project)
        (directory / "env").mkdir()
        (directory / "inventory").mkdir()
        (host,) = IMPORT["inventory"][0]["related"]["hosts"]
        hosts = {
            "all": {"hosts": ["localhost"]},
            "_meta": {"hostvars": {"localhost": yaml.safe_load(host["variables"])}},
        }
        (directory / "inventory/hosts").write_text(f"#! /usr/bin/env python3\nprint({json.dumps(hosts)!r})\n")
        (directory / "inventory/hosts").chmod(0o700)
        self._programs = programs or (self._environment() if user else Path(sys.executable).parent)

    def _environment(self):
        """Our libraries under a Python that the user may run. Ours may lie in root's home."""
        libraries, version = sysconfig.get_path("purelib"), f"python{sysconfig.get_python_version()}"
        for python in filter(None, (sys.executable, shutil.which(version, path=os.defpath))):
            probe = ["sh", "-c", '"$0" -c "" && test -r "$1"', python, libraries]
            if subprocess.run(probe, capture_output=True, cwd="/", **self._identity).returncode == 0:
                break
        else:
            pytest.skip(f"A user other than root can run no {version}, or cannot read {libraries}.")
        venv = self.directory / "venv"
        subprocess.run([python, "-m", "venv", "--without-pip", venv], check=True)
        (venv / f"lib/{version}/site-packages/ours.pth").write_text(libraries)
        for script in Path(sys.executable).parent.glob("ansible*"):
            body = script.read_text().partition("\n")[2]
            (venv / "bin" / script.name).write_text(f"#!{venv}/bin/python\n{body}")
            (venv / "bin" / script.name).chmod(0o755)
        return venv / "bin"

    @property
    def _identity(self):
        return {"user": self._user, "group": self._user, "extra_groups": []} if self._user else {}

    def secret(self, name, text):
        """A credential's file."""
        path = self.directory / "env" / name
        path.touch(0o600)
        path.write_text(text)
        return str(path)

    def launch(self, template, answers, *, env=None, workflow=None, limit=EVENT_LIMIT, timeout=300):
        """Every question that `answers` leaves out gets its default as text, or "". In a workflow it gets no ""."""
        self._jobs += 1
        own = yaml.safe_load(template.get("extra_vars", "{}"))
        asked = [each for each in questions(template) if "default" in each or not workflow]
        given = {each["variable"]: str(each.get("default", "")) for each in asked} | answers
        given |= {"awx_job_id": self._jobs, "awx_user_name": "ci"} | (
            {"awx_workflow_job_id": workflow} if workflow else {}
        )
        trusted = {name: value for name, value in own.items() if name not in given}
        (self.directory / "env/extravars").write_text(
            (yaml.dump(trusted) if trusted else "") + yaml.dump(given, Dumper=_Unsafe)
        )
        if self._user:
            subprocess.run(["chown", "-hR", f"{self._user}:{self._user}", self.directory], check=True)
        collections = f"{self.directory}/requirements_collections:./collections:~/.ansible/collections"
        done = subprocess.run(
            [self._programs / "ansible-runner", "run", ".", "-p", template["playbook"], "-i", str(self._jobs)],
            cwd=self.directory,
            env={
                **{name: value for name, value in os.environ.items() if name.startswith(("CLOUDSDK_API_", "GCE_"))},
                "PATH": f"{self._programs}:{os.defpath}",
                "HOME": str(self.directory),
                "ANSIBLE_REMOTE_TMP": f"{self.directory}/.ansible/tmp",  # An image makes HOME the account's home too.
                "LANG": "C.UTF-8",
                "NO_GCE_CHECK": "true",
                "ANSIBLE_COLLECTIONS_PATH": collections,
                "JOB_ID": str(self._jobs),
                "MAX_EVENT_RES": str(limit),
                **(env or {}),
            },
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=timeout,
            **self._identity,
        )
        files = {
            path: json.loads(path.read_text()) for path in self.directory.glob(f"artifacts/{self._jobs}/job_events/*")
        }
        arrivals = {event["uuid"]: path.stat().st_mtime for path, event in files.items()}
        return Job(
            done.returncode, done.stdout, sorted(files.values(), key=lambda each: each["counter"]), arrivals, limit
        )
