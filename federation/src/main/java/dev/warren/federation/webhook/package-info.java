/** Webhooks: links that push a queue to an HTTP endpoint. */
@NullMarked
package dev.warren.federation.webhook;

import org.jspecify.annotations.NullMarked;
