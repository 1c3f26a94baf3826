version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the time is an argument here
    depguard:
      rules:
        job:
          files: ["**/subjects/job/*.go", "!$test"]
          deny:
            - { pkg: github.com/nats-io, desc: a job knows nothing of NATS }
            - { pkg: github.com/jetjob/jetjob, desc: every other package builds on this one }
        subjects:
          files: ["**/subjects/*.go", "**/kvstore/*.go", "!$test"]
          deny:
            - { pkg: github.com/jetjob/jetjob/scheduler, desc: the contract depends on neither side }
            - { pkg: github.com/jetjob/jetjob/worker, desc: the contract depends on neither side }
            - { pkg: github.com/nats-io/nats-server, desc: SDK users must not link the server }
        worker:
          files: ["**/worker/**/*.go", "**/worker/*.go", "!$test"]
          deny:
            - { pkg: github.com/jetjob/jetjob/scheduler, desc: the SDK links nothing of the scheduler }
            - { pkg: github.com/jetjob/jetjob/kvstore, desc: workers never open a bucket }
            - { pkg: github.com/nats-io/nats-server, desc: SDK users must not link the server }
        scheduler:
          files: ["**/scheduler/**/*.go", "**/scheduler/*.go", "!$test"]
          deny:
            - { pkg: github.com/jetjob/jetjob/worker, desc: the two sides meet only in subjects }
        client:
          files: ["**/scheduler/client/*.go", "!$test"]
          deny:
            - { pkg: github.com/nats-io, desc: the client speaks HTTP }
        pure:
          files: ["**/scheduler/internal/core/*.go", "**/scheduler/internal/alert/ledger/*.go", "**/scheduler/schedule/*.go", "!$test"]
          deny:
            - { pkg: github.com/nats-io, desc: no I/O here }
            - { pkg: github.com/jetjob/jetjob/kvstore, desc: no I/O here }
            - { pkg: go.uber.org/zap, desc: no I/O here }
            - { pkg: net, desc: no I/O here }
            - { pkg: os, desc: no I/O here }
            - { pkg: context, desc: nothing here waits }
            - { pkg: math/rand, desc: a replay must give the same result }
            - { pkg: crypto/rand, desc: a replay must give the same result }
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: scheduler/(internal/core|internal/alert/ledger|schedule)/
      - linters: [forbidigo]
        path: _test\.go$

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/jetjob/jetjob]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
