apiVersion: v1
kind: Service
metadata:
  name: {{ include "warren.name" . }}
  labels: {{- include "warren.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "warren.selector" . | nindent 4 }}
  ports:
    - {name: amqp, port: 5672, targetPort: amqp}
    - {name: management, port: 15672, targetPort: management}
    {{- with .Values.service.extraPorts }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "warren.name" . }}-nodes
  labels: {{- include "warren.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # A node is ready only once it has found the others.
  publishNotReadyAddresses: true
  selector: {{- include "warren.selector" . | nindent 4 }}
  ports:
    - {name: cluster, port: 25672, targetPort: cluster}
    {{- if .Values.metrics.enabled }}
    - {name: metrics, port: 15692, targetPort: metrics}
    {{- end }}
