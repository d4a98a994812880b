apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
nodeSelector: "pool in (a,b),!spot"
maxNoOfPodsToEvictPerNode: 0
maxNoOfPodsToEvictPerNamespace: 4
maxNoOfPodsToEvictTotal: 9
gracePeriodSeconds: 0
metricsProviders:
- {source: KubernetesMetrics}
- {source: Prometheus, prometheus: {url: "http://localhost:9090"}}
profiles:
- name: careful
  pluginConfig:
  - name: DefaultEvictor
    args:
      priorityThreshold: {value: -5}
      labelSelector: {matchLabels: {tier: web}, matchExpressions: [{key: canary, operator: DoesNotExist}]}
      namespaceLabelSelector: {matchLabels: {team: "null"}}
      minReplicas: 2
      minPodAge: 1h30m
      nodeFit: true
      nodeSelector: pool=a
      podProtections:
        extraEnabled: [PodsWithPVC, PodsWithResourceClaims]
        config: {PodsWithPVC: {protectedStorageClasses: [{name: local}]}}
  - name: PodLifeTime
    args:
      states: [Failed]
      exitCodes: [1, 137]
      conditions: [{type: Ready, status: "False"}, {minTimeSinceLastTransitionSeconds: 60}]
      ownerKinds: {include: [Job]}
      includingEphemeralContainers: true
  - name: LowNodeUtilization
    args:
      thresholds: {cpu: 12.5, example.com/gpu: 0}
      targetThresholds: {cpu: 60, example.com/gpu: 50}
      metricsUtilization: {metricsServer: true}
  - {name: RemovePodsViolatingNodeTaints, args: {includedTaints: ["a=b"], namespaces: {include: [shop]}}}
  plugins:
    deschedule: {enabled: [PodLifeTime, RemovePodsViolatingNodeTaints, RemoveFailedPods]}
    balance: {enabled: [LowNodeUtilization]}
- name: bold
  pluginConfig:
  - name: DefaultEvictor
    args: {evictLocalStoragePods: true, evictDaemonSetPods: true, evictSystemCriticalPods: true, evictFailedBarePods: true}
  - name: LowNodeUtilization
    args:
      thresholds: {MetricResource: 10}
      targetThresholds: {MetricResource: 10}
      useDeviationThresholds: true
      metricsUtilization: {source: Prometheus, prometheus: {query: 'avg by (instance) (load{mode="a: b"})'}}
  - {name: HighNodeUtilization, args: {thresholds: {memory: 5}, evictionModes: [OnlyThresholdingResources]}}
  plugins:
    balance: {enabled: [LowNodeUtilization, HighNodeUtilization, RemoveDuplicates]}
    preEvictionFilter: {enabled: [Mystery]}
