---
argument_specs:
  main:
    short_description: Provide a cluster, or remove it
    description:
      - Sets C(cluster_connection), with the C(kubeconfig), C(context) and C(use_environment) options for this
        collection's modules.
      - Sets C(cluster_created), true if the cluster was not there before; C(cluster_python_image), an image with
        Python that the cluster can run; C(cluster_metadata) for samples; and C(cluster_lifecycle), the times to
        create and delete as M(scalebench.kube.hpa_report) takes them.
    author: scalebench.kube maintainers
    options:
      cluster_provider:
        description: V(local) starts a cluster on this machine. V(existing) uses any cluster, and never removes it.
        type: str
        choices: [local, existing]
        default: local
      cluster_state:
        description: Whether the cluster should exist.
        type: str
        choices: [present, absent]
        default: present
      cluster_name:
        description: The cluster's name. By default C(scalebench) for a local one and the context for an existing one.
        type: str
        default: ""
      cluster_kubeconfig:
        description: The kubeconfig of an existing cluster. By default C(K8S_AUTH_*), E(KUBECONFIG) or C(~/.kube/config).
        type: raw
        default: ""
      cluster_context:
        description: The context of an existing cluster.
        type: str
        default: ""
      cluster_local_nodes:
        description: The C(nodes) of M(scalebench.kube.local_cluster).
        type: int
      cluster_local_images:
        description: Its C(images).
        type: list
        elements: path
      cluster_local_route_out:
        description: Its C(route_out).
        type: bool
      cluster_local_cache_dir:
        description: Its C(cache_dir).
        type: path
      cluster_local_sync_period:
        description: Its C(hpa_sync_period).
        type: int
      cluster_local_metrics_resolution:
        description: Its C(metrics_resolution).
        type: int
