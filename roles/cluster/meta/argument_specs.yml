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
      - Sets C(cluster_gpus), with a C(resource) and C(node_selectors) for each pool of Google's that has GPUs.
    author: scalebench.kube maintainers
    options:
      cluster_provider:
        description: >-
          V(local) starts a cluster on this machine. V(existing) uses any cluster, and never removes it. V(gke) and
          V(autopilot) create one on Google Cloud, and refuse one that this role did not create.
        type: str
        choices: [local, existing, gke, autopilot]
        default: local
      cluster_state:
        description: Whether the cluster should exist.
        type: str
        choices: [present, absent]
        default: present
      cluster_name:
        description: The cluster's name. By default C(scalebench), and the context for an existing one.
        type: str
        default: ""
      cluster_kubeconfig:
        description:
          - The kubeconfig of an existing cluster. By default C(K8S_AUTH_*), E(KUBECONFIG) or C(~/.kube/config).
          - For Google's, the file to write its entry to. By default C(~/.kube/scalebench).
        type: raw
        default: ""
      cluster_context:
        description: The context of an existing cluster.
        type: str
        default: ""
      cluster_local_nodes:
        description: The C(nodes) of M(scalebench.kube.local_cluster).
        type: int
      cluster_local_max_nodes:
        description: Its C(max_nodes).
        type: int
      cluster_local_node_cpu:
        description: Its C(node_cpu).
        type: raw
      cluster_local_node_memory:
        description: Its C(node_memory).
        type: raw
      cluster_local_node_boot_delay:
        description: Its C(node_boot_delay).
        type: raw
      cluster_local_node_idle_time:
        description: Its C(node_idle_time).
        type: raw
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
      cluster_project:
        description: The Google Cloud project. By default E(GCP_PROJECT), else the one that the credentials name.
        type: str
        default: ""
      cluster_location:
        description: The C(location) of M(scalebench.kube.gke_cluster).
        type: str
        default: ""
      cluster_gke_options:
        description: Its other options.
        type: dict
        default: {}
      cluster_google_credentials:
        description: Its options for logging in, such as C(auth_kind) and C(service_account_file).
        type: dict
        default: {}
      cluster_preflight:
        description: Whether to check Google's project with M(scalebench.kube.gke_preflight) first.
        type: bool
        default: true
      cluster_run_id:
        description: The value of the label C(scalebench-run) on Google's cluster. By default the cluster's name.
        type: str
        default: ""
      cluster_owner:
        description: The value of its label C(scalebench-owner).
        type: str
        default: ""
      cluster_dns_timeout:
        description: Seconds to wait for the DNS of Google's cluster. By default 600, and 120 on Autopilot.
        type: float
      cluster_load_workers:
        description: >-
          On V(gke), add a pool C(load) with room for this many pods of one CPU, labelled and tainted
          C(scalebench.io/load=true).
        type: int
        default: 0
