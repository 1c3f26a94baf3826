# Rules for one jetjob installation. They watch the scheduler itself, which cannot report its own
# absence. For failures of single jobs, use jetjob's own alerts.
groups:
  - name: jetjob
    rules:
      - alert: JetjobNoLeader
        expr: absent(jetjob_leader == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No scheduler leads, or none can be scraped. Jobs may not be firing.
      - alert: JetjobNotReady
        expr: jetjob_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Scheduler {{ $labels.instance }} is not ready. `jetjob status` says why."
      - alert: JetjobLeaderFlapping
        expr: sum(increase(jetjob_leader_terms_total[15m])) > 4
        labels: {severity: warning}
        annotations:
          summary: The lead keeps changing. Look at the disks and the network of NATS.
      - alert: JetjobReplicaBehind
        expr: max(jetjob_journal_replicas{state="behind"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A copy of the journal is offline or behind. One more failure may stop the cluster.
      - alert: JetjobSlowCommits
        expr: histogram_quantile(0.99, sum by (le) (rate(jetjob_commit_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The journal is slow to store commits. Look at the disks of NATS.
      - alert: JetjobFiresLate
        expr: histogram_quantile(0.99, sum by (le) (rate(jetjob_fire_lag_seconds_bucket[5m]))) > 5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Jobs fire more than 5 s late.
      - alert: JetjobMissedFires
        expr: sum(increase(jetjob_misses_total{status="missed"}[10m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Due times were missed. `jetjob run list --status missed` shows them.
      - alert: JetjobDiskLow
        expr: jetjob_disk_free_bytes < 3 * 2^30
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Scheduler {{ $labels.instance }} has under 3 GiB of disk left."
      - alert: JetjobNoWorkers
        expr: max by (app) (jetjob_runs_waiting) > 0 and max by (app) (jetjob_workers) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "App {{ $labels.app }} has runs waiting and no worker."
      - alert: JetjobSaturated
        expr: >-
          max by (app) (jetjob_runs_waiting) > 0
          and max by (app) (jetjob_attempts_running) >= (max by (app) (jetjob_slots) > 0)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Every slot of app {{ $labels.app }} is taken, and runs wait."
      - alert: JetjobManyFailures
        expr: >-
          sum by (app) (rate(jetjob_runs_total{status=~"failed|timed_out|lost"}[15m]))
          / sum by (app) (rate(jetjob_runs_total{status=~"succeeded|failed|timed_out|lost"}[15m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "More than a quarter of the runs of app {{ $labels.app }} fail."
