# The least that `evenkeel apply` needs. Apply read-only.yaml first. Run a pod as this account, or bind
# the same three roles to a person. For --state-namespace, change the namespace of the Role and its binding.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: evenkeel
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: evenkeel-actor
rules:
- apiGroups: [""]
  resources: [pods/eviction, events]
  verbs: [create]
# Only for pods with schedulerName: evenkeel.
- apiGroups: [""]
  resources: [pods/binding]
  verbs: [create]
# To close, open and taint.
- apiGroups: [""]
  resources: [nodes]
  verbs: [get, patch]
# To lift the gate and to surge. The policy at the end of this file narrows it.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, patch]
- apiGroups: [""]
  resources: [pods/status]
  verbs: [patch]
# Only to migrate KubeVirt's machines. A migration that is still waiting is withdrawn by deleting it.
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstances]
  verbs: [get]
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstancemigrations]
  verbs: [create, get, delete]
# To arm the gate.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [evenkeel-steering]
  verbs: [create, list, patch, delete]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingadmissionpolicies, mutatingadmissionpolicybindings, mutatingwebhookconfigurations]
  resourceNames: [evenkeel-steering]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-state
  namespace: kube-system
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [evenkeel]
  verbs: [get, update]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [evenkeel]
  verbs: [create, get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: evenkeel-actor-reads
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: evenkeel-reader}
subjects:
- {kind: ServiceAccount, name: evenkeel, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: evenkeel-actor
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: evenkeel-actor}
subjects:
- {kind: ServiceAccount, name: evenkeel, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-state
  namespace: kube-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: evenkeel-state}
subjects:
- {kind: ServiceAccount, name: evenkeel, namespace: kube-system}
---
# The right to patch pods would also let this account change their images. Needs Kubernetes 1.30.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: evenkeel-confined
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}
  matchConditions:
  - name: evenkeel
    expression: request.userInfo.username == 'system:serviceaccount:kube-system:evenkeel'
  validations:
  - message: evenkeel may not change a pod's containers
    expression: >-
      object.spec.containers == oldObject.spec.containers &&
      object.spec.?initContainers.orValue([]) == oldObject.spec.?initContainers.orValue([])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: evenkeel-confined
spec:
  policyName: evenkeel-confined
  validationActions: [Deny]
