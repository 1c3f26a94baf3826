# The members' own names, which must resolve before they are ready, or no cluster would form.
apiVersion: v1
kind: Service
metadata:
  name: members
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: jetjob-scheduler}
  ports:
    - {name: nats, port: 4222}
    - {name: cluster, port: 6222}
---
apiVersion: v1
kind: Service
metadata:
  name: scheduler
spec:
  selector: {app.kubernetes.io/name: jetjob-scheduler}
  ports:
    - {name: https, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: scheduler
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: jetjob-scheduler}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: scheduler
spec:
  replicas: 3 # exactly
  serviceName: members
  podManagementPolicy: Parallel # none is ready until all three have met
  minReadySeconds: 30 # for a restarted member to catch up before the next one stops
  selector:
    matchLabels: {app.kubernetes.io/name: jetjob-scheduler}
  template:
    metadata:
      labels: {app.kubernetes.io/name: jetjob-scheduler}
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {app.kubernetes.io/name: jetjob-scheduler}
      containers:
        - name: scheduler
          image: jetjob
          args:
            - jetjob-scheduler
            - --data=/var/lib/jetjob/data
            - --http=0.0.0.0:8080
            - --nats-listen=0.0.0.0:4222
            - --cluster-listen=0.0.0.0:6222
            - --cluster-peers=scheduler-0.members:6222,scheduler-1.members:6222,scheduler-2.members:6222
            - --cluster-secret-file=/etc/jetjob/cluster/cluster.secret
            - --tls-cert=/etc/jetjob/tls/tls.crt
            - --tls-key=/etc/jetjob/tls/tls.key
            - --nats-ca=/etc/jetjob/tls/ca.crt
            - --public-url=https://localhost:8080
            - --log-format=json
          env: # for the CLI, in `kubectl exec`
            - {name: JETJOB_URL, value: "https://localhost:8080"}
            - {name: JETJOB_CA_FILE, value: /etc/jetjob/tls/ca.crt}
            - {name: JETJOB_TOKEN_FILE, value: /var/lib/jetjob/data/admin.token}
          ports:
            - {name: https, containerPort: 8080}
            - {name: nats, containerPort: 4222}
            - {name: cluster, containerPort: 6222}
          livenessProbe:
            httpGet: {scheme: HTTPS, port: https, path: /healthz}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe: # fails only after longer than an election takes
            httpGet: {scheme: HTTPS, port: https, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 3
            failureThreshold: 4
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/jetjob}
            - {name: tls, mountPath: /etc/jetjob/tls, readOnly: true}
            - {name: cluster, mountPath: /etc/jetjob/cluster, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: tls}
        - name: cluster
          secret: {secretName: cluster}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 32Gi} # history and logs may take 10 GiB each
