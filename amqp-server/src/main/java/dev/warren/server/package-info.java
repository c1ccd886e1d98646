/** The AMQP listener: connection and channel state. */
@NullMarked
package dev.warren.server;

import org.jspecify.annotations.NullMarked;
