package dev.warren.broker.access;

/** What a user may do in a virtual host, as patterns over names. An empty one allows nothing. */
public record Permission(String vhost, String user, String configure, String write, String read) {}
