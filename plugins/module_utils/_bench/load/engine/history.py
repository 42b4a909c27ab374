"""Locust's own statistics, for the record."""

from __future__ import annotations

import time

from locust.env import Environment

from .locust_patches import RECENT_SECONDS, forget_old_seconds

_PERCENTILES = (50, 66, 75, 80, 90, 95, 98, 99, 99.9, 99.99, 100)


def history_row(environment: Environment, users: int) -> dict[str, float]:
    """A row of Locust's history file, under the names that PerfKitBenchmarker gives its columns."""
    total = environment.stats.total
    percentiles = _PERCENTILES if total.num_requests else ()
    if int(time.time()) % RECENT_SECONDS == 0:
        forget_old_seconds(environment)
    return {
        "User_Count": users,
        "Requests_per_s": round(total.current_rps, 6),
        "Failures_per_s": round(total.current_fail_per_sec, 6),
        **{f"{each}p": int(total.get_response_time_percentile(each / 100) or 0) for each in percentiles},
        "Total_Request_Count": total.num_requests,
        "Total_Failure_Count": total.num_failures,
        "Total_Median_Response_Time": round(total.median_response_time, 3),
        "Total_Average_Response_Time": round(total.avg_response_time, 3),
        "Total_Min_Response_Time": round(total.min_response_time or 0, 3),
        "Total_Max_Response_Time": round(total.max_response_time, 3),
        "Total_Average_Content_Size": round(total.avg_content_length, 3),
    }
