# All that evenkeel needs in order to plan. Bind the role to a person, or run a pod as this account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: evenkeel-reader
  namespace: kube-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: evenkeel-reader
rules:
- apiGroups: [""]
  resources: [nodes, pods, persistentvolumeclaims, persistentvolumes, namespaces]
  verbs: [list, watch]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [list, watch]
# Only for --surge.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list, watch]
# Only for a descheduler's policy that names one.
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [list, watch]
# Only where KubeVirt runs.
- apiGroups: [kubevirt.io]
  resources: [virtualmachineinstances, virtualmachineinstancemigrations]
  verbs: [list, watch]
- apiGroups: [metrics.k8s.io]
  resources: [nodes, pods]
  verbs: [list]
- apiGroups: [storage.k8s.io]
  resources: [csinodes]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [cluster-autoscaler-status, evenkeel]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: evenkeel-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: evenkeel-reader
subjects:
- kind: ServiceAccount
  name: evenkeel-reader
  namespace: kube-system
