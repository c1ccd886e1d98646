/** Webhooks, against HTTP endpoints on loopback. */
@NullMarked
package dev.warren.tests.webhooks;

import org.jspecify.annotations.NullMarked;
