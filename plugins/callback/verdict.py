# Copyright: scalebench.kube maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: verdict
type: aggregate
short_description: Show the benchmark's verdict below the play recap
description:
  - Makes the verdict of the role C(hpa_bench) the last thing on the console. It shows nothing for other plays.
author: scalebench.kube maintainers
requirements:
  - C(callbacks_enabled = scalebench.kube.verdict) in C(ansible.cfg)
"""

from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "scalebench.kube.verdict"
    CALLBACK_NEEDS_ENABLED = True

    def v2_playbook_on_stats(self, stats: Any) -> None:
        artifacts = stats.custom.get("_run", {})  # Where `set_stats` keeps what is not for one host.
        if text := artifacts.get("scalebench_verdict_text"):
            self._display.display(text, color="green" if artifacts["scalebench_verdict"] == "passed" else "red")
