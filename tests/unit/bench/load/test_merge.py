from collections import Counter

from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.merge import SecondMerger
from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import Outcome, Tally
from hypothesis import given
from hypothesis import strategies as st

ANSWERS = st.tuples(
    st.floats(0, 4),
    st.sampled_from("abc"),
    st.floats(0.1, 5000),
    st.sampled_from([None, "timeout"]),
    st.sampled_from("pq"),
    st.sampled_from([None, "search", "chat"]),
    st.none() | st.floats(0.1, 100),
)


def seconds_of(answers):
    tally = Tally(0)
    for at, _, milliseconds, failure, pod, endpoint, chunk_ms in sorted(answers, key=lambda answer: answer[0]):
        due = max(at - milliseconds / 1000, 0)
        tally.ended(at, Outcome(failure, milliseconds, chunk_ms, pod), tally.sent(due, due, endpoint), endpoint)
        if chunk_ms:
            tally.chunk(at, chunk_ms, endpoint)
    seconds = []
    while tally.has_more:
        seconds.append(tally.close_second())
    return seconds


@given(st.lists(ANSWERS, max_size=40), st.randoms())
def test_merged_seconds_are_those_of_one_process_in_whatever_order_they_come(answers, random):
    reports = {name: [*seconds_of([each for each in answers if each[1] == name]), None] for name in "abc"}
    turns = list(Counter({name: len(lines) for name, lines in reports.items()}).elements())
    random.shuffle(turns)
    seconds, merged = SecondMerger("abc"), []
    for name in turns:
        assert not seconds.all_ended
        seconds.add(name, second) if (second := reports[name].pop(0)) else seconds.end(name)
        merged += seconds.take_complete()
    assert (merged, seconds.all_ended) == (seconds_of(answers), True)
