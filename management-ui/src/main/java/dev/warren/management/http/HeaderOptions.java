package dev.warren.management.http;

import java.time.Duration;
import java.util.Map;
import java.util.Set;

/**
 * What the settings say about the headers of answers.
 *
 * @param allowedOrigins the other sites whose pages may use the API; {@code *} stands for all
 * @param preflightLifetime how long a browser may keep the answer to a preflight request
 * @param headers sent with every answer, in place of the defaults of the same names
 * @param hideAllow whether only a 405 lists a path's methods
 */
public record HeaderOptions(
    Set<String> allowedOrigins,
    Duration preflightLifetime,
    Map<String, String> headers,
    boolean hideAllow) {}
