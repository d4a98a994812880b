# Only for --prepull. The right to create pods is a great one, so it is confined to a namespace of its
# own that admits only harmless ones. For private images, give its default account the pull secrets.
apiVersion: v1
kind: Namespace
metadata:
  name: evenkeel-prepull
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: evenkeel-prepull
  namespace: evenkeel-prepull
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [create, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: evenkeel-prepull
  namespace: evenkeel-prepull
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: evenkeel-prepull}
subjects:
- {kind: ServiceAccount, name: evenkeel, namespace: kube-system}
