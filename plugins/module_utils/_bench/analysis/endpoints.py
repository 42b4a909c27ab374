"""The figures of each endpoint: of each entry of `requests`, or each name in a locustfile."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import urlsplit

from ..model import figures
from ..model.endpoints import default_name
from ..model.latency import PERCENTILES, Histogram, is_lower_bound, merged, percentile
from ..model.lines import EndpointSecond, LoadLine
from ..model.reasons import Code, Explained, Reason
from ..model.record import Record
from .missing import Reasons
from .requests import failed_in

_NO_ANSWERS = Reason(Code.NO_ANSWERS, "none of its requests was answered")
_NOT_STREAMED = Reason(Code.NOT_APPLICABLE, "none of its answers was streamed")
_ONE_CHUNK = Reason(Code.NOT_APPLICABLE, "each of its answers arrived in one piece")

# By the names of PERCENTILES.
Percentiles = dict[str, float | None]


class EndpointSummary(Explained):
    sent: int
    ok: int
    failed: int
    error_rate: float | None
    latency_ms: Percentiles
    streamed: bool
    first_chunk_ms: Percentiles
    between_chunks_ms: Percentiles
    lower_bounds: list[str]  # The keys of the figures whose true value may be higher, since requests timed out.


def summarise_endpoints(record: Record) -> dict[str, EndpointSummary]:
    """By name, the busiest first. A run's one plain GET is an endpoint only if its answers were streamed."""
    seconds: dict[str, list[EndpointSecond]] = defaultdict(list)
    for line in record.load:
        for name, second in line.get("endpoints", {}).items():
            seconds[name].append(second)
    if not seconds and record.load_start and any("first_chunk" in line for line in record.load):
        name = default_name("GET", urlsplit(record.load_start["url"]).path or "/")
        seconds[name] = [_as_one_endpoint(line) for line in record.load]
    summaries = {name: _summarise(each) for name, each in seconds.items()}
    return dict(sorted(summaries.items(), key=lambda item: (-item[1]["sent"], item[0])))


def _as_one_endpoint(line: LoadLine) -> EndpointSecond:
    second = EndpointSecond(sent=line["sent"], ok=line["ok"], failed=failed_in(line), latency=line["latency"])
    for key in ("timed_out", "first_chunk", "between_chunks"):
        if key in line:
            second[key] = line[key]
    return second


def _summarise(seconds: Sequence[EndpointSecond]) -> EndpointSummary:
    reasons = Reasons()

    def percentiles(key: str, histogram: Histogram, if_empty: Reason) -> Percentiles:
        if not histogram:
            reasons.add(key, if_empty)
        return {name: percentile(histogram, percent) for name, percent in PERCENTILES.items()}

    ok = sum(second["ok"] for second in seconds)
    failed = sum(second["failed"] for second in seconds)
    if not ok + failed:
        reasons.add("error_rate", _NO_ANSWERS)
    streamed = any("first_chunk" in second for second in seconds)
    latency = merged(second["latency"] for second in seconds)
    first_chunk = merged(second.get("first_chunk", second["latency"]) for second in seconds if streamed)
    between_chunks = merged(second.get("between_chunks", {}) for second in seconds if streamed)
    times = {
        "latency_ms": percentiles("latency_ms", latency, _NO_ANSWERS),
        "first_chunk_ms": percentiles("first_chunk_ms", first_chunk, _NOT_STREAMED),
        "between_chunks_ms": percentiles(
            "between_chunks_ms", between_chunks, _ONE_CHUNK if streamed else _NOT_STREAMED
        ),
    }
    timed_out = merged(second.get("timed_out", {}) for second in seconds)
    return {
        "sent": sum(second["sent"] for second in seconds),
        "ok": ok,
        "failed": failed,
        "error_rate": failed / (ok + failed) if ok + failed else None,
        "latency_ms": times["latency_ms"],
        "streamed": streamed,
        "first_chunk_ms": times["first_chunk_ms"],
        "between_chunks_ms": times["between_chunks_ms"],
        "lower_bounds": list(_lower_bounds(times, timed_out, first_chunk)),
        **reasons.explained(),
    }


def _lower_bounds(times: Mapping[str, Percentiles], timed_out: Histogram, first_chunk: Histogram) -> Iterator[str]:
    # A request that timed out before any chunk has its timeout as its first chunk too.
    without_a_chunk = {key: count for key, count in timed_out.items() if key in first_chunk}
    cut_short = {"latency_ms": timed_out, "first_chunk_ms": without_a_chunk}
    for figure in figures.of(figures.ENDPOINT):
        group, name = figure.path[0], figure.path[-1]
        if group in cut_short and is_lower_bound(times[group][name], cut_short[group]):
            yield figure.key
    if timed_out and times["between_chunks_ms"]["max"] is not None:  # The pause in which a stream timed out is unknown.
        yield "between_chunks_max_ms"


def figures_of(endpoint: EndpointSummary) -> list[figures.Figure]:
    """Those that it is expected to have."""
    return [figure for figure in figures.of(figures.ENDPOINT) if endpoint["streamed"] or not figure.streamed]
