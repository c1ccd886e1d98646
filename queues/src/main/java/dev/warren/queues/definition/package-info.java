/** Queue definitions and settings, and the engine's view of the broker's topology. */
@NullMarked
package dev.warren.queues.definition;

import org.jspecify.annotations.NullMarked;
