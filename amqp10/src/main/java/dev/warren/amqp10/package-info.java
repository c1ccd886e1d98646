/** Serves AMQP 1.0 clients: their connections, sessions and links. */
@NullMarked
package dev.warren.amqp10;

import org.jspecify.annotations.NullMarked;
