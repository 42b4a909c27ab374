"""Tells what a series' values are. A count that is taken for a rate would be wrong by the length of the interval."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise

from ...model import words
from ...model.traffic import Traffic
from .trace import Series, listed

WORDING = {
    "per_second": "requests a second",
    "per_minute": "requests a minute",
    "per_hour": "requests an hour",
    "count": "the requests in each interval",
    "counter": "a running total",
}
_THINGS = r"(req\w*|ops?|operations|hits|calls|queries|events|msgs?|messages|transactions|c|r|count)"
# What stands before the unit of time. A name that only begins with a slash is a route, such as /m/home.
_PER = rf"(([(\[]|\b{_THINGS}\)?) ?(/|per|(?<= )an? ) ?|^per |^/(?=(s|sec|min)$))"
_RATES = {
    "per_minute": re.compile(rf"{_PER}(m|min|minute)\b|\b(rpm|qpm|opm|cpm|reqpm)\b"),
    "per_hour": re.compile(rf"{_PER}(h|hr|hour)\b|\brph\b"),
    "per_second": re.compile(rf"{_PER}(s|sec|second)\b|\b(rps|qps|tps|cps|reqps)\b"),
}
_RATE_QUERY = re.compile(r"\bi?rate\(|\bas rate\(|:i?rate\d|^(request )?rate$")
# A query that does arithmetic, or takes another statistic than the sum, no longer has its function's unit.
_CHANGED = re.compile(r"[)\]] ?[*/] ?\S|\d ?\*|\b(increase|delta|histogram quantile|average|maximum|minimum)\b")
_COUNT = re.compile(r"^(count|request count)$|\brequestcount\b|\bas count\(")
_COUNTER = re.compile(r"[\w:]+_(total|count)(\{.*\})?")
_PLAIN_SYMBOL = re.compile(rf"{_THINGS}?")
_MIN_RISING = 10


def _plain(text: str) -> str:
    return re.sub(r"[\s_-]+", " ", text.lower()).strip()


def rate_named(text: str) -> str | None:
    """The rate that these words spell out, as in `req/s` or `Requests per minute`."""
    return next((unit for unit, pattern in _RATES.items() if pattern.search(_plain(text))), None)


def named(name: str) -> str | None:
    """The unit that a column's name or a query implies."""
    plain = _plain(name)
    if _CHANGED.search(plain):
        return None
    if _RATE_QUERY.search(plain):
        return "per_second"
    return rate_named(name) or ("count" if _COUNT.search(plain) else None)


def unit_of(chosen: Sequence[Series], interval: float, traffic: Traffic) -> str:
    """The one unit of the series. It raises a question where the file does not say."""
    for series in chosen:
        if not rate_named(series.symbol) and not _PLAIN_SYMBOL.fullmatch(series.symbol.lower()):
            raise traffic.error(
                f"has {series.name!r} in {series.symbol}, which is no unit of requests. "
                f"Name the series to play in {traffic.option}.series."
            )
    in_cells = {rate_named(series.symbol) for series in chosen} - {None}
    if traffic.unit and in_cells - {traffic.unit}:
        symbol = next(each.symbol for each in chosen if rate_named(each.symbol) not in (None, traffic.unit))
        raise traffic.error(f"has values in {symbol}, and {traffic.option}.unit is {traffic.unit}.")
    if traffic.unit:
        return traffic.unit
    stated = {_stated(series, interval) for series in chosen}
    if len(stated) > 1:
        raise traffic.error(
            f"has series that may not be in the same unit: {listed([each.name for each in chosen])}. "
            f"Name one in {traffic.option}.series, or set {traffic.option}.unit to sum them all."
        )
    return stated.pop() or _ask(chosen, interval, traffic)


def _stated(series: Series, interval: float) -> str | None:
    if unit := rate_named(series.symbol):
        return unit
    if _CHANGED.search(_plain(series.name)) or _CHANGED.search(_plain(series.description)):
        return None
    unit = next(filter(None, map(named, (series.name, *series.labels))), None) or rate_named(series.description)
    if _keeps_rising(series) and unit in (None, "count"):
        return "counter" if _COUNTER.fullmatch(series.name) and not unit else None
    if not unit and interval == 1 and series.name.lower() in ("value", "requests"):
        return "per_second"  # A count would be the same.
    return unit or ("counter" if _COUNTER.fullmatch(series.name) and _seldom_falls(series) else None)


def _seldom_falls(series: Series) -> bool:
    """As a counter, which falls only when its process restarts."""
    values = [value for _, value in sorted(series.points)]
    falls = [(before, after) for before, after in pairwise(values) if after < before]
    return len(falls) <= max(len(values) // 20, 1) and all(after < before / 2 for before, after in falls)


def _keeps_rising(series: Series) -> bool:
    return (
        len(series.points) >= _MIN_RISING and len({value for _, value in series.points}) > 2 and _seldom_falls(series)
    )


def _ask(chosen: Sequence[Series], interval: float, traffic: Traffic) -> str:
    highest = max(value for series in chosen for _, value in series.points)
    raise traffic.error(
        f"does not say whether its values are rates or counts. Its highest, {words.number(highest)}, may be that many "
        f"requests a second, or that many in {words.number(interval)} s, which is "
        f"{words.number(highest / interval)} a second. Set {traffic.option}.unit to per_second (as from Prometheus's "
        "rate()), per_minute, count (the requests in each interval), counter (a running total), or request (each row "
        "is one request)."
    )
