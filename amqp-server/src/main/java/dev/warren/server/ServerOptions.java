package dev.warren.server;

import dev.warren.server.tls.CertificateName;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * What the server offers each connection.
 *
 * @param mechanisms the SASL mechanisms, by name
 * @param loopbackUsers those who may log in from this machine only
 * @param certificateName whom the EXTERNAL mechanism logs in
 * @param version Warren's own
 */
public record ServerOptions(
    int heartbeatSeconds,
    int frameMaxBytes,
    int channelMax,
    int connectionMax,
    Duration handshakeTimeout,
    List<String> mechanisms,
    Set<String> loopbackUsers,
    CertificateName certificateName,
    String clusterName,
    String version) {}
