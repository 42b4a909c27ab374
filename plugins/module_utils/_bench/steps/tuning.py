"""The step of hpa_tune.yml that follows each run: fit and search if that is due, and choose the next run."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

from ..analysis.summary import summarise
from ..analysis.timeline import Timeline
from ..model.record import Record
from ..output import answer_words, files
from ..output.tune_files import write_answer
from ..plan.playbook import ModuleFailedError, Result
from ..tune import trials
from ..tune.answer import Answer, Subject, answer_of, progress_of
from ..tune.trials import Planned, Progress
from .context import Context


def choose_next_run(context: Context) -> Result:
    """Returns the runs so far and any next one as `planned`. The files are written anew, so a kill loses nothing."""
    earlier = context.result_of("choice")
    planned: list[Planned] = list(earlier.get("planned", [{"purpose": "current", "change": {}}]))
    if context.run_index >= len(planned):  # The answer needed fewer runs than the plan has room for.
        return {**earlier, "secret": True}

    stored, clock = stored_answer(context), context.task.clock
    first_began: float = context.result_of("deploy")["first_began"]
    progress = progress_of(stored) if stored else Progress()
    summary = summarise(Timeline(Record.read(Path(context.run.run_dir or ""))))
    began: float = earlier.get("at") or first_began
    progress.trials.append(trials.trial_of(planned[-1], summary, clock.now() - began))
    runs_left = len(context.plan.runs) - len(planned)
    if trials.needs_search(progress, runs_left):
        _search(context, progress)

    subject = _subject(context)
    may_overload = not context.settings.workload.deployed
    if runs_left and (coming := trials.next_run(progress, may_change=subject["may_change"], may_overload=may_overload)):
        context.task.say(answer_words.coming(coming, progress))
        planned.append(coming)
    answer = answer_of(progress, subject, clock.now() - first_began)
    write_answer(answer, _directory(context), context.task)
    context.plan.with_changes([each["change"] for each in planned])  # If that fails, it must not be in the cleanup.
    run_dir = context.settings.results.run_dir
    return {"secret": True, "run_dir": run_dir, "at": clock.now(), "planned": planned, "answer": _brief(answer)}


def stored_answer(context: Context) -> Answer | None:
    path = _directory(context) / files.TUNE
    return json.loads(path.read_bytes()) if context.plan.is_tuning and path.is_file() else None


def _directory(context: Context) -> Path:
    return Path(context.settings.results.run_dir or "")


def _search(context: Context, progress: Progress) -> None:
    """A service that the model does not fit is an answer too."""
    runs = [run.run_dir for run in context.plan.runs[: len(progress.trials)]]
    options = {"runs": runs, **asdict(context.plan.judged_by), **(context.settings.series.tune or {})}
    try:
        progress.tuning, progress.no_fit = context.playbook.call("hpa_tune", options)["tuning"], None
    except ModuleFailedError as failure:
        if failure.result.get("fits") is not False:
            raise
        helpful = failure.result.get("helpful_run") or {}
        # No run gets more load than the user has asked for.
        change = None if helpful.get("load_factor") else helpful.get("change")
        progress.no_fit = {"reason": str(failure), "helpful_change": change}
        return
    for trial in progress.trials:
        trial["fitted"] = True


def _subject(context: Context) -> Subject:
    names, workload = context.result_of("checks")["workloads"][0], context.settings.workload
    may_change = not workload.deployed or bool(workload.allow_hpa_changes)
    return {"namespace": names["namespace"], "hpa": names["hpa"], "may_change": may_change}


def _brief(answer: Answer) -> Result:
    """For the play's facts and AWX's artifacts, which the candidates would make too large."""
    tuning = answer["tuning"]
    recommendation = tuning["recommendation"] if tuning else None
    return {
        "outcome": answer["outcome"],
        "headline": answer_words.headline(answer),
        "change": recommendation["change"] if recommendation else None,
        "patch": tuning["patch"] if tuning else None,
        "predicted_saving": tuning["saving"] if tuning else None,
        "measured_saving": answer["measured_saving"],
    }
