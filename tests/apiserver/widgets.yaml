apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
      additionalPrinterColumns:
        - {name: Wanted, type: integer, jsonPath: .spec.replicas}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                replicas: {type: integer, minimum: 0, default: 1}
                color: {type: string, enum: [red, blue]}
                expires: {type: string, format: date-time}
                tags: {type: array, x-kubernetes-list-type: set, items: {type: string, pattern: "^[a-z]+$"}}
                free: {x-kubernetes-preserve-unknown-fields: true}
            status:
              type: object
              required: [replicas]
              properties:
                replicas: {type: integer}
