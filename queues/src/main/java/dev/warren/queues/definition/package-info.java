/** What a queue was declared as, and all that the engine knows of the broker around it. */
@NullMarked
package dev.warren.queues.definition;

import org.jspecify.annotations.NullMarked;
