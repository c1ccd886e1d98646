package dev.warren.auth.http;

import dev.warren.broker.login.Question.Subject;
import dev.warren.server.tls.DiallingTls;
import java.net.URI;
import java.time.Duration;
import java.util.Map;

/**
 * The settings under {@code auth_http}.
 *
 * @param posts whether parameters go in a form, and not in the query
 * @param paths where each kind of question goes
 */
public record HttpOptions(
    boolean posts,
    URI userPath,
    Map<Subject, URI> paths,
    Duration connectTimeout,
    Duration requestTimeout,
    DiallingTls tls) {}
