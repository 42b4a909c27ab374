"""A traffic file, from hpa_measure's option to the requests that arrive."""

import json

from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.record import Record
from ansible_collections.scalebench.kube.plugins.modules import hpa_measure, hpa_report, manifest

from tests.support.modules import call
from tests.support.played import played, workload

FILE = '"Time","web"\n2026-03-14 18:00:00,10.5 req/s\n2026-03-14 18:01:00,29.5 req/s\n'


def test_a_replay_is_sent_recorded_and_known_again(plane, client, namespace, tmp_path):
    (file := tmp_path / "day.csv").write_text(FILE)
    cluster = {"kubeconfig": str(plane.kubeconfig), "namespace": namespace}
    run_dir = tmp_path / "run"

    def measure():
        options = {"hpa": "fib", "service": "fib", "deployed": True, "load_workers": 2, "run_dir": str(run_dir)}
        traffic = {"file": str(file), "speed": 60, "arrivals": "poisson"}
        return call(hpa_measure.MODULE, **cluster, **options, traffic=traffic)

    with played(client, namespace) as server:
        call(manifest.MODULE, definition=workload(server.server_port), **cluster)
        result = measure()
    assert "failed" not in result, result["msg"]
    assert "sends 40 requests" in result["traffic_read_as"]
    assert Record.read(run_dir).stages[0]["curve"] == [[0, 10.5], [1, 29.5]]

    call(hpa_report.MODULE, run_dir=str(run_dir))
    requests = json.loads((run_dir / "summary.json").read_text())["requests"]
    assert requests["sent"] + requests["unsent"] == 40
    assert "day.csv has 2 points" in (run_dir / "report.html").read_text()

    assert not measure()["changed"]
    file.write_text(FILE.replace("10.5", "11.5"))
    assert "holds the record of another run" in measure()["msg"]
