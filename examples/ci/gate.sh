#!/bin/sh
# Runs the benchmark with the given arguments of ansible-playbook, and once more if it was invalid.
# Exit status: 0 passed, 1 regressed, 2 invalid twice, 3 error.
set -u

for _ in 1 2; do
  rm -f results/verdict.json # A playbook that cannot even start writes none.
  ansible-playbook scalebench.kube.hpa_bench "$@"
  verdict=$(python3 -c 'import json; print(json.load(open("results/verdict.json"))["verdict"])' 2> /dev/null)
  case "$verdict" in
    passed) exit 0 ;;
    regressed) exit 1 ;;
    invalid) ;;
    *) exit 3 ;;
  esac
done
exit 2
