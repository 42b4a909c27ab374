# Made from the settings' declarations by `make reference`. Do not edit it.

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  traffic:
    description: Replay recorded traffic, in place of O(stages). The run says how it read the file, and
      stops with a question where that is ambiguous.
    type: dict
    suboptions:
      file:
        description: An export from Grafana, Prometheus, CloudWatch or Datadog, or a log with a row for
          each request.
        type: path
        required: true
      unit:
        description: What the values are, where the file does not say. V(count) is the requests in each
          interval, and V(counter) a running total. With V(request), each row is one request.
        type: str
        choices:
          - per_second
          - per_minute
          - per_hour
          - count
          - counter
          - request
      series:
        description: The name or a label of the series to play. C(*) is a wildcard. By default all, summed.
        type: str
      start:
        description: Where to begin, as a time such as V(2026-03-14 18:00), or as V(90m) into the file.
        type: raw
      end:
        description: Where to end, in the same forms as C(start).
        type: raw
      duration:
        description: How much of the file to play, such as V(2h), in place of C(end).
        type: raw
      speed:
        description: How many times faster the time passes. The rates stay as they are. By default 1.
        type: float
      scale:
        description: A factor for every rate. By default 1.
        type: float
      peak:
        description: Scale the rates so that the highest is this many requests a second, in place of C(scale).
        type: float
      arrivals:
        description: How the requests are spaced. By default V(even).
        type: str
        choices:
          - even
          - poisson
      seed:
        description: The seed of V(poisson) arrivals. By default 0.
        type: int
      time_column:
        description: The name of the column with the times. By default the first that holds times.
        type: str
      time_unit:
        description: The unit of times that are plain numbers and no Unix times.
        type: str
        choices:
          - ms
          - s
          - min
          - h
          - days
      date_order:
        description: How to read a date such as C(01/02/2026).
        type: str
        choices:
          - day_first
          - month_first
      decimal:
        description: The decimal mark, for a number such as C(1,234).
        type: str
        choices:
          - point
          - comma
"""
