"""The recommendation as a merge patch for the HPA, in YAML."""

from __future__ import annotations

import shlex

import yaml

from ..tune.answer import Answer
from . import answer_words, files


def patch_text(answer: Answer) -> str | None:
    """None if there is nothing to change, or if the real runs speak against it."""
    tuning, subject = answer["tuning"], answer["subject"]
    if answer["outcome"] not in ("proven", "unproven") or not (tuning and tuning["recommendation"] and tuning["patch"]):
        return None
    command = ["kubectl", "-n", subject["namespace"], "patch", "hpa", subject["hpa"], "--type=merge"]
    comments = [f"{answer_words.headline(answer)}.", shlex.join([*command, f"--patch-file={files.PATCH}"])]
    if answer["outcome"] == "unproven":
        comments.insert(1, "No real run has proven these settings.")
    if request := tuning["recommendation"]["change"].get("cpu_request"):
        comments.append(f"It goes with a CPU request of {request}, which is a setting of the pods.")
    return "".join(f"# {comment}\n" for comment in comments) + yaml.safe_dump(tuning["patch"], sort_keys=False)
