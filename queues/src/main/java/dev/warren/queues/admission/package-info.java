/** Whether a queue has room for a message, and storing it there. */
@NullMarked
package dev.warren.queues.admission;

import org.jspecify.annotations.NullMarked;
