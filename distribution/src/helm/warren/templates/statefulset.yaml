{{- $name := include "warren.name" . }}
{{- $running := dig "spec" "replicas" 0 (lookup "apps/v1" "StatefulSet" .Release.Namespace $name) | int }}
{{- if gt $running (int .Values.replicas) }}
{{- fail (printf "%d nodes run, and dropping pods could lose queues. Remove the nodes from the cluster first: see docs/kubernetes.md" $running) }}
{{- end }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}
  labels: {{- include "warren.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ $name }}-nodes
  # No pod is ready without a majority, so none may wait for another to be. Updates still go in turn.
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
  minReadySeconds: 10
  selector:
    matchLabels: {{- include "warren.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "warren.labels" . | nindent 8 }}
      annotations:
        checksum/settings: {{ print (include "warren.settings" .) .Values.advancedConfig | sha256sum | quote }}
        {{- if .Values.metrics.enabled }}
        prometheus.io/scrape: "true"
        prometheus.io/port: "15692"
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add .Values.safeStopSeconds 120 }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity:
        {{- if .Values.affinity }}
        {{- toYaml .Values.affinity | nindent 8 }}
        {{- else }}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            {{- range $key, $weight := dict "kubernetes.io/hostname" 100 "topology.kubernetes.io/zone" 50 }}
            - weight: {{ $weight }}
              podAffinityTerm:
                topologyKey: {{ $key }}
                labelSelector:
                  matchLabels: {{- include "warren.selector" $ | nindent 20 }}
            {{- end }}
        {{- end }}
      containers:
        - name: warren
          image: {{ printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
            - name: RABBITMQ_NODENAME
              value: rabbit@$(POD_NAME).{{ include "warren.domain" . }}
            {{- range $variable, $key := dict "RABBITMQ_DEFAULT_USER" "username" "RABBITMQ_DEFAULT_PASS" "password" "RABBITMQ_ERLANG_COOKIE" "cluster-secret" }}
            - name: {{ $variable }}
              valueFrom:
                secretKeyRef:
                  name: {{ include "warren.secret" $ | quote }}
                  key: {{ $key }}
            {{- end }}
            - name: WARREN_PREVIOUS_SECRET
              valueFrom:
                secretKeyRef:
                  name: {{ include "warren.secret" . | quote }}
                  key: previous-cluster-secret
                  optional: true
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: amqp, containerPort: 5672}
            - {name: management, containerPort: 15672}
            - {name: cluster, containerPort: 25672}
            {{- if .Values.metrics.enabled }}
            - {name: metrics, containerPort: 15692}
            {{- end }}
          readinessProbe:
            exec:
              command: [warren-probe, ready]
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            exec:
              command: [warren-probe, alive]
            periodSeconds: 30
            timeoutSeconds: 20
            failureThreshold: 4
          {{- if gt (int .Values.replicas) 1 }}
          lifecycle:
            preStop:
              exec:
                command:
                  - timeout
                  - {{ int .Values.safeStopSeconds | quote }}
                  - sh
                  - -c
                  # 75 means that the wait timed out. It ends early if DNS works and the Service is
                  # gone, since all pods are then being uninstalled.
                  - |
                    until rabbitmq-upgrade await_online_quorum_plus_one -t 10; [ $? -ne 75 ]; do
                      getent hosts kubernetes.default.svc.{{ .Values.clusterDomain }}. &&
                        ! getent hosts {{ include "warren.domain" . }}. && break
                    done
                    exit 0
          {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/warren}
            - {name: settings, mountPath: /etc/rabbitmq, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.encryption.existingSecret }}
            - {name: keys, mountPath: /etc/warren-keys, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: settings
          configMap:
            name: {{ $name }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.encryption.existingSecret }}
        - name: keys
          secret:
            secretName: {{ quote . }}
            # 0440: the pod's fsGroup reads it.
            defaultMode: 288
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size }}
