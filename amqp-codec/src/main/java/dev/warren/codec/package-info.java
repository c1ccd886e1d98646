/** AMQP 0-9-1 frames, methods and field tables, to and from Netty buffers. */
@NullMarked
package dev.warren.codec;

import org.jspecify.annotations.NullMarked;
