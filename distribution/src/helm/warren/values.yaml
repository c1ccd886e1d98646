# See docs/kubernetes.md.

image:
  # Build the image from the Dockerfile, and push it to a registry of your own.
  repository: warren
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# 1 for a single node, or 3, 5 or 7 for a cluster. It may grow later.
replicas: 3

# The first user. It is made at the first start, and later changes here do not reach it.
auth:
  username: admin
  # Generated if empty.
  password: ""
  # A Secret of your own, with the keys username, password and cluster-secret. Set it if the chart is
  # rendered without a cluster, as by Argo CD, which would generate new values each time.
  existingSecret: ""

# Lines of rabbitmq.conf, and the text of advanced.config. A change restarts the pods in turn.
settings: ""
advancedConfig: ""

encryption:
  # Turns on encryption at rest. It names a Secret of your own with the entry key, and with previous-key
  # while changingKey is true. The chart makes no key, since you must keep a copy of it.
  existingSecret: ""
  changingKey: false

persistence:
  size: 8Gi
  # The cluster's default if empty.
  storageClass: ""

resources:
  requests:
    cpu: 500m
    memory: 1Gi
  limits:
    memory: 1Gi

service:
  type: ClusterIP
  annotations: {}
  # Further ports of the Service, such as {name: amqps, port: 5671}.
  extraPorts: []

metrics:
  # Opens port 15692, which has no login, to the pod network.
  enabled: false

# How long a stopping pod waits until the others hold a majority without it.
safeStopSeconds: 600

clusterDomain: cluster.local

podSecurityContext:
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
nodeSelector: {}
tolerations: []
# If empty, pods prefer different machines and zones.
affinity: {}

# For certificates, definitions, and the secrets that settings refer to as $(NAME).
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
