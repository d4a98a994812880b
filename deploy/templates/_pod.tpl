{{- define "evenkeel.labels" -}}
app.kubernetes.io/name: evenkeel
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "evenkeel.metadata" -}}
name: evenkeel
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "evenkeel.labels" . | nindent 2 }}
{{- end }}

{{- define "evenkeel.pod" -}}
{{- $daemon := eq .Values.kind "Deployment" -}}
{{- $acts := ne .Values.mode "observe" -}}
metadata:
  labels:
    {{- include "evenkeel.labels" . | nindent 4 }}
  annotations:
    evenkeel.io/move: never
    checksum/config: {{ list .Values.config .Values.deschedulerPolicy | toJson | sha256sum | quote }}
spec:
  serviceAccountName: {{ ternary "evenkeel" "evenkeel-reader" $acts }}
  restartPolicy: {{ ternary "Always" "Never" $daemon }}
  # It removes its marks before it ends.
  terminationGracePeriodSeconds: 180
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
  {{- with get $.Values $key }}
  {{ $key }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  containers:
  - name: evenkeel
    image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    args:
    - run
    - --config=/etc/evenkeel/evenkeel.yaml
    - --mode={{ .Values.mode }}
    - --state-dir=/var/lib/evenkeel
    - --state-namespace={{ .Values.stateNamespace }}
    {{- if $daemon }}
    - --listen=0.0.0.0:9742
    - --listen-token-file=/run/evenkeel/token
    {{- if eq .Values.mode "approve" }}
    - --approve-token-file=/run/evenkeel/approve-token
    {{- end }}
    {{- if and $acts (eq .Values.steering "webhook") }}
    - --gate-webhook=0.0.0.0:9743
    {{- end }}
    {{- else }}
    - --once
    {{- end }}
    {{- range .Values.extraArgs }}
    - {{ quote . }}
    {{- end }}
    env:
    - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
    {{- if $daemon }}
    ports:
    - {name: http, containerPort: 9742}
    livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 10}
    readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 10}
    {{- end }}
    resources: {{ toJson .Values.resources }}
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: {drop: [ALL]}
    volumeMounts:
    - {name: config, mountPath: /etc/evenkeel, readOnly: true}
    - {name: state, mountPath: /var/lib/evenkeel}
    {{- if $daemon }}
    - {name: token, mountPath: /run/evenkeel, readOnly: true}
    {{- end }}
    {{- range .Values.extraVolumeMounts }}
    - {{ toJson . }}
    {{- end }}
  volumes:
  - {name: config, configMap: {name: evenkeel-config}}
  {{- if .Values.stateClaim }}
  - {name: state, persistentVolumeClaim: {claimName: {{ quote .Values.stateClaim }}}}
  {{- else }}
  - {name: state, emptyDir: {}}
  {{- end }}
  {{- if $daemon }}
  - {name: token, secret: {secretName: {{ .Values.tokenSecret | default "evenkeel" | quote }}}}
  {{- end }}
  {{- range .Values.extraVolumes }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
