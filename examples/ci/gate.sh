#!/bin/sh
# Runs the benchmark with the given arguments of ansible-playbook, and once more if it was invalid.
# Exit status: 0 passed, 1 regressed, 2 invalid, 3 error. The results go to results/.
set -u

field() {
  python3 -c 'import json, sys; print(json.load(open("results/verdict.json"))[sys.argv[1]])' "$1" 2> /dev/null
}

for _ in 1 2; do
  rm -f results/verdict.json results/summary.md # A playbook that cannot even start writes neither.
  ansible-playbook scalebench.kube.hpa_bench "$@" -e hpa_bench_results_dir=results
  case "$(field verdict)" in
    passed) exit 0 ;;
    regressed) exit 1 ;;
    invalid) ;;
    *) exit 3 ;;
  esac
  case "$(field reasons)" in
    *"The guard stopped the load"*) break ;; # The service could not take it, so it does not get it again.
  esac
  set -- "$@" -e "hpa_bench_run_id=$(field run_id)-again" # The first id is taken.
done
exit 2
