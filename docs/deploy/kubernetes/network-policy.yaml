# Any pod may reach the API and NATS, which ask for a token. Only members reach the cluster's port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: scheduler
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: jetjob-scheduler}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}, {port: 4222}]
    - ports: [{port: 6222}]
      from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: jetjob-scheduler}
