apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "warren.name" . }}
  labels: {{- include "warren.labels" . | nindent 4 }}
data:
  rabbitmq.conf: {{ include "warren.settings" . | trim | toJson }}
  {{- with .Values.advancedConfig }}
  advanced.config: {{ toJson . }}
  {{- end }}
