"""awx/import.yml against the roles, and against AWX's rules for what it imports."""

import json
import re

import pytest
import yaml
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from tests.support.awx import IMPORT, TEMPLATES, questions
from tests.support.playbook import ROOT

(WORKFLOW,) = IMPORT["workflow_job_templates"]
# For each type of question: the type of its default, and the types of option that can take its answer.
FITS = {
    "text": (str, {"str", "path", "list", "raw"}),
    "textarea": (str, {"list", "dict", "raw"}),
    "integer": (int, {"int", "raw"}),
    "float": (float, {"float", "raw"}),
    "multiplechoice": (str, {"str", "bool"}),
}


def options(role, *entries):
    specs = yaml.safe_load((ROOT / f"roles/{role}/meta/argument_specs.yml").read_text())["argument_specs"]
    return {name: option for entry in entries for name, option in specs[entry]["options"].items()}


BENCH = options("hpa_bench", "main")
OF_THE_PLAYBOOK = {"rolling_drain_serial": {"type": "int", "default": 1}}
SURVEYS = {
    "benchmark": (TEMPLATES["benchmark"], BENCH),
    "tune": (TEMPLATES["tune"], options("hpa_bench", "tune")),
    "workflow": (WORKFLOW, BENCH),
    "teardown": (TEMPLATES["teardown"], options("hpa_bench", "teardown")),
    "drain": (TEMPLATES["drain"], options("rolling_drain", "main", "find") | OF_THE_PLAYBOOK),
}


@pytest.mark.parametrize("name", SURVEYS)
def test_a_survey_fits_the_roles_argument_spec(name):
    template, spec = SURVEYS[name]
    variables = [each["variable"] for each in questions(template)]
    assert template["survey_enabled"]
    assert len(set(variables)) == len(variables) > 0
    assert {*variables, *yaml.safe_load(template.get("extra_vars", "{}"))} <= spec.keys()
    for question in questions(template):
        variable = question["variable"]
        option, (kind, types) = spec[variable], FITS[question["type"]]
        assert option["type"] in types, variable
        assert (type(question["question_name"]), type(question["required"])) == (str, bool), variable
        assert ("choices" in question) == (option["type"] == "bool" or "choices" in option), variable
        validate = ArgumentSpecValidator({variable: option}).validate
        assert all(validate({variable: each}).error_messages == [] for each in question.get("choices", ())), variable
        if "default" in question and variable != "hpa_bench_provider":  # The role's own default needs root.
            assert isinstance(question["default"], kind), variable
            assert validate({variable: question["default"]}).validated_parameters[variable] == option["default"]


def test_every_setting_since_the_first_release_has_a_question():
    released = json.loads((ROOT / "tests/promises/releases/ee5c1dd/surface.json").read_text())
    new = {name for name in BENCH if f"role hpa_bench main option {name}" not in released}
    asked = {each["variable"] for each in questions(WORKFLOW)}
    # The first needs the earlier job's files, which went with its pod. The survey builds no image, as the second does.
    assert new - asked == {"hpa_bench_resume", "hpa_bench_build_service_account", "hpa_bench_tune"}


def test_the_playbook_reads_the_variables_that_no_role_has():
    assert all(name in (ROOT / "playbooks/rolling_drain.yml").read_text() for name in OF_THE_PLAYBOOK)


def dictionaries(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from dictionaries(each)


def test_every_reference_names_something_of_the_file():
    everything = list(dictionaries(IMPORT))
    defined = [each["natural_key"] for each in everything if "natural_key" in each]
    for each in everything:
        if "natural_key" in each:
            key = each["natural_key"]
            assert all(each.get(field, key[field]) == key[field] for field in key)
        elif "type" in each and "variable" not in each:
            assert each in [*defined, IMPORT["site"]["organization"]]


@pytest.mark.parametrize("name", TEMPLATES)
def test_awx_takes_the_playbook_for_one(name):
    text = (ROOT / TEMPLATES[name]["playbook"]).read_text()
    assert re.search(r"^[ -]*(hosts|ansible\.builtin\.import_playbook):", text, re.MULTILINE)


def test_the_workflow_always_tears_down_and_shows_a_failure():
    nodes = {each["identifier"]: each for each in WORKFLOW["related"]["workflow_nodes"]}
    assert all(node["unified_job_template"] == TEMPLATES[name]["natural_key"] for name, node in nodes.items())
    assert nodes["benchmark"]["related"] == {
        "always_nodes": [nodes["teardown"]["natural_key"]],
        "failure_nodes": [nodes["failed"]["natural_key"]],
    }
