# Each rule is quiet after half an hour, and fires after an hour.
rule_files: [../../../docs/deploy/prometheus-rules.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'jetjob_leader{instance="a"}', values: 1x20 0x40}
      - {series: 'jetjob_leader{instance="b"}', values: 0x20 1x9 0x30}
    alert_rule_test:
      - {alertname: JetjobNoLeader, eval_time: 30m}
      - alertname: JetjobNoLeader
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No scheduler leads, or none can be scraped. Jobs may not be firing."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_ready{instance="a"}', values: 1x28 0 1 0x30}
    alert_rule_test:
      - {alertname: JetjobNotReady, eval_time: 30m}
      - alertname: JetjobNotReady
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "Scheduler a is not ready. `jetjob status` says why."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_leader_terms_total{instance="a"}', values: 1x25 2x4 2+1x30}
    alert_rule_test:
      - {alertname: JetjobLeaderFlapping, eval_time: 30m}
      - alertname: JetjobLeaderFlapping
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The lead keeps changing. Look at the disks and the network of NATS."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_journal_replicas{state="behind"}', values: 0x25 1x35}
      - {series: 'jetjob_journal_replicas{state="current"}', values: 3x25 2x35}
    alert_rule_test:
      - {alertname: JetjobReplicaBehind, eval_time: 30m}
      - alertname: JetjobReplicaBehind
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "A copy of the journal is offline or behind. One more failure may stop the cluster."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_commit_duration_seconds_bucket{le="0.25"}', values: 0+60x30 1800x30}
      - {series: 'jetjob_commit_duration_seconds_bucket{le="1"}', values: 0+60x61}
      - {series: 'jetjob_commit_duration_seconds_bucket{le="+Inf"}', values: 0+60x61}
    alert_rule_test:
      - {alertname: JetjobSlowCommits, eval_time: 30m}
      - alertname: JetjobSlowCommits
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The journal is slow to store commits. Look at the disks of NATS."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_fire_lag_seconds_bucket{le="5"}', values: 0+60x30 1800x30}
      - {series: 'jetjob_fire_lag_seconds_bucket{le="30"}', values: 0+60x61}
      - {series: 'jetjob_fire_lag_seconds_bucket{le="+Inf"}', values: 0+60x61}
    alert_rule_test:
      - {alertname: JetjobFiresLate, eval_time: 30m}
      - alertname: JetjobFiresLate
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Jobs fire more than 5 s late."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_misses_total{status="missed"}', values: 0x55 1x5}
      - {series: 'jetjob_misses_total{status="skipped"}', values: 0+1x60}
    alert_rule_test:
      - {alertname: JetjobMissedFires, eval_time: 30m}
      - alertname: JetjobMissedFires
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Due times were missed. `jetjob run list --status missed` shows them."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_disk_free_bytes{instance="a"}', values: 4000000000x30 3000000000x30}
    alert_rule_test:
      - {alertname: JetjobDiskLow, eval_time: 30m}
      - alertname: JetjobDiskLow
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Scheduler a has under 3 GiB of disk left."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_runs_waiting{app="shop"}', values: 3x60}
      - {series: 'jetjob_workers{app="shop"}', values: 1x30 0x30}
      - {series: 'jetjob_runs_waiting{app="idle"}', values: 0x60}
      - {series: 'jetjob_workers{app="idle"}', values: 0x60}
    alert_rule_test:
      - {alertname: JetjobNoWorkers, eval_time: 30m}
      - alertname: JetjobNoWorkers
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, app: shop}
            exp_annotations: {summary: "App shop has runs waiting and no worker."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_runs_waiting{app="shop"}', values: 3x60}
      - {series: 'jetjob_attempts_running{app="shop"}', values: 7x30 8x30}
      - {series: 'jetjob_slots{app="shop"}', values: 8x60}
      - {series: 'jetjob_runs_waiting{app="empty"}', values: 3x60}
      - {series: 'jetjob_attempts_running{app="empty"}', values: 0x60}
      - {series: 'jetjob_slots{app="empty"}', values: 0x60}
    alert_rule_test:
      - {alertname: JetjobSaturated, eval_time: 30m}
      - alertname: JetjobSaturated
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, app: shop}
            exp_annotations: {summary: "Every slot of app shop is taken, and runs wait."}
  - interval: 1m
    input_series:
      - {series: 'jetjob_runs_total{app="shop",status="succeeded"}', values: 0+10x60}
      - {series: 'jetjob_runs_total{app="shop",status="skipped"}', values: 0+100x60}
      - {series: 'jetjob_runs_total{app="shop",status="lost"}', values: 0+1x30 50+20x30}
    alert_rule_test:
      - {alertname: JetjobManyFailures, eval_time: 30m}
      - alertname: JetjobManyFailures
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, app: shop}
            exp_annotations: {summary: "More than a quarter of the runs of app shop fail."}
