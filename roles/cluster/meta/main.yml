---
galaxy_info:
  author: scalebench.kube maintainers
  description: Provide a Kubernetes cluster, or remove it
  license: GPL-3.0-or-later
  min_ansible_version: "2.19"
  standalone: false
dependencies: []
