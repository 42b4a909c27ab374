"""A comparison's checks as JUnit XML: a suite for each group, a case for each check."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit(comparison: Mapping[str, Any]) -> str:
    root = ElementTree.Element("testsuites", name="scalebench.kube")
    groups = [group for group in comparison["groups"] if not group["baseline"]]
    for group in groups:
        # CI follows a case from build to build by its name, so that must not hold a run's id.
        name = f"hpa_compare {group['label']}" if len(groups) > 1 else "hpa_compare"
        suite = ElementTree.SubElement(root, "testsuite", name=name)
        for check in comparison["checks"]:
            if check["group"] == group["name"]:
                _case(suite, check["name"], check["outcome"], check["message"])
    if comparison["left_out"]:
        suite = ElementTree.SubElement(root, "testsuite", name="hpa_compare left out")
        for run in comparison["left_out"]:
            _case(suite, run["run_id"], "skipped" if groups else "failed", " ".join(run["reasons"]))
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped",) * 2):
            element.set(attribute, str(len(list(element.iter(tag)))))
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _case(suite: ElementTree.Element, name: str, outcome: str, message: str) -> None:
    case = ElementTree.SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time="0")
    if outcome == "passed":
        ElementTree.SubElement(case, "system-out").text = message
    else:
        ElementTree.SubElement(case, "failure" if outcome == "failed" else "skipped", message=message).text = message
