/** {@code warren bench}, a load generator for any AMQP 0-9-1 broker. */
@NullMarked
package dev.warren.cli.bench;

import org.jspecify.annotations.NullMarked;
