import pytest
from ansible_collections.scalebench.kube.plugins.module_utils._errors import InputError
from ansible_collections.scalebench.kube.plugins.module_utils._gpu import selectors
from ansible_collections.scalebench.kube.plugins.module_utils._gpu.demand import Demand, demand_of, demand_of_pool
from hypothesis import given
from hypothesis import strategies as st

from tests.support.gpu.objects import GPU, node

KEYS, VALUES = st.sampled_from(["a", "x.io/b"]), st.sampled_from(["1", "on"])
REQUIREMENTS = st.lists(
    st.builds(selectors.requirement, KEYS, st.sampled_from(["Exists", "DoesNotExist"]))
    | st.builds(selectors.requirement, KEYS, st.sampled_from(["In", "NotIn"]), VALUES, VALUES),
    max_size=3,
)


def asking(count, resource=GPU, **more):
    return {"resources": {"limits": {"cpu": "1", resource: count}}, **more}


@pytest.mark.parametrize(
    ("main", "init", "expected"),
    [
        ([{}, asking(0), asking(1, "nvidia.com/hostdev")], [], None),
        ([asking(1), asking("2")], [], (GPU, 3)),
        ([asking(1)], [asking(4)], (GPU, 4)),
        ([asking(2)], [asking(1, restartPolicy="Always"), asking(1)], (GPU, 3)),
        ([{"resources": {"requests": {"nvidia.com/mig-1g.5gb": 2}}}], [], ("nvidia.com/mig-1g.5gb", 2)),
    ],
)
def test_gpus_are_counted_as_the_scheduler_does(main, init, expected):
    assert demand_of({"containers": main, "initContainers": init}) == (expected and Demand(*expected, []))


def test_a_pods_placement_becomes_selectors():
    spot = selectors.requirement("spot", "DoesNotExist")
    terms = [
        [selectors.requirement("model", "In", "l4"), spot, selectors.requirement("zone", "In", "a")],
        [selectors.requirement("model", "In", "t4"), spot],
    ]
    pod = {"containers": [asking(1)], "nodeSelector": {"count": "1"}, "affinity": selectors.affinity(terms)}
    assert demand_of(pod).node_selectors == ["count=1", "model in (l4,t4)", "!spot"]


@pytest.mark.parametrize("count", [0.5, "-1", "one", None])
def test_a_count_that_is_not_whole_is_refused(count):
    with pytest.raises(InputError, match="whole number"):
        demand_of({"containers": [asking(count)]})


@pytest.mark.parametrize("given_as", [{"a": True, "b": 2}, "a=true, b==2", ["a = true", {"b": "2"}, ""]])
def test_selectors_are_read_however_they_are_written(given_as):
    assert [selectors.written(each) for each in selectors.parse(given_as)] == ["a=true", "b=2"]


@pytest.mark.parametrize("bad", ["a: b", "a in (b", "a=b c", {"a": 1.10}, {"a": None}, {"a": "b,c"}, 5, "a," * 9999])
def test_a_bad_selector_is_refused(bad):
    with pytest.raises(InputError, match="node_selectors"):
        selectors.parse(bad)


@given(REQUIREMENTS)
def test_selectors_survive_being_written(requirements):
    assert selectors.parse(",".join(map(selectors.written, requirements))) == requirements


@given(st.lists(REQUIREMENTS, max_size=3), REQUIREMENTS, st.dictionaries(KEYS, VALUES))
def test_widening_adds_exactly_the_new_nodes(terms, new, labels):
    def admitted(alternatives):
        return any(not selectors.unmet(term, node("n", labels)) for term in alternatives)

    wider = selectors.widened(terms, new)
    assert admitted(wider) == admitted([*terms, new])
    assert selectors.widened(wider, new) == wider


def test_a_pools_demand_tolerates_its_taints():
    options = {"node_taints": "team=ml:NoSchedule", "node_pools": [{"name": "l4", "node_taints": ["spot=:NoExecute"]}]}
    assert demand_of_pool("default-pool", options)["tolerations"] == [{"key": "team", "operator": "Exists"}]
    assert demand_of_pool("l4", options)["tolerations"] == [{"key": "spot", "operator": "Exists"}]
