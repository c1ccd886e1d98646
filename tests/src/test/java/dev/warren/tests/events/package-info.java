/** Events, the log and traces over AMQP, and the headers that a node adds to messages. */
@NullMarked
package dev.warren.tests.events;

import org.jspecify.annotations.NullMarked;
