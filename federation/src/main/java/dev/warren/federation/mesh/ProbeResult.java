package dev.warren.federation.mesh;

import org.jspecify.annotations.Nullable;

/** How long an event took to a peer and back, or why it did not come back. */
public record ProbeResult(String vhost, String site, double roundTripMs, @Nullable String error) {}
