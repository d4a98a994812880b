# A made-up cluster, cut to the fields that matter: evenkeel plan -f examples/kubernetes.yaml
apiVersion: v1
items:
- kind: Node
  metadata: {name: a, labels: {kubernetes.io/hostname: a, zone: east}}
  status: &node
    allocatable: {cpu: "8", memory: 32Gi, pods: "110"}
- kind: Node
  metadata: {name: b, labels: {kubernetes.io/hostname: b, zone: east}}
  status: *node
- kind: Node
  metadata: {name: c, labels: {kubernetes.io/hostname: c, zone: west}}
  status: *node
- kind: Pod
  metadata:
    name: web-0
    namespace: shop
    labels: {app: web}
    ownerReferences: &web [{kind: ReplicaSet, name: web}]
  spec: &web-spec
    nodeName: a
    containers:
    - name: app
      env: [{name: PASSWORD, value: hunter2}]
      resources: {requests: {cpu: "2", memory: 8Gi}}
- kind: Pod
  metadata: {name: web-1, namespace: shop, labels: {app: web}, ownerReferences: *web}
  spec: *web-spec
- kind: Pod
  metadata:
    name: search-0
    namespace: shop
    ownerReferences: [{kind: StatefulSet, name: search}]
  spec:
    nodeName: a
    containers:
    - name: app
      resources: {requests: {cpu: 2500m, memory: 10Gi}}
    volumes: [{name: index, emptyDir: {}}]
- kind: PodDisruptionBudget
  metadata: {name: web, namespace: shop}
  spec: {selector: {matchLabels: {app: web}}}
  status: {disruptionsAllowed: 1}
kind: List
