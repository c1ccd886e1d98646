/** Encrypted listeners, client certificates and renewals. */
@NullMarked
package dev.warren.tests.tls;

import org.jspecify.annotations.NullMarked;
