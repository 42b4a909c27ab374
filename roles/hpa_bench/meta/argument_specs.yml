---
# Made from the settings' declarations by `make reference`. Do not edit it.
argument_specs:
  main:
    short_description: Benchmark a Horizontal Pod Autoscaler
    description:
      - Prepares a cluster and a workload, sends load, records how the autoscaler answers, and cleans
        up.
      - Sets C(hpa_bench_summary) and C(hpa_bench_samples), and fails if a run is invalid or misses a
        threshold.
      - Of several runs, those hold the last one's summary and all samples. C(hpa_bench_summaries) has
        every summary, and C(hpa_bench_comparison) the result of M(scalebench.kube.hpa_compare).
      - Any other variable that begins with C(hpa_bench_) is an error. An empty string means unset, and
        a list or a dictionary may be YAML or JSON text.
      - In check mode it only checks the settings.
    author: scalebench.kube maintainers
    options: &id001
      hpa_bench_provider:
        description: V(local) starts a cluster on this machine. V(existing) uses yours. V(gke) creates
          a GKE Standard cluster, which costs money. V(autopilot) creates an Autopilot cluster, which
          costs money.
        type: str
        choices:
          - local
          - existing
          - gke
          - autopilot
        default: local
      hpa_bench_cluster_name:
        description: The name of the local cluster, by default C(scalebench), or of Google's, by default
          C(scalebench-) and the run's id. For an existing one, only a label for the samples.
        type: str
      hpa_bench_keep_cluster:
        description: Leave a cluster that the run started. The workload is removed all the same.
        type: bool
        default: false
      hpa_bench_local_nodes:
        description: The local cluster's nodes. By default 1.
        type: int
      hpa_bench_local_max_nodes:
        description: Let a small node autoscaler of this collection's own grow the local cluster to this
          many nodes. By default there is none.
        type: int
      hpa_bench_local_node_cpu:
        description: The CPU that each local node offers to pods' requests, such as V(500m). By default
          all of the machine's.
        type: raw
      hpa_bench_local_node_memory:
        description: The memory that each local node offers, such as V(1Gi). By default all of the machine's.
        type: raw
      hpa_bench_local_node_boot_delay:
        description: The time from the node autoscaler's asking for a node until its kubelet starts. By
          default 0.
        type: raw
      hpa_bench_local_node_idle_time:
        description: How long a node must be idle before the node autoscaler removes it. By default 30
          s.
        type: raw
      hpa_bench_local_images:
        description: Image archives to import into the local cluster.
        type: list
        elements: path
        default: []
      hpa_bench_local_route_out:
        description: Let the local cluster reach the outside, to pull images. By default it cannot.
        type: bool
      hpa_bench_local_sync_period:
        description: The time between the local HPA controller's decisions. By default 15 s, as in Kubernetes.
        type: raw
      hpa_bench_local_metrics_resolution:
        description: The time between the local metrics API's readings. By default 15 s, as in metrics-server.
        type: raw
      hpa_bench_local_cache_dir:
        description: Where the local cluster keeps its programs between runs. By default C(/var/cache/scalebench).
        type: path
      hpa_bench_kubeconfig:
        description: For an existing cluster, a kubeconfig's path or content. By default C(K8S_AUTH_*),
          E(KUBECONFIG) or C(~/.kube/config).
        type: raw
      hpa_bench_context:
        description: For an existing cluster, the kubeconfig's context.
        type: str
      hpa_bench_location:
        description: A zone, several zones joined by commas, or a region. V(gke) and V(autopilot) need
          it. With a zone, the nodes are in it and the control plane is regional. Autopilot takes the
          zone's region.
        type: str
      hpa_bench_gke_options:
        description: More options of M(scalebench.kube.gke_cluster), such as C(release_channel) or C(node_pools).
        type: dict
      hpa_bench_build_image:
        description: Build the built-in workload's image with Cloud Build while the cluster comes up,
          into a repository that goes with the run.
        type: bool
      hpa_bench_build_context:
        description: A folder with a Dockerfile to build in that way. Your manifests' templates find the
          image in C(hpa_bench_built_image).
        type: path
      hpa_bench_build_service_account:
        description: The address of the service account that runs that build. By default the project's
          choice.
        type: str
      hpa_bench_preflight:
        description: Whether to check the project with M(scalebench.kube.gke_preflight) before anything
          is created. By default it is checked.
        type: bool
      hpa_bench_machine_type:
        description: The machines of GKE's default pool. By default C(n4-standard-2).
        type: str
      hpa_bench_min_nodes:
        description: The fewest nodes of that pool in each zone, which it starts with. By default 3.
        type: int
      hpa_bench_max_nodes:
        description: Its most nodes in each zone. By default 50.
        type: int
      hpa_bench_project:
        description: The Google Cloud project. By default E(GCP_PROJECT), else the one that the credentials
          name.
        type: str
      hpa_bench_google_credentials:
        description: How to log in to Google. By default by C(GCP_*), else by Application Default Credentials.
        type: dict
        options:
          auth_kind:
            description: Where tokens come from.
            type: str
            choices:
              - application
              - serviceaccount
              - machineaccount
              - accesstoken
          service_account_file:
            description: The path of a JSON key.
            type: path
          service_account_contents:
            description: That key itself.
            type: raw
          service_account_email:
            description: Which of the machine's accounts to use.
            type: str
          access_token:
            description: A token. It must outlast the run.
            type: str
          auth_scopes:
            description: The scopes of the tokens.
            type: list
            elements: str
      hpa_bench_deployed:
        description: An HPA whose workload already runs in an existing cluster, as C(NAMESPACE/NAME).
          The run then deploys and deletes nothing, and starts from the steady state that it finds.
        type: str
      hpa_bench_allow_hpa_changes:
        description: Let the run change the HPA that O(hpa_bench_deployed) names, to O(hpa_bench_target_cpu),
          O(hpa_bench_metric_targets), O(hpa_bench_min_replicas), O(hpa_bench_max_replicas) and O(hpa_bench_behavior).
          It is put back afterwards, and by C(teardown.yml) after a kill.
        type: bool
      hpa_bench_namespace:
        description: The namespace that the run creates and deletes. Manifests that name another are moved
          to it. By default the manifests' own, else C(fib).
        type: str
      hpa_bench_manifests:
        description: Files, folders and kustomizations with your own workload, HPA and Service, in place
          of the built-in ones. Files that end in C(.j2) are templates.
        type: list
        elements: path
        default: []
      hpa_bench_chart:
        description: 'A Helm chart with your own workload, HPA and Service: a folder, an archive, an C(oci://)
          or C(https://) URL, or a name in a repository. Any O(hpa_bench_manifests) are deployed with
          it.'
        type: str
      hpa_bench_chart_version:
        description: The version of a chart in a repository. By default the latest.
        type: str
      hpa_bench_chart_repository:
        description: The URL of the repository in which O(hpa_bench_chart) is a name.
        type: str
      hpa_bench_release:
        description: The name of the chart's release, from which most charts name their objects. By default
          C(bench).
        type: str
      hpa_bench_values:
        description: 'The chart''s values: a dictionary, a file, or a list of those in which the later
          ones win. Files that end in C(.j2) are templates. O(hpa_bench_sweep) varies single values, such
          as C(values.autoscaling.maxReplicas).'
        type: raw
      hpa_bench_scale_target:
        description: Where your manifests have several HPAs, the target of the one to measure, such as
          C(Deployment/web).
        type: str
      hpa_bench_service:
        description: Where your manifests or a deployed workload have several Services, the one to send
          load to.
        type: str
      hpa_bench_port:
        description: Where that Service has several ports, the name or number of one.
        type: raw
      hpa_bench_job:
        description: A file with a job of any kind that M(scalebench.kube.job) knows, to seed or warm
          the workload. It runs in the run's namespace once the workload is ready, and before the load.
          One that ends in C(.j2) is a template.
        type: path
      hpa_bench_ready_timeout:
        description: How long to wait for the workload's steady state, in seconds or such as V(10m).
        type: raw
        default: 600
      hpa_bench_tail_timeout:
        description: How long to keep watching after the load, until the pods and nodes are back at their
          first number, in seconds or such as V(10m). They count in the run's cost. If they are not seen
          to be back, that is a lower bound. By default 0, or 10 minutes in C(hpa_tune.yml).
        type: raw
      hpa_bench_size:
        description: Defaults for the built-in workload and the profile. V(small), the default, fits two
          cores. V(perfkit) is PerfKitBenchmarker's, and the default on Google Cloud.
        type: str
        choices:
          - small
          - perfkit
      hpa_bench_image:
        description: An image with C(python3) for the built-in workload. By default the local cluster's
          own, else C(docker.io/library/python:3.12-slim).
        type: str
      hpa_bench_fib_n:
        description: Which Fibonacci number a request computes. Each one more costs 1.6 times the CPU.
          By default 24, or 30 for V(perfkit).
        type: int
      hpa_bench_workers:
        description: Worker processes in a pod. By default 4.
        type: int
      hpa_bench_cpu_request:
        description: A pod's CPU request. By default 100m, or 1000m for V(perfkit).
        type: raw
      hpa_bench_cpu_limit:
        description: A pod's CPU limit, or V(none). By default 500m, or 2000m for V(perfkit).
        type: raw
      hpa_bench_memory_request:
        description: A pod's memory request. By default 64Mi, or 2048Mi for V(perfkit).
        type: raw
      hpa_bench_memory_limit:
        description: A pod's memory limit, or V(none). By default 128Mi, or 2048Mi for V(perfkit).
        type: raw
      hpa_bench_readiness_probe:
        description: Whether pods have a readiness probe. By default they do, except for V(perfkit).
        type: bool
      hpa_bench_readiness_delay:
        description: The time before the first readiness probe, in seconds or such as V(1m). By default
          0.
        type: raw
      hpa_bench_runtime_class:
        description: The pods' runtime class.
        type: str
      hpa_bench_node_selectors:
        description: Labels that the pods' nodes must have.
        type: dict
      hpa_bench_tolerations:
        description: The pods' tolerations, as in Kubernetes.
        type: list
        options:
          key:
            description: The taint's key.
            type: str
          operator:
            description: How the value is compared.
            type: str
            choices:
              - Equal
              - Exists
          value:
            description: The taint's value.
            type: str
          effect:
            description: The taint's effect.
            type: str
            choices:
              - NoSchedule
              - PreferNoSchedule
              - NoExecute
          tolerationSeconds:
            description: How long a NoExecute taint is tolerated.
            type: raw
        elements: dict
      hpa_bench_service_type:
        description: The built-in Service's type. By default V(LoadBalancer). V(ClusterIP) needs load
          from pods, O(hpa_bench_url), or a route to it.
        type: str
        choices:
          - LoadBalancer
          - NodePort
          - ClusterIP
      hpa_bench_min_replicas:
        description: The HPA's minimum. By default that of your own HPA, else 1, or 5 for V(perfkit).
          Only a ScaledObject takes 0.
        type: int
      hpa_bench_max_replicas:
        description: The HPA's maximum. By default that of your own HPA, else 8, or 250 for V(perfkit).
        type: int
      hpa_bench_target_cpu:
        description: The HPA's target, in percent of the CPU request, such as V(70) or V(70%). By default
          that of your own HPA, else 70.
        type: raw
      hpa_bench_metric_targets:
        description: Targets for your own HPA's other metrics, by name, such as C(memory), C(requests_per_second)
          or, for one container, C(app/cpu). Each is a percentage or a quantity, as the present target
          is.
        type: dict
      hpa_bench_behavior:
        description: The HPA's C(behavior), as in Kubernetes. Each key that you give replaces that of
          your own HPA, or of the built-in one, which scales up at once and down after 10 s, or 60 s for
          V(perfkit).
        type: dict
        options:
          scaleUp:
            description: The rules for scaling up.
            type: dict
            options:
              stabilizationWindowSeconds:
                description: How long a recommendation must hold.
                type: raw
              selectPolicy:
                description: Which policy counts.
                type: str
                choices:
                  - Max
                  - Min
                  - Disabled
              tolerance:
                description: How far from the target is close enough.
                type: raw
              policies:
                description: Limits on the pace.
                type: list
                options:
                  type:
                    description: The unit of the value.
                    type: str
                    choices:
                      - Pods
                      - Percent
                    required: true
                  value:
                    description: The most change in a period.
                    type: int
                    required: true
                  periodSeconds:
                    description: The period.
                    type: raw
                    required: true
                elements: dict
          scaleDown:
            description: The rules for scaling down.
            type: dict
            options:
              stabilizationWindowSeconds:
                description: How long a recommendation must hold.
                type: raw
              selectPolicy:
                description: Which policy counts.
                type: str
                choices:
                  - Max
                  - Min
                  - Disabled
              tolerance:
                description: How far from the target is close enough.
                type: raw
              policies:
                description: Limits on the pace.
                type: list
                options:
                  type:
                    description: The unit of the value.
                    type: str
                    choices:
                      - Pods
                      - Percent
                    required: true
                  value:
                    description: The most change in a period.
                    type: int
                    required: true
                  periodSeconds:
                    description: The period.
                    type: raw
                    required: true
                elements: dict
      hpa_bench_max_unavailable:
        description: Gives the built-in workload a disruption budget of this many pods, or a share such
          as V(25%). By default 1 where a stage drains or evicts, and otherwise no budget.
        type: raw
      hpa_bench_url:
        description: Where to send load, in place of the Service's address.
        type: str
      hpa_bench_path:
        description: The path and query of the GET request, unless O(hpa_bench_url) has its own. The built-in
          workload's is C(/calculate).
        type: str
        default: /
      hpa_bench_headers:
        description: Headers of each request. Their values are not recorded or shown.
        type: dict
        default: {}
      hpa_bench_keep_alive:
        description: Reuse connections. That pins traffic to the old pods unless a proxy balances each
          request.
        type: bool
        default: false
      hpa_bench_validate_url_certs:
        description: Whether to verify the workload's certificate.
        type: bool
        default: true
      hpa_bench_request_timeout:
        description: The time after which a request counts as failed, in seconds or such as V(500ms).
        type: raw
        default: 30
      hpa_bench_requests:
        description: 'What to send in place of one GET: a weighted mix of requests, each with figures
          of its own. Their bodies and the values of their headers are not recorded or shown.'
        type: list
        options:
          name:
            description: Its name in figures and thresholds. By default such as C(POST /cart).
            type: str
          method:
            description: By default V(POST) if it has a body, else V(GET).
            type: str
          path:
            description: Its path and query. By default those of the run.
            type: str
          headers:
            description: Headers on top of the run's.
            type: dict
          body:
            description: A body of text, sent as UTF-8.
            type: raw
          json:
            description: A dictionary or a list, sent as C(application/json).
            type: raw
          form:
            description: Fields, sent as a URL-encoded form.
            type: dict
          body_file:
            description: A file that is sent as the body, byte for byte.
            type: path
          csv:
            description: A CSV file with a header. Each request takes the next row, whose values replace
              C(${column}) in the path, the headers and the body.
            type: path
          weight:
            description: Its share of the load, relative to the other weights. By default 1.
            type: float
          status:
            description: The statuses of a good answer. By default 200 to 299.
            type: list
            elements: int
          stream:
            description: Whether to time the answer's chunks. By default they are timed for server-sent
              events and JSON lines.
            type: bool
        elements: dict
      hpa_bench_traffic:
        description: Replay recorded traffic, in place of O(hpa_bench_stages). The run says how it read
          the file, and stops with a question where that is ambiguous.
        type: dict
        options:
          file:
            description: An export from Grafana, Prometheus, CloudWatch or Datadog, or a log with a row
              for each request.
            type: path
            required: true
          unit:
            description: What the values are, where the file does not say. V(count) is the requests in
              each interval, and V(counter) a running total. With V(request), each row is one request.
            type: str
            choices:
              - per_second
              - per_minute
              - per_hour
              - count
              - counter
              - request
          series:
            description: The name or a label of the series to play. C(*) is a wildcard. By default all,
              summed.
            type: str
          start:
            description: Where to begin, as a time such as V(2026-03-14 18:00), or as V(90m) into the
              file.
            type: raw
          end:
            description: Where to end, in the same forms as C(start).
            type: raw
          duration:
            description: How much of the file to play, such as V(2h), in place of C(end).
            type: raw
          speed:
            description: How many times faster the time passes. The rates stay as they are. By default
              1.
            type: float
          scale:
            description: A factor for every rate. By default 1.
            type: float
          peak:
            description: Scale the rates so that the highest is this many requests a second, in place
              of C(scale).
            type: float
          arrivals:
            description: How the requests are spaced. By default V(even).
            type: str
            choices:
              - even
              - poisson
          seed:
            description: The seed of V(poisson) arrivals. By default 0.
            type: int
          time_column:
            description: The name of the column with the times. By default the first that holds times.
            type: str
          time_unit:
            description: The unit of times that are plain numbers and no Unix times.
            type: str
            choices:
              - ms
              - s
              - min
              - h
              - days
          date_order:
            description: How to read a date such as C(01/02/2026).
            type: str
            choices:
              - day_first
              - month_first
          decimal:
            description: The decimal mark, for a number such as C(1,234).
            type: str
            choices:
              - point
              - comma
      hpa_bench_profile:
        description: V(quick), V(step), V(spike), V(rampup), or a YAML file with stages. By default V(quick),
          or V(rampup) for V(perfkit).
        type: str
      hpa_bench_stages:
        description: The load, in place of a profile. Each stage has C(duration), C(rate) or C(users),
          and perhaps C(drain) or C(evict). A C(rate) may ramp C(to) another, and have C(arrivals) of
          V(poisson) with a C(seed).
        type: list
        elements: dict
      hpa_bench_locustfile:
        description: Your own locustfile. It needs stages, or a C(LoadTestShape). A C(rate) is then in
          tasks a second.
        type: path
      hpa_bench_load_from:
        description: 'Where the load comes from: this machine, O(hpa_bench_load_hosts), or pods on nodes
          apart from the workload. By default V(hosts) if any are named, else V(pods) on Google Cloud,
          else V(controller).'
        type: str
        choices:
          - controller
          - hosts
          - pods
      hpa_bench_load_workers:
        description: Processes that send load, each on one core. On each machine, or in all for V(pods).
        type: int
        default: 1
      hpa_bench_load_hosts:
        description: Hosts and groups of the inventory that send the load. Ansible's SSH settings for
          each apply.
        type: list
        elements: str
        default: []
      hpa_bench_load_image:
        description: For V(pods), an image with Locust. By default C(docker.io/locustio/locust) in this
          machine's version.
        type: str
      hpa_bench_load_node_selectors:
        description: For V(pods), labels that their nodes must have. Equal C(NoSchedule) taints are tolerated.
          Without it, the providers on Google Cloud add nodes for them.
        type: dict
      hpa_bench_guard_error_rate:
        description: Stop the load when more than this share of the requests in O(hpa_bench_guard_window)
          fails, such as V(5%). The results so far are kept, and the run is invalid.
        type: raw
      hpa_bench_guard_latency_ms:
        description: Stop the load when O(hpa_bench_guard_percentile) of the latencies in O(hpa_bench_guard_window)
          is above this, in milliseconds or such as V(2s). A request that has waited this long counts
          before it ends.
        type: raw
      hpa_bench_guard_percentile:
        description: The percentile that O(hpa_bench_guard_latency_ms) limits.
        type: raw
        default: 95
      hpa_bench_guard_window:
        description: How many of the latest seconds the guard judges together.
        type: raw
        default: 10
      hpa_bench_objective_latency_ms:
        description: The latency that O(hpa_bench_objective_percentile) of a window's requests must keep,
          in milliseconds or such as V(1.5s). A new run's default is 500, unless O(hpa_bench_objective_first_chunk_ms)
          is set.
        type: raw
      hpa_bench_objective_first_chunk_ms:
        description: Likewise the time until the first chunk of a streamed answer. By default it has no
          limit of its own.
        type: raw
      hpa_bench_objective_percentile:
        description: The percentile at which latency is limited. A new run's default is 95.
        type: raw
      hpa_bench_objective_error_rate:
        description: The share of a window's requests that may fail, such as V(0.05) or V(5%). A new run's
          default is 1%.
        type: raw
      hpa_bench_objective_window:
        description: The time over which the objective is judged, in seconds or such as V(1m). It should
          hold enough requests for the percentile, such as 20 for the 95th. A new run's default is 1.
        type: raw
      hpa_bench_objective_metric_limit:
        description: The most that the autoscaler's metric may be, such as V(100) for a queue's backlog.
          An External or Object metric counts as a whole, and any other in the unit of its target. By
          default it has no limit.
        type: float
      hpa_bench_objective_metric:
        description: The metric that O(hpa_bench_objective_metric_limit) is for, by its name in the HPA.
          By default the only External or Object metric, or else the only one.
        type: str
      hpa_bench_pod_capacity:
        description: The requests a second, or the users, that one pod can serve. Demand and the elasticity
          figures follow from it. A new run's default is to measure it, as O(hpa_bench_capacity_by) says.
        type: float
      hpa_bench_capacity_by:
        description: How a pod's capacity is measured. V(requests) takes the load at which it uses the
          resources that it requests. V(objective) takes the most that it served within the objective,
          which gives SPEC's demand. A new run's default is V(requests).
        type: str
        choices:
          - requests
          - objective
      hpa_bench_prices:
        description: What a requested core and GiB cost for an hour, or else a node, as in C(core_hour=0.04
          gib_hour=0.005). A run's cost is then also given in money, and a comparison ranks by that.
        type: dict
        options:
          core_hour:
            description: The price of one requested core for an hour.
            type: float
          gib_hour:
            description: The price of one requested GiB of memory for an hour.
            type: float
          node_hour:
            description: The price of one node for an hour, in place of the other two.
            type: float
          currency:
            description: Shown beside money, such as V(USD).
            type: str
          load_every:
            description: For the cost of a month, how often the load comes, such as V(10m) or V(24h).
              By default every hour or, for a longer load, every whole number of hours that holds it.
            type: raw
      hpa_bench_repeats:
        description: How often to run each variant, on one cluster. C(hpa_tune.yml) makes up to twice
          as many runs, or four.
        type: int
        default: 1
      hpa_bench_sweep:
        description: Lists of values by the setting's name, such as C(target_cpu). Every combination is
          a variant. It takes the settings of the workload and the load, a chart's values such as C(values.image.tag),
          and variables that your own templates use. At most 200 runs in all.
        type: dict
      hpa_bench_settle_timeout:
        description: How long a later run may wait for the nodes to fall back to the first run's number,
          in seconds or such as V(30m). With 0 it does not wait for that.
        type: raw
        default: 1800
      hpa_bench_reuse_workload:
        description: Keep the pods from run to run where only the HPA differs and the load has left them
          idle at their first number. The HPA is always new. By default true for the built-in workload,
          and false for yours, which may have state.
        type: bool
      hpa_bench_thresholds:
        description: Limits that fail the play, as the C(thresholds) of M(scalebench.kube.hpa_compare).
        type: list
        elements: dict
      hpa_bench_baseline:
        description: The folder of a stored run or series to compare with.
        type: path
      hpa_bench_tune:
        description: For C(hpa_tune.yml), these options of M(scalebench.kube.hpa_tune), with its defaults.
          A plain benchmark does not use them.
        type: dict
        options:
          allowed_outside:
            description: For how long a run may be outside the objective and still meet it, in seconds
              or such as V(1m).
            type: raw
          margin:
            description: Settings must meet the objective with this much more traffic, such as V(0.2)
              or V(20%), in 19 of 20 simulated runs.
            type: raw
          vary:
            description: What the search may change.
            type: list
            choices:
              - target
              - min_replicas
              - max_replicas
              - windows
              - policies
              - cpu_request
            elements: str
          limits:
            description: How far the search may go.
            type: dict
            options:
              min_replicas:
                description: The lowest C(minReplicas). By default 2, or 1 if that is the current one.
                type: int
              max_replicas:
                description: The highest C(maxReplicas). By default it may rise to what the traffic needs.
                type: int
              target_cpu:
                description: The highest CPU target. By default 90%, or the current one if that is higher.
                type: raw
              scale_down_window:
                description: The shortest scale-down window. By default one sync period.
                type: raw
          candidates:
            description: The most settings to try.
            type: int
      hpa_bench_results_dir:
        description: The folder in which each run gets a folder.
        type: path
        default: results
      hpa_bench_bucket:
        description: A Cloud Storage bucket, perhaps with a folder, such as C(gs://my-results/hpa). The
          run's folder is copied there, also if the run is invalid or misses a threshold.
        type: str
      hpa_bench_bigquery_table:
        description: A table that gets the samples, as C(dataset.table) or C(project.dataset.table).
        type: str
      hpa_bench_run_id:
        description: The run's id. By default the time and four random digits. For a teardown, the run
          whose resources go.
        type: str
      hpa_bench_resume:
        description: 'Go on with the series that O(hpa_bench_run_id) names: keep its valid runs, and measure
          the others. If it has no folder yet, it begins as usual.'
        type: bool
      hpa_bench_owner:
        description: The C(owner) of the samples. By default your user name.
        type: str
      hpa_bench_metadata:
        description: More metadata for every sample.
        type: dict
      hpa_bench_collapse_labels:
        description: In the JSON file, give metadata as PerfKitBenchmarker's C(labels) string and not
          as an object.
        type: bool
        default: true
      hpa_bench_full_samples:
        description: Put the samples of every second into C(hpa_bench_samples) as well.
        type: bool
        default: false
  tune:
    short_description: Recommend settings for the autoscaler, and prove them
    description:
      - Runs the current settings, fits a model, searches for the cheapest settings that meet the objective,
        and runs those and the current ones for real. It leaves C(tune.html), C(tune.json) and C(hpa-patch.yaml).
      - It takes the settings of C(main), but for a sweep and for resuming. It also sets C(hpa_bench_answer).
    author: scalebench.kube maintainers
    options: *id001
  teardown:
    short_description: Remove what a cancelled run left
    description:
      - Give it the run's variables. It removes the local cluster, or from an existing one the namespace
        if a run created it. It puts back a deployed HPA that a run changed.
      - On Google Cloud it deletes, by label, what your runs left in the location's region.
    author: scalebench.kube maintainers
    options: *id001
