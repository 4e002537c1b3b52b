apiVersion: sandbox.opensandbox.io/v1alpha1
kind: Pool
metadata: {name: kernels, namespace: notebooks}
spec:
  capacitySpec: {bufferMin: 2, bufferMax: 2, poolMin: 0, poolMax: 6}
  template:
    metadata:
      labels: {example.com/app: kernel}
    spec:
      volumes: [{name: tools, emptyDir: {}}]
      initContainers:
        - {name: setup, image: example.invalid/setup:1, volumeMounts: [{name: tools, mountPath: /tools}]}
      containers:
        - name: kernel
          image: example.invalid/kernel:4
          resources: {requests: {cpu: 0.05}, limits: {cpu: 100m}}
        - {name: tunnel, image: example.invalid/tunnel:1, ports: [{containerPort: 2222}]}
