"""Results of a search, and real runs, with round numbers."""

from ansible_collections.scalebench.kube.plugins.module_utils._bench.tune.answer import answer_of
from ansible_collections.scalebench.kube.plugins.module_utils._bench.tune.trials import Progress

CHANGE = {"target_cpu": 85, "behavior": {"scaleDown": {"stabilizationWindowSeconds": 15}}}
PATCH = {"spec": {"behavior": CHANGE["behavior"]}}


def figures(money, outside=0):
    costs = {"money_per_month": money, "core_hours_per_month": money * 25, "pod_seconds": money / 2}
    return costs | {"outside_objective_s": outside, "peak_replicas": money // 100}


def candidate(change, cost, outside=0):
    return {"change": change, "cost": cost, "outside_objective_s": outside, "meets_objective": True, "on_front": True}


def choice(change, cost):
    prediction = {key: {"median": v, "low": v * 0.9, "high": v * 1.1} for key, v in figures(cost).items()}
    differences = ["CPU target: 50% to 85%", "Scale-down window: 300 s to 15 s"] if change else []
    return candidate(change, cost) | {"differences": differences, "prediction": prediction, "chance": 0.97}


def tuning(change=CHANGE, capacity=50):
    """With None for `change`, nothing meets the objective."""
    return {
        "recommendation": None if change is None else choice(change, 700 if change else 1000),
        "current": choice({}, 1000),
        "saving": 0.3 if change else None,
        "patch": PATCH if change else None,
        "candidates": [candidate({"target_cpu": 90}, 500, 40), candidate({"target_cpu": 88}, 600, 9)],
        "advice": ["Keep 6 pods at rest."] if change is None else [],
        "cost_figure": "money_per_month",
        "currency": "EUR",
        "objective": "p95 within 500 ms and errors within 1%",
        "allowed_outside_s": 0,
        "margin": 0.1,
        "assumptions": ["A month has 730 hours."],
        "fit": {"parameters": {"capacity": capacity}, "description": [], "replays": [], "notes": []},
    }


def trial(change, money, outside=0, **more):
    planned = {"purpose": "recommended" if change else "current", "change": change}
    facts = {"run_id": f"t-{money}", "problem": None, "fitted": False, "seconds": 100, "lower_bounds": []}
    return planned | facts | {"figures": figures(money, outside)} | more


def answer(trials, found, *, may_change=True, no_fit=None):
    subject = {"namespace": "shop", "hpa": "web", "may_change": may_change}
    return answer_of(Progress(trials, found, no_fit), subject, 420)


PROVEN = [trial({}, 990), trial(CHANGE, 640), trial({}, 1010), trial(CHANGE, 660)]
