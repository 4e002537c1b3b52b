apiVersion: sandbox.opensandbox.io/v1alpha1
kind: Pool
metadata:
  name: runners
  namespace: builds
spec:
  capacitySpec: {poolMin: 2, poolMax: 5, bufferMin: 1, bufferMax: 3}
  recycleStrategy: {type: Noop}
  template:
    spec:
      containers:
        - {name: runner, image: example.invalid/runner:1}
