apiVersion: agents.x-k8s.io/v1beta1
kind: Sandbox
metadata:
  name: editor
  namespace: workspaces
spec:
  service: true
  podTemplate:
    metadata:
      labels: {example.com/team: docs}
      annotations: {example.com/contact: docs-oncall}
    spec:
      containers:
        - {name: ide, image: example.invalid/ide:1}
