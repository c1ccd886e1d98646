/** What a leader keeps only in memory: consumers, clients, and who holds which message. */
@NullMarked
package dev.warren.queues.live;

import org.jspecify.annotations.NullMarked;
