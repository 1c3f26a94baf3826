app: demo
name: hello
title: A Go handler on a timer
schedule: {every: 3s}
handler: greet
params: {name: world}
---
app: demo
name: report
title: A script with progress and an output
schedule: {cron: "*/10 * * * * ?"}
timeout: 1m
tags: [reporting]
script:
  lang: shell
  source: |
    # Standard output is the log. A line that starts with ::progress moves the bar.
    for step in 1 2 3; do
      echo "step $step of the report due at $JETJOB_SCHEDULED_AT"
      echo "::progress $step/3"
      sleep 2
    done
    echo '{"name": "reader of the report"}' > "$JETJOB_OUTPUT_FILE"
---
app: demo
name: announce
title: A child that gets its parent's output
after: {jobs: [report]}
handler: greet
---
app: demo
name: flaky
title: Three shards, of which one needs a retry
schedule: {every: 30s}
handler: flaky
shards: 3
retry: {count: 2, delay: 1s}
---
app: demo
name: archive
title: A second child, beside announce
after: {jobs: [report]}
handler: count
params: {items: 8}
---
app: demo
name: publish
title: The end of the flow, which waits for both children
after: {jobs: [announce, archive]}
handler: greet
params: {name: subscribers}
---
app: demo
name: settle
title: A job that fails, retries and raises an alert
schedule: {cron: "0 * * * * ?"}
handler: settle
params: {region: eu}
retry: {count: 1, delay: 1s}
owner: payments
tags: [money]
runbook: The sample's bank never answers. Run the job with dry_run set to true, and the alert ends.
---
app: demo
name: reindex
title: A run that outlasts its interval, so that fires are skipped
schedule: {every: 15s}
overlap: skip
handler: count
params: {items: 200}
---
app: demo
name: payroll
title: On a calendar's last working day
schedule: {cron: "0 9 * * *", zone: Asia/Shanghai, calendar: office, working_day: -1}
handler: count
params: {items: 12}
owner: payments
tags: [money]
---
app: demo
name: cleanup
title: A paused job, to resume or to backfill
schedule: {cron: "30 3 * * MON-FRI", zone: Europe/Berlin}
handler: count
params: {items: 5}
paused: true
