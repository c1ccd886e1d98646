/** Declaring, owning, purging and deleting queues. */
@NullMarked
package dev.warren.tests.queues;

import org.jspecify.annotations.NullMarked;
