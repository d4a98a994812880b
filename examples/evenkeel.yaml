# yaml-language-server: $schema=evenkeel.schema.json
# Every flag has a key of the same name, and a flag beats its key. A command skips the keys that it has
# no flag for. Paths are relative to this file. Check it with: evenkeel config check FILE
format: evenkeel.config/1

# The cluster. With no key here, it is the one that kubectl would use.
#proxmox: [pve1.example.org, pve2.example.org]
#proxmox-token-file: proxmox-token
#proxmox-ca: pve-root-ca.pem

# Even out load to within 10 points, but only once some node has reached 60%.
goal: balance
resources: [cpu, memory]
threshold: 10
min-load: 60
max-load: 90
max-moves: 25
#allow: [downtime, local-storage]
#cooldown: 30m

# Room that each node keeps for itself, and how far it may be overcommitted.
#reserve: [memory=4Gi, "pve1:memory=16Gi"]
#cpu-overcommit: 4
#maintenance-window: ["pve2=Sun 02:00-04:00 early 30m Europe/Berlin"]

# A rule is for the workloads that match any of its names, tags or pools, and its labels.
#rules:
#- kind: apart
#  tags: [database]
#- kind: together
#  name: shop
#  names: [shop-app, shop-cache]
#- kind: pin
#  pools: [licensed]
#  nodes: [pve1, pve2]
#- kind: ignore
#  labels: type=ct
