"""A playbook or a measurement that a test can disturb, and what must hold afterwards."""

import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.module_utils._kube.resources import NAMESPACES, NODES, Selection
from ansible_collections.scalebench.kube.plugins.modules import hpa_report

from tests.support.disruption import eventually
from tests.support.modules import call
from tests.support.playbook import ROOT, run, start
from tests.support.played import played


class Bench:
    """Settings, and a working directory of its own."""

    def __init__(self, parent, **settings):
        self.name = f"f-{secrets.token_hex(4)}"
        self.folder = parent / self.name
        self.folder.mkdir()
        self.settings = {"run_id": self.name, "namespace": self.name, "stages": [{"duration": 3, "rate": 5}]} | settings
        self.output = ""

    @property
    def run_dir(self):
        return self.folder / self.settings.get("results_dir", "results") / self.settings["run_id"]

    def _options(self):
        text = yaml.safe_dump({f"hpa_bench_{name}": value for name, value in self.settings.items()})
        (self.folder / "settings.yml").write_text(text)
        return "-e", "@settings.yml"

    @contextmanager
    def playing(self, *args, playbook="hpa_bench.yml", env=None):
        """Waits for the playbook's end when the block ends. Its `output` grows meanwhile."""

        def read():
            for line in self.process.stdout:
                self.output += line

        with start(ROOT / playbook, *self._options(), *args, cwd=self.folder, env=env) as self.process:
            (reader := threading.Thread(target=read, daemon=True)).start()
            try:
                yield
                self.process.wait(240)
            finally:
                self.process.kill()
                reader.join(30)

    def play(self, *args, **options):
        with self.playing(*args, **options):
            pass
        return self.process.returncode

    def until(self, holds):
        """`holds` is a function, or text for the output."""
        probe = holds if callable(holds) else lambda: holds in self.output
        eventually(lambda: probe() or self.process.poll() is not None, 180)
        assert probe(), self.output

    def teardown(self):
        code, output = run(ROOT / "teardown.yml", *self._options(), cwd=self.folder)
        assert code == 0, output

    def processes(self):
        """Those that work in its folder, which an orphan still does."""
        found = []
        for path in Path("/proc").glob("[0-9]*/cwd"):
            with suppress(OSError):
                found += [path.parent.name] * (path.readlink() == self.folder)
        return found

    def assert_nothing_is_left(self, client):
        eventually(lambda: not self.processes(), 30)
        assert not exists(client, self.settings["namespace"])
        assert client.list(Selection(NODES, labels=f"scalebench.io/cordoned-for={self.name}"))[0] == []


@contextmanager
def bare(plane, client, parent, **settings):
    """A benchmark of the built-in workload on the bare control plane."""
    bench = Bench(parent, **{"provider": "existing", "kubeconfig": str(plane.kubeconfig)} | settings)
    with played(client, bench.name) as bench.server:
        bench.settings["url"] = bench.server.url
        yield bench


def exists(client, namespace):
    return client.get(NAMESPACES.path(name=namespace), client.task.deadline(60)) is not None


def seconds_of_load(run_dir):
    path = run_dir / "record.ndjson"
    return len(Record.read(run_dir)["load"]) if path.exists() and path.stat().st_size else 0


def summary_of(run_dir):
    """The record opens. `faults` are its reasons to be invalid, other than a busy test machine."""
    result = call(hpa_report.MODULE, run_dir=str(run_dir))
    assert "failed" not in result, result
    summary = result["summary"]
    return summary | {"faults": " ".join(each for each in summary["invalid_reasons"] if "was too busy" not in each)}


def side_by_side(work, cases):
    with ThreadPoolExecutor(len(cases)) as pool:
        return list(pool.map(work, cases))
