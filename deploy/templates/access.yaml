{{- /* The manifests beside Chart.yaml, moved to the release's namespace. */}}
{{- $files := list "read-only.yaml" }}
{{- if ne .Values.mode "observe" }}
  {{- $files = append $files "acting.yaml" }}
  {{- if eq .Values.steering "policy" }}{{ $files = append $files "steering-gate.yaml" }}{{ end }}
  {{- if eq .Values.steering "webhook" }}{{ $files = append $files "steering-webhook.yaml" }}{{ end }}
  {{- if .Values.prepull }}{{ $files = append $files "prepull.yaml" }}{{ end }}
{{- end }}
{{- $state := "name: evenkeel-state\n  namespace: " }}
{{- range $files }}
{{- $text := $.Files.Get . | replace "kube-system" $.Release.Namespace }}
{{- $text = replace (print $state $.Release.Namespace) (print $state $.Values.stateNamespace) $text }}
{{- if $.Capabilities.APIVersions.Has "admissionregistration.k8s.io/v1/MutatingAdmissionPolicy" }}
{{- $text = replace "k8s.io/v1beta1" "k8s.io/v1" $text }}
{{- end }}
---
{{ $text }}
{{- end }}
