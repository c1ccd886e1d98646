/** Dead-lettering, the release of delayed messages, and parking. */
@NullMarked
package dev.warren.queues.deadletter;

import org.jspecify.annotations.NullMarked;
