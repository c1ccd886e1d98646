{{- if gt (int .Values.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "warren.name" . }}
  labels: {{- include "warren.labels" . | nindent 4 }}
spec:
  # A queue has three replicas, however many nodes there are.
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "warren.selector" . | nindent 6 }}
{{- end }}
