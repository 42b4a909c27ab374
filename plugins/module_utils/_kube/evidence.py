"""What explains a failure: a pod's log and an object's warnings.

Best effort. Each costs a short request or two, also after a deadline, and gives nothing rather than hide the failure.
"""

from __future__ import annotations

import contextlib

from .client import Client
from .errors import KubeError
from .resources import EVENTS, PODS, Object, dig
from .text import printable

_SECONDS = 3
_LOG_BYTES = 4 << 20
_LINE_LENGTH = 500


def last_exit(status: Object) -> Object:
    """How a container ended, now or before its restart. Empty if it never has."""
    ended: Object = dig(status, "state", "terminated") or dig(status, "lastState", "terminated", default={})
    return ended


def suspect(pod: Object) -> Object:
    """The status of the container whose log tells most: one that failed, else one that runs. Empty if none has run."""
    # Sidecars are init containers that are killed at the end, so these come last, and the latest first.
    statuses: list[Object] = [
        *dig(pod, "status", "containerStatuses", default=()),
        *reversed(dig(pod, "status", "initContainerStatuses", default=())),
    ]
    failed = [each for each in statuses if last_exit(each).get("exitCode")]
    running = [each for each in statuses if dig(each, "state", "running") is not None]
    return next(iter(failed + running + [each for each in statuses if last_exit(each)]), {})


def log_tail(client: Client, pod: Object, lines: int = 20) -> list[str]:
    """The last lines of the pod's `suspect`; of its previous run, if it has crashed and is to run again."""
    if not (status := suspect(pod)):
        return []
    crashed = not dig(status, "state", "terminated") and last_exit(status).get("exitCode")
    path = PODS.path(pod["metadata"]["namespace"], pod["metadata"]["name"]) + "/log"
    previous_first = ("true", "false") if crashed else ("false",)
    for previous in previous_first:
        query = {"container": status["name"], "previous": previous, "tailLines": lines, "limitBytes": _LOG_BYTES}
        with contextlib.suppress(KubeError):
            text = client.send("GET", path, query=query, seconds=_SECONDS).data.decode(errors="replace").rstrip()
            # The kubelet says this with a 200, of a run that it has just cleared away.
            if text and not text.startswith("unable to retrieve container logs"):
                return [_as_shown(line) for line in text.split("\n")]
    return []


def _as_shown(line: str) -> str:
    """A progress bar redraws its line, of which only the last state matters."""
    line = printable(line.rstrip().rpartition("\r")[2])
    return line if len(line) <= _LINE_LENGTH else line[:_LINE_LENGTH] + "..."


def warning_events(client: Client, obj: Object, limit: int = 5) -> list[str]:
    """The object's latest distinct warnings, oldest first, each as `Reason: message`."""
    metadata = obj["metadata"]
    # The kubelet gives its node's name where the UID belongs.
    identity = f"name={metadata['name']}" if obj["kind"] == "Node" else f"uid={metadata['uid']}"
    query = {"fieldSelector": f"type=Warning,involvedObject.kind={obj['kind']},involvedObject.{identity}"}
    try:
        page = client.once("GET", EVENTS.path(metadata.get("namespace", "default")), query=query, seconds=_SECONDS)
    except KubeError:
        return []
    latest_first = sorted(page.get("items") or (), key=_last_seen)[::-1]
    texts = dict.fromkeys(f"{each.get('reason')}: {each.get('message', '').strip()}" for each in latest_first)
    return list(texts)[:limit][::-1]


def _last_seen(event: Object) -> str:
    return str(dig(event, "series", "lastObservedTime") or event.get("lastTimestamp") or event.get("eventTime") or "")
