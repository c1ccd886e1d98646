/** Declaring, finding and deleting queues, exchanges and bindings for a user. */
@NullMarked
package dev.warren.broker.declaring;

import org.jspecify.annotations.NullMarked;
