# Lets evenkeel hold a replacement pod back for the moment that it takes to nominate a node for it.
# It does nothing until evenkeel names the pod's owner in that namespace's ConfigMap evenkeel-steering.
#
# On Kubernetes 1.34 and 1.35 the API server needs
#   --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true
# From 1.36 it needs no flag: sed 's/v1beta1/v1/' steering-gate.yaml | kubectl apply -f -
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: evenkeel-steering
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
  matchConditions:
  - name: unbound
    expression: "!has(object.spec.nodeName)"
  - name: owner-is-armed
    expression: >-
      has(params.data) &&
      object.metadata.?ownerReferences.orValue([]).exists(owner, owner.uid in params.data)
  mutations:
  - patchType: ApplyConfiguration
    applyConfiguration:
      expression: >-
        Object{spec: Object.spec{schedulingGates: [Object.spec.schedulingGates{name: "evenkeel.io/steering"}]}}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: evenkeel-steering
spec:
  policyName: evenkeel-steering
  paramRef:
    name: evenkeel-steering
    parameterNotFoundAction: Allow
