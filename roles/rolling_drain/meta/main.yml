---
galaxy_info:
  author: scalebench.kube maintainers
  description: Drain a node, run tasks on it, and uncordon it
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies: []
