{{- if eq .Values.kind "CronJob" }}
{{- if eq .Values.steering "webhook" }}
{{- fail "steering: webhook needs kind: Deployment, since the daemon serves it." }}
{{- end }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "evenkeel.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 0
      template:
        {{- include "evenkeel.pod" . | nindent 8 }}
{{- end }}
