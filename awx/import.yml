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
    description: The job's own container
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
    description: Measure how fast autoscaling answers rising load
    playbook: hpa_bench.yml
    project: *project
    inventory: *inventory
    execution_environment: *environment
    ask_credential_on_launch: true
    ask_inventory_on_launch: true
    ask_variables_on_launch: true
    # The teardown works the same id out, so it needs nothing from a job that was killed.
    extra_vars: |
      hpa_bench_run_id: "awx-{{ awx_workflow_job_id | default(awx_job_id) }}"
      hpa_bench_owner: "{{ awx_user_name | default('awx') }}"
    survey_enabled: true
    related:
      survey_spec: &benchmark_survey
        name: Benchmark
        description: What is left empty keeps its default.
        spec:
          - &provider
            variable: hpa_bench_provider
            question_name: Cluster
            question_description: existing is the cluster of the job's credential. gke and autopilot create one, which costs money.
            type: multiplechoice
            choices: [existing, gke, autopilot]
            default: existing
            required: true
          - &google_project
            variable: hpa_bench_project
            question_name: Google Cloud project
            question_description: For gke, autopilot, a bucket or a table. By default the credential's.
            type: text
            required: false
          - &location
            variable: hpa_bench_location
            question_name: Zone or region
            question_description: For gke and autopilot, such as us-central1-a.
            type: text
            required: false
          - variable: hpa_bench_machine_type
            question_name: Machine type
            question_description: For gke. By default n4-standard-2.
            type: text
            required: false
          - &namespace
            variable: hpa_bench_namespace
            question_name: Namespace
            question_description: The run creates and deletes it. By default fib.
            type: text
            required: false
          - variable: hpa_bench_size
            question_name: Size
            question_description: small fits two cores. perfkit is PerfKitBenchmarker's, and the default on gke and autopilot.
            type: multiplechoice
            choices: [small, perfkit]
            required: false
          - variable: hpa_bench_image
            question_name: Image
            question_description: One with python3, for the built-in workload. By default python:3.12-slim.
            type: text
            required: false
          - variable: hpa_bench_manifests
            question_name: Your own manifests
            question_description: Files of the project, one a line, in place of the built-in workload.
            type: textarea
            required: false
          - variable: hpa_bench_min_replicas
            question_name: Fewest replicas
            type: integer
            min: 1
            max: 10000
            required: false
          - variable: hpa_bench_max_replicas
            question_name: Most replicas
            type: integer
            min: 1
            max: 10000
            required: false
          - variable: hpa_bench_target_cpu
            question_name: Target CPU
            question_description: In percent of the request. By default 70.
            type: integer
            min: 1
            max: 10000
            required: false
          - variable: hpa_bench_profile
            question_name: Load profile
            question_description: quick, step, spike, rampup, or a file of the project. By default the size's.
            type: text
            required: false
          - variable: hpa_bench_stages
            question_name: Stages
            question_description: "In place of a profile, as YAML: [{duration: 1m, rate: 2}, {duration: 5m, rate: 40}]"
            type: textarea
            required: false
          - variable: hpa_bench_load_from
            question_name: Where the load comes from
            question_description: controller is the job's container. By default that, or pods on gke and autopilot.
            type: multiplechoice
            choices: [controller, pods]
            required: false
          - variable: hpa_bench_keep_alive
            question_name: Reuse connections
            question_description: That pins traffic to the old pods unless a proxy balances each request.
            type: multiplechoice
            choices: ["false", "true"]
            default: "false"
            required: false
          - variable: hpa_bench_objective_latency_ms
            question_name: Objective for latency
            question_description: In milliseconds. By default 500.
            type: float
            min: 0
            max: 3600000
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
          - variable: hpa_bench_thresholds
            question_name: Thresholds
            question_description: "Limits that fail the job, as YAML: [{figure: first_served_s, max: 60}]"
            type: textarea
            required: false
          - variable: hpa_bench_bucket
            question_name: Bucket for the results
            question_description: Such as gs://my-results/hpa. Without one the report vanishes with the job.
            type: text
            required: false
          - variable: hpa_bench_bigquery_table
            question_name: BigQuery table for the samples
            question_description: dataset.table or project.dataset.table
            type: text
            required: false

  - name: scalebench teardown
    natural_key: &teardown {type: job_template, name: scalebench teardown, organization: *organization}
    description: Remove what a cancelled benchmark left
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
        description: Answer as for the benchmark.
        spec:
          - *provider
          - *google_project
          - *location
          - *namespace
          # A default would replace the id above. With `min`, AWX passes over an empty one.
          - variable: hpa_bench_run_id
            question_name: Run
            question_description: awx- and the number of the workflow or the job. Without it, what any of your runs left there.
            type: text
            min: 1
            max: 63
            required: false

  - name: scalebench drain
    natural_key: {type: job_template, name: scalebench drain, organization: *organization}
    description: Drain nodes in turn, run tasks on each, and uncordon it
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
        description: Choose the nodes by one of the first three questions.
        spec:
          - variable: rolling_drain_nodes
            question_name: Nodes
            question_description: Their names, one a line.
            type: textarea
            required: false
          - variable: rolling_drain_node_selectors
            question_name: Or nodes by label
            question_description: Such as pool=old
            type: text
            required: false
          - variable: rolling_drain_hosts
            question_name: Or hosts of the inventory
            question_description: A pattern, such as workers
            type: text
            required: false
          - variable: rolling_drain_tasks
            question_name: Tasks
            question_description: A file of the project, to run while the node is empty.
            type: text
            required: false
          - variable: rolling_drain_options
            question_name: Options of the drain
            question_description: "As YAML: delete_emptydir_data: true"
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
    description: Benchmark, and tear down whatever becomes of that job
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
