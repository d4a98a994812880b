{{- if eq .Values.kind "Deployment" }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "evenkeel.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.stateClaim }}
  # The old pod must give up the claim first.
  strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}
  {{- end }}
  selector:
    matchLabels:
      {{- include "evenkeel.labels" . | nindent 6 }}
  template:
    {{- include "evenkeel.pod" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "evenkeel.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "evenkeel.labels" . | nindent 4 }}
  ports:
  - {name: http, port: 9742, targetPort: http}
{{- if not .Values.tokenSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "evenkeel.metadata" . | nindent 2 }}
data:
  {{- /* An upgrade keeps the tokens. */}}
  {{- $old := lookup "v1" "Secret" .Release.Namespace "evenkeel" }}
  token: {{ $old | dig "data" "token" (randAlphaNum 32 | b64enc) }}
  approve-token: {{ $old | dig "data" "approve-token" (randAlphaNum 32 | b64enc) }}
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "evenkeel.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "evenkeel.labels" . | nindent 6 }}
  endpoints:
  - {port: http, path: /metrics}
{{- end }}
{{- end }}
