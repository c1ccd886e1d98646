package dev.warren.management.http;

/**
 * Which statistics the API leaves out.
 *
 * @param queueTotals whether queues show their lengths even so
 */
public record StatsOptions(boolean disabled, boolean queueTotals) {}
