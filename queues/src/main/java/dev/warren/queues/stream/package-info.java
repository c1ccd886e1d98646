/** Reading, retention, replay and erasure of streams. */
@NullMarked
package dev.warren.queues.stream;

import org.jspecify.annotations.NullMarked;
