apiVersion: extensions.agents.x-k8s.io/v1beta1
kind: SandboxTemplate
metadata:
  name: shell
  namespace: workspaces
spec:
  podTemplate:
    spec:
      containers:
        - {name: shell, image: example.invalid/shell:1}
