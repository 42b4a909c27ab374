"""A quick part of the benchmark `hpa-rules`."""

from tests.support import scripted_hpas


def test_the_rules_decide_as_the_real_controller_does(tmp_path):
    scenes = scripted_hpas.play(tmp_path, seed=1, hpas=24, decisions_each=5)
    decisions = [each for scene in scenes for each in scripted_hpas.decisions(scene) if each.is_timed]

    assert [each for each in decisions if each.ours != each.real] == []
    assert sum(each.real > each.before for each in decisions) >= 10
    assert sum(each.real < each.before for each in decisions) >= 5
