format: evenkeel.config/1
goal: mend
mend: [none]
max-moves: 9
grace-period: 0
usage: actual
descheduling:
  nodes: "pool in (a,b),!spot"
  max-per-node: 0
  max-per-namespace: 4
  prometheus: "http://localhost:9090"
  unknown-filters: [Mystery]
  chores:
  - kind: lifetime
    states: [Failed]
    exit-codes: [1, 137]
    owner-kinds: [Job]
    ephemeral-containers: true
    conditions:
    - type: Ready
      status: False
    - age: 60
    evictor:
      priority-below: "-5"
      labels: "tier=web,!canary"
      namespace-labels: "team=null"
      min-replicas: 2
      min-age: 1h30m
      node-fit: true
      node-fit-selector: "pool=a"
      protect: [local-storage, daemon-sets, system-critical, failed-bare, claims, device-claims]
      storage-classes: [local]
  - kind: taints
    taints: ["a=b"]
    namespaces: [shop]
    evictor:
      priority-below: "-5"
      labels: "tier=web,!canary"
      namespace-labels: "team=null"
      min-replicas: 2
      min-age: 1h30m
      node-fit: true
      node-fit-selector: "pool=a"
      protect: [local-storage, daemon-sets, system-critical, failed-bare, claims, device-claims]
      storage-classes: [local]
  - kind: failed
    evictor:
      priority-below: "-5"
      labels: "tier=web,!canary"
      namespace-labels: "team=null"
      min-replicas: 2
      min-age: 1h30m
      node-fit: true
      node-fit-selector: "pool=a"
      protect: [local-storage, daemon-sets, system-critical, failed-bare, claims, device-claims]
      storage-classes: [local]
  - kind: overuse
    low:
      cpu: 12.5
      example.com/gpu: 0
    high:
      cpu: 60
      example.com/gpu: 50
    measured: true
    evictor:
      priority-below: "-5"
      labels: "tier=web,!canary"
      namespace-labels: "team=null"
      min-replicas: 2
      min-age: 1h30m
      node-fit: true
      node-fit-selector: "pool=a"
      protect: [local-storage, daemon-sets, system-critical, failed-bare, claims, device-claims]
      storage-classes: [local]
  - kind: overuse
    low:
      query: 10
    high:
      query: 10
    around-mean: true
    query: "avg by (instance) (load{mode=\"a: b\"})"
    evictor:
      protect: []
  - kind: underuse
    low:
      memory: 5
    only-requesters: true
    evictor:
      protect: []
  - kind: duplicates
    evictor:
      protect: []
