{{- if not .Values.auth.existingSecret }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (include "warren.name" .)).data | default dict }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "warren.name" . }}
  labels: {{- include "warren.labels" . | nindent 4 }}
  annotations:
    # The volumes outlive the release, and their user's password must too.
    helm.sh/resource-policy: keep
data:
  username: {{ get $kept "username" | default (b64enc .Values.auth.username) | quote }}
  password: {{ get $kept "password" | default (.Values.auth.password | default (randAlphaNum 32) | b64enc) | quote }}
  cluster-secret: {{ get $kept "cluster-secret" | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
