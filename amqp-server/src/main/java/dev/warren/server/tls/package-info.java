/** TLS from PEM files that may be renewed, and the names in client certificates. */
@NullMarked
package dev.warren.server.tls;

import org.jspecify.annotations.NullMarked;
