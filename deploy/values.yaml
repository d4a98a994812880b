# observe only plans, and gets a role that can change nothing. approve acts on the plans that someone
# approves. auto acts.
mode: observe

# Deployment runs the daemon. CronJob runs one round on the schedule.
kind: Deployment
replicas: 1
schedule: "*/15 * * * *"

# No image is published. Build the Containerfile, and push it to a registry of yours.
image:
  repository: evenkeel
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The keys of evenkeel's configuration file, such as {threshold: 5, min-load: 60}.
config: {}
# Or a descheduler's policy, as in that project's chart: {profiles: [...]}.
deschedulerPolicy: {}
extraArgs: []

# What makes a moved pod land where planned.
#   policy:  the gate, as a MutatingAdmissionPolicy
#   webhook: the gate, served by the daemon, where the cluster has no such policies
#   none:    install nothing. Below 100 nodes evenkeel then steers with taints.
steering: none
# Lets --prepull create its pods.
prepull: false
# Holds the Lease and the ConfigMap. Elsewhere, every command needs --state-namespace.
stateNamespace: kube-system
# A PersistentVolumeClaim for the journal, for one replica. Without it, a new pod starts with no history or trends.
stateClaim: ""

# A Secret whose key `token` guards the page. In approve mode, its key `approve-token` lets the page act. If
# empty, one is made.
tokenSecret: ""
serviceMonitor:
  enabled: false
  labels: {}

resources:
  requests: {cpu: 100m, memory: 128Mi}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
extraVolumes: []
extraVolumeMounts: []
