"""The highest rate of a mix of three requests with bodies that one core holds within 1%, beside k6."""

from __future__ import annotations

import csv
import json
import tempfile
from pathlib import Path
from typing import Any

from plugins.module_utils._bench.load.request_files import with_files_read
from plugins.module_utils._bench.model.request import Request
from plugins.module_utils._bench.model.setting import read

from .rate import SECONDS, highest, send_k6, send_ours

ROWS = [{"user": f"user-{n}", "item": str(n % 97), "token": f"{n:040x}"} for n in range(1000)]
NOTE = "Leave it at the door. " * 40
REQUESTS: list[dict[str, Any]] = [
    {"path": "/search", "json": {"q": "socks", "page": 1}, "weight": 6},
    {"method": "PUT", "path": "/carts/${user}", "json": {"item": "${item:json}", "count": 1}, "weight": 3},
    {"path": "/checkout", "json": {"user": "${user}", "note": NOTE}, "headers": {"Authorization": "Bearer ${token}"}},
]
# The same for k6. Its bodies are written as text, which spares it JSON.stringify.
K6_SETUP = f"""
import {{ SharedArray }} from 'k6/data';
const rows = new SharedArray('rows', () => {json.dumps(ROWS)});
const note = {json.dumps(NOTE)};
const plain = {{headers: {{'Content-Type': 'application/json'}}}};
const cart = {{...plain, tags: {{name: 'cart'}}}};
"""
K6_ITERATION = """
const turn = __VU + __ITER;
if (turn % 10 < 6) return http.post(`${url}search`, '{"q":"socks","page":1}', plain);
const row = rows[turn % rows.length];
if (turn % 10 < 9) return http.put(`${url}carts/${row.user}`, `{"item":${row.item},"count":1}`, cart);
const headers = {'Content-Type': 'application/json', Authorization: `Bearer ${row.token}`};
http.post(`${url}checkout`, `{"user":"${row.user}","note":"${note}"}`, {headers});
"""
_END_OF_BODY = b"}"


def _request_with_rows() -> Request:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.csv")
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(ROWS[0]))
            writer.writeheader()
            writer.writerows(ROWS)
        requests = [REQUESTS[0], *(each | {"csv": str(path)} for each in REQUESTS[1:])]
        return with_files_read(read(Request, {"requests": requests}), None)


def run() -> bool:
    print(f"Each request on a new connection, for {SECONDS} s a rate. The server counts those whose body is whole.")
    requests = _request_with_rows().requests
    ours = highest("scalebench", lambda url, rate: send_ours(url, rate, requests), _END_OF_BODY)
    theirs = highest("k6", lambda url, rate: send_k6(url, rate, K6_ITERATION, K6_SETUP), _END_OF_BODY)
    print(f"One core holds {ours}/s of the mix with scalebench and {theirs}/s with k6.")
    return ours >= theirs > 0
