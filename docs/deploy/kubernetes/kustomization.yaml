apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: jetjob
resources: [scheduler.yaml, worker.yaml, network-policy.yaml]
images:
  - name: jetjob
    newName: registry.example.com/jetjob
    newTag: v0.1.0
