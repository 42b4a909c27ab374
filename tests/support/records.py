"""Small records whose answers can be worked out on paper. The load starts at T."""

import json

T = 1000.0


def line(kind, at, /, **fields):
    return {"type": kind, "at": T + at, **fields}


def target(at, desired, replicas=None, ready=None):
    replicas = desired if replicas is None else replicas
    ready = replicas if ready is None else ready
    return line("target", at, uid="t", name="fib", desired=desired, replicas=replicas, ready=ready)


def pod(at, name, ready=False, **more):
    fields = {"uid": name, "phase": "Running" if ready else "Pending", "ready": ready, "terminating": False}
    return line("pod", at, name=name, **fields | more)


def node(at, name, ready="True"):
    return line("node", at, uid=name, name=name, ready=ready, machine_type="e2", zone="z1", pool="main")


def gap(source, start, end):
    return [line("lost", start, source=source, reason="Cut."), line("synced", end, source=source)]


def second(index, **fields):
    base = {"sent": 10, "unsent": 0, "late": 0, "stalled_s": 0, "ok": 10, "failed": {}, "latency": {"5": 10}}
    locust = {"User_Count": 0, "Total_Request_Count": 10 * (index + 1)}
    return line("load", index + 1, second=index, **base | {"first_answers": {}, "locust": locust} | fields)


def run(*more, seconds=100, special=None, metadata=None):
    """Load of 1/s, from second 10 of 20/s, from second 60 of 1/s. One pod, and no change but those in `more`."""
    special = special or {}
    lines = [
        line("run", -5, format=1, run_id="r1", owner="ci", metadata=metadata or {}, settings={"profile": "quick"}),
        line("subject", -5, namespace="fib", kind="Deployment", name="fib", kubernetes_version="v1.34.3"),
        target(-4, 1),
        pod(-4, "old", ready=True),
        node(-4, "n1"),
        *(line("synced", -4, source=source) for source in ("target", "hpa", "pod", "node")),
        line("load_start", 0, url="http://fib/"),
        line("stage", 0, number=1, rate=1),
        line("stage", 10, number=2, rate=20),
        line("stage", 60, number=3, rate=1),
        *(second(index, **special.get(index, {})) for index in range(seconds)),
        line("load_end", seconds),
        line("end", seconds + 1, error=None),
        *more,
    ]
    return sorted(lines, key=lambda each: each["at"])


def store(directory, lines):
    (directory / "record.ndjson").write_text("".join(json.dumps(each) + "\n" for each in lines))
    return directory
