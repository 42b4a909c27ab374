from ansible_collections.scalebench.kube.plugins.module_utils._bench.load.engine.tally import Outcome, Tally


def test_a_request_can_be_traced_to_the_second_in_which_it_was_due():
    tally = Tally(100)
    hanging, slow, quick = (tally.sent(due, due) for due in (100.2, 101.9, 102.1))
    tally.ended(102.2, Outcome("timeout", 2000), hanging)
    tally.ended(102.2, Outcome(None, 300, first_chunk_ms=50), slow)
    tally.ended(102.2, Outcome(None, 100), quick)
    *earlier, line = (tally.close_second() for _ in range(3))
    assert [(each["sent"], each["due_earlier"]) for each in earlier] == [(1, {}), (1, {})]
    assert (line["latency"], line["timed_out"]) == ({"2000": 1, "300": 1, "100": 1}, {"2000": 1})
    assert line["first_chunk"] == {"2000": 1, "50": 1, "100": 1}
    assert line["due_earlier"] == {
        "0": {"ok": 0, "failed": 1, "latency": {"2000": 1}, "timed_out": {"2000": 1}},
        "1": {"ok": 1, "failed": 0, "latency": {"300": 1}, "first_chunk": {"50": 1}},
    }


def test_a_line_grows_with_the_buckets_and_not_with_the_requests():
    tally = Tally(0)
    for n in range(30_000):
        now, milliseconds = 30 + n % 97 / 97, n + 1
        tally.reported(now, Outcome(None, milliseconds), None)
    line = [tally.close_second() for _ in range(31)][-1]
    assert sum(len(each["latency"]) for each in line["due_earlier"].values()) < 2.1 * len(line["latency"])


def test_a_second_says_when_its_first_request_was_due_and_its_first_good_answer_came():
    tally = Tally(100)
    tally.ended(100.3, Outcome("connection refused", 100), tally.sent(100.2, 100.21))
    tally.reported(102.5, Outcome(None, 100), "a")
    tally.reported(102.6, Outcome(None, 900), "a")
    lines = [tally.close_second() for _ in range(3)]
    moments = [(line.get("first_sent_at"), line.get("first_ok_at")) for line in lines]
    assert moments == [(100.2, None), (None, None), (101.7, 102.5)]
