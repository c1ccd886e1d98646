package dev.warren.broker.access;

import dev.warren.codec.record.Tag;

/** What a user may do in a virtual host, as patterns over names. An empty one allows nothing. */
@Tag("Permission")
public record Permission(
    @Tag("vhost") String vhost,
    @Tag("user") String user,
    @Tag("configure") String configure,
    @Tag("write") String write,
    @Tag("read") String read) {}
