package dev.warren.launcher.settings;

import java.util.List;

/**
 * Lists the RabbitMQ keys that Warren cannot honour and that would be unsafe to ignore. The first
 * match decides, and takes precedence over {@link IgnoredKeys}.
 */
final class RefusedKeys {

  static final List<Refusal> ALL =
      List.of(
          Refusal.of(
                  "Warren checks only the certificates of its clients for revocation",
                  "{amqp_client.ssl_options,auth_ldap.ssl_options,auth_http.ssl_options,definitions.tls,auth_oauth2.https,auth_oauth2.oauth_providers.*.https}.crl_check")
              .unless("false"),
          Refusal.of(
              "Warren reads certificates and keys from PEM files only",
              "{ssl_options,amqp_client.ssl_options,auth_ldap.ssl_options,auth_http.ssl_options,definitions.tls,management.listener.ssl_opts}"
                  + ".{cacerts.*,cert,key.*}"),
          Refusal.of("Warren keeps no list of trusted certificates", "trust_store.**"));

  /**
   * Erlang terms can name any option of any library, so one that we do not know is ignored. But not
   * under these keys, where it may be a check such as {@code verify_fun}.
   */
  static final KeySet UNLESS_KNOWN =
      KeySet.of(
          "{ssl_options,amqp_client.ssl_options,auth_ldap.ssl_options,auth_http.ssl_options,definitions.tls,prometheus.ssl,auth_oauth2.https}.** management.{ssl,listener.ssl_opts}.**");

  private RefusedKeys() {}
}
