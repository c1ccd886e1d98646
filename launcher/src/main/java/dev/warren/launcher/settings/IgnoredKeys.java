package dev.warren.launcher.settings;

import java.util.Map;

/** The keys of RabbitMQ 3.13 to 4.3, and of their plugins, that have no effect in Warren. */
final class IgnoredKeys {
  /** A wrong value for one of these still stops the start. */
  static final Map<KeySet, ValueType<?>> CHECKED =
      Map.of(
          KeySet.of(
              """
                  {management,prometheus}.tcp.{inactivity_timeout,request_timeout,shutdown_timeout,
                    max_keepalive}
                  """),
          ValueType.integer(0, Integer.MAX_VALUE),
          KeySet.of("ssl_options amqp_client.ssl_options tcp_listen_options"),
          ValueType.NONE);

  private static final String CONNECTIONS =
      """
      num_acceptors.{tcp,ssl} socket_writer.gc_threshold  initial_frame_max
      tcp_listen_options.{buffer,delay_send,dontroute,exit_on_close,fd,high_msgq_watermark,
        high_watermark,low_msgq_watermark,low_watermark,port,priority,send_timeout,
        send_timeout_close,tos,linger.on,linger.timeout}
      """;

  private static final String TLS =
      """
      {ssl_options,amqp_client.ssl_options,definitions.tls}.{client_renegotiation,
        secure_renegotiate,dh,dhfile,
        honor_cipher_order,honor_ecc_order,log_level,log_alert,psk_identity,reuse_sessions,
        reuse_session,bypass_pem_cache,hibernate_after,session_tickets,middlebox_comp_mode,
        max_handshake_size,key_update_at,beast_mitigation,padding_check}
      {amqp_client.ssl_options,definitions.tls}.{depth,fail_if_no_peer_cert}
      {auth_ldap,auth_http}.ssl_options.{client_renegotiation,secure_renegotiate,dh,dhfile,depth,
        honor_cipher_order,honor_ecc_order,log_level,log_alert,psk_identity,reuse_sessions,
        fail_if_no_peer_cert,hostname_verification,customize_hostname_check.*}
      auth_http.{ssl_options.sni,authorization_failure_disclosure} auth_cache.cache_module
      {ssl_options,amqp_client.ssl_options,definitions.tls}.customize_hostname_check.*
      {ssl_options,definitions.tls}.server_name_indication ssl_allow_poodle_attack
      """;

  private static final String ACCESS_AND_LIMITS =
      """
      {auth_oauth2,auth_oauth2.oauth_providers.*}.https.{depth,hostname_verification,
        fail_if_no_peer_cert}
      credentials_obfuscation.*
      definitions.hashing.algorithm
      """;

  private static final String QUEUES =
      """
      queue_{master,leader}_locator queue_index_embed_msgs_below message_store_shutdown_timeout
      mirroring_sync_{batch_size,max_throughput} classic_queue.default_version quorum_queue.**
      consumer_disconnected_timeout
      deprecated_features.permit.* vhost_restart_strategy
      """;

  private static final String CLUSTER =
      """
      cluster_formation.{node_type,registration.enabled,internal_lock_retries,lock_retry_limit,
        lock_retry_timeout,discovery_retry_limit,discovery_retry_interval,target_cluster_size_hint,
        randomized_startup_delay_range.min,randomized_startup_delay_range.max,node_cleanup.*,
        proxy.**,peer_discovery_backend,dns.hostname,aws.**,consul.**,etcd.**,k8s.**}
      cluster_partition_handling cluster_partition_handling.pause_if_all_down.{recover,nodes.*}
      cluster_keepalive_interval net_ticktime raft.**
      distribution.listener.{interface,port_range.min,port_range.max}
      mnesia_table_loading_retry_{timeout,limit} metadata_store.khepri.*
      """;

  private static final String RUNTIME =
      """
      erlang.K hipe_compile delegate_count default_worker_pool_size sysmon_handler.**
      background_gc_{enabled,target_interval} memory_monitor_interval
      vm_memory_{high_watermark_paging_ratio,calculation_strategy}
      total_memory_available_override_value collect_statistics collect_statistics_interval
      motd_file
      """;

  private static final String LOGS =
      """
      log.{dir,console,file,journald,syslog,summarize_process_state,
        error_logger_format_depth}
      log.console.{stdio,use_colors,color_esc_seqs.*,formatter.**}
      log.{file,exchange,journald,syslog}.**
      log.{connection,channel,mirroring,queue,federation,upgrade,ra,user,default}.{level,file,
        rotation.*}
      """;

  private static final String MANAGEMENT =
      """
      management.{http_log_dir,delegate_count,credential_encryption_secret,
        db_cache_multiplier,rates_mode,
        sample_retention_policies.*.*}
      management.listener.{server.*,ssl_opts}
      {management.ssl,management.listener.ssl_opts,prometheus.ssl}.{honor_cipher_order,
        honor_ecc_order,client_renegotiation,
        secure_renegotiate,reuse_sessions,dh,dhfile,log_alert,psk_identity,backlog,
        inactivity_timeout,request_timeout,shutdown_timeout,max_keepalive}
      management.oauth_{disable_basic_auth,provider_url,client_id,client_secret,response_type,
        metadata_url,scopes,initiated_logon_type,authorization_endpoint_params.*,
        token_endpoint_params.*,resource_servers.**}
      management_agent.{disable_metrics_collector,filter_aggregated_queue_metrics_pattern}
      prometheus.filter_aggregated_queue_metrics_pattern
      """;

  private static final String OTHER_PLUGINS =
      """
      {mqtt,stomp,web_mqtt,web_stomp,stream,amqp1_0,tracing}.** aws.prefer_imdsv2
      amqp10_client.** http_dispatch.access_log_dir
      federation.{exchanges,queues}.** shovel.{operating_mode,local.max_credit}
      shovel.delete_after_duration_floor
      """;

  static final KeySet UNCHECKED =
      KeySet.of(
          CONNECTIONS
              + TLS
              + ACCESS_AND_LIMITS
              + QUEUES
              + CLUSTER
              + RUNTIME
              + LOGS
              + MANAGEMENT
              + OTHER_PLUGINS);

  private IgnoredKeys() {}
}
