# Two served versions whose schemas differ, and every form of CEL rule.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: gadgets, kind: Gadget, shortNames: [gad], categories: [toys]}
  versions:
    - name: v1alpha1
      served: false
      storage: false
      schema: {openAPIV3Schema: {type: object}}
    - name: v1beta1
      served: true
      storage: false
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            # It has no rules, so it lets in what v1 must then ratchet.
            spec:
              type: object
              properties:
                size: {type: integer}
                least: {type: integer}
                most: {type: integer}
                timeout: {type: string}
                shade: {type: string, default: dark}
                names: {type: array, items: {type: string}}
                ports:
                  type: array
                  items: {type: object, properties: {name: {type: string}, number: {type: integer}}}
            status: {type: object, properties: {count: {type: integer}}}
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-validations:
            - {rule: "self.metadata.name != 'taboo'", message: that name is taboo}
            - rule: "!has(self.status) || !has(self.status.count) || !has(self.spec.most) || self.status.count <= self.spec.most"
              fieldPath: .status.count
          properties:
            spec:
              type: object
              x-kubernetes-validations:
                - rule: "!has(self.most) || self.least <= self.most"
                  messageExpression: "'least is above ' + (self.most == 1 ? 'one' : 'most')"
                  reason: FieldValueForbidden
                  fieldPath: .least
                - {rule: "!has(oldSelf.tags) || has(self.tags)", message: tags must stay, reason: FieldValueRequired}
                - {rule: "!has(self.from) || !has(self.until) || self.from < self.until", message: it ends too soon}
                - {rule: "!has(self.dry__dash__run) || !has(self.__namespace__)", reason: FieldValueDuplicate}
                - {rule: "!has(self.maybe) || self.maybe != ''", messageExpression: "self.namespace", message: it is blank}
              properties:
                size:
                  type: integer
                  default: 1
                  maximum: 5
                  x-kubernetes-validations: [{rule: self == oldSelf, message: size is fixed}]
                least: {type: integer}
                most: {type: integer}
                timeout:
                  type: string
                  maxLength: 8
                  x-kubernetes-validations: [{rule: "duration(self) >= duration('1s')", message: too short}]
                share: {type: number, x-kubernetes-validations: [{rule: "self * 2.0 <= 4.0"}]}
                surge:
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations: [{rule: "type(self) == int ? self > 0 : self.endsWith('%')"}]
                from: {type: string, format: date-time}
                until: {type: string, format: date-time, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                dry-run: {type: boolean}
                namespace: {type: string}
                maybe: {type: string, nullable: true}
                mode:
                  type: string
                  enum: [old, new]
                  x-kubernetes-validations:
                    - rule: "self == 'new' || (oldSelf.hasValue() && oldSelf.value() == 'old')"
                      optionalOldSelf: true
                tags:
                  type: array
                  maxItems: 4
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 8}
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                names:
                  type: array
                  maxItems: 4
                  items: {type: string, maxLength: 8, x-kubernetes-validations: [{rule: self.lowerAscii() == self}]}
                limits:
                  type: object
                  maxProperties: 4
                  additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self <= oldSelf}]}
                  x-kubernetes-validations: [{rule: "self.all(key, key.matches('^[a-z]+$'))"}]
                ports:
                  type: array
                  maxItems: 4
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties: {name: {type: string}, number: {type: integer, minimum: 1}}
                    x-kubernetes-validations:
                      - {rule: self.number == oldSelf.number, message: a port keeps its number}
                      - {rule: self.number != 22}
            status:
              type: object
              properties:
                count: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
