---
argument_specs:
  main:
    short_description: Make a cluster's GPUs usable, and wait for them
    description:
      - Runs M(scalebench.kube.gpu_driver), then M(scalebench.kube.gpu_wait), and registers their results as
        C(gpu_driver_result) and C(gpu_wait_result).
      - For a variable without a default, an empty string means unset.
    author: scalebench.kube maintainers
    options:
      gpu_connection:
        description: Connection options of the modules, such as C(kubeconfig), C(context) and C(use_environment).
        type: dict
        default: {}
      gpu_state:
        description: V(absent) removes what the role installed.
        type: str
        choices: [present, absent]
        default: present
      gpu_resource:
        description: The name under which pods ask for the devices.
        type: str
        default: nvidia.com/gpu
      gpu_node_selectors:
        description: The nodes that are meant. A list of label selectors, or labels as a dictionary.
        type: raw
        default: []
      gpu_min_nodes:
        description: How many nodes to wait for.
        type: int
        default: 1
      gpu_min_gpus:
        description: How many healthy devices each of them must have.
        type: int
        default: 1
      gpu_timeout:
        description: Seconds for the installation, and again for the wait. Takes a unit too, as in V(10m).
        type: raw
        default: 600
      gpu_max_restarts:
        description: The C(max_restarts) of M(scalebench.kube.gpu_wait).
        type: int
        default: 3
      gpu_placeholder:
        description: Its C(placeholder), which wakes a pool at zero or Autopilot.
        type: bool
        default: true
      gpu_placeholder_namespace:
        description: Its C(placeholder_namespace).
        type: str
      gpu_placeholder_image:
        description: Its C(placeholder_image).
        type: str
      gpu_placeholder_tolerations:
        description: Its C(placeholder_tolerations).
        type: list
        elements: dict
        default: []
      gpu_installer:
        description: The C(installer) of M(scalebench.kube.gpu_driver).
        type: str
        choices: [auto, none, gke_cos, gke_ubuntu, device_plugin]
        default: auto
      gpu_driver_version:
        description: Its C(driver_version), V(default) or V(latest).
        type: str
      gpu_plugin_image:
        description: Its C(image).
        type: str
      gpu_mig_strategy:
        description: Its C(mig_strategy), V(none), V(single) or V(mixed).
        type: str
      gpu_runtime_class:
        description: Its C(runtime_class).
        type: str
      gpu_unrestricted_clocks:
        description: Its C(unrestricted_clocks), true or false.
        type: raw
      gpu_clocks_image:
        description: Its C(clocks_image).
        type: str
      gpu_manifest:
        description: Its C(definition).
        type: raw
      gpu_manifest_src:
        description: Its C(src).
        type: str
      gpu_manifest_url:
        description: Its C(url).
        type: str
      gpu_manifest_checksum:
        description: Its C(checksum).
        type: str
