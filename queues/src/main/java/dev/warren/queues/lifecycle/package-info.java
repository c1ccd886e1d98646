/** The coming and going of queues and of their consumers. */
@NullMarked
package dev.warren.queues.lifecycle;

import org.jspecify.annotations.NullMarked;
