# Jobs of the billing team.
app: billing
name: settle
title: Nightly settlement
tags: [finance, nightly]
schedule:
  cron: "0 0 2 * * ?"
  zone: Asia/Shanghai
  start: 2027-03-01
  end: 2027-12-31 18:00
handler: settle
params:
  region: eu
  rate: 1.10
  account: "007"
route: round_robin
shards: 8
overlap: skip
timeout: 10m
retry: {count: 3, delay: 10s, max_delay: 5m}
paused: false
---
app: billing
name: report
after: {jobs: [settle]}
labels: {gpu: true}
script:
  lang: shell
  source: |
    set -e
    echo "report for $1"
