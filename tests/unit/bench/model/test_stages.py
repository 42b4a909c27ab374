from dataclasses import fields

import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._bench.model.stages import Stage, StageData, stages_of
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError

LOAD = {"duration": 10, "rate": 5}


def test_a_stage_as_data_has_the_fields_of_a_stage():
    assert StageData.__annotations__.keys() == {each.name for each in fields(Stage)}


def test_a_ramp_without_a_rate_begins_where_the_last_stage_ended():
    typed = [{"duration": 5, "to": 8}, {"duration": 5, "to": "2"}, LOAD, {"duration": 5, "to": 0}]
    stages = stages_of(typed, None)
    assert [(stage.rate, stage.to) for stage in stages] == [(0, 8), (8, 2), (5, None), (5, 0)]
    assert stages_of([stage.as_data() for stage in stages], None) == stages
    with pytest.raises(InputError, match="follows a stage with users"):
        stages_of([{"duration": 5, "users": 1}, {"duration": 5, "to": 8}], None)


def test_a_stage_that_states_the_defaults_is_the_same_stage():
    assert stages_of([LOAD | {"to": 5, "arrivals": "Even"}], None) == stages_of([LOAD], None)


def test_a_stage_as_typed_reads_again_as_written_out():
    typed = [LOAD | each for each in ({"evict": "50 %"}, {"evict": "2"}, {"drain": "Yes"}, {"drain": False})]
    stages = stages_of(typed, None)
    assert [(stage.evict, stage.drain) for stage in stages] == [("50%", None), (2, None), (None, True), (None, None)]
    assert stages_of([stage.as_data() for stage in stages], None) == stages


@pytest.mark.parametrize("typed", [90, "90", "90s", "1m30s", "1.5 min", "1 minute 30 seconds"])
def test_a_duration_takes_its_unit(typed):
    assert stages_of([LOAD | {"duration": typed}], None)[0].duration == 90


@pytest.mark.parametrize("name", ["n", "node-2", "10.0.0.7", "ip-10-0-0-7.ec2.internal"])
def test_a_drain_takes_any_name_of_a_node(name):
    assert stages_of([LOAD | {"drain": name}], None)[0].drain == name


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"rate": True}, "Stage 1 of stages: rate must be a number, not True"),
        ({"rate": -1}, "rate must be from 0 to 100000"),
        ({"duration": "500ms"}, "duration must be from 1 to 86400 s"),
        ({"to": -1}, "to must be from 0 to 100000"),
        ({"arrivals": "random"}, "must be even or poisson"),
        ({"seed": 1}, "goes with arrivals: poisson"),
        ({"rate": None, "users": 1, "to": 5}, "has to, which goes with rate"),
        ({"curve": [[0, 1]]}, "unknown key curve"),
        ({"spawn_rate": 1}, "goes with users"),
        ({"drain": "Node 2"}, "true or the name of a node"),
        ({"evict": "half%"}, "evict must be a percentage"),
    ],
)
def test_a_wrong_value_is_named(typed, message):
    with pytest.raises(InputError, match=message):
        stages_of([LOAD | typed], None)
