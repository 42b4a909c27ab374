---
# A workflow for GitHub Actions, in a repository that has a copy of examples/.
# Put in the URL of this collection, and commit the record of a good run as baselines/main/record.ndjson.
name: Autoscaling
"on": pull_request
permissions:
  contents: read
jobs:
  benchmark:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - name: Install
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install git+https://git.example.org/scalebench-kube.git
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"
      - name: Benchmark
        env:
          ANSIBLE_CALLBACKS_ENABLED: scalebench.kube.verdict
        run: >-
          examples/ci/gate.sh -e @examples/chart.yml -e @examples/traffic.yml -e @examples/gate.yml
          -e hpa_bench_baseline=baselines/main
      - name: Show the summary
        if: always()
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: autoscaling
          path: results
