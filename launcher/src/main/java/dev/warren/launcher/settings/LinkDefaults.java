package dev.warren.launcher.settings;

import dev.warren.server.tls.DiallingTls;

/**
 * The settings that apply to all links.
 *
 * @param predeclared whether dynamic shovels wait for their queues, and do not declare them
 */
public record LinkDefaults(DiallingTls tls, boolean predeclared) {
  static LinkDefaults from(Conf conf) {
    return new LinkDefaults(
        TlsKeys.dialling(conf, DiallingTls.FOR_LINKS),
        conf.get("shovel.topology.predeclared", ValueType.BOOLEAN).orElse(false));
  }
}
