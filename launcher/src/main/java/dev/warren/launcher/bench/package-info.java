/** {@code warren bench}: a load generator for any AMQP 0-9-1 broker. */
@NullMarked
package dev.warren.launcher.bench;

import org.jspecify.annotations.NullMarked;
