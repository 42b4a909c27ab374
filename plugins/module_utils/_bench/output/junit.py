"""A comparison's checks as JUnit XML: a suite for each group, a case for each check."""

from __future__ import annotations

import re
from xml.etree import ElementTree

from ..compare.checks import Outcome
from ..compare.content import Content

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
# Each attribute of a suite, and the elements that it counts.
_TOTALS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(comparison: Content) -> str:
    root = ElementTree.Element("testsuites", name="scalebench.kube")
    groups = [group for group in comparison["groups"] if not group["baseline"]]
    for group in groups:
        # CI follows a case from build to build by its name, so that must not hold a run's id.
        name = f"hpa_compare {group['label']}" if len(groups) > 1 else "hpa_compare"
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for check in comparison["checks"]:
            if check["group"] == group["name"]:
                _add_case(suite, check["name"], check["outcome"], check["message"])
    if comparison["left_out"]:
        suite = ElementTree.SubElement(root, "testsuite", name="hpa_compare left out")
        for run in comparison["left_out"]:
            _add_case(suite, run["run_id"], "skipped" if groups else "failed", " ".join(run["reasons"]))
    for element in (root, *root):
        for attribute, tag in _TOTALS.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _add_case(suite: ElementTree.Element, name: str, outcome: Outcome, message: str) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time="0")
    if outcome == "passed":
        detail = ElementTree.SubElement(case, "system-out")
    else:
        detail = ElementTree.SubElement(case, "failure" if outcome == "failed" else "skipped", message=message)
    detail.text = message
