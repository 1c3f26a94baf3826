# Three schedulers and a worker. README.md has the first steps.
name: jetjob

x-common: &common
  image: jetjob
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-scheduler: &scheduler
  <<: *common
  restart: unless-stopped
  command:
    - jetjob-scheduler
    - --data=/var/lib/jetjob/data
    - --http=0.0.0.0:8080
    - --nats-listen=0.0.0.0:4222
    - --cluster-listen=0.0.0.0:6222
    - --cluster-peers=scheduler-1:6222,scheduler-2:6222,scheduler-3:6222
    - --cluster-secret-file=/run/secrets/cluster.secret
    - --tls-cert=/run/secrets/tls.crt
    - --tls-key=/run/secrets/tls.key
    - --nats-ca=/run/secrets/ca.crt
    - --public-url=https://localhost:8080
  environment: # for the CLI, in `docker compose exec`
    JETJOB_URL: https://localhost:8080
    JETJOB_CA_FILE: /run/secrets/ca.crt
    JETJOB_TOKEN_FILE: /var/lib/jetjob/data/admin.token
  secrets: [cluster.secret, ca.crt, tls.crt, tls.key]
  stop_grace_period: 30s
  healthcheck: # Compose restarts nothing on this, and `up --wait` waits for it
    test: [CMD, curl, --fail, --silent, --cacert, /run/secrets/ca.crt, "https://localhost:8080/readyz"]
    interval: 5s
    timeout: 3s
    start_period: 2m

services:
  scheduler-1:
    <<: *scheduler
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data-1:/var/lib/jetjob"]
  scheduler-2:
    <<: *scheduler
    ports: ["127.0.0.1:8081:8080"]
    volumes: ["data-2:/var/lib/jetjob"]
  scheduler-3:
    <<: *scheduler
    ports: ["127.0.0.1:8082:8080"]
    volumes: ["data-3:/var/lib/jetjob"]

  worker:
    <<: *common
    restart: unless-stopped
    command:
      - jetjob-worker
      - --app=demo
      - --allow=script
      - --nats-url=tls://scheduler-1:4222,tls://scheduler-2:4222,tls://scheduler-3:4222
      - --nats-ca=/run/secrets/ca.crt
      - --token-file=/run/secrets/worker.token
      - --work-dir=/tmp
    secrets: [ca.crt, worker.token]
    tmpfs: ["/tmp:exec,mode=1777,size=1g"]
    stop_grace_period: 60s # --drain, --kill-grace and 20 s to hand in the results

volumes:
  data-1:
  data-2:
  data-3:

secrets:
  cluster.secret: {file: secrets/cluster.secret}
  ca.crt: {file: secrets/ca.crt}
  tls.crt: {file: secrets/tls.crt}
  tls.key: {file: secrets/tls.key}
  worker.token: {file: secrets/worker.token}
