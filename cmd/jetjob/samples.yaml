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
script:
  lang: shell
  source: |
    for step in 1 2 3; do
      echo "step $step of the report due at $JETJOB_SCHEDULED_AT"
      echo "::progress $step/3"
      sleep 1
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
handler: flaky
shards: 3
retry: {count: 2, delay: 1s}
