---
# awx import -f yaml < awx/import.yml
# Set the three values under `site` first. docs/awx.md has the steps.
site:
  organization: &organization {type: organization, name: Default}
  repository: &repository https://git.example.org/scalebench-kube.git
  image: &image registry.example.org/scalebench-ee:latest

execution_environments:
  - name: scalebench
    natural_key: &environment {type: execution_environment, name: scalebench}
    image: *image
    pull: missing

projects:
  - name: scalebench
    natural_key: &project {type: project, name: scalebench, organization: *organization}
    organization: *organization
    description: The collection scalebench.kube
    scm_type: git
    scm_url: *repository
    default_environment: *environment

inventory:
  - name: scalebench
    natural_key: &inventory {type: inventory, name: scalebench, organization: *organization}
    organization: *organization
    description: The container that the job runs in
    related:
      hosts:
        - name: localhost
          natural_key: {type: host, name: localhost, inventory: *inventory}
          inventory: *inventory
          variables: |
            ansible_connection: local
            ansible_python_interpreter: "{{ ansible_playbook_python }}"

job_templates:
  - name: scalebench benchmark
    natural_key: &benchmark {type: job_template, name: scalebench benchmark, organization: *organization}
    description: Measure how quickly autoscaling responds to rising load
    playbook: hpa_bench.yml
    project: *project
    inventory: *inventory
    execution_environment: *environment
    ask_credential_on_launch: true
    ask_inventory_on_launch: true
    ask_variables_on_launch: true
    # The teardown derives the same run id, so it works even if this job is killed.
    extra_vars: &run_names |
      hpa_bench_run_id: "awx-{{ awx_workflow_job_id | default(awx_job_id) }}"
      hpa_bench_owner: "{{ awx_user_name | default('awx') }}"
    survey_enabled: true
    related:
      survey_spec: &benchmark_survey
        name: Benchmark
        description: Leave an answer empty to use its default.
        spec:
          - &provider
            variable: hpa_bench_provider
            question_name: Cluster
            question_description: >-
              existing uses the cluster in the job's credential. gke and autopilot create a cluster, which costs money.
              local starts one inside the job's container, which must be privileged.
            type: multiplechoice
            choices: [existing, gke, autopilot, local]
            default: existing
            required: true
          - &google_project
            variable: hpa_bench_project
            question_name: Google Cloud project
            question_description: Used for gke, autopilot, the bucket and the BigQuery table. The default is the credential's project.
            type: text
            required: false
          - &location
            variable: hpa_bench_location
            question_name: Zone or region
            question_description: Where gke and autopilot create the cluster, such as us-central1-a.
            type: text
            required: false
          - variable: hpa_bench_machine_type
            question_name: Machine type
            question_description: The nodes' machine type on gke. The default is n4-standard-2.
            type: text
            required: false
          - variable: hpa_bench_preflight
            question_name: Check the project first
            question_description: Whether gke and autopilot check APIs, permissions and quotas before anything is billed. By default they do.
            type: multiplechoice
            choices: ["false", "true"]
            required: false
          - variable: hpa_bench_local_nodes
            question_name: Local nodes
            question_description: The nodes that the local cluster starts with. The default is 1.
            type: integer
            min: 1
            max: 8
            required: false
          - variable: hpa_bench_local_max_nodes
            question_name: Most local nodes
            question_description: The local cluster adds nodes for pending pods, up to this number.
            type: integer
            min: 1
            max: 8
            required: false
          - variable: hpa_bench_local_node_cpu
            question_name: CPU of a local node
            question_description: Such as 500m. The default is the whole machine's.
            type: text
            required: false
          - variable: hpa_bench_local_node_memory
            question_name: Memory of a local node
            question_description: Such as 2Gi. The default is the whole machine's.
            type: text
            required: false
          - variable: hpa_bench_local_node_boot_delay
            question_name: Boot delay of a local node
            question_description: How long an added node waits before it starts, such as 45s.
            type: text
            required: false
          - variable: hpa_bench_local_node_idle_time
            question_name: Idle time of a local node
            question_description: How long a node must be idle before it is removed. The default is 30s.
            type: text
            required: false
          - &deployed
            variable: hpa_bench_deployed
            question_name: A service that is already deployed
            question_description: Its HPA or ScaledObject, such as shop/checkout. The run then deploys and deletes nothing.
            type: text
            required: false
          - &allow_hpa_changes
            variable: hpa_bench_allow_hpa_changes
            question_name: Allow changes to that HPA
            question_description: Needed to set or sweep its replicas and targets. It is put back afterwards.
            type: multiplechoice
            choices: ["false", "true"]
            required: false
          - &namespace
            variable: hpa_bench_namespace
            question_name: Namespace
            question_description: The run creates this namespace and deletes it afterwards. The default is fib.
            type: text
            required: false
          - variable: hpa_bench_size
            question_name: Workload size
            question_description: small fits on two cores. perfkit matches PerfKitBenchmarker, and is the default on gke and autopilot.
            type: multiplechoice
            choices: [small, perfkit]
            required: false
          - &workload_image
            variable: hpa_bench_image
            question_name: Image
            question_description: The image for the built-in workload. It must contain python3. The default is docker.io/library/python:3.12-slim.
            type: text
            required: false
          - &manifests
            variable: hpa_bench_manifests
            question_name: Your own manifests
            question_description: Files, folders and kustomizations in the project, one per line. They replace the built-in workload.
            type: textarea
            required: false
          - &chart
            variable: hpa_bench_chart
            question_name: Your Helm chart
            question_description: A path in the project, an oci:// URL, or a name in the repository below. It replaces the built-in workload.
            type: text
            required: false
          - variable: hpa_bench_chart_repository
            question_name: The chart's repository
            question_description: Its URL, if the chart is given by name.
            type: text
            required: false
          - variable: hpa_bench_chart_version
            question_name: The chart's version
            question_description: For a chart in a repository. The default is the latest.
            type: text
            required: false
          - variable: hpa_bench_release
            question_name: The release's name
            question_description: The default is bench.
            type: text
            required: false
          - &values
            variable: hpa_bench_values
            question_name: The chart's values
            question_description: "Paths in the project, separated by commas, or YAML: autoscaling: {enabled: true}"
            type: textarea
            required: false
          - variable: hpa_bench_min_replicas
            question_name: Minimum replicas
            type: integer
            min: 1
            max: 10000
            required: false
          - variable: hpa_bench_max_replicas
            question_name: Maximum replicas
            type: integer
            min: 1
            max: 10000
            required: false
          - variable: hpa_bench_target_cpu
            question_name: Target CPU utilization
            question_description: A percentage of the CPU request. The default is 70.
            type: integer
            min: 1
            max: 10000
            required: false
          - variable: hpa_bench_metric_targets
            question_name: Targets of other metrics
            question_description: "For your own HPA, by the metric's name, as YAML: {memory: 80%, requests_per_second: 100}"
            type: textarea
            required: false
          - &requests
            variable: hpa_bench_requests
            question_name: Requests
            question_description: "What to send in place of one GET, as YAML: [{path: /search, weight: 4}, {path: /cart, json: {sku: 7}}]"
            type: textarea
            required: false
          - variable: hpa_bench_profile
            question_name: Load profile
            question_description: quick, step, spike, rampup, or the path of a file in the project. The default depends on the workload size.
            type: text
            required: false
          - &stages
            variable: hpa_bench_stages
            question_name: Stages
            question_description: "Load stages to use instead of a profile, as YAML: [{duration: 1m, rate: 2}, {duration: 5m, rate: 2, to: 40}]"
            type: textarea
            required: false
          - &traffic
            variable: hpa_bench_traffic
            question_name: Recorded traffic
            question_description: "A file in the project to replay instead of stages. Its path, or YAML: {file: day.csv, speed: 24, peak: 200}"
            type: textarea
            required: false
          - &guard_error_rate
            variable: hpa_bench_guard_error_rate
            question_name: Stop at this error rate
            question_description: The load stops if more of its requests fail, such as 5%.
            type: text
            required: false
          - &guard_latency_ms
            variable: hpa_bench_guard_latency_ms
            question_name: Stop at this latency
            question_description: The load stops if its latency is higher, such as 2s.
            type: text
            required: false
          - variable: hpa_bench_guard_percentile
            question_name: The percentile of that latency
            question_description: The default is 95.
            type: text
            required: false
          - variable: hpa_bench_guard_window
            question_name: The time over which those two are judged
            question_description: The default is 10s.
            type: text
            required: false
          - variable: hpa_bench_load_from
            question_name: Load source
            question_description: controller sends the load from the job's container. The default is pods on gke and autopilot, and otherwise controller.
            type: multiplechoice
            choices: [controller, pods]
            required: false
          - variable: hpa_bench_keep_alive
            question_name: Reuse connections
            question_description: Reused connections keep traffic on the old pods, unless a proxy balances each request.
            type: multiplechoice
            choices: ["false", "true"]
            default: "false"
            required: false
          - &objective_latency_ms
            variable: hpa_bench_objective_latency_ms
            question_name: Latency objective
            question_description: In milliseconds. The default is 500.
            type: float
            min: 0
            max: 3600000
            required: false
          - variable: hpa_bench_objective_first_chunk_ms
            question_name: Objective for the first chunk
            question_description: For streamed answers, such as 300ms.
            type: text
            required: false
          - &objective_window
            variable: hpa_bench_objective_window
            question_name: The objective's window
            question_description: The time over which it is judged, such as 10s. The default is 1s.
            type: text
            required: false
          - variable: hpa_bench_objective_metric
            question_name: A metric in the objective
            question_description: The name of one of the autoscaler's metrics, such as a queue's length.
            type: text
            required: false
          - variable: hpa_bench_objective_metric_limit
            question_name: That metric's limit
            question_description: The highest value that is within the objective.
            type: float
            min: 0
            max: 1000000000000
            required: false
          - variable: hpa_bench_capacity_by
            question_name: A pod's capacity
            question_description: requests takes the load at which it uses its requests, and objective the most that it served within the objective.
            type: multiplechoice
            choices: [requests, objective]
            required: false
          - &prices
            variable: hpa_bench_prices
            question_name: Prices
            question_description: "For a run's cost in money, as YAML: {core_hour: 0.04, gib_hour: 0.005} or {node_hour: 0.1}"
            type: textarea
            required: false
          - variable: hpa_bench_tail_timeout
            question_name: Count the cost after the load
            question_description: How long to wait for the pods and nodes to go again, such as 10m.
            type: text
            required: false
          - variable: hpa_bench_repeats
            question_name: Repeats
            type: integer
            min: 1
            max: 200
            default: 1
            required: false
          - variable: hpa_bench_sweep
            question_name: Sweep
            question_description: "Settings to vary, as YAML: target_cpu: [50, 70, 90]"
            type: textarea
            required: false
          - variable: hpa_bench_reuse_workload
            question_name: Keep the pods between runs
            question_description: Where only the HPA differs. The default is true for the built-in workload, and false for yours.
            type: multiplechoice
            choices: ["false", "true"]
            required: false
          - variable: hpa_bench_thresholds
            question_name: Thresholds
            question_description: "The job fails if a figure is outside these limits. As YAML: [{figure: first_served_s, max: 60}]"
            type: textarea
            required: false
          - &bucket
            variable: hpa_bench_bucket
            question_name: Bucket for the results
            question_description: For example gs://my-results/hpa. Without a bucket, the report is lost when the job ends.
            type: text
            required: false
          - variable: hpa_bench_bigquery_table
            question_name: BigQuery table for the samples
            question_description: Write it as dataset.table or project.dataset.table.
            type: text
            required: false

  - name: scalebench tune
    natural_key: {type: job_template, name: scalebench tune, organization: *organization}
    description: Find the cheapest HPA settings that meet the objective, and prove them in real runs
    playbook: hpa_tune.yml
    project: *project
    inventory: *inventory
    execution_environment: *environment
    ask_credential_on_launch: true
    ask_inventory_on_launch: true
    ask_variables_on_launch: true
    extra_vars: *run_names
    survey_enabled: true
    related:
      survey_spec:
        name: Tune
        description: Leave an answer empty to use its default.
        spec:
          - *provider
          - *google_project
          - *location
          - *deployed
          - *allow_hpa_changes
          - *namespace
          - *workload_image
          - *manifests
          - *chart
          - *values
          - *requests
          - *stages
          - *traffic
          - *guard_error_rate
          - *guard_latency_ms
          - *objective_latency_ms
          - *objective_window
          - *prices
          - *bucket
          - variable: hpa_bench_tune
            question_name: The search
            question_description: "What it may do, as YAML: {allowed_outside: 10s, margin: 20%, limits: {max_replicas: 40}}"
            type: textarea
            required: false

  - name: scalebench teardown
    natural_key: &teardown {type: job_template, name: scalebench teardown, organization: *organization}
    description: Delete the leftover resources of a cancelled benchmark, and put back an HPA that it changed
    playbook: teardown.yml
    project: *project
    inventory: *inventory
    execution_environment: *environment
    ask_credential_on_launch: true
    ask_variables_on_launch: true
    allow_simultaneous: true
    extra_vars: |
      hpa_bench_run_id: "{{ 'awx-' ~ awx_workflow_job_id if awx_workflow_job_id is defined else '' }}"
      hpa_bench_owner: "{{ awx_user_name | default('awx') }}"
    survey_enabled: true
    related:
      survey_spec:
        name: Teardown
        description: Give the same answers as for the benchmark.
        spec:
          - *provider
          - *google_project
          - *location
          - *deployed
          - *namespace
          # No default, because it would override the id in extra_vars. `min` makes AWX ignore an empty answer.
          - variable: hpa_bench_run_id
            question_name: Run id
            question_description: awx- and the workflow's or job's number. If empty, all your runs are torn down, even those in progress.
            type: text
            min: 1
            max: 63
            required: false

  - name: scalebench drain
    natural_key: {type: job_template, name: scalebench drain, organization: *organization}
    description: Drain each node in turn, run tasks on its host, and uncordon it
    playbook: rolling_drain.yml
    project: *project
    inventory: *inventory
    execution_environment: *environment
    ask_credential_on_launch: true
    ask_inventory_on_launch: true
    ask_job_type_on_launch: true
    survey_enabled: true
    related:
      survey_spec:
        name: Drain
        description: Select the nodes by answering exactly one of the first three questions.
        spec:
          - variable: rolling_drain_nodes
            question_name: Nodes
            question_description: Node names, one per line.
            type: textarea
            required: false
          - variable: rolling_drain_node_selectors
            question_name: Or nodes by label
            question_description: A label selector, such as pool=old.
            type: text
            required: false
          - variable: rolling_drain_hosts
            question_name: Or inventory hosts
            question_description: A host pattern, such as workers.
            type: text
            required: false
          - variable: rolling_drain_tasks
            question_name: Tasks
            question_description: The path of a task file in the project. It runs on each host while its node is drained.
            type: text
            required: false
          - variable: rolling_drain_options
            question_name: Drain options
            question_description: "Options for the module drain, as YAML: delete_emptydir_data: true"
            type: textarea
            required: false
          - variable: rolling_drain_serial
            question_name: Nodes at a time
            type: integer
            min: 1
            max: 1000
            default: 1
            required: false
          - variable: rolling_drain_ready_timeout
            question_name: Seconds to wait for Ready
            type: integer
            min: 0
            max: 86400
            default: 600
            required: false

  - name: scalebench failed
    natural_key: &failed {type: job_template, name: scalebench failed, organization: *organization}
    description: Marks the workflow as failed
    playbook: awx/failed.yml
    project: *project
    inventory: *inventory
    execution_environment: *environment
    allow_simultaneous: true

workflow_job_templates:
  - name: scalebench
    natural_key: &workflow {type: workflow_job_template, name: scalebench, organization: *organization}
    organization: *organization
    description: Run the benchmark, and then always the teardown
    ask_variables_on_launch: true
    survey_enabled: true
    related:
      survey_spec: *benchmark_survey
      workflow_nodes:
        - identifier: teardown
          natural_key: &teardown_node {type: workflow_job_template_node, identifier: teardown, workflow_job_template: *workflow}
          workflow_job_template: *workflow
          unified_job_template: *teardown
        - identifier: failed
          natural_key: &failed_node {type: workflow_job_template_node, identifier: failed, workflow_job_template: *workflow}
          workflow_job_template: *workflow
          unified_job_template: *failed
        - identifier: benchmark
          natural_key: {type: workflow_job_template_node, identifier: benchmark, workflow_job_template: *workflow}
          workflow_job_template: *workflow
          unified_job_template: *benchmark
          related:
            always_nodes: [*teardown_node]
            failure_nodes: [*failed_node]
