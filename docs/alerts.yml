# Alert rules for Prometheus. They expect a scrape job named "warren"; see monitoring.md.
groups:
  - name: warren-nodes
    rules:
      - alert: WarrenDown
        expr: up{job="warren"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"
      - alert: WarrenPublishersBlocked
        expr: warren_publishers_blocked == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} blocks publishers: an alarm, or no majority"
      - alert: WarrenMajorityLost
        expr: warren_cluster_majority == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach a majority of its cluster"
      - alert: WarrenQueuesNotAnswering
        expr: warren_queue_figures_partial == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Queues on {{ $labels.instance }} do not answer, so totals and other alerts leave them out"
      - alert: WarrenDiskFillsWithinADay
        expr: predict_linear(rabbitmq_disk_space_available_bytes[1h], 86400) < rabbitmq_disk_space_available_limit_bytes
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} will block publishers for lack of disk"
      - alert: WarrenMemoryHigh
        expr: warren_memory_alarm_ratio > 0.9
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is near its memory alarm"
      - alert: WarrenFileDescriptorsLow
        expr: rabbitmq_process_open_fds / rabbitmq_process_max_fds > 0.7
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is near its limit on open files"
      - alert: WarrenPeerUnreachable
        expr: rabbitmq_unreachable_cluster_peers_count > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $value }} of its cluster's nodes"
      - alert: WarrenReplicaOffline
        expr: warren_replica_online == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The replica of shard {{ $labels.shard }} on {{ $labels.replica }} does not count towards the majority"
      - alert: WarrenReplicaLagging
        expr: warren_replica_lag_entries > 1000
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.replica }} is {{ $value }} batches behind in shard {{ $labels.shard }}"
      - alert: WarrenSyncsSlow
        expr: histogram_quantile(0.99, rate(warren_sync_duration_seconds_bucket[5m])) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The disk of {{ $labels.instance }} is slow, and confirms wait for it"
      - alert: WarrenCommitsSlow
        expr: histogram_quantile(0.99, rate(warren_commit_duration_seconds_bucket[5m])) > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "A majority is slow to store what {{ $labels.instance }} leads"
      # A stream's retention has the reason "retention", and is no loss unless a consumer missed it.
      - alert: WarrenMessagesDropped
        expr: increase(warren_messages_dropped_total{reason=~"unroutable|maxlen|delivery_limit|too_large|too_many_keys"}[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} drops messages: {{ $labels.reason }}"
      - alert: WarrenMessagesParked
        expr: warren_messages_parked > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} messages wait in amq.parked on {{ $labels.instance }}"
      - alert: WarrenLoginsRefused
        expr: increase(rabbitmq_auth_attempts_failed_total[5m]) > 50
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} refuses many logins"
      - alert: WarrenCertificateExpires
        expr: warren_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The certificate of {{ $labels.listener }} on {{ $labels.instance }} expires within two weeks"

  - name: warren-links
    rules:
      - alert: WarrenLinkFailing
        expr: warren_link_failing == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "The {{ $labels.kind }} link {{ $labels.link }} in {{ $labels.vhost }} moves nothing; 'warren links' says why"
      - alert: WarrenLinkLagging
        expr: warren_link_lag_seconds > 300 and warren_link_up == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.kind }} link {{ $labels.link }} in {{ $labels.vhost }} is more than five minutes behind"
      - alert: WarrenLinkLeftPaused
        expr: warren_link_paused == 1
        for: 4h
        labels:
          severity: warning
        annotations:
          summary: "The {{ $labels.kind }} link {{ $labels.link }} in {{ $labels.vhost }} has been paused for four hours"
      - alert: WarrenMeshEventsParked
        expr: warren_mesh_parked_events > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} events of the link with {{ $labels.site }} in {{ $labels.vhost }} broke a contract and are parked ({{ $labels.at }}); correct the contract and redrive amq.parked, or delete them"

  # These need /metrics/per-object.
  - name: warren-queues
    rules:
      - alert: WarrenQueueWithoutConsumers
        expr: >-
          rabbitmq_queue_messages_ready{queue!~"|amq[.]parked"} > 0 and rabbitmq_queue_consumers == 0
          unless on (instance, vhost, queue) rabbitmq_queue_info{queue_type="rabbit_stream_queue"}
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "Nobody consumes {{ $labels.queue }} in {{ $labels.vhost }}"
      - alert: WarrenQueueStale
        expr: warren_queue_head_message_age_seconds > 3600 and rabbitmq_queue_consumers > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} in {{ $labels.vhost }} has consumers, and a message older than an hour"
      - alert: WarrenQueueHeldUp
        expr: warren_queue_held_up == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.queue }} in {{ $labels.vhost }} waits behind a message that does not get through"
      - alert: WarrenMessagesReservedForAbsentLink
        expr: warren_queue_messages_reserved > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} in {{ $labels.vhost }} keeps {{ $value }} messages for a link that is not connected"
      - alert: WarrenMessageKeepsFailing
        expr: warren_queue_failing_message_failures > 0 unless warren_queue_held_up == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "A message in {{ $labels.queue }} in {{ $labels.vhost }} has failed {{ $value }} times"
      # The count is stored and moves with the stream's leader, so it is compared across nodes.
      # A series that first appears above zero counts as a rise.
      - alert: WarrenStreamRecordsMissed
        expr: >-
          max by (job, vhost, queue, consumer) (warren_stream_consumer_missed_records_total) > 0
          unless max by (job, vhost, queue, consumer) (warren_stream_consumer_missed_records_total)
          <= max by (job, vhost, queue, consumer) (max_over_time(warren_stream_consumer_missed_records_total[1h] offset 15m))
        labels:
          severity: critical
        annotations:
          summary: "Retention removed records of {{ $labels.queue }} in {{ $labels.vhost }} before {{ $labels.consumer }} read them"
      - alert: WarrenStandbyBehind
        expr: max by (job, standby) (warren_standby_lag_seconds) > 30
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Standby {{ $labels.standby }} is more than 30 s behind its primary"
      - alert: WarrenMessagesKeptByFormerPrimary
        expr: max by (job) (warren_site_kept_queues) > 0 or max by (job) (warren_site_kept_definitions) > 0
        labels:
          severity: warning
        annotations:
          summary: "A site keeps what the primary may lack: queues named amq.kept.*, or definitions"
