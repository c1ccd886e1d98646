# Run with: promtool test rules alerts-test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: A node is down
    interval: 1m
    input_series:
      - {series: 'up{instance="n1", job="warren"}', values: 0x5}
      - {series: 'up{instance="n2", job="warren"}', values: 1x5}
    alert_rule_test:
      - alertname: WarrenDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1", job: "warren"}
            exp_annotations: {summary: "n1 does not answer scrapes"}
  - name: Publishers are blocked
    interval: 1m
    input_series:
      - {series: 'warren_publishers_blocked{instance="n1"}', values: 1x5}
      - {series: 'warren_publishers_blocked{instance="n2"}', values: 0 0 1 0}
    alert_rule_test:
      - alertname: WarrenPublishersBlocked
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1"}
            exp_annotations: {summary: "n1 blocks publishers: an alarm, or no majority"}
  - name: The majority is lost for longer than an election
    interval: 1m
    input_series:
      - {series: 'warren_cluster_majority{instance="n1"}', values: 0x5}
      - {series: 'warren_cluster_majority{instance="n2"}', values: 1 1 0 1}
    alert_rule_test:
      - alertname: WarrenMajorityLost
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1"}
            exp_annotations: {summary: "n1 cannot reach a majority of its cluster"}
  - name: Queues do not answer
    interval: 1m
    input_series:
      - {series: 'warren_queue_figures_partial{instance="n1"}', values: 1x5}
      - {series: 'warren_queue_figures_partial{instance="n2"}', values: 0 0 0 1 0}
    alert_rule_test:
      - alertname: WarrenQueuesNotAnswering
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1"}
            exp_annotations: {summary: "Queues on n1 do not answer, so totals and other alerts leave them out"}
  - name: The disk fills
    interval: 1m
    input_series:
      - {series: 'rabbitmq_disk_space_available_bytes{instance="n1"}', values: 100000-100x60}
      - {series: 'rabbitmq_disk_space_available_bytes{instance="n2"}', values: 100000-1x60}
      - {series: 'rabbitmq_disk_space_available_limit_bytes{instance="n1"}', values: 50x60}
      - {series: 'rabbitmq_disk_space_available_limit_bytes{instance="n2"}', values: 50x60}
    alert_rule_test:
      - alertname: WarrenDiskFillsWithinADay
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "n1 will block publishers for lack of disk"}
  - name: The heap is nearly full, far below the watermark
    interval: 1m
    input_series:
      - {series: 'warren_memory_alarm_ratio{instance="n1"}', values: 0.95x15}
      - {series: 'warren_memory_alarm_ratio{instance="n2"}', values: 0.5x15}
      - {series: 'rabbitmq_process_resident_memory_bytes{instance="n1"}', values: 300x15}
      - {series: 'rabbitmq_process_resident_memory_bytes{instance="n2"}', values: 300x15}
      - {series: 'rabbitmq_resident_memory_limit_bytes{instance="n1"}', values: 1000x15}
      - {series: 'rabbitmq_resident_memory_limit_bytes{instance="n2"}', values: 1000x15}
    alert_rule_test:
      - alertname: WarrenMemoryHigh
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "n1 is near its memory alarm"}
  - name: File descriptors run short
    interval: 1m
    input_series:
      - {series: 'rabbitmq_process_open_fds{instance="n1"}', values: 800x15}
      - {series: 'rabbitmq_process_open_fds{instance="n2"}', values: 600x15}
      - {series: 'rabbitmq_process_max_fds{instance="n1"}', values: 1000x15}
      - {series: 'rabbitmq_process_max_fds{instance="n2"}', values: 1000x15}
    alert_rule_test:
      - alertname: WarrenFileDescriptorsLow
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "n1 is near its limit on open files"}
  - name: A peer is unreachable
    interval: 1m
    input_series:
      - {series: 'rabbitmq_unreachable_cluster_peers_count{instance="n1"}', values: 1x9}
      - {series: 'rabbitmq_unreachable_cluster_peers_count{instance="n2"}', values: 0x9}
    alert_rule_test:
      - alertname: WarrenPeerUnreachable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1"}
            exp_annotations: {summary: "n1 cannot reach 1 of its cluster's nodes"}
  - name: A copy is offline
    interval: 1m
    input_series:
      - {series: 'warren_replica_online{instance="n1", shard="s", replica="n3"}', values: 0x9}
      - {series: 'warren_replica_online{instance="n2", shard="s", replica="n3"}', values: 1x9}
    alert_rule_test:
      - alertname: WarrenReplicaOffline
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", shard: "s", replica: "n3"}
            exp_annotations: {summary: "The replica of shard s on n3 does not count towards the majority"}
  - name: A copy lags
    interval: 1m
    input_series:
      - {series: 'warren_replica_lag_entries{instance="n1", shard="s", replica="n3"}', values: 2000x9}
      - {series: 'warren_replica_lag_entries{instance="n2", shard="s", replica="n3"}', values: 64x9}
    alert_rule_test:
      - alertname: WarrenReplicaLagging
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", shard: "s", replica: "n3"}
            exp_annotations: {summary: "n3 is 2000 batches behind in shard s"}
  - name: Syncs are slow
    interval: 1m
    input_series:
      - {series: 'warren_sync_duration_seconds_bucket{instance="n1", le="0.1"}', values: 0x20}
      - {series: 'warren_sync_duration_seconds_bucket{instance="n1", le="1"}', values: 0+60x20}
      - {series: 'warren_sync_duration_seconds_bucket{instance="n1", le="+Inf"}', values: 0+60x20}
      - {series: 'warren_sync_duration_seconds_bucket{instance="n2", le="0.1"}', values: 0+60x20}
      - {series: 'warren_sync_duration_seconds_bucket{instance="n2", le="1"}', values: 0+60x20}
      - {series: 'warren_sync_duration_seconds_bucket{instance="n2", le="+Inf"}', values: 0+60x20}
    alert_rule_test:
      - alertname: WarrenSyncsSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "The disk of n1 is slow, and confirms wait for it"}
  - name: Commits are slow
    interval: 1m
    input_series:
      - {series: 'warren_commit_duration_seconds_bucket{instance="n1", le="0.1"}', values: 0x20}
      - {series: 'warren_commit_duration_seconds_bucket{instance="n1", le="1"}', values: 0+60x20}
      - {series: 'warren_commit_duration_seconds_bucket{instance="n1", le="+Inf"}', values: 0+60x20}
      - {series: 'warren_commit_duration_seconds_bucket{instance="n2", le="0.1"}', values: 0+60x20}
      - {series: 'warren_commit_duration_seconds_bucket{instance="n2", le="1"}', values: 0+60x20}
      - {series: 'warren_commit_duration_seconds_bucket{instance="n2", le="+Inf"}', values: 0+60x20}
    alert_rule_test:
      - alertname: WarrenCommitsSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "A majority is slow to store what n1 leads"}
  - name: A queue's overflow is a loss, and a stream's retention is not
    interval: 1m
    input_series:
      - {series: 'warren_messages_dropped_total{instance="n1", reason="maxlen"}', values: 0+10x9}
      - {series: 'warren_messages_dropped_total{instance="n1", reason="retention"}', values: 0+10x9}
      - {series: 'warren_messages_dropped_total{instance="n1", reason="purged"}', values: 0+10x9}
      - {series: 'warren_messages_dropped_total{instance="n1", reason="unroutable"}', values: 7x9}
    alert_rule_test:
      - alertname: WarrenMessagesDropped
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", reason: "maxlen"}
            exp_annotations: {summary: "n1 drops messages: maxlen"}
  - name: Messages stay parked
    interval: 1m
    input_series:
      - {series: 'warren_messages_parked{instance="n1"}', values: 3x20}
      - {series: 'warren_messages_parked{instance="n2"}', values: 0x20}
    alert_rule_test:
      - alertname: WarrenMessagesParked
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "3 messages wait in amq.parked on n1"}
  - name: Logins are refused
    interval: 1m
    input_series:
      - {series: 'rabbitmq_auth_attempts_failed_total{instance="n1"}', values: 0+20x9}
      - {series: 'rabbitmq_auth_attempts_failed_total{instance="n2"}', values: 0+1x9}
    alert_rule_test:
      - alertname: WarrenLoginsRefused
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1"}
            exp_annotations: {summary: "n1 refuses many logins"}
  - name: A certificate expires
    interval: 1m
    input_series:
      - {series: 'warren_certificate_expiry_timestamp_seconds{instance="n1", listener="localhost:5671"}', values: 864000x70}
      - {series: 'warren_certificate_expiry_timestamp_seconds{instance="n2", listener="localhost:5671"}', values: 8640000x70}
    alert_rule_test:
      - alertname: WarrenCertificateExpires
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", listener: "localhost:5671"}
            exp_annotations: {summary: "The certificate of localhost:5671 on n1 expires within two weeks"}
  - name: A link fails
    interval: 1m
    input_series:
      - {series: 'warren_link_failing{instance="n1", kind="shovel", vhost="/", link="out"}', values: 1x5}
      - {series: 'warren_link_failing{instance="n2", kind="shovel", vhost="/", link="out"}', values: 0x5}
    alert_rule_test:
      - alertname: WarrenLinkFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1", kind: "shovel", vhost: "/", link: "out"}
            exp_annotations: {summary: "The shovel link out in / moves nothing; 'warren links' says why"}
  - name: A link lags
    interval: 1m
    input_series:
      - {series: 'warren_link_lag_seconds{instance="n1", kind="shovel", vhost="/", link="out"}', values: 400x15}
      - {series: 'warren_link_lag_seconds{instance="n2", kind="shovel", vhost="/", link="out"}', values: 10x15}
      - {series: 'warren_link_up{instance="n1", kind="shovel", vhost="/", link="out"}', values: 1x15}
      - {series: 'warren_link_up{instance="n2", kind="shovel", vhost="/", link="out"}', values: 1x15}
    alert_rule_test:
      - alertname: WarrenLinkLagging
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", kind: "shovel", vhost: "/", link: "out"}
            exp_annotations: {summary: "The shovel link out in / is more than five minutes behind"}
  - name: A link is left paused
    interval: 1m
    input_series:
      - {series: 'warren_link_paused{instance="n1", kind="shovel", vhost="/", link="out"}', values: 1x250}
      - {series: 'warren_link_paused{instance="n2", kind="shovel", vhost="/", link="out"}', values: 0x100 1x150}
    alert_rule_test:
      - alertname: WarrenLinkLeftPaused
        eval_time: 245m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", kind: "shovel", vhost: "/", link: "out"}
            exp_annotations: {summary: "The shovel link out in / has been paused for four hours"}
  - name: A peer parks events
    interval: 1m
    input_series:
      - {series: 'warren_mesh_parked_events{instance="n1", vhost="/", site="dc2", at="peer"}', values: 2x9}
      - {series: 'warren_mesh_parked_events{instance="n2", vhost="/", site="dc2", at="peer"}', values: 0x9}
    alert_rule_test:
      - alertname: WarrenMeshEventsParked
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", vhost: "/", site: "dc2", at: "peer"}
            exp_annotations: {summary: "2 events of the link with dc2 in / broke a contract and are parked (peer); correct the contract and redrive amq.parked, or delete them"}
  - name: Nobody consumes a queue, which is normal for a stream and for amq.parked
    interval: 1m
    input_series:
      - {series: 'rabbitmq_queue_messages_ready{instance="n1", vhost="/", queue="q"}', values: 5x40}
      - {series: 'rabbitmq_queue_consumers{instance="n1", vhost="/", queue="q"}', values: 0x40}
      - {series: 'rabbitmq_queue_messages_ready{instance="n1", vhost="/", queue="s"}', values: 5x40}
      - {series: 'rabbitmq_queue_consumers{instance="n1", vhost="/", queue="s"}', values: 0x40}
      - {series: 'rabbitmq_queue_messages_ready{instance="n1", vhost="/", queue="amq.parked"}', values: 5x40}
      - {series: 'rabbitmq_queue_consumers{instance="n1", vhost="/", queue="amq.parked"}', values: 0x40}
      - {series: 'rabbitmq_queue_info{instance="n1", vhost="/", queue="s", queue_type="rabbit_stream_queue"}', values: 1x40}
    alert_rule_test:
      - alertname: WarrenQueueWithoutConsumers
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", vhost: "/", queue: "q"}
            exp_annotations: {summary: "Nobody consumes q in /"}
  - name: A queue has an old message
    interval: 1m
    input_series:
      - {series: 'warren_queue_head_message_age_seconds{instance="n1", vhost="/", queue="q"}', values: 4000x15}
      - {series: 'warren_queue_head_message_age_seconds{instance="n2", vhost="/", queue="q"}', values: 60x15}
      - {series: 'rabbitmq_queue_consumers{instance="n1", vhost="/", queue="q"}', values: 1x15}
      - {series: 'rabbitmq_queue_consumers{instance="n2", vhost="/", queue="q"}', values: 1x15}
    alert_rule_test:
      - alertname: WarrenQueueStale
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", vhost: "/", queue: "q"}
            exp_annotations: {summary: "q in / has consumers, and a message older than an hour"}
  - name: A failing message holds one queue up, and steps aside in another
    interval: 1m
    input_series:
      - {series: 'warren_queue_held_up{instance="n1", vhost="/", queue="ordered"}', values: 1x20}
      - {series: 'warren_queue_failing_message_failures{instance="n1", vhost="/", queue="ordered"}', values: 25x20}
      - {series: 'warren_queue_held_up{instance="n1", vhost="/", queue="plain"}', values: 0x20}
      - {series: 'warren_queue_failing_message_failures{instance="n1", vhost="/", queue="plain"}', values: 25x20}
      - {series: 'warren_queue_held_up{instance="n1", vhost="/", queue="sound"}', values: 0x20}
      - {series: 'warren_queue_failing_message_failures{instance="n1", vhost="/", queue="sound"}', values: 0x20}
    alert_rule_test:
      - alertname: WarrenQueueHeldUp
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, instance: "n1", vhost: "/", queue: "ordered"}
            exp_annotations: {summary: "ordered in / waits behind a message that does not get through"}
      - alertname: WarrenMessageKeepsFailing
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", vhost: "/", queue: "plain"}
            exp_annotations: {summary: "A message in plain in / has failed 25 times"}
  - name: Messages that are reserved for a link fire once it has long been away
    interval: 1m
    input_series:
      - {series: 'warren_queue_messages_reserved{instance="n1", vhost="/", queue="orders"}', values: 7x40}
    alert_rule_test:
      - alertname: WarrenMessagesReservedForAbsentLink
        eval_time: 29m
        exp_alerts: []
      - alertname: WarrenMessagesReservedForAbsentLink
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, instance: "n1", vhost: "/", queue: "orders"}
            exp_annotations: {summary: "orders in / keeps 7 messages for a link that is not connected"}
  - name: Missed records fire when they rise, and not when the leader changes
    interval: 1m
    input_series:
      - {series: 'warren_stream_consumer_missed_records_total{instance="n1", job="warren", vhost="/", queue="s", consumer="payroll"}', values: 0x19 5x29 stale}
      - {series: 'warren_stream_consumer_missed_records_total{instance="n2", job="warren", vhost="/", queue="s", consumer="payroll"}', values: _x52 5x20}
    alert_rule_test:
      - alertname: WarrenStreamRecordsMissed
        eval_time: 18m
        exp_alerts: []
      - alertname: WarrenStreamRecordsMissed
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical, job: "warren", vhost: "/", queue: "s", consumer: "payroll"}
            exp_annotations: {summary: "Retention removed records of s in / before payroll read them"}
      - alertname: WarrenStreamRecordsMissed
        eval_time: 40m
        exp_alerts: []
      - alertname: WarrenStreamRecordsMissed
        eval_time: 55m
        exp_alerts: []
      - alertname: WarrenStreamRecordsMissed
        eval_time: 66m
        exp_alerts: []
  - name: Missed records fire when their series first appears above zero
    interval: 1m
    input_series:
      - {series: 'warren_stream_consumer_missed_records_total{instance="n1", job="warren", vhost="/", queue="s", consumer="payroll"}', values: _x20 5x10}
    alert_rule_test:
      - alertname: WarrenStreamRecordsMissed
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical, job: "warren", vhost: "/", queue: "s", consumer: "payroll"}
            exp_annotations: {summary: "Retention removed records of s in / before payroll read them"}
  - name: A standby falls behind, and a former primary keeps messages
    interval: 1m
    input_series:
      - {series: 'warren_standby_lag_seconds{instance="n1", job="warren", standby="dc2"}', values: 0x4 60+60x5}
      - {series: 'warren_site_kept_queues{instance="n1", job="warren"}', values: 0x4 1x5}
    alert_rule_test:
      - alertname: WarrenStandbyBehind
        eval_time: 4m
        exp_alerts: []
      - alertname: WarrenStandbyBehind
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, job: "warren", standby: "dc2"}
            exp_annotations: {summary: "Standby dc2 is more than 30 s behind its primary"}
      - alertname: WarrenMessagesKeptByFormerPrimary
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: "warren"}
            exp_annotations: {summary: "A site keeps what the primary may lack: queues named amq.kept.*, or definitions"}
