/** Erases a key from a whole virtual host: starts erasures, and does each node's part. */
@NullMarked
package dev.warren.broker.erasure;

import org.jspecify.annotations.NullMarked;
