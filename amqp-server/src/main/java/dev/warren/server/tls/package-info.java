/** Sets up TLS from renewable PEM files, and finds user names in client certificates. */
@NullMarked
package dev.warren.server.tls;

import org.jspecify.annotations.NullMarked;
