{{- if and .Values.config .Values.deschedulerPolicy }}
{{- fail "Give config or deschedulerPolicy, not both. evenkeel config import turns the second into the first." }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: evenkeel-config
  namespace: {{ .Release.Namespace | quote }}
data:
  evenkeel.yaml: |
    {{- if .Values.deschedulerPolicy }}
    {{- merge (dict "apiVersion" "descheduler/v1alpha2" "kind" "DeschedulerPolicy") .Values.deschedulerPolicy | toYaml | nindent 4 }}
    {{- else }}
    {{- merge (dict "format" "evenkeel.config/1") .Values.config | toYaml | nindent 4 }}
    {{- end }}
