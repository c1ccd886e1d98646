package dev.warren.server;

import dev.warren.server.tls.CertificateName;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The limits, login rules and names that the AMQP server applies to each connection.
 *
 * @param mechanisms the SASL mechanisms, by name
 * @param anonymous the login that the ANONYMOUS mechanism stands for
 * @param loopbackUsers those who may log in from this machine only
 * @param certificateName which name in a certificate the EXTERNAL mechanism takes as the user
 * @param version Warren's version
 * @param properties server properties that replace or add to the usual ones
 */
public record ServerOptions(
    int heartbeatSeconds,
    int frameMaxBytes,
    int channelMax,
    int connectionMax,
    Duration handshakeTimeout,
    boolean reverseDnsLookups,
    List<String> mechanisms,
    @Nullable Credentials anonymous,
    Set<String> loopbackUsers,
    CertificateName certificateName,
    String clusterName,
    String version,
    Map<String, String> properties) {}
