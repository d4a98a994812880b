# Prometheus alert rules for `evenkeel run`.
groups:
- name: evenkeel
  rules:
  - alert: EvenkeelPaused
    expr: evenkeel_role{role="paused"} == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: evenkeel is paused, by hand or after repeated failures. Its page says which.
  - alert: EvenkeelNotPlanning
    expr: increase(evenkeel_failed_rounds_total[30m]) > 0 and changes(evenkeel_last_plan_timestamp_seconds[30m]) == 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Every round of the last half hour has failed. Run evenkeel doctor.
  - alert: EvenkeelActionsFail
    expr: increase(evenkeel_actions_total{outcome=~"failed|missed"}[1h]) >= 3
    labels: {severity: warning}
    annotations:
      summary: "Actions of the kind {{ $labels.kind }} have {{ $labels.outcome }}. See evenkeel history."
  - alert: EvenkeelClusterUneven
    expr: evenkeel_spread_ratio > 0.3
    for: 6h
    labels: {severity: info}
    annotations:
      summary: "Loads of {{ $labels.resource }} have differed by over 30 points for hours. See the findings."
