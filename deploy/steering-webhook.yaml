# The gate for clusters that have no MutatingAdmissionPolicy. The daemon serves it when it is given
# --gate-webhook :9743, and fills in the certificate. While it is down, pods are created without the gate.
apiVersion: v1
kind: Service
metadata:
  name: evenkeel-steering
  namespace: kube-system
spec:
  selector: {app.kubernetes.io/name: evenkeel}
  ports:
  - {port: 443, targetPort: 9743}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: evenkeel-steering
webhooks:
- name: steering.evenkeel.io
  admissionReviewVersions: [v1]
  failurePolicy: Ignore
  sideEffects: None
  timeoutSeconds: 2
  clientConfig:
    service: {name: evenkeel-steering, namespace: kube-system}
  rules:
  - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
---
# Whoever may change a webhook may change every new pod, so prefer steering-gate.yaml where it works.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: evenkeel-webhook
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [evenkeel-steering]
  verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: evenkeel-webhook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: evenkeel-webhook}
subjects:
- {kind: ServiceAccount, name: evenkeel, namespace: kube-system}
