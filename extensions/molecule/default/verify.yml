---
- name: Check what the run left
  hosts: localhost
  gather_facts: false
  vars:
    run_dir: "{{ hpa_bench_results_dir }}/{{ hpa_bench_run_id }}"
  tasks:
    - name: Make the files again from the record
      scalebench.kube.hpa_report:
        run_dir: "{{ run_dir }}"
      register: again

    - name: Look for the cluster
      scalebench.kube.local_cluster:
        name: "{{ hpa_bench_cluster_name }}"
        state: absent
      check_mode: true
      become: "{{ lookup('ansible.builtin.pipe', 'id -u') != '0' }}"
      register: cluster

    - name: The files follow from the record and hold PerfKitBenchmarker's metrics, and the cluster is gone
      vars:
        metrics: >-
          {{ lookup('ansible.builtin.file', run_dir ~ '/perfkitbenchmarker_results.json').splitlines()
             | map('from_json') | map(attribute='metric') | unique }}
        locust: [User_Count, Requests_per_s, Failures_per_s, 50p, 66p, 75p, 80p, 90p, 95p, 98p, 99p, 99.9p, 99.99p,
                 100p, Total_Request_Count, Total_Failure_Count, Total_Median_Response_Time,
                 Total_Average_Response_Time, Total_Min_Response_Time, Total_Max_Response_Time,
                 Total_Average_Content_Size]
        k8s: [replicas_any, replicas_ready, replicas_unready, nodes_any, nodes_ready, nodes_unready, nodes_unknown]
      ansible.builtin.assert:
        that:
          - again is not changed
          - cluster is not changed
          - "['locust/', 'locust_overall/'] | product(locust) | map('join') is subset(metrics)"
          - "['k8s/num_'] | product(k8s) | map('join') is subset(metrics)"
          - "['scalebench/latency_p95', 'scalebench/desired_replicas', 'scalebench/cpu_utilization'] is subset(metrics)"
