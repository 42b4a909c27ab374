---
galaxy_info:
  author: scalebench.kube maintainers
  description: Make a cluster's GPUs usable, and wait for them
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies: []
