package dev.warren.management;

import dev.warren.management.http.PortOptions;
import dev.warren.server.tls.Tls;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * One port of the HTTP server.
 *
 * @param tls null for plain HTTP
 */
public record HttpPort(InetSocketAddress address, PortOptions options, @Nullable Tls tls) {}
