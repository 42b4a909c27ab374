"""A run's endpoints, for the console and the report."""

from __future__ import annotations

from collections.abc import Mapping

from ..analysis.endpoints import EndpointSummary
from ..model import figures, words
from . import files
from .columns import aligned

_MAX_ENDPOINTS = 12
_COLUMNS = {
    "requests_sent": "Sent",
    "requests_failed": "Failed",
    "latency_p50_ms": "p50",
    "latency_p95_ms": "p95",
    "latency_p99_ms": "p99",
}
_STREAM_COLUMNS = {"first_chunk_p95_ms": "First chunk p95", "between_chunks_p95_ms": "Between chunks p95"}


def endpoint_rows(endpoints: Mapping[str, EndpointSummary], limit: int) -> list[list[str]]:
    """The titles, and a row for each of the busiest endpoints."""
    shown = list(endpoints.items())[:limit]
    columns = _COLUMNS | (_STREAM_COLUMNS if any(endpoint["streamed"] for _, endpoint in shown) else {})
    rows = [[name, *(_cell(key, endpoint) for key in columns)] for name, endpoint in shown]
    return [["Endpoint", *columns.values()], *rows]


def endpoint_table(endpoints: Mapping[str, EndpointSummary]) -> list[str]:
    if not endpoints:
        return []
    rows = endpoint_rows(endpoints, _MAX_ENDPOINTS)
    lines = aligned(rows, right=range(1, len(rows[0])), gap=2)
    if len(endpoints) > _MAX_ENDPOINTS:
        lines.append(f"{len(endpoints) - _MAX_ENDPOINTS} more endpoints are in {files.SUMMARY}.")
    return lines


def _cell(key: str, endpoint: EndpointSummary) -> str:
    figure = figures.find(figures.ENDPOINT, key)
    value = figure.value_in(endpoint)
    if value is None:
        return "-"
    return words.amount(value, figure.unit.symbol, at_least=figure.is_lower_bound_in(endpoint))
