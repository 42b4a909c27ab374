"""The benchmark's verdict, from the earlier steps' results.

It goes into the run's folder, and into the results folder itself: a script finds it there without knowing the run's id,
and also if the run failed before it had one.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..._errors import HostError, InputError, ScalebenchError
from ..compare.gate import why_not_judged
from ..output import answer_words, files, markdown, summary_md
from ..output.verdict import Outcome, Verdict, write_verdict
from ..plan.playbook import Result
from ..plan.results import ResultSettings
from ..plan.settings import DECLARED, PREFIX
from .cloud import noted_operations, operations_notice
from .context import Context
from .tuning import stored_answer

_UNFINISHED = "The benchmark has not ended. It is still running, or was killed."


def note_start(context: Context, results: ResultSettings) -> None:
    """Replace an earlier benchmark's verdict, which a script would take for that of a run that was killed."""
    for folder in _folders(results):
        write_verdict(Verdict("error", [_UNFINISHED], results.run_id), [], folder, context.task)


def _folders(results: ResultSettings) -> list[Path]:
    own = _run_dir(results)
    return [Path(own), Path(results.results_dir)] if own else [Path(results.results_dir)]


def _run_dir(results: ResultSettings) -> str | None:
    """None until a record is begun. A run that fails before that leaves its id free."""
    return results.run_dir if results.run_dir and Path(results.run_dir).is_dir() else None


def refuse(context: Context) -> Result:
    """The verdict of a benchmark whose checks failed. Nothing was started."""
    found = Verdict("error", _failure_messages(context))
    if not context.task.check_mode:
        try:
            name = f"{PREFIX}results_dir"
            results_dir = DECLARED["results_dir"].read(context.playbook.variable(name), name)
            write_verdict(found, [], Path(results_dir), context.task)
        except (InputError, HostError):  # That may be the very failure.
            context.task.say(f"{files.VERDICT} cannot be written to {name}.")
    return {"artifacts": as_artifacts(found) | {"scalebench_passed": False}, "text": found.text}


def verdict(context: Context) -> Result:
    for run_id, operations in noted_operations(context).items():
        context.task.say(operations_notice(run_id, operations))
    if answer := stored_answer(context):
        page = Path(context.settings.results.run_dir or "", files.TUNE_PAGE)
        lines = [f"{answer_words.headline(answer)}.", *answer_words.sentences(answer), f"The answer: {page}"]
        context.task.say("\n".join(["", *lines, ""]))
    found = judge(context)
    try:
        store(found, context)
    except HostError as error:
        raise ScalebenchError(Verdict("error", [*found.reasons, str(error)]).text) from error
    if found.verdict != "passed":
        raise ScalebenchError(found.text)
    context.task.say(found.text)
    return {}


def store(found: Verdict, context: Context) -> None:
    details = _details(context)
    for folder in _folders(context.settings.results):
        write_verdict(found, details, folder, context.task)


def as_artifacts(found: Verdict) -> dict[str, Any]:
    return {"scalebench_verdict": found.verdict, "scalebench_verdict_text": found.brief}


def judge(context: Context) -> Verdict:
    """The first problem decides, so what the runs showed goes before a failed cleanup or upload."""
    results = context.settings.results
    found = problems(context) + [("error", message) for message in _messages(context.result_of("upload"))]
    reasons = list(dict.fromkeys(message for _, message in found))
    return Verdict(found[0][0] if found else "passed", reasons, results.run_id, _run_dir(results))


def problems(context: Context) -> list[tuple[Outcome, str]]:
    """Why the benchmark has not passed. A run that failed is invalid for that reason, which is said once."""
    failure = context.result_of("failure")
    of_failure: Outcome = "invalid" if failure.get("guard_tripped") else "error"
    found = [(of_failure, message) for message in _failure_messages(context)]
    summaries = context.result_of("report").get("summaries", ())
    invalid = [each for each in summaries if not each["valid"]]
    if invalid and not found:
        which = f"The run {invalid[0]['run_id']}" if len(summaries) > 1 else "The run"
        found.append(("invalid", f"{which} is invalid. {' '.join(invalid[0]['invalid_reasons'])}"))
    needed = 1 if context.plan.is_tuning else len(context.plan.runs)
    if not found and not context.result_of("report").get("failed") and len(summaries) < needed:
        # Ansible leaves no result of some of its own errors, such as one in a task file.
        found.append(("error", f"Only {len(summaries)} of {len(context.plan.runs)} runs have a record. See above."))
    for summary in summaries if context.settings.series.thresholds and not found else ():
        if why := why_not_judged(summary):
            found.append(
                ("invalid", f"The run {summary['run_id']} was disturbed, so thresholds cannot judge it. {why}")
            )
    if "missed" in context.result_of("comparison"):
        found.append(("regressed", context.result_of("comparison")["missed"]))
    for step in ("cleanup", "report", "comparison"):
        found += (("error", message) for message in _messages(context.result_of(step)))
    return found


def _failure_messages(context: Context) -> list[str]:
    """Whatever a rescue has caught is a failure, also if Ansible's result of it lacks `failed`."""
    failure = context.result_of("failure")
    return _messages(failure | {"failed": True}) if failure else []


def _messages(result: Result) -> list[str]:
    """Of a task that failed, or of its loop's items that did."""
    if not result.get("failed"):
        return []
    of_items = [message for item in result.get("results", ()) for message in _messages(item)]
    return of_items or [str(result.get("msg", "A task failed."))]


def _details(context: Context) -> list[str]:
    """Any answer of hpa_tune.yml, the comparison, and the run's own figures if there is only one."""
    blocks = []
    if answer := stored_answer(context):
        blocks += [markdown.heading(3, answer_words.headline(answer)), markdown.bullets(answer_words.sentences(answer))]
    if context.result_of("comparison").get("comparison"):
        # From its file: the result of a comparison that failed has no figures.
        stored = Path(context.settings.results.run_dir or "", files.COMPARISON)
        blocks += summary_md.of_comparison(json.loads(stored.read_bytes()))
    summaries = context.result_of("report").get("summaries", ())
    if len(summaries) == 1:
        blocks += summary_md.of_run(summaries[0])
    return blocks
