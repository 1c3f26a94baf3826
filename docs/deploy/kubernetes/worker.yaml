# A worker serves nothing and exits if it cannot go on, so it has no probes.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-demo
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: jetjob-worker, app.kubernetes.io/instance: demo}
  template:
    metadata:
      labels: {app.kubernetes.io/name: jetjob-worker, app.kubernetes.io/instance: demo}
    spec:
      terminationGracePeriodSeconds: 60 # --drain, --kill-grace and 20 s to hand in the results
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: jetjob
          args:
            - jetjob-worker
            - --app=demo
            - --allow=script
            - --nats-url=tls://scheduler-0.members:4222,tls://scheduler-1.members:4222,tls://scheduler-2.members:4222
            - --nats-ca=/etc/jetjob/worker/ca.crt
            - --token-file=/etc/jetjob/worker/worker.token
            - --work-dir=/tmp
            - --log-format=json
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: credentials, mountPath: /etc/jetjob/worker, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: credentials
          secret: {secretName: worker-demo}
        - name: tmp
          emptyDir: {sizeLimit: 1Gi}
