/** Taking in what publishers, links and transactions send. */
@NullMarked
package dev.warren.queues.intake;

import org.jspecify.annotations.NullMarked;
