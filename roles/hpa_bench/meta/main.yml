---
galaxy_info:
  author: scalebench.kube maintainers
  description: Benchmark a Horizontal Pod Autoscaler
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies: []
