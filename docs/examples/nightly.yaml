# A nightly load in 100 parts. Every step notes its start in steps.log, in the worker's folder.
app: demo
name: extract
schedule: {cron: "0 0 2 * * ?"}
script:
  lang: shell
  source: |
    echo extract >> steps.log
    echo "[$(seq -s, 1 100)]" > "$JETJOB_OUTPUT_FILE"
---
app: demo
name: load
after: {jobs: [extract], fan_out: true}
script:
  lang: shell
  source: |
    set -e
    echo "load $JETJOB_ITEM" >> steps.log
    seq "$JETJOB_ITEM" > "part-$JETJOB_ITEM.csv"
    echo "{\"rows\": $(wc -l < "part-$JETJOB_ITEM.csv")}" > "$JETJOB_OUTPUT_FILE"
---
app: demo
name: rates
after: {jobs: [extract]}
script:
  lang: shell
  source: |
    echo rates >> steps.log
    echo '{"cents": 3}' > "$JETJOB_OUTPUT_FILE"
---
app: demo
name: total
after: {jobs: [load, rates]}
script:
  lang: shell
  source: |
    echo total >> steps.log
    awk -F'"(rows|cents)":' '/"rows"/ {rows += $2} /"cents"/ {cents = $2 + 0} END {print rows * cents}' \
      "$JETJOB_PARENTS_FILE" > "$JETJOB_OUTPUT_FILE"
---
app: demo
name: report
after: {jobs: [total]}
script:
  lang: shell
  source: |
    echo report >> steps.log
    echo "$JETJOB_INPUT cents" > report.txt
---
app: demo
name: page
after: {jobs: [extract, load, rates, total], wait: any, on: failure}
script:
  lang: shell
  source: |
    echo page >> steps.log
    grep -v '"status":"succeeded"' "$JETJOB_PARENTS_FILE" > failures.jsonl
