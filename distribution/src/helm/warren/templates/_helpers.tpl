{{/* Short enough for the suffixes that a StatefulSet adds. */}}
{{- define "warren.name" -}}
{{- ternary .Release.Name (printf "%s-warren" .Release.Name) (contains "warren" .Release.Name) | replace "." "-" | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "warren.selector" -}}
app.kubernetes.io/name: warren
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "warren.labels" -}}
{{ include "warren.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "warren.secret" -}}
{{ .Values.auth.existingSecret | default (include "warren.name" .) }}
{{- end -}}

{{/* The domain of the pods' names. */}}
{{- define "warren.domain" -}}
{{ include "warren.name" . }}-nodes.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end -}}

{{- define "warren.settings" -}}
{{- if gt (int .Values.replicas) 1 }}
cluster_formation.peer_discovery_backend = k8s
cluster_formation.target_cluster_size_hint = {{ .Values.replicas }}
{{- end }}
{{- if .Values.metrics.enabled }}
prometheus.tcp.ip = 0.0.0.0
{{- end }}
{{- if .Values.encryption.existingSecret }}
storage.encryption.key_file = /etc/warren-keys/key
{{- if .Values.encryption.changingKey }}
storage.encryption.previous_key_file = /etc/warren-keys/previous-key
{{- end }}
{{- end }}
{{ .Values.settings }}
{{- end -}}
