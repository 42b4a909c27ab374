# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  objective_latency_ms:
    description: The latency that O(objective_percentile) of the requests must keep. By default, as in the record.
    type: raw
  objective_percentile:
    description: The percentile that O(objective_latency_ms) limits, such as V(95). By default, as in the record.
    type: raw
  objective_error_rate:
    description: The share of requests that may fail, such as V(0.01) for 1%. By default, as in the record.
    type: raw
  pod_capacity:
    description:
      - The requests a second, or the users, that one pod can serve. The demand for pods follows from it.
      - By default as in the record, or else measured from it.
    type: float
"""
