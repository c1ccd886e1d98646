package dev.warren.federation.mesh;

import org.jspecify.annotations.Nullable;

/** How long a test event took to a mesh peer and back, or why it did not come back. */
public record ProbeResult(String vhost, String site, double roundTripMs, @Nullable String error) {}
