---
namespace: scalebench
name: kube
version: 0.1.0
readme: README.md
description: Measure how fast Kubernetes autoscaling answers rising load, and where the time goes
authors:
  - scalebench.kube maintainers
license:
  - GPL-3.0-or-later
tags: [cloud, infrastructure, kubernetes, autoscaling, benchmark]
build_ignore:
  - .*
  - "*.tar.gz"
  - ansible.cfg
  - awx
  - benchmarks
  - collections
  - constraints.txt
  - context
  - dist
  - examples
  - execution-environment.yml
  - extensions
  - hpa_bench.yml
  - hpa_tune.yml
  - Makefile
  - pyproject.toml
  - requirements-dev.txt
  - results
  - rolling_drain.yml
  - teardown.yml
  - tests
  - tools
