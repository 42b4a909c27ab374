"""A series is killed in its second run, and resumed."""

import json

from tests.faults.bench import bare, seconds_of_load, summary_of


def test_a_killed_series_goes_on_where_it_was(plane, client, tmp_path):
    with bare(plane, client, tmp_path, repeats=2, resume=True, stages=[{"duration": 8, "rate": 5}]) as bench:
        bench.settings["reuse_workload"] = False  # Only an HPA named fib gets readings here.
        first, second = (bench.run_dir / f"{bench.name}-{number}" for number in (1, 2))
        with bench.playing():
            bench.until(lambda: seconds_of_load(second) >= 2)
            bench.process.kill()
        assert json.loads((bench.folder / "results/verdict.json").read_text())["verdict"] == "error"
        kept, is_valid = (first / "record.ndjson").read_bytes(), summary_of(first)["valid"]

        bench.output = ""
        bench.play()

        assert ("Resuming with 1 of 2 runs left" in bench.output) == is_valid, bench.output
        assert ((first / "record.ndjson").read_bytes() == kept) == is_valid
        assert [summary_of(each)["faults"] for each in (first, second)] == ["", ""], bench.output
        assert (second / "record.before-resume.ndjson").exists()
        bench.assert_nothing_is_left(client)
