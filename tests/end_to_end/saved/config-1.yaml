format: evenkeel.config/1
goal: balance
mend: [placement, apart]
resources: [memory]
usage: actual
threshold: 7.5%
min-load: 20
max-load: 95
max-moves: 9
allow: [downtime, stopped]
survive: none
cooldown: 1h30m
effort: 2
seed: 3
maintenance: [pve3]
reserve: [memory=1Gi, "pve1:memory=2Gi"]
cpu-overcommit: 4
memory-overcommit: 1.5
mode: auto
act-window: ["daily 22:00-06:00 UTC"]
rules:
- {kind: apart, name: clocks, names: ["ntp*"], strict: false}
- {kind: together, tags: [shop], pools: [sales]}
- {kind: pin, labels: type=ct, nodes: [pve1, pve2]}
- {kind: ignore, names: [erp]}
pools:
- name: rack
  selector: node
  nodes: ["pve*"]
  min: 3
  max: 9
  keep-closed: 0
  band: [20, 50, 80]
  spare-nodes: 0
  spare-slots: 1
  slot: {cpu: 500m, memory: 1Gi}
  idle-time: 10m
  min-on: 1h
  min-off: 5m
  max-booting: 2
  schedules:
  - {when: Mon-Fri 08:00-18:00 Europe/Berlin, max: 8}
  shrink: move
  order: label
  priority-label: rank
  critical-namespaces: [core]
  critical-labels: [tier=gold]
  power-off: true
  survive: node
  also-stop: [pve2]
  boot-timeout: 10m
  off-timeout: 2m
  command-timeout: 30s
  force-off: false
  hooks: {before-off: [echo, "{node}"]}
  driver: {type: ipmi, address: "{node}-bmc", port: 623, user: admin, password-file: bmc, cipher: 17, idle-watts: 95, off-watts: 9}
  machines:
    pve1: {type: redfish, system: "1", ca: ca.pem, insecure: false, id: A1}
    pve2: {type: wake-on-lan, mac: "02:00:00:00:00:02", shut-down: echo down}
    pve3: {type: fence, agent: fence_ipmilan, options: {lanplus: 1}, start: echo on, cut: echo off, status: echo is}
- {name: cloud, max: 5, grow: "echo {size}", remove: "echo {node}"}
