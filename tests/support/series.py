"""Stored runs with a whole cycle of scaling, whose one varying figure is the time of the decision."""

from tests.support.records import T, line, pod, run, store, target

CPU = {"type": "Resource", "resource": {"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 50}}}


def cycle(decision=10, *more, name="new", slow=(), metadata=None, **settings):
    """The load rises at 10. A pod answers 5 s after the decision, of which None is one that never comes."""
    containers = [{"name": "web", "image": "fib:1", "resources": {"requests": {"cpu": "200m"}}}]
    hpa = {"minReplicas": 1, "maxReplicas": 8, "metrics": [CPU]}
    lines = [line("subject", -4, namespace="fib", kind="Deployment", name="fib", hpa=hpa, containers=containers)]
    special = {second: {"latency": {"900": 10}} for second in slow} | {0: {"first_answers": {"old": T + 0.1}}}
    if decision is not None:
        at = 10 + decision
        reading = {"type": "Resource", "resource": {"name": "cpu", "current": {"averageUtilization": 100}}}
        lines += [
            line("hpa", at - 1, uid="h", metrics=[reading], conditions={}),
            target(at, 2),
            pod(at, name),
            pod(at + 1, name, node="n1"),
            pod(at + 2, name, node="n1", started=True),
            pod(at + 4, name, ready=True, node="n1", started=True),
        ]
        special.setdefault(int(at + 5), {})["first_answers"] = {name: T + at + 5}
    whole = run(*lines, *more, special=special, metadata=metadata)
    whole[0]["settings"] |= settings
    return whole


def keep(directory, lines):
    directory.mkdir(parents=True)
    lines[0]["run_id"] = lines[0]["settings"]["run_id"] = f"{directory.parent.name}-{directory.name}"
    return store(directory, lines)


def series(directory, decisions, **settings):
    for repeat, decision in enumerate(decisions, 1):
        label = "-".join(map(str, (*settings.get("variant", {}).values(), repeat)))
        keep(directory / label, cycle(decision, repeat=repeat, start_delay=repeat * 1.5, **settings))
    return str(directory)
